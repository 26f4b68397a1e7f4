#include "analyzers/gpu/occupancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "analyzers/model/units.h"

namespace warpsight {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int>::max();
constexpr int kRegisterAllocation = 256;  // a warp's registers come in these units

int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

int64_t warps_of(int64_t threads) { return round_up(threads, kWarpSize) / kWarpSize; }

int64_t blocks_by_warps(const Architecture& arch, int64_t threads) {
  if (threads < 1 || threads > kMaxThreadsPerBlock) return 0;
  return arch.max_warps_per_sm / warps_of(threads);
}

int64_t blocks_by_registers(int64_t threads, int registers) {
  if (registers <= 0 || threads < 1 || threads > kMaxThreadsPerBlock) return kUnlimited;
  // The hardware has one more than a compiler may use.
  if (registers > kMaxRegistersPerThread + 1) return 0;
  const int64_t per_warp = round_up(int64_t{registers} * kWarpSize, kRegisterAllocation);
  return kRegistersPerSm / kPartitionsPerSm / per_warp * kPartitionsPerSm / warps_of(threads);
}

int64_t blocks_by_shared(const Architecture& arch, int64_t shared_bytes) {
  if (shared_bytes > arch.shared_bytes_per_sm) return 0;
  const int64_t per_block =
      round_up(shared_bytes + arch.reserved_shared_bytes, arch.shared_allocation_bytes);
  return per_block <= 0 ? kUnlimited : arch.shared_bytes_per_sm / per_block;
}

// What a block must give up for one more to fit, if registers and shared memory alone decide.
std::optional<std::string> nearest_cliff(const Architecture& arch, const BlockResources& block,
                                         int64_t wanted) {
  if (blocks_by_warps(arch, block.threads) < wanted || arch.max_blocks_per_sm < wanted) return {};
  std::string change;
  int registers = std::min(block.registers, kMaxRegistersPerThread + 2);
  while (blocks_by_registers(block.threads, registers) < wanted) --registers;
  if (registers < block.registers) {
    change = format_count(block.registers - registers, "fewer register");
  }
  if (blocks_by_shared(arch, block.shared_bytes) < wanted) {
    const int64_t unit = arch.shared_allocation_bytes;
    const int64_t room = arch.shared_bytes_per_sm / wanted / unit * unit;
    change += fmt::format(
        "{}{} of shared memory", change.empty() ? "" : " and ",
        format_count(block.shared_bytes + arch.reserved_shared_bytes - room, "fewer byte"));
  }
  return change + " gains a block";
}

}  // namespace

Occupancy occupancy(const Architecture& arch, const BlockResources& block) {
  const std::pair<const char*, int64_t> limits[] = {
      {"warps", blocks_by_warps(arch, block.threads)},
      {"registers", blocks_by_registers(block.threads, block.registers)},
      {"shared_memory", blocks_by_shared(arch, block.shared_bytes)},
      {"blocks", arch.max_blocks_per_sm},
  };
  int64_t blocks = kUnlimited;
  for (const auto& limit : limits) blocks = std::min(blocks, limit.second);

  Occupancy result;
  result.blocks_per_sm = static_cast<int>(blocks);
  if (blocks > 0) {
    result.percent =
        100.0 * static_cast<double>(blocks * warps_of(block.threads)) / arch.max_warps_per_sm;
  }
  for (const auto& [name, limit] : limits) {
    if (limit == blocks) result.limiters.emplace_back(name);
  }
  result.cliff = nearest_cliff(arch, block, blocks + 1);
  return result;
}

}  // namespace warpsight
