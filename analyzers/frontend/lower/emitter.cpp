#include "analyzers/frontend/lower/emitter.h"

#include <algorithm>

namespace warpsight {
namespace {

ShuffleMode shuffle_mode(std::string_view mode) {
  return mode == "up"     ? ShuffleMode::Up
         : mode == "down" ? ShuffleMode::Down
         : mode == "bfly" ? ShuffleMode::Butterfly
                          : ShuffleMode::Index;
}

}  // namespace

Reg Emitter::constant(uint64_t value) {
  if (value == 0) return 0;
  const auto [entry, added] = constants_.try_emplace(value, program.registers);
  if (added) {
    values_[fresh()] = value;
    program.constants.emplace_back(entry->second, value);
  }
  return entry->second;
}

std::optional<uint64_t> Emitter::value_of(Reg reg) const {
  if (reg == 0) return 0;
  const auto entry = values_.find(reg);
  return entry == values_.end() ? std::nullopt : std::optional(entry->second);
}

void Emitter::effect(Instruction instruction) {
  instruction.site = site;
  instruction.bookkeeping = bookkeeping;
  accounted += instruction.op >= Op::Access;
  program.blocks[block].code.push_back(instruction);
}

Reg Emitter::emit(Instruction instruction) {
  instruction.dst = fresh();
  effect(instruction);
  return instruction.dst;
}

Reg Emitter::pure(Op op, int bits, int from_bits, Reg a, Reg b) {
  const auto x = value_of(a);
  const auto y = value_of(b);
  if (x && y) return constant(apply(op, bits, from_bits, *x, *y));
  if (b == 0 && (op == Op::Add || op == Op::Or || op == Op::Shl || op == Op::LShr) &&
      bits == from_bits) {
    return a;
  }
  return emit({.op = op,
               .bits = static_cast<uint8_t>(bits),
               .from_bits = static_cast<uint8_t>(from_bits),
               .a = a,
               .b = b});
}

Reg Emitter::opaque(std::span<const Reg> inputs, int bits, ValueKind kind) {
  const auto input = [&](size_t i) { return i < inputs.size() ? inputs[i] : 0; };
  Reg result = input(0);
  size_t next = 1;
  do {
    result = emit({.op = Op::Opaque,
                   .bits = static_cast<uint8_t>(bits),
                   .kind = kind,
                   .a = result,
                   .b = input(next),
                   .c = input(next + 1)});
  } while ((next += 2) < inputs.size());
  return result;
}

Reg Emitter::unknown(int bits, ValueKind kind, Reg input) {
  return emit({.op = Op::Unknown, .bits = static_cast<uint8_t>(bits), .kind = kind, .a = input});
}

Reg Emitter::field(Reg value, int first_bit, int bits) {
  return pure(Op::LShr, bits, 64, value, constant(first_bit));
}

int64_t Emitter::index_of(const Routine& routine) {
  const auto [entry, added] = routines_.try_emplace(routine, program.routines.size());
  if (added) program.routines.push_back(routine);
  return entry->second;
}

Reg Emitter::evaluate(const Routine& routine, Reg a, Reg b, Reg c) {
  return emit({.op = Op::Evaluate, .a = a, .b = b, .c = c, .imm = index_of(routine)});
}

void Emitter::perform(const Routine& routine, Instruction with) {
  with.op = Op::Perform;
  with.imm = index_of(routine);
  effect(with);
}

Reg Emitter::result_of(const Routine& routine, Instruction with) {
  with.dst = fresh();
  perform(routine, with);
  return with.dst;
}

void Emitter::put(int first_slot, std::span<const Reg> values) {
  for (const Reg value : values) perform({.task = Task::Put, .number = first_slot++}, {.a = value});
}

Reg Emitter::from_lane(Reg value, Reg lane) {
  return emit({.op = Op::Shuffle, .a = value, .b = lane, .c = constant(kWarpSize - 1)});
}

Reg Emitter::source_is_valid(std::string_view mode, Reg lane, Reg clamp) {
  return evaluate({.name = "shfl.valid", .number = static_cast<int>(shuffle_mode(mode))},
                  special("laneid"), lane, clamp);
}

Reg Emitter::voting_barrier(std::string_view how, Reg vote, Gathering gathering) {
  perform({.task = Task::CastVote}, {.a = how == "and" ? pure(Op::Eq, 1, 64, vote, 0) : vote});
  barrier(gathering);
  const Reg count = result_of({.task = Task::CountVotes});
  return how == "popc" ? count : pure(how == "and" ? Op::Eq : Op::Ne, 1, 32, count, 0);
}

Reg Emitter::read_special(SpecialRegister which, int axis) {
  return emit({.op = Op::Special, .bits = 32, .imm = static_cast<int>(which) + axis});
}

std::optional<Reg> Emitter::cluster_special(std::string_view name) {
  const auto size = [&](int axis) { return read_special(SpecialRegister::ClusterDim, axis); };
  if (name.ends_with("nctarank"))
    return binary(Op::Mul, 32, binary(Op::Mul, 32, size(0), size(1)), size(2));
  if (name.ends_with("ctarank")) return read_special(SpecialRegister::ClusterRank);
  const int axis = name.back() - 'x';
  if (axis < 0 || axis > 2) return std::nullopt;
  if (name.starts_with("clusterid") || name.starts_with("nclusterid")) {
    const auto whole = name[0] == 'n' ? SpecialRegister::GridDim : SpecialRegister::BlockIdx;
    return binary(Op::UDiv, 32, read_special(whole, axis), size(axis));
  }
  if (name.find("nctaid") != std::string_view::npos) return size(axis);
  Reg place = read_special(SpecialRegister::ClusterRank);
  for (int lower = 0; lower < axis; ++lower) place = binary(Op::UDiv, 32, place, size(lower));
  return binary(Op::URem, 32, place, size(axis));
}

Reg Emitter::special(std::string_view name) {
  const auto read = [&](SpecialRegister which, int axis = 0) { return read_special(which, axis); };
  for (const auto& [prefix, which] : {std::pair("tid.", SpecialRegister::ThreadIdx),
                                      {"ctaid.", SpecialRegister::BlockIdx},
                                      {"ntid.", SpecialRegister::BlockDim},
                                      {"nctaid.", SpecialRegister::GridDim}}) {
    if (name.starts_with(prefix) && name.back() >= 'x' && name.back() <= 'z') {
      return read(which, name.back() - 'x');
    }
  }
  if (name == "warpsize" || name == "WARP_SZ") return constant(32);
  if (name == "laneid") return read(SpecialRegister::LaneId);
  if (name == "warpid") return read(SpecialRegister::WarpId);
  if (name == "activemask") return read(SpecialRegister::ActiveMask);
  if (name.starts_with("dynamic")) return read(SpecialRegister::DynamicSharedBytes);
  if (name.find("cluster") != std::string_view::npos) {
    needs_target(90, false, name);
    if (const auto value = cluster_special(name)) return *value;
  }
  if (computes() && (name.starts_with("clock") || name.starts_with("globaltimer")))
    return field(result_of({.task = Task::Get, .name = "clock"}), 0,
                 name == "clock" || name.ends_with("lo") ? 32 : 64);
  if (!name.starts_with("lanemask")) return opaque({}, 32, ValueKind::Integer);

  const Reg own = binary(Op::Shl, 64, constant(1), read(SpecialRegister::LaneId));
  if (name.ends_with("eq")) return own;
  const Reg below = binary(Op::Sub, 32, own, constant(1));
  const Reg lower =
      name.ends_with("lt") || name.ends_with("ge") ? below : binary(Op::Or, 32, below, own);
  return name.ends_with("lt") || name.ends_with("le") ? lower
                                                      : binary(Op::Xor, 32, lower, constant(~0U));
}

void Emitter::warp_sync(Reg mask, bool exchanges) {
  effect({.op = Op::WarpSync,
          .a = mask,
          .imm = static_cast<int>(exchanges ? Meeting::Exchange : Meeting::Sync)});
  count(exchanges ? InstructionClass::Shared : InstructionClass::Waiting);
}

void Emitter::barrier(Gathering gathering) {
  effect({.op = Op::Barrier, .imm = static_cast<int>(gathering)});
  count(InstructionClass::Waiting);
}

void Emitter::operate(const Operation& operation, Instruction with, bool counted) {
  with.op = Op::Sync;
  with.imm = encoded(operation);
  effect(with);
  if (counted) count(info_of(operation).cost);
}

void Emitter::exit(Reg condition) {
  effect({.op = Op::Exit, .a = condition});
  count(InstructionClass::Control);
}

Reg Emitter::shuffle(std::string_view mode, Reg mask, Reg value, Reg lane, Reg clamp,
                     ValueKind kind, Meeting meeting) {
  const ShuffleMode which = shuffle_mode(mode);
  effect({.op = Op::WarpSync,
          .a = mask,
          .b = meeting == Meeting::UsedShuffle ? lane : 0,
          .c = meeting >= Meeting::Shuffle ? clamp : 0,
          .imm = static_cast<int>(meeting) + 4 * static_cast<int>(which)});
  count(InstructionClass::Shared);
  return emit({.op = Op::Shuffle,
               .bits = 32,
               .kind = kind,
               .a = value,
               .b = lane,
               .c = clamp,
               .imm = static_cast<int>(which)});
}

Reg Emitter::vote(std::string_view mode, Reg mask, Reg predicate) {
  warp_sync(mask, true);
  const auto ballot = [&](Reg of) {
    return emit({.op = Op::Ballot, .bits = 32, .a = of, .b = mask});
  };
  const auto none = [&](Reg of) { return pure(Op::Eq, 1, 32, ballot(of), 0); };
  if (mode == "ballot") return ballot(predicate);
  if (mode == "any") return negate(none(predicate));
  const Reg all = none(negate(predicate));
  return mode == "all" ? all : binary(Op::Or, 1, all, none(predicate));
}

Reg Emitter::shared_address(Reg window_offset) {
  return binary(Op::Add, 64, pure(Op::SExt, 64, 32, window_offset),
                constant(region_start(kSharedRegion)));
}

Reg Emitter::with_rank(Reg address) {
  if (!clustered) return address;
  const Reg own =
      binary(Op::Or, 32, constant(kRankFlag),
             binary(Op::Shl, 32, read_special(SpecialRegister::ClusterRank), constant(kRankShift)));
  return emit({.op = Op::Select,
               .a = binary(Op::And, 32, address, constant(kRankFlag)),
               .b = address,
               .c = binary(Op::Or, 64, address, own)});
}

void Emitter::access(MemoryAccess access, Reg address, Reg stored, Reg predicate) {
  this->access(access, {.a = address, .b = stored, .c = predicate});
}

void Emitter::access(MemoryAccess access, Instruction with) {
  access.site = site;
  access.block = block;
  access.predicated = with.c != 0;
  with.op = Op::Access;
  with.imm = static_cast<int64_t>(program.accesses.size());
  effect(with);
  program.accesses.push_back(access);
  // A matrix multiply is one instruction, however many matrices it reads.
  if (access.bounds_only || access.footprint >= Footprint::WarpgroupMatrix) return;
  count(access.space == MemorySpace::Shared     ? InstructionClass::Shared
        : access.space == MemorySpace::Local    ? InstructionClass::Local
        : access.space == MemorySpace::Constant ? InstructionClass::Scalar
                                                : InstructionClass::Global);
}

void Emitter::count(InstructionClass kind, int instructions, int operations, int helpers) {
  std::vector<Work>& work = program.blocks[block].work;
  if (work.empty() || work.back().site != site || work.back().kind != kind)
    work.push_back({site, kind});
  work.back().instructions += instructions;
  work.back().operations += operations;
  work.back().helpers += helpers;
}

// Tensor cores take a fixed number of bytes of each row in a cycle, so wider types are slower.
void Emitter::count_multiply(std::span<const std::string_view> words, std::array<int, 3> shape,
                             int warps) {
  static const std::map<std::string_view, int> kBits{
      {"f64", 64}, {"tf32", 32}, {"f16", 16}, {"bf16", 16}, {"e4m3", 8}, {"e5m2", 8}, {"e3m2", 8},
      {"e2m3", 8}, {"s8", 8},    {"u8", 8},   {"e2m1", 4},  {"s4", 4},   {"u4", 4},   {"b1", 1}};
  std::optional<int> narrowest;
  for (const std::string_view word : words) {
    if (kBits.contains(word)) narrowest = std::min(narrowest.value_or(64), kBits.at(word));
  }
  // WMMA's shapes all take about as long as this one.
  if (shape[0] == 0) shape = {16, 16, 16};
  const int64_t products = int64_t{std::min(shape[0], 256)} * std::min(shape[1], 256) *
                           std::min(shape[2], 256) / warps /
                           (std::ranges::count(words, "sp") > 0 ? 2 : 1);
  if (narrowest == 64) count(InstructionClass::Fp64, 0, 0, static_cast<int>(products / 64));
  count(InstructionClass::Tensor);
  if (narrowest == 64) return;
  program.blocks[block].work.back().tensor_operations +=
      static_cast<int>(2 * products * narrowest.value_or(16) / 16);
}

Reg Emitter::identity_of(std::span<const Reg> parts) {
  if (parts.empty()) return 0;
  if (std::ranges::count(parts, parts.front()) == std::ssize(parts)) return parts.front();
  bookkeeping = true;
  Reg mixed = 0;
  for (const Reg part : parts) {
    mixed = mixed == 0
                ? part
                : binary(Op::Add, 64, binary(Op::Mul, 64, mixed, constant(0x9E3779B1)), part);
  }
  bookkeeping = false;
  return mixed;
}

void Emitter::gap(GapKind kind, std::string message) {
  ++accounted;
  if (computes())
    perform({.task = Task::Refuse, .name = message, .number = static_cast<int>(kind)});
  SiteGap gap{kind, site, std::move(message)};
  if (std::ranges::count(program.gaps, gap) == 0) program.gaps.push_back(std::move(gap));
}

void Emitter::may_synchronize() { operate({.action = Action::Unmodelled}, {}, false); }

void Emitter::unmodelled_sync(const std::string& construct) {
  may_synchronize();
  const auto is_on_line = [&](const SiteGap& gap) {
    return gap.kind == GapKind::Synchronization &&
           program.sites[gap.site].range == program.sites[site].range;
  };
  if (std::ranges::none_of(program.gaps, is_on_line))
    gap(GapKind::Synchronization, construct + " is not modelled");
}

void Emitter::needs_target(int sm, bool specific, std::string_view instruction) {
  LeastTarget& least = program.least_target;
  if (std::pair(specific, sm) > std::pair(least.specific, least.sm))
    least = {sm, specific, std::string(instruction)};
}

}  // namespace warpsight
