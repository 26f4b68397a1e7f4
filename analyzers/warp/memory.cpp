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
    : plan_(plan), launch_(launch) {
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

void Memory::start_block() {
  if (plan_.carries_shared) shared_.reset(shared_window_bytes(*plan_.program, launch_));
  local_.reset(local_bytes_ * ((volume(launch_.block) + 31) / 32 * 32));
}

void Memory::forget_local(int warp) { local_.forget(local_bytes_ * 32 * warp, local_bytes_ * 32); }

std::optional<Argument> Memory::read_lane(uint64_t address, int size, int thread) const {
  const uint64_t region = region_of(address);
  const int64_t offset = offset_of(address);
  if (region == kParameterRegion) return parameters_.read(offset, size);
  if (region == kSharedRegion) return shared_.read(offset, size);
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

void Memory::read(const Instruction& read, int warp, const Value& address, LaneMask active,
                  Value& out) {
  const int size = (read.bits + 7) / 8;
  const uint64_t first = address.lanes[std::countr_zero(active)] + read.imm;
  if (region_of(first) != kLocalRegion && address.is_uniform(active)) {
    if (const auto value = read_lane(first, size, 0)) {
      out.fill(value->value & low_bits(read.bits), value->taint | address.taint);
    } else {
      stand_in(read, first, unknown_lane(first, read.kind, read.bits), address.taint, out);
    }
    return;
  }
  out.reset(0, address.taint);
  for_each_lane(active, [&](int lane) {
    const uint64_t from = address.lanes[lane] + read.imm;
    const auto value =
        (address.known >> lane & 1) != 0 ? read_lane(from, size, warp * 32 + lane) : std::nullopt;
    const uint64_t owner = region_of(from) == kLocalRegion ? scramble(warp * 32 + lane) : 0;
    out.lanes[lane] = value ? value->value & low_bits(read.bits)
                            : unknown_lane(from + owner, read.kind, read.bits);
    if (!value) return;
    out.known |= LaneMask{1} << lane;
    out.taint |= value->taint;
  });
}

void Memory::forget_object(int object, uint64_t region, int warp) {
  int64_t offset = 0;
  std::optional<int64_t> size;
  if (object != kNone) {
    const MemoryObject& target = plan_.program->objects[object];
    region = region_of(target.address);
    offset = offset_of(target.address);
    size = target.bytes;
  }
  if (region == kSharedRegion) shared_.forget(offset, size.value_or(shared_.size()));
  if (region != kLocalRegion || local_bytes_ == 0) return;
  for (int thread = warp * 32; thread < warp * 32 + 32; ++thread) {
    local_.forget(local_bytes_ * thread + offset, size.value_or(local_bytes_));
  }
}

void Memory::write(const Instruction& write, int warp, const Value& address, const Value& value,
                   LaneMask active, LaneMask maybe) {
  if (write.op == Op::Clobber || (active & ~address.known) != 0) {
    forget_object(write.object, region_of(address.lanes[std::countr_zero(active)]), warp);
    return;
  }
  const int size = (write.bits + 7) / 8;
  for_each_lane(active, [&](int lane) {
    const uint64_t to = address.lanes[lane] + write.imm;
    int64_t offset = offset_of(to);
    Bytes* bytes = &shared_;
    if (region_of(to) == kLocalRegion && offset >= 0 && offset + size <= local_bytes_) {
      bytes = &local_;
      offset += local_bytes_ * (warp * 32 + lane);
    } else if (region_of(to) != kSharedRegion) {
      return;
    }
    const bool known = (value.known >> lane & 1) != 0;
    if (!known && !plan_.all_stored_values) return bytes->forget(offset, size);
    // What is only perhaps written counts as a stand-in for whatever is there.
    const auto taint =
        static_cast<uint8_t>(value.taint | (!known || (maybe >> lane & 1) != 0 ? kData : 0));
    bytes->write(offset, size, {value.lanes[lane], taint});
  });
}

}  // namespace warpsight
