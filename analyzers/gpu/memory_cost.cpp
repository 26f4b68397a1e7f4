#include "analyzers/gpu/memory_cost.h"

#include <algorithm>
#include <bit>

#include "analyzers/gpu/vectorised.h"

namespace warpsight {
namespace {

// Writes the distinct active addresses in rising order, and returns how many there are.
int distinct(const Lanes& addresses, LaneMask active, Lanes& out) {
  int count = 0;
  bool sorted = true;
  for (; active != 0; active &= active - 1) {
    const uint64_t address = addresses[std::countr_zero(active)];
    if (count > 0 && address == out[count - 1]) continue;
    sorted = sorted && (count == 0 || address > out[count - 1]);
    out[count++] = address;
  }
  if (sorted) return count;
  std::sort(out.begin(), out.begin() + count);
  return static_cast<int>(std::unique(out.begin(), out.begin() + count) - out.begin());
}

// Calls `visit` once for each unit of `unit_bytes` that the sorted addresses touch.
template <uint64_t unit_bytes, class Visit>
void for_each_unit(const Lanes& sorted, int count, int bytes, Visit visit) {
  uint64_t next = 0;
  for (int i = 0; i < count; ++i) {
    const uint64_t first = sorted[i] / unit_bytes;
    const uint64_t end = first + (sorted[i] % unit_bytes + bytes + unit_bytes - 1) / unit_bytes;
    for (uint64_t unit = std::max(first, next); unit < end; ++unit) visit(unit);
    next = end;
  }
}

WARPSIGHT_VECTORISED bool lanes_pair_up(const Lanes& addresses, LaneMask active) {
  uint64_t unlike_next = 0;
  uint64_t unlike_second = 0;
  for (uint64_t lane = 0; lane < 31; ++lane)
    unlike_next |= uint64_t{addresses[lane] != addresses[lane + 1]} << lane;
  for (uint64_t lane = 0; lane < 30; ++lane)
    unlike_second |= uint64_t{addresses[lane] != addresses[lane + 2]} << lane;
  return (unlike_next & active & active >> 1 & 0x55555555) == 0 ||
         (unlike_second & active & active >> 2 & 0x33333333) == 0;
}

// A bit for each lane but the first, by how its address stands to that of the lane before it.
struct Steps {
  LaneMask falls = 0;
  LaneMask moves = 0;
  LaneMask leaves_sector = 0;
  bool straddles = false;  // some lane's bytes, active or not, lie in two sectors
};

WARPSIGHT_VECTORISED Steps steps_of(const Lanes& addresses, uint64_t bytes) {
  uint64_t falls = 0;
  uint64_t moves = 0;
  uint64_t leaves = 0;
  uint64_t ends = addresses[0] % kSectorBytes + bytes - 1;
#pragma clang loop vectorize(enable)
  for (uint64_t lane = 1; lane < 32; ++lane) {
    const uint64_t changed = addresses[lane] ^ addresses[lane - 1];
    falls |= uint64_t{addresses[lane] < addresses[lane - 1]} << lane;
    moves |= uint64_t{changed != 0} << lane;
    leaves |= uint64_t{changed >= kSectorBytes} << lane;
    ends |= addresses[lane] % kSectorBytes + bytes - 1;
  }
  return {static_cast<LaneMask>(falls), static_cast<LaneMask>(moves), static_cast<LaneMask>(leaves),
          ends >= kSectorBytes};
}

// Whether the lanes of `phase` plainly take one wavefront: each run of equal addresses has banks of
// its own. They are aligned, so two runs share either all their banks or none.
WARPSIGHT_VECTORISED bool is_free_of_conflicts(const Lanes& addresses, LaneMask phase,
                                               uint64_t bytes) {
  const uint64_t words = (bytes + kBankBytes - 1) / kBankBytes;
  uint64_t banks = 0;
  uint64_t moves = 0;
  uint64_t offsets = 0;
  for (uint64_t lane = 0; lane < 32; ++lane) {
    banks |= (uint64_t{phase} >> lane & 1) << (addresses[lane] / kBankBytes % kBanks);
    offsets |= addresses[lane];
  }
  for (uint64_t lane = 1; lane < 32; ++lane)
    moves |= uint64_t{(addresses[lane] ^ addresses[lane - 1]) >= words * kBankBytes} << lane;
  const LaneMask starts = phase & (moves | ~(phase << 1));
  return std::has_single_bit(bytes) && offsets % bytes == 0 &&
         std::popcount(banks) == std::popcount(starts);
}

}  // namespace

RequestCost sector_cost(const Lanes& addresses, LaneMask active, int bytes) {
  int count = 0;
  int sectors = 0;
  // Most requests are one run of lanes whose addresses rise, and need no sorting.
  const LaneMask followers = active & active << 1;
  const Steps steps = steps_of(addresses, bytes);
  if (std::has_single_bit(active & ~followers) && (steps.falls & followers) == 0 &&
      !steps.straddles) {
    count = 1 + std::popcount(steps.moves & followers);
    sectors = 1 + std::popcount(steps.leaves_sector & followers);
  } else {
    Lanes sorted;
    count = distinct(addresses, active, sorted);
    for_each_unit<kSectorBytes>(sorted, count, bytes, [&](uint64_t) { ++sectors; });
  }
  return {sectors, std::min(sectors, (count * bytes + kSectorBytes - 1) / kSectorBytes)};
}

RequestCost bank_cost(const Lanes& addresses, LaneMask active, int bytes, bool may_pair) {
  int phase_lanes = bytes <= 4 ? 32 : bytes <= 8 ? 16 : 8;
  if (phase_lanes < 32 && may_pair && lanes_pair_up(addresses, active)) {
    phase_lanes *= 2;
  }
  RequestCost total;
  for (int first = 0; first < 32; first += phase_lanes) {
    const LaneMask phase = active & (~LaneMask{0} >> (32 - phase_lanes) << first);
    if (phase == 0) continue;
    ++total.ideal;
    if (is_free_of_conflicts(addresses, phase, bytes)) {
      ++total.cost;
      continue;
    }
    Lanes sorted;
    std::array<uint8_t, kBanks> words{};
    for_each_unit<kBankBytes>(sorted, distinct(addresses, phase, sorted), bytes,
                              [&](uint64_t word) { ++words[word % kBanks]; });
    total.cost += std::max<int>(1, *std::ranges::max_element(words));
  }
  return total;
}

RequestCost constant_cost(const Lanes& addresses, LaneMask active) {
  Lanes sorted;
  return {distinct(addresses, active, sorted), 1};
}

}  // namespace warpsight
