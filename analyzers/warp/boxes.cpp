// The part of ValueUnit that copies the boxes of tensor maps. PTX ISA, "Tensor Tiled Mode" and
// "Swizzling Modes".
#include <cstring>

#include "analyzers/model/tensor_map.h"
#include "analyzers/warp/numerics.h"
#include "analyzers/warp/value_unit.h"

namespace warpsight {
namespace {

constexpr int kWidestSwizzle = 3;  // of 128 bytes; the modes after it move larger pieces
constexpr int64_t kMostBoxBytes = 1 << 18;

// The number of a 16-byte piece is mixed with that of its 128-byte row.
uint64_t swizzled(uint64_t address, int mode) {
  return address ^ (address >> 7 & ((1U << mode) - 1)) << 4;
}

}  // namespace

void ValueUnit::move_box(const Instruction& instruction, const Warp& warp, int lane) {
  using Use = Storage::Use;
  const Routine& routine = routines_[instruction.imm];
  const auto operand = [&](Reg reg) { return warp.registers[reg].lanes[lane]; };
  const auto at = [&](uint64_t address, int64_t size, Use use) {
    return storage_.at(address, size, warp, lane, use, instruction.site);
  };
  TensorMap map;
  if (const uint8_t* bytes = at(operand(instruction.b), sizeof map, Use::Read))
    std::memcpy(&map, bytes, sizeof map);
  const auto box_bytes = static_cast<int64_t>(map.mark & low_bits(32));
  if (!is_tensor_map(map.mark) || map.rank == 0 || map.rank > kMostTensorRank ||
      map.swizzle > kWidestSwizzle || map.data_type >= std::size(kTensorTypes) ||
      box_bytes > kMostBoxBytes) {
    throw Stop{.site = instruction.site,
               .message = "the tensor map of this copy could not be derived from the host code"};
  }
  const NumberType type = kTensorTypes[map.data_type];
  const int size = bytes_of(type);
  const auto blocks = static_cast<LaneMask>(operand(instruction.e) & 0xFFFF);
  at_.facts.steps += box_bytes / size / kWarpSize;

  std::array<int64_t, kMostTensorRank> place{};  // within the box
  for (int64_t offset = 0; offset < box_bytes; offset += size) {
    uint64_t global = map.address;
    bool inside = true;
    for (int axis = 0; axis < map.rank; ++axis) {
      const int64_t index =
          place[axis] + (axis < routine.number ? to_signed(slots_[axis][lane], 32) : 0);
      inside &= index >= 0 && index < map.axes[axis].size;
      global += index * (axis == 0 ? size : map.axes[axis].stride_bytes);
    }
    const uint64_t shared = swizzled(operand(instruction.a) + offset, map.swizzle);
    uint64_t value = map.fills_with_nan != 0 ? encode(NAN, type) : 0;
    const auto take = [&](uint64_t address) {
      if (const uint8_t* from = at(address, size, Use::Read)) std::memcpy(&value, from, size);
    };
    const auto give = [&](uint64_t address) {
      if (uint8_t* to = at(address, size, Use::Write)) std::memcpy(to, &value, size);
    };
    if (routine.task == Task::LoadBox) {
      if (inside) take(global);
      if (blocks == 0) give(shared);
      for_each_lane(blocks, [&](int rank) { give(in_block(shared, rank)); });
    } else if (inside) {
      take(shared);
      routine.name.empty() ? give(global)
                           : void(update(instruction, warp, lane, global, type, value));
    }
    for (int axis = 0;
         axis < map.rank && (place[axis] += map.axes[axis].step) >= map.axes[axis].box; ++axis)
      place[axis] = 0;
  }
}

}  // namespace warpsight
