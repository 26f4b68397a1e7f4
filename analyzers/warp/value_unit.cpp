#include "analyzers/warp/value_unit.h"

#include <cstring>

namespace warpsight {
namespace {

constexpr size_t kSlots = 320;  // the accumulators of the widest wgmma, and its A, fit twice
constexpr int64_t kBytesAStep = 256;

}  // namespace

ValueUnit::ValueUnit(const Observatory& at, Computation& computation)
    : at_(at),
      routines_(at.plan.program->routines),
      computation_(computation),
      storage_(*at.plan.program, at.facts.launch, computation.buffers),
      slots_(kSlots),
      carries_(at.ordering.warps_per_block() * volume(at.facts.launch.cluster)) {
  for (const Routine& routine : routines_) functions_.emplace_back(routine, computation.jitter);
}

void ValueUnit::start_cluster() {
  storage_.start_cluster();
  ballots_.assign(carries_.size(), 0);
  votes_.assign(volume(at_.facts.launch.cluster), {});
}

void ValueUnit::refuse(const Instruction& instruction) const {
  const bool named = instruction.op >= Op::Evaluate && !routines_[instruction.imm].name.empty();
  throw Stop{.site = instruction.site,
             .message = "`" +
                        (named ? routines_[instruction.imm].name
                               : at_.plan.program->sites[instruction.site].text) +
                        "` cannot be computed"};
}

const LaneFunction& ValueUnit::function_of(const Instruction& instruction) const {
  if (!functions_[instruction.imm].exists()) refuse(instruction);
  return functions_[instruction.imm];
}

Lanes& ValueUnit::slot(int number, const Warp& warp) {
  return number == kCarrySlot ? carries_[warp.id] : slots_[static_cast<size_t>(number) % kSlots];
}

void ValueUnit::evaluate(const Instruction& instruction, const Warp& warp, Value& out) {
  const LaneFunction& function = function_of(instruction);
  const Value& a = warp.registers[instruction.a];
  const Value& b = warp.registers[instruction.b];
  const Value& c = warp.registers[instruction.c];
  out.reset(kAllLanes, a.taint | b.taint | c.taint);
  if ((a.unwritten | b.unwritten | c.unwritten) != 0) {
    out.unwritten = a.unwritten | b.unwritten | c.unwritten;
    out.origin = (a.unwritten != 0 ? a : b.unwritten != 0 ? b : c).origin;
    // Whatever is there, 0 times it is taken to be 0.
    if (const std::string& name = routines_[instruction.imm].name; name == "mul" || name == "fma")
      out.unwritten = (a.unwritten & b.nonzero()) | (b.unwritten & a.nonzero()) | c.unwritten;
  }
  if (routines_[instruction.imm].task != Task::Reduce)
    return function.apply(a.lanes, b.lanes, c.lanes, out.lanes);
  for_each_lane(warp.active, [&](int lane) {
    const LaneMask others = static_cast<LaneMask>(b.lanes[lane]) & warp.active & ~(1U << lane);
    out.lanes[lane] = a.lanes[lane];
    for_each_lane(
        others, [&](int other) { out.lanes[lane] = function(out.lanes[lane], a.lanes[other], 0); });
  });
}

uint64_t ValueUnit::update(const Instruction& instruction, const Warp& warp, int lane,
                           uint64_t address, NumberType type, uint64_t operand) {
  Routine routine = routines_[instruction.imm];
  const bool adds = routine.name == "add" || routine.name == "sub" || routine.name == "inc";
  const auto use = routine.name == "keep" ? Storage::Use::Read
                   : adds                 ? Storage::Use::Add
                                          : Storage::Use::Update;
  uint8_t* place = storage_.at(address, bytes_of(type), warp, lane, use, instruction.site);
  uint64_t old = 0;
  if (!place) return old;
  std::memcpy(&old, place, bytes_of(type));
  // Only a tensor map tells the type of a tensor's elements.
  const bool typed = std::exchange(routine.type, type) == type;
  const LaneFunction function =
      typed ? function_of(instruction) : LaneFunction(routine, computation_.jitter);
  if (!function.exists()) refuse(instruction);
  const uint64_t now = function(old, operand, warp.registers[instruction.d].lanes[lane]);
  std::memcpy(place, &now, bytes_of(type));
  return old;
}

void ValueUnit::copy(const Instruction& instruction, const Warp& warp, int lane) {
  const Routine& routine = routines_[instruction.imm];
  const auto operand = [&](Reg reg) { return warp.registers[reg].lanes[lane]; };
  const auto size = static_cast<int64_t>(operand(instruction.b));
  const uint64_t to = operand(instruction.a);
  const bool fills = routine.task == Task::Fill;
  const auto taken =
      fills ? 0 : static_cast<int64_t>(std::min(operand(instruction.e), operand(instruction.b)));
  const auto use = routine.name.empty() ? Storage::Use::Write : Storage::Use::Read;
  if (size == 0 || !storage_.at(to, size, warp, lane, use, instruction.site)) return;
  at_.facts.steps += size / kBytesAStep;
  moving_.assign(size, fills ? static_cast<uint8_t>(operand(instruction.d)) : 0);
  if (const uint8_t* from = taken == 0 ? nullptr
                                       : storage_.at(operand(instruction.d), taken, warp, lane,
                                                     Storage::Use::Read, instruction.site))
    std::memcpy(moving_.data(), from, taken);
  const auto deliver = [&](uint64_t address) {
    if (routine.name.empty()) {
      if (uint8_t* place = storage_.at(address, size, warp, lane, use, instruction.site))
        std::memcpy(place, moving_.data(), size);
      return;
    }
    for (int64_t offset = 0, step = bytes_of(routine.type); offset + step <= size; offset += step) {
      uint64_t value = 0;
      std::memcpy(&value, &moving_[offset], step);
      update(instruction, warp, lane, address + offset, routine.type, value);
    }
  };
  const auto blocks = static_cast<LaneMask>(routine.number == 1 ? slots_[0][lane] & 0xFFFF : 0);
  if (blocks == 0) deliver(to);
  for_each_lane(blocks, [&](int rank) { deliver(in_block(to, rank)); });
}

void ValueUnit::vote(const Instruction& instruction, Warp& warp) {
  std::vector<uint64_t>& votes = votes_[warp.rank];
  size_t& ballot = ballots_[warp.id];
  votes.resize(std::max(votes.size(), ballot + 1));
  if (routines_[instruction.imm].task == Task::CountVotes)
    return warp.registers[instruction.dst].fill(votes[ballot++]);
  votes[ballot] += std::popcount(warp.registers[instruction.a].nonzero() & warp.active);
}

void ValueUnit::perform(const Instruction& instruction, Warp& warp) {
  const Routine& routine = routines_[instruction.imm];
  const LaneMask lanes = select_lanes(warp, instruction.c).lanes;
  const Lanes& a = warp.registers[instruction.a].lanes;
  Value& out = warp.registers[instruction.dst];
  const auto each_lane = [&](auto task) {
    for_each_lane(lanes, [&](int lane) { (this->*task)(instruction, warp, lane); });
  };
  switch (routine.task) {
    case Task::Put: slot(routine.number, warp) = a; return;
    case Task::Get:
      // Time goes by steps. Jitter changes its pace, since no result should rest on it.
      if (!routine.name.empty())
        return out.fill(at_.facts.steps *
                        (computation_.jitter == 0 ? 1 : 2 + computation_.jitter % 1024));
      out.lanes = slot(routine.number, warp);
      return out.reset(kAllLanes, 0);
    case Task::Update:
      for_each_lane(lanes, [&](int lane) {
        out.lanes[lane] = update(instruction, warp, lane, a[lane], routine.type,
                                 warp.registers[instruction.b].lanes[lane]);
      });
      return out.reset(kAllLanes, 0);
    case Task::Copy:
    case Task::Fill: return each_lane(&ValueUnit::copy);
    case Task::LoadBox:
    case Task::StoreBox: return each_lane(&ValueUnit::move_box);
    case Task::Print: return each_lane(&ValueUnit::print);
    case Task::Multiply: return multiply(routine, warp);
    case Task::WarpgroupMultiply: return multiply_in_warpgroup(instruction, warp);
    case Task::LoadFragment:
    case Task::StoreFragment: return move_fragment(instruction, warp);
    case Task::CastVote:
    case Task::CountVotes: return vote(instruction, warp);
    case Task::Trap:
      if (lanes == 0) return;
      at_.faults.add({.kind = FaultKind::Trapped,
                      .site = instruction.site,
                      .thread = at_.faults.thread(warp.thread(lanes), warp.rank)});
      throw Stop{Stop::Kind::Trapped, instruction.site};
    default: throw Stop{.site = instruction.site, .message = routine.name};
  }
}

}  // namespace warpsight
