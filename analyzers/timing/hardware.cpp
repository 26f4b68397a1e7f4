#include "analyzers/timing/hardware.h"

namespace warpsight {
namespace {

constexpr double kKiB = 1024;

// Load and store units and capacities are from NVIDIA's whitepapers. Latencies are from the
// microbenchmarks of arXiv 1903.07486 (Volta and Turing), 2402.13499 (Ampere, Ada and Hopper),
// and 2507.10789 and 2512.02189 (Blackwell).
constexpr Core kCores[] = {
    {70, 1, 1, 128 * kKiB, 19, 28, 193},  {75, 2, 2, 96 * kKiB, 19, 32, 188},
    {80, 1, 1, 192 * kKiB, 29, 38, 262},  {86, 2, 1, 128 * kKiB, 23, 33, 214},
    {89, 2, 1, 128 * kKiB, 30, 43, 273},  {90, 1, 1, 256 * kKiB, 29, 41, 263},
    {120, 2, 1, 128 * kKiB, 30, 40, 358},
};

}  // namespace

const Core& core_of(int sm) {
  const Core* found = kCores;
  for (const Core& core : kCores) {
    if (core.first_sm <= sm) found = &core;
  }
  return *found;
}

}  // namespace warpsight
