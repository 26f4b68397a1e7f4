// One register across the 32 lanes of a warp.
#pragma once

#include <bit>

#include "analyzers/gpu/gpu.h"
#include "analyzers/gpu/memory_cost.h"
#include "analyzers/model/launch.h"
#include "analyzers/model/program.h"

namespace warpsight {

inline constexpr LaneMask kAllLanes = ~LaneMask{0};

// The lanes that lie outside the range from `start` to `start + last`.
LaneMask lanes_outside(const Lanes& lanes, uint64_t start, uint64_t last);

uint64_t bits_in_any(const Lanes& lanes);

// A lane that is not known still holds a number, made from whatever it came from, so that lanes
// with equal numbers are taken to hold equal values.
struct alignas(32) Value {
  Lanes lanes{};
  LaneMask known = kAllLanes;
  LaneMask wrapped = 0;    // lanes where 32-bit arithmetic overflowed on the way here
  LaneMask top_bit = 0;    // lanes where it has, if the value is taken as signed
  uint32_t overflow = 0;   // which overflow that was
  LaneMask unwritten = 0;  // lanes that it owes to memory which nothing wrote
  int origin = 0;          // which read of such memory that was
  uint8_t taint = 0;

  void fill(uint64_t value, uint8_t new_taint = 0) {
    lanes.fill(value);
    reset(kAllLanes, new_taint);
  }

  void reset(LaneMask new_known, uint8_t new_taint) {
    known = new_known;
    taint = new_taint;
    wrapped = top_bit = unwritten = 0;
  }

  LaneMask unsure() const { return (taint & kData) != 0 ? kAllLanes : ~known; }

  LaneMask nonzero() const { return lanes_outside(lanes, 0, 0); }

  // Whether the lanes of `active`, which is not empty, are all known and equal.
  bool is_uniform(LaneMask active) const {
    const uint64_t first = lanes[std::countr_zero(active)];
    return ((lanes_outside(lanes, first, 0) | ~known) & active) == 0;
  }
};

template <class Visit>
void for_each_lane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// The finaliser of SplitMix64.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// The number that an unknown lane holds. A float stays ordinary, so that sums of them differ.
constexpr uint64_t unknown_lane(uint64_t key, ValueKind kind, int bits) {
  const uint64_t noise = scramble(key + 1);
  if (kind != ValueKind::Float || bits < 32) return noise & low_bits(bits);
  return from_real(1 + static_cast<double>(noise >> 44) / (1 << 20), bits);
}

// The number that stands in for data on which all lanes agree. Small ones are 1. Large ones are
// multiples of 32, which keeps what they index aligned, and mostly rise with `key`.
constexpr uint64_t data_stand_in(uint64_t key, ValueKind kind, int bits, bool large) {
  if (kind == ValueKind::Pointer && bits == 64) {
    return region_start(kFirstLoadedRegion + scramble(key) % (1U << 22));
  }
  if (kind == ValueKind::Float && bits >= 32) return from_real(large ? 64 : 1, bits);
  return large && bits > 8 ? 256 + key / 4 % 8 * 32 : 1;
}

// Pure operations, Offset, Select and Opaque, in every lane. `out` is none of the operands.
void compute(const Instruction& instruction, const Value& a, const Value& b, const Value& c,
             Value& out);

// Gives `to` the `lanes` of `from`. Those of `both` came by an earlier edge too, so they stay known
// only if the two agree.
void blend(Value& to, const Value& from, LaneMask lanes, LaneMask both);

// The lane whose value `lane` gets.
int shuffle_source(ShuffleMode mode, int lane, uint64_t source, uint64_t clamp);

void shuffle(ShuffleMode mode, const Value& value, const Value& source, const Value& clamp,
             LaneMask active, Value& out);

}  // namespace warpsight
