#include <gmock/gmock.h>

#include <numeric>

#include "analyzers/warp/matrix_layout.h"
#include "ptx_kernel.h"

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

std::vector<FaultKind> faults(const LaunchFacts& facts) {
  std::vector<FaultKind> kinds;
  for (const Fault& fault : facts.faults) {
    if (std::ranges::count(kinds, fault.kind) == 0) kinds.push_back(fault.kind);
  }
  return kinds;
}

Lines without(Lines lines, size_t index) {
  lines.erase(lines.begin() + static_cast<ptrdiff_t>(index));
  return lines;
}

const char* const kOwnWord = "shl.b32 at, %tid.x, 2; st.shared.u32 [at], %tid.x;";

TEST(Machine, AMaskOrdersOnlyItsOwnLanes) {
  const auto halves = [](const std::string& partner) {
    return run_ptx(
        {kOwnWord, "setp.lt.u32 p, %tid.x, 16; selp.b32 m, 0xffff, 0xffff0000, p; bar.warp.sync m;",
         "xor.b32 i, %tid.x, " + partner + "; shl.b32 at, i, 2; ld.shared.u32 x, [at];"},
        32);
  };
  EXPECT_THAT(faults(halves("1")), IsEmpty());
  EXPECT_THAT(faults(halves("16")), ElementsAre(FaultKind::Race));
}

TEST(Machine, AShuffleOrdersLoadsButNotStores) {
  const std::string shuffle = "shfl.sync.idx.b32 y, 0, 0, 31, 0xffffffff;";
  const std::string read = "xor.b32 i, %tid.x, 1; shl.b32 at, i, 2; ld.shared.u32 x, [at];";
  EXPECT_THAT(faults(run_ptx({read, shuffle, kOwnWord}, 32)), IsEmpty());
  EXPECT_THAT(faults(run_ptx({kOwnWord, shuffle, read}, 32)), ElementsAre(FaultKind::Race));
}

TEST(Machine, OrderIsTransitive) {
  const Lines lines{by_thread(0, "mbarrier.init.shared.b64 [0], 1;"),
                    "bar.sync 0;",
                    by_thread(0, "mbarrier.arrive.expect_tx.shared.b64 _, [0], 64;"),
                    by_thread(0,
                              "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                              "[64], [%buffer], 64, [0];"),
                    parity_wait(32, 0, 0),
                    "setp.ge.u32 p, %warpid, 1; @p bar.sync 1, 64;",
                    by_warp(2, "ld.shared.u32 x, [112];")};
  EXPECT_THAT(faults(run_ptx(lines, 96)), IsEmpty());
  EXPECT_THAT(faults(run_ptx(without(lines, 5), 96)), ElementsAre(FaultKind::Race));
  EXPECT_THAT(faults(run_ptx(without(lines, 4), 96)), ElementsAre(FaultKind::Race));
}

TEST(Machine, ADeadlockSaysWhatIsMissing) {
  const LaunchFacts facts =
      run_ptx({by_thread(0, "mbarrier.init.shared.b64 [0], 1;"), "bar.sync 0;",
               by_thread(0, "mbarrier.arrive.expect_tx.shared.b64 _, [0], 96;"),
               by_thread(0,
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [64], "
                         "[%buffer], 64, [0];"),
               parity_wait(32, 0, 0)},
              64);
  ASSERT_THAT(faults(facts), ElementsAre(FaultKind::Deadlock));
  EXPECT_EQ(facts.faults[0].site, 5);
  EXPECT_EQ(facts.faults[0].bytes, 32);
  EXPECT_EQ(facts.faults[0].thread.thread[0], 32);
  EXPECT_TRUE(facts.finished) << "the counts go on";
}

TEST(Machine, OneWarpsWaitCoversItsWarpgroupsWgmma) {
  const Lines lines{
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d}, {a}, 0x1000080000, 1, 1, 1, 0;",
      "wgmma.commit_group.sync.aligned;", "wgmma.wait_group.sync.aligned 0;",
      by_thread(0, "st.shared.u32 [16], 1;")};
  EXPECT_FALSE(has_fault(run_ptx(lines, 128), FaultKind::Race));
  EXPECT_TRUE(has_fault(run_ptx(without(lines, 2), 128), FaultKind::Race));
  EXPECT_TRUE(has_fault(run_ptx(lines, 256), FaultKind::Race)) << "but not another warpgroup's";
}

TEST(Machine, ABlockMustOutliveVisitsToItsMemory) {
  const std::string sync = "barrier.cluster.arrive; barrier.cluster.wait;";
  const Lines lines{kOwnWord, sync,
                    "xor.b32 r, %cluster_ctarank, 1; mapa.shared::cluster.u32 at, 0, r; "
                    "ld.shared::cluster.u32 x, [at];",
                    sync};
  const auto in_pairs = [](const Lines& code) {
    return faults(run_kernel(kernel_of(code),
                             {.grid = {2, 1, 1}, .block = {32, 1, 1}, .cluster = {2, 1, 1}}));
  };
  EXPECT_THAT(in_pairs(lines), IsEmpty());
  EXPECT_THAT(in_pairs(without(lines, 1)), ElementsAre(FaultKind::Race));
  EXPECT_THAT(in_pairs(without(lines, 3)), ElementsAre(FaultKind::BlockGone));
}

TEST(Machine, WhatIsNotModelledExcusesOnlyWhatItCouldOrder) {
  const std::string read = "xor.b32 i, %tid.x, 32; shl.b32 at, i, 2; ld.shared.u32 x, [at];";
  const LaunchFacts between = run_ptx({kOwnWord, "newbarrier.sync;", read}, 64);
  EXPECT_THAT(faults(between), IsEmpty());
  EXPECT_THAT(between.gaps, testing::Contains(testing::Field(&SiteGap::kind, GapKind::RaceCheck)));
  EXPECT_THAT(faults(run_ptx({"newbarrier.sync;", kOwnWord, read}, 64)),
              ElementsAre(FaultKind::Race));
  EXPECT_THAT(faults(run_ptx({kOwnWord, "discard.global.L2 [%buffer], 128;", read}, 64)),
              ElementsAre(FaultKind::Race));
}

TEST(Machine, BlocksRaceUnlessTheyAgreeOrAreAtomic) {
  const auto two_blocks = [](const std::string& line) { return faults(run_ptx({line}, 1, 2)); };
  EXPECT_THAT(two_blocks("st.global.u32 [%buffer], %ctaid.x;"), ElementsAre(FaultKind::GlobalRace));
  EXPECT_THAT(two_blocks("st.global.u32 [%buffer], 7;"), IsEmpty());
  EXPECT_THAT(two_blocks("red.global.add.u32 [%buffer], 1;"), IsEmpty());
  EXPECT_THAT(two_blocks("red.cta.global.add.u32 [%buffer], 1;"),
              ElementsAre(FaultKind::GlobalRace));
}

TEST(Machine, AnUnwrittenValueMattersOnlyIfItIsUsed) {
  const auto stores_below = [](const std::string& limit) {
    return faults(
        run_ptx({kOwnWord, "bar.sync 0;",
                 "shl.b32 at, %tid.x, 2; ld.shared.u32 x, [at+64]; add.u64 to, %buffer, at;"
                 "setp.lt.u32 p, %tid.x, " +
                     limit + "; selp.b32 x, x, 0, p; st.global.u32 [to], x;"},
                32));
  };
  EXPECT_THAT(stores_below("16"), IsEmpty());
  EXPECT_THAT(stores_below("17"), ElementsAre(FaultKind::Unwritten));
}

std::vector<int> chunks_of(const MatrixPart& part) {
  std::vector<int> chunks;
  EXPECT_TRUE(add_matrix_chunks(
      {.bytes = 32, .footprint = Footprint::WarpgroupMatrix, .element_bytes = 2}, part, chunks));
  return chunks;
}

TEST(MatrixLayout, TheSlicesOfASwizzledTileCoverItOnce) {
  constexpr uint64_t kSwizzled128 = uint64_t{1} << 62 | uint64_t{64} << 32;
  std::vector<int> whole(512);
  std::iota(whole.begin(), whole.end(), 0);
  for (const bool transposed : {false, true}) {
    std::vector<int> all;
    // A tile of 64 by 64 halves, in four steps along K.
    for (uint64_t step = 0; step < 4; ++step) {
      const std::vector<int> part =
          chunks_of({kSwizzled128 + step * (transposed ? 128 : 2), 0, 64, transposed});
      all.insert(all.end(), part.begin(), part.end());
    }
    EXPECT_THAT(all, testing::UnorderedElementsAreArray(whole)) << transposed;
  }
  EXPECT_THAT(chunks_of({kSwizzled128, 0, 3}), ElementsAre(0, 1, 9, 8, 18, 19));
  EXPECT_THAT(chunks_of({uint64_t{16} << 32 | 8 << 16, 7, 2}), ElementsAre(7, 15, 16, 24));
}

}  // namespace
}  // namespace warpsight
