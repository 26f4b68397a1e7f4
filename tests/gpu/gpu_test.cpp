#include "analyzers/gpu/gpu.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/gpu/occupancy.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Architecture arch(std::string_view name) { return find_gpu(name).value().arch; }

TEST(FindGpu, AcceptsEverySpelling) {
  for (const char* name : {"sm_86", "SM86", "8.6", "86", "compute_86", "rtx3090", "RTX 3090", "A10",
                           "NVIDIA GeForce RTX 3090", "A6000"}) {
    EXPECT_EQ(arch(name).sm, 86) << name;
  }
  EXPECT_EQ(arch("sm_90a").sm, 90);
  EXPECT_EQ(arch("12.0").sm, 120);
  EXPECT_EQ(arch("NVIDIA A100-SXM4-40GB").sm, 80);
  EXPECT_EQ(find_gpu("NVIDIA H100 80GB HBM3").value().product.name, "H100");
  EXPECT_EQ(find_gpu("h100 pcie").value().product.multiprocessors, 114);
}

TEST(FindGpu, TellsProductsApartByTheNamesThatDriversReport) {
  const std::pair<const char*, double> bandwidths[] = {{"NVIDIA A100-SXM4-80GB", 2039},
                                                       {"NVIDIA A100-PCIE-40GB", 1555},
                                                       {"NVIDIA A100 80GB PCIe", 1935},
                                                       {"NVIDIA GB10", 273},
                                                       {"NVIDIA GH200 480GB", 4000},
                                                       {"NVIDIA H20", 4000},
                                                       {"NVIDIA H200", 4800},
                                                       {"NVIDIA H800", 3350},
                                                       {"NVIDIA L20", 864},
                                                       {"NVIDIA TITAN RTX", 672},
                                                       {"Tesla V100-SXM2-16GB", 900},
                                                       {"NVIDIA GeForce RTX 4070 Ti SUPER", 672},
                                                       {"NVIDIA GeForce RTX 3060 Laptop GPU", 336},
                                                       {"sm_110", 273}};
  for (const auto& [name, bytes_per_ns] : bandwidths)
    EXPECT_EQ(find_gpu(name).value().product.bytes_per_ns, bytes_per_ns) << name;
}

TEST(Products, AreFoundByTheirOwnNamesAndHavePlausibleClocks) {
  for (const Product& product : all_products()) {
    EXPECT_EQ(find_gpu(product.name).value().product.name, product.name);
    EXPECT_NEAR(cycles_per_ns(product), 1.95, 0.8) << product.name;
  }
}

TEST(FindGpu, NamesWhatItDoesNotKnow) {
  for (const char* name : {"sm_61", "sm_999", "", "A1000", "banana", "8.60"}) {
    ASSERT_FALSE(find_gpu(name)) << name;
    EXPECT_THAT(find_gpu(name).error().message, HasSubstr(std::string("'") + name + "'"));
  }
}

TEST(Occupancy, NamesLimitersAndTheNearestCliff) {
  const Occupancy full = occupancy(arch("sm_86"), {256, 24, 4096});
  EXPECT_EQ(full.percent, 100);
  EXPECT_EQ(full.blocks_per_sm, 6);
  EXPECT_THAT(full.limiters, ElementsAre("warps"));
  EXPECT_FALSE(full.cliff);

  const Occupancy heavy = occupancy(arch("sm_80"), {256, 68, 0});
  EXPECT_EQ(heavy.percent, 37.5);
  EXPECT_THAT(heavy.limiters, ElementsAre("registers"));
  EXPECT_EQ(heavy.cliff, "4 fewer registers gains a block");

  EXPECT_EQ(occupancy(arch("sm_75"), {128, 16, 33000}).cliff,
            "232 fewer bytes of shared memory gains a block");
  EXPECT_EQ(occupancy(arch("sm_80"), {2048, 16, 0}).blocks_per_sm, 0);
}

TEST(Occupancy, AgreesWithTheToolkitsCalculator) {
#if __has_include(<cuda_occupancy.h>)
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (const int sm : {70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121}) {
    const Architecture target = arch(std::to_string(sm));
    cudaOccDeviceProp device;
    device.computeMajor = sm / 10;
    device.computeMinor = sm % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = target.max_warps_per_sm * 32;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = size_t{48} * 1024;
    device.sharedMemPerMultiprocessor = target.shared_bytes_per_sm;
    device.sharedMemPerBlockOptin = target.max_shared_bytes_per_block();
    device.reservedSharedMemPerBlock = target.reserved_shared_bytes;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
    kernel.numBlockBarriers = 1;
    const cudaOccDeviceState state;
    for (int trial = 0; trial < 2000; ++trial) {
      const int threads = static_cast<int>(1 + random() % (trial % 2 ? 1100 : 128));
      kernel.numRegs = static_cast<int>(1 + random() % (trial % 3 ? 64 : 255));
      const auto shared = static_cast<int64_t>(random() % (240'000 >> random() % 12));
      cudaOccResult expected;
      const auto status = cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &kernel,
                                                                  &state, threads, shared);
      if (status == CUDA_OCC_ERROR_UNKNOWN_DEVICE && sm > 90) break;  // an older toolkit
      // It refuses, as invalid, more shared memory than an SM has.
      const int blocks = status == CUDA_OCC_SUCCESS ? expected.activeBlocksPerMultiprocessor : 0;
      ASSERT_EQ(occupancy(target, {threads, kernel.numRegs, shared}).blocks_per_sm, blocks)
          << "sm_" << sm << " " << threads << " " << kernel.numRegs << " " << shared;
    }
  }
#else
  GTEST_SKIP() << "no CUDA toolkit, so no cuda_occupancy.h";
#endif
}

template <class Address>
Lanes lanes(Address address) {
  Lanes result;
  for (int lane = 0; lane < 32; ++lane) result[lane] = address(lane);
  return result;
}

std::pair<int, int> pair(RequestCost cost) { return {cost.cost, cost.ideal}; }

TEST(MemoryCost, Sectors) {
  EXPECT_EQ(pair(sector_cost(lanes([](int i) { return 4 * i; }), ~0U, 4)), std::pair(4, 4));
  EXPECT_EQ(pair(sector_cost(lanes([](int i) { return 4 * i + 4; }), ~0U, 4)), std::pair(5, 4));
  EXPECT_EQ(pair(sector_cost(lanes([](int i) { return 24 * i; }), ~0U, 8)), std::pair(24, 8));
  EXPECT_EQ(pair(sector_cost(lanes([](int) { return 64; }), ~0U, 4)), std::pair(1, 1));
  EXPECT_EQ(pair(sector_cost(lanes([](int i) { return 4096 - 128 * i; }), 7, 4)), std::pair(3, 1));
}

// The common patterns take a vectorised short cut, which must agree with counting every byte.
TEST(MemoryCost, AgreesWithCountingBytes) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 4000; ++round) {
    const int bytes = 1 << random() % 5;
    const uint64_t stride = bytes * (random() % 4 == 0 ? random() % 40 : random() % 3);
    const uint64_t sharers = 1 << random() % 3;
    const uint64_t start = 4096 + (random() % 8 == 0 ? random() % 64 : bytes * (random() % 64));
    Lanes addresses = lanes([&](int lane) { return start + lane / sharers * stride; });
    if (random() % 4 == 0) std::swap(addresses[random() % 32], addresses[random() % 32]);
    const LaneMask run = ~0U >> random() % 32 << random() % 4;
    const LaneMask active = round % 3 == 0 ? ~0U : round % 3 == 1 ? run : random() | 1;

    std::set<uint64_t> sectors;
    std::map<int, std::map<uint64_t, std::set<uint64_t>>> words;  // by phase and bank
    for (int lane = 0; lane < 32; ++lane) {
      for (int byte = 0; byte < bytes && (active >> lane & 1) != 0; ++byte) {
        const uint64_t address = addresses[lane] + byte;
        sectors.insert(address / 32);
        words[lane * std::max(bytes, 4) / 128][address / 4 % 32].insert(address / 4);
      }
    }
    size_t wavefronts = 0;
    for (const auto& [phase, banks] : words) {
      size_t most = 0;
      for (const auto& [bank, in_bank] : banks) most = std::max(most, in_bank.size());
      wavefronts += most;
    }
    ASSERT_EQ(sector_cost(addresses, active, bytes).cost, sectors.size()) << round;
    ASSERT_EQ(bank_cost(addresses, active, bytes, false).cost, wavefronts) << round;
  }
}

TEST(MemoryCost, Banks) {
  const auto cost = [](auto address, int bytes, bool load) {
    return pair(bank_cost(lanes(address), ~0U, bytes, load));
  };
  EXPECT_EQ(cost([](int i) { return 128 * i; }, 4, true), std::pair(32, 1));
  EXPECT_EQ(cost([](int i) { return 132 * i; }, 4, true), std::pair(1, 1));
  EXPECT_EQ(cost([](int i) { return i; }, 1, false), std::pair(1, 1));
  EXPECT_EQ(cost([](int i) { return 16 * i; }, 16, true), std::pair(4, 4));
  EXPECT_EQ(cost([](int i) { return 32 * i; }, 16, true), std::pair(8, 4));
  EXPECT_EQ(cost([](int i) { return i / 2 * 8; }, 8, true), std::pair(1, 1));
  EXPECT_EQ(cost([](int i) { return i / 2 * 8; }, 8, false), std::pair(2, 2));
}

}  // namespace
}  // namespace warpsight
