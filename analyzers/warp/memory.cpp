#include "analyzers/warp/memory.h"

#include <cstring>

namespace warpsight {
namespace {

constexpr int64_t kMostSharedBytes = 228 * 1024;
constexpr int64_t kMostCarriedLocalBytes = 4096;

}  // namespace

void Bytes::reset(int64_t size) {
  data_.resize(size);
  state_.assign(size, 0);
}

void Bytes::forget(int64_t offset, int64_t size) {
  const int64_t first = std::clamp<int64_t>(offset, 0, this->size());
  const int64_t end = std::clamp(offset + size, first, this->size());
  std::fill(state_.begin() + first, state_.begin() + end, 0);
}

void Bytes::write(int64_t offset, int size, Argument value) {
  if (offset < 0 || offset + size > this->size()) return;
  for (int i = 0; i < size; ++i) {
    data_[offset + i] = static_cast<uint8_t>(value.value >> 8 * i);
    state_[offset + i] = kKnown | value.taint;
  }
}

std::optional<Argument> Bytes::read(int64_t offset, int size) const {
  if (offset < 0 || offset + size > this->size()) return std::nullopt;
  Argument value;
  for (int i = 0; i < size; ++i) {
    if (state_[offset + i] == 0) return std::nullopt;
    value.value |= uint64_t{data_[offset + i]} << 8 * i;
    value.taint |= state_[offset + i] & ~kKnown;
  }
  return value;
}

bool has_dynamic_shared(const KernelProgram& program) {
  return std::ranges::any_of(program.objects, [](const MemoryObject& object) {
    return object.space == MemorySpace::Shared && !object.bytes;
  });
}

int64_t shared_window_bytes(const KernelProgram& program, const ConcreteLaunch& launch) {
  // Where the size is unknown or too small, accesses beyond it are still followed.
  const bool dynamic = has_dynamic_shared(program);
  const int64_t dynamic_bytes = dynamic ? std::max<int64_t>(launch.dynamic_shared_bytes, 32768) : 0;
  return std::min(program.dynamic_shared_offset + std::min(dynamic_bytes, kMostSharedBytes),
                  kMostSharedBytes);
}

Memory::Memory(const KernelPlan& plan, const ConcreteLaunch& launch)
    : plan_(plan), launch_(launch), shared_(volume(launch.cluster)) {
  const KernelProgram& program = *plan.program;
  if (plan.carries_local && program.local_bytes <= kMostCarriedLocalBytes) {
    local_bytes_ = program.local_bytes;
  }
  int64_t parameter_bytes = 0;
  for (const ParameterField& field : program.fields) {
    parameter_bytes = std::max(parameter_bytes, field.address + field.bytes);
  }
  parameters_.reset(parameter_bytes + 8);
  // Padding is read along with its neighbours when a struct is copied.
  for (int64_t offset = 0; offset < parameters_.size(); ++offset) parameters_.write(offset, 1, {});
  for (size_t i = 0; i < program.fields.size(); ++i) {
    parameters_.write(program.fields[i].address, program.fields[i].bytes, launch.arguments[i]);
  }
  for (const MemoryObject& object : program.objects) {
    if (region_of(object.address) < kFirstVariableRegion) continue;
    const size_t index = region_of(object.address) - kFirstVariableRegion;
    variables_.resize(std::max(variables_.size(), index + 1));
    variables_[index] = &object;
  }
}

void Memory::start() {
  for (Bytes& block : shared_) {
    if (plan_.carries_shared) block.reset(shared_window_bytes(*plan_.program, launch_));
  }
  local_.reset(local_bytes_ * ((volume(launch_.block) + 31) / 32 * 32) * std::ssize(shared_));
}

void Memory::forget_shared(int rank, int64_t offset, std::optional<int64_t> bytes) {
  shared_[rank].forget(offset, bytes.value_or(shared_[rank].size()));
}

void Memory::forget_local(int warp) { local_.forget(local_bytes_ * 32 * warp, local_bytes_ * 32); }

std::optional<Argument> Memory::read_lane(uint64_t address, int size, int thread, int rank) const {
  const uint64_t region = region_of(address);
  if (region == kSharedRegion) rank = take_rank(address, rank);
  const int64_t offset = offset_of(address);
  if (region == kParameterRegion) return parameters_.read(offset, size);
  if (region == kSharedRegion)
    return rank < std::ssize(shared_) ? shared_[rank].read(offset, size) : std::nullopt;
  if (const auto map = launch_.tensor_maps.find(address); map != launch_.tensor_maps.end())
    return Argument{map->second};
  if (offset < 0) return std::nullopt;
  if (region == kLocalRegion && offset + size <= local_bytes_) {
    return local_.read(local_bytes_ * thread + offset, size);
  }
  const uint64_t index = region - kFirstVariableRegion;
  if (index >= variables_.size() || !variables_[index]) return std::nullopt;
  const std::vector<uint8_t>& contents = variables_[index]->contents;
  if (static_cast<size_t>(offset + size) > contents.size()) return std::nullopt;
  Argument value;
  std::memcpy(&value.value, contents.data() + offset, size);
  return value;
}

void Memory::stand_in(const Instruction& instruction, uint64_t key, uint64_t identity,
                      uint8_t taint, Value& out) {
  if (plan_.all_stored_values && instruction.kind != ValueKind::Pointer)
    return out.fill(identity, taint | kData);
  used_stand_in_ |= instruction.kind != ValueKind::Float;
  out.fill(data_stand_in(key, instruction.kind, instruction.bits, launch_.large_data),
           taint | kData);
}

void Memory::read(const Instruction& read, const Warp& warp, Value& out) {
  const Value& address = warp.registers[read.a];
  const LaneMask active = warp.active;
  const int size = (read.bits + 7) / 8;
  const uint64_t first = address.lanes[std::countr_zero(active)] + read.imm;
  if (region_of(first) != kLocalRegion && address.is_uniform(active)) {
    if (const auto value = read_lane(first, size, 0, warp.rank)) {
      out.fill(value->value & low_bits(read.bits), value->taint | address.taint);
    } else {
      stand_in(read, first, unknown_lane(first, read.kind, read.bits), address.taint, out);
    }
    return;
  }
  out.reset(0, address.taint);
  for_each_lane(active, [&](int lane) {
    const uint64_t from = address.lanes[lane] + read.imm;
    const auto value = (address.known >> lane & 1) != 0
                           ? read_lane(from, size, warp.id * 32 + lane, warp.rank)
                           : std::nullopt;
    const uint64_t owner = region_of(from) == kLocalRegion ? scramble(warp.id * 32 + lane) : 0;
    out.lanes[lane] = value ? value->value & low_bits(read.bits)
                            : unknown_lane(from + owner, read.kind, read.bits);
    if (!value) return;
    out.known |= LaneMask{1} << lane;
    out.taint |= value->taint;
  });
}

void Memory::forget_object(int object, uint64_t region, const Warp& warp) {
  int64_t offset = 0;
  std::optional<int64_t> size;
  if (object != kNone) {
    const MemoryObject& target = plan_.program->objects[object];
    region = region_of(target.address);
    offset = offset_of(target.address);
    size = target.bytes;
  }
  if (region == kSharedRegion) forget_shared(warp.rank, offset, size);
  if (region != kLocalRegion || local_bytes_ == 0) return;
  for (int thread = warp.id * 32; thread < warp.id * 32 + 32; ++thread) {
    local_.forget(local_bytes_ * thread + offset, size.value_or(local_bytes_));
  }
}

void Memory::write(const Instruction& write, const Warp& warp) {
  const Value& address = warp.registers[write.a];
  const Value& value = warp.registers[write.b];
  const SelectedLanes selected = select_lanes(warp, write.c);
  const LaneMask maybe = warp.unsure_lanes.maybe | selected.unsure;
  const bool clobbers = write.op == Op::Clobber;
  if (selected.lanes == 0) return;
  const LaneMask blind = write.op == Op::Write ? ~address.known : address.unsure();
  if ((clobbers && write.imm == 0) || (selected.lanes & blind) != 0) {
    forget_object(write.object, region_of(address.lanes[std::countr_zero(selected.lanes)]), warp);
    return;
  }
  const int size = clobbers ? static_cast<int>(write.imm) : (write.bits + 7) / 8;
  for_each_lane(selected.lanes, [&](int lane) {
    uint64_t to = address.lanes[lane] + (clobbers ? 0 : write.imm);
    const int rank = region_of(to) == kSharedRegion ? take_rank(to, warp.rank) : 0;
    int64_t offset = offset_of(to);
    Bytes* bytes = &local_;
    if (region_of(to) == kLocalRegion && offset >= 0 && offset + size <= local_bytes_) {
      offset += local_bytes_ * (warp.id * 32 + lane);
    } else if (region_of(to) == kSharedRegion && rank < std::ssize(shared_)) {
      bytes = &shared_[rank];
    } else {
      return;
    }
    const bool known = (value.known >> lane & 1) != 0;
    const auto before = write.op == Op::Increase ? bytes->read(offset, size) : Argument{};
    if (clobbers || !before || (!known && !plan_.all_stored_values))
      return bytes->forget(offset, size);
    // What is only perhaps written counts as a stand-in for whatever is there.
    const auto taint = static_cast<uint8_t>(value.taint | before->taint |
                                            (!known || (maybe >> lane & 1) != 0 ? kData : 0));
    bytes->write(offset, size, {before->value + value.lanes[lane], taint});
  });
}

}  // namespace warpsight
