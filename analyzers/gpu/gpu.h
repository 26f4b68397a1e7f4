// The architectures and GPUs that can be a target.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/result.h"

namespace warpsight {

// Limits that every supported architecture shares (CUDA C++ Programming Guide, "Technical
// Specifications per Compute Capability").
inline constexpr int kWarpSize = 32;
inline constexpr int kMaxThreadsPerBlock = 1024;
inline constexpr int kMaxBlockZ = 64;
inline constexpr int64_t kMaxGridX = 2147483647;
inline constexpr int64_t kMaxGridYZ = 65535;
inline constexpr int kRegistersPerSm = 65536;
inline constexpr int kPartitionsPerSm =
    4;  // each with a warp scheduler and its share of the registers
inline constexpr int kMaxRegistersPerThread = 255;
inline constexpr int64_t kSharedBytesWithoutOptIn = 48 * 1024;

struct Architecture {
  int sm = 0;  // 86 for sm_86
  int max_warps_per_sm = 0;
  int max_blocks_per_sm = 0;
  int64_t shared_bytes_per_sm = 0;
  int64_t reserved_shared_bytes = 0;  // the driver's, for each block
  int64_t shared_allocation_bytes = 0;

  int64_t max_shared_bytes_per_block() const { return shared_bytes_per_sm - reserved_shared_bytes; }
};

// A product's size and peak rates.
struct Product {
  std::string name;
  int sm = 0;
  int multiprocessors = 0;
  double bytes_per_ns = 0;  // of DRAM; the same number as GB/s
  double fp32_per_ns = 0;   // the same number as GFLOP/s
  double fp64_per_ns = 0;
  int64_t l2_bytes = 0;
  bool shares_host_memory = false;  // kernels may use what malloc gives
  double tensor_per_ns = 0;         // dense FP16 operations, with FP32 sums
  bool stacked_memory = false;      // HBM
  std::vector<std::string> other_names;
};

struct Target {
  Architecture arch;
  Product product;  // where only an architecture was named, a typical product of it
  bool product_named = false;
  // 'a': with the features of this architecture alone; 'f': with those of its family; or 0.
  char suffix = 0;

  // ptxas lifts the usual limit only for an `a` target.
  int64_t max_static_shared_bytes() const {
    return suffix == 'a' ? arch.max_shared_bytes_per_block() : kSharedBytesWithoutOptIn;
  }
};

// Accepts "sm_86", "sm_90a", "compute_86", "8.6", "86", and names such as "H100" or
// "NVIDIA GeForce RTX 4090", in any letter case; and what describe_gpu gives.
[[nodiscard]] Result<Target> find_gpu(std::string_view name);

std::span<const Product> all_products();

// A GPU that is not in the table, as it differs from one that is. A member of 0 is as in that one.
struct GpuDescription {
  std::string name;
  std::string like;
  int64_t multiprocessors = 0;
  int64_t clock_mhz = 0;
  int64_t gigabytes_a_second = 0;
  int64_t l2_kib = 0;
};

// A name that holds the whole description, so that jobs, caches and shards need nothing more.
std::string describe_gpu(const GpuDescription& gpu);

int fp32_lanes(int sm);  // of a multiprocessor
double cycles_per_ns(const Product& product);

std::string arch_name(const Target& gpu);  // "sm_86", "sm_90a"

// The oldest architecture from `least_sm` on that gives a block `shared_bytes`; 0 if none does.
int oldest_architecture(int least_sm, int64_t shared_bytes);

}  // namespace warpsight
