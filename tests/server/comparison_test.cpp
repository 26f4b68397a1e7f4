#include "server/workspace/compare/comparison.h"

#include <gtest/gtest.h>

#include "fixtures.h"

namespace warpsight {
namespace {

KernelReport kernel_costing(const std::string& name, std::optional<int64_t> sectors,
                            const std::string& file = "/old/a.cu") {
  LaunchReport launch{.block = {256, 1, 1},
                      .shared_bytes = 0,
                      .registers = {.value = 24, .evidence = Evidence::Compiled},
                      .occupancy = Occupancy{.percent = 100}};
  launch.accesses = {{.requests = 10, .cost = sectors, .ideal = 40},
                     {.requests = 10, .cost = 40, .ideal = 40}};
  return {.name = name, .symbol = name, .range = at(file, 1), .launches = {launch}};
}

TEST(Comparison, JudgesTotalsAndTheirExcess) {
  const KernelReport before = kernel_costing("k", 320);
  const KernelReport after = kernel_costing("k", 40);
  const KernelComparison pair = compare_kernels(&before, &after);
  EXPECT_EQ(pair[Metric::Sectors].before, (Figure{360, Evidence::Exact}));
  EXPECT_EQ(pair[Metric::Sectors].trend, Trend::Better);
  EXPECT_EQ(pair[Metric::SectorExcess].before.value, 4.5);
  EXPECT_EQ(pair[Metric::Wavefronts].trend, Trend::Same);
  EXPECT_EQ(pair[Metric::Registers].after.evidence, Evidence::Compiled);
  EXPECT_EQ(compare_kernels(&after, &before)[Metric::Sectors].trend, Trend::Worse);
  EXPECT_FALSE(compare_kernels(&after, &after).differs());
}

TEST(Comparison, AnAccessThatBecameUnknownIsNoGain) {
  const KernelReport before = kernel_costing("k", 320);
  const KernelReport after = kernel_costing("k", std::nullopt);
  const KernelComparison pair = compare_kernels(&before, &after);
  EXPECT_EQ(pair[Metric::Sectors].trend, Trend::Unknown);
  EXPECT_EQ(describe_figure(pair[Metric::Sectors].after, Metric::Sectors), "at least 40");
  EXPECT_FALSE(pair.has(Trend::Better));
  EXPECT_TRUE(pair.differs());
}

TEST(Comparison, TotalsOverOtherStandInsAreNotJudged) {
  KernelReport before = kernel_costing("k", 320);
  KernelReport after = kernel_costing("k", 4000);
  before.launches[0].stand_ins = {{"n", 1024}};
  after.launches[0].stand_ins = {{"n", 4096}};
  const KernelComparison pair = compare_kernels(&before, &after);
  EXPECT_EQ(pair[Metric::Sectors].trend, Trend::Changed);
  EXPECT_EQ(describe_figure(pair[Metric::Sectors].after, Metric::Sectors), "4,040");
}

TEST(Comparison, TilingIsNoLoss) {
  const KernelReport before = kernel_costing("k", 320);
  KernelReport after = kernel_costing("k", 40);
  after.launches[0].accesses.push_back(
      {.space = MemorySpace::Shared, .requests = 900, .cost = 900, .ideal = 900});
  EXPECT_EQ(compare_kernels(&before, &after)[Metric::Wavefronts].trend, Trend::Changed);
  EXPECT_FALSE(compare_kernels(&after, &before).has(Trend::Better));
  after.launches[0].accesses.back().cost = 1800;
  EXPECT_EQ(compare_kernels(&before, &after)[Metric::WavefrontExcess].trend, Trend::Worse);
}

TEST(Comparison, FollowsKernelsAndPutsTheWorseFirst) {
  Report before;
  before.kernels = {kernel_costing("same", 40), kernel_costing("same", 80, "/old/b.cu"),
                    kernel_costing("moved", 80), kernel_costing("tile<16>", 40),
                    kernel_costing("gone", 40)};
  Report after;
  after.kernels = {kernel_costing("same", 40, "/new/a.cu"), kernel_costing("same", 80, "/new/b.cu"),
                   kernel_costing("moved", 40, "/new/c.cu"),
                   kernel_costing("tile<32>", 80, "/new/a.cu"),
                   kernel_costing("fresh", 40, "/new/a.cu")};
  std::vector<std::string> found;
  for (const KernelComparison& pair : compare_reports(before, after, "/old", "/new")) {
    found.push_back((pair.before ? pair.before->name : "") + (pair.differs() ? ">" : "=") +
                    (pair.after ? pair.after->name : ""));
  }
  EXPECT_EQ(found, (std::vector<std::string>{"tile<16>>tile<32>", ">fresh", "gone>", "moved>moved",
                                             "same=same", "same=same"}));
}

}  // namespace
}  // namespace warpsight
