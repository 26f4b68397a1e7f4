// What inline PTX becomes.
#include <gmock/gmock.h>

#include "../warp/ptx_kernel.h"
#include "analyzers/frontend/lower/ptx_table.h"

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<Operation> operations(const std::string& ptx) {
  const KernelProgram program = kernel_of({ptx});
  EXPECT_THAT(program.gaps, IsEmpty()) << ptx;
  std::vector<Operation> found;
  for (const Instruction& step : program.blocks[0].code) {
    if (step.op == Op::Sync) found.push_back(decoded(step.imm));
  }
  return found;
}

std::vector<Action> actions(const std::string& ptx) {
  std::vector<Action> found;
  for (const Operation& operation : operations(ptx)) found.push_back(operation.action);
  return found;
}

TEST(Ptx, BarriersAndGroups) {
  using enum Action;
  EXPECT_THAT(actions("bar.sync 3, 128;"), ElementsAre(GateArrive, GateWait));
  EXPECT_THAT(actions("barrier.cta.arrive.aligned 3, 128;"), ElementsAre(GateArrive));
  EXPECT_THAT(actions("barrier.cluster.arrive.relaxed; barrier.cluster.wait;"),
              ElementsAre(GateArrive, GateWait));
  EXPECT_THAT(actions("cp.async.wait_all;"), ElementsAre(Commit, WaitGroups));
  EXPECT_THAT(actions("cp.async.bulk.wait_group.read 1;"), ElementsAre(WaitGroups));
  EXPECT_EQ(operations("cp.async.bulk.commit_group;")[0].channel, Channel::BulkStore);
  EXPECT_EQ(operations("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [8];")[0].channel,
            Channel::TensorCore);
  EXPECT_EQ(operations("membar.gl;")[0].scope, Scope::Device);
  EXPECT_EQ(operations("fence.acq_rel.cta;")[0].scope, Scope::Block);
}

TEST(Ptx, ALoopAroundATestIsOneWait) {
  for (const char* loop : {
           "{ .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [0], 0; @p bra.uni D; "
           "bra.uni L; D: }",
           "L${:uid}:\n mbarrier.test_wait.parity.shared.b64 p, [0], 1; // again\n @!p "
           "nanosleep.u32 20; @!p bra L${:uid};",
       }) {
    ASSERT_THAT(actions(loop), ElementsAre(Action::WaitParity));
    EXPECT_FALSE(operations(loop)[0].polls);
  }
  EXPECT_TRUE(
      operations("mbarrier.try_wait.parity.shared.b64 p, [0], 0; selp.u32 x, 1, 0, p;")[0].polls);
}

TEST(Ptx, AnyOtherLoopOrInstructionIsAGap) {
  for (const char* ptx :
       {"L: ld.volatile.shared.u32 x, [0]; setp.eq.u32 p, x, 0; @p bra L;",
        "tensormap.replace.tile.rank.global.b1024.b32 [%buffer], 1;",
        "tcgen05.mma.ws.cta_group::1.kind::f16 [0], 0, 0, 0, 1;", "bra ELSEWHERE;"}) {
    EXPECT_THAT(kernel_of({ptx}).gaps,
                ElementsAre(testing::Field(&SiteGap::kind, GapKind::UnknownPtx)))
        << ptx;
  }
}

TEST(Ptx, ACopyIsBothOfItsEnds) {
  const auto ends = [](const std::string& ptx) {
    std::vector<std::tuple<AccessKind, MemorySpace, Footprint, Channel>> found;
    for (const MemoryAccess& access : kernel_of({ptx}).accesses)
      found.emplace_back(access.kind, access.space.value_or(MemorySpace::Texture), access.footprint,
                         access.channel);
    return found;
  };
  using enum AccessKind;
  using enum MemorySpace;
  EXPECT_THAT(ends("cp.async.cg.shared.global [0], [%buffer], 16;"),
              ElementsAre(std::tuple(Load, Global, Footprint::Lanes, Channel::Plain),
                          std::tuple(Store, Shared, Footprint::Lanes, Channel::Copy)));
  EXPECT_THAT(ends("cp.async.bulk.tensor.2d.cta_group::2.shared::cluster.global.mbarrier::complete_"
                   "tx::bytes [0], [%buffer, {1, 2}], [8];"),
              ElementsAre(std::tuple(Load, Global, Footprint::Box, Channel::Plain),
                          std::tuple(Store, Shared, Footprint::Box, Channel::Barrier)));
  EXPECT_THAT(
      ends("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%buffer], [0], 64;"),
      ElementsAre(std::tuple(Load, Shared, Footprint::Span, Channel::BulkStore),
                  std::tuple(Atomic, Global, Footprint::Span, Channel::BulkStore)));
}

TEST(Ptx, TilesCostTheirBytes) {
  const auto cost = [](const std::string& ptx, int threads) {
    double total = 0;
    for (const AccessFacts& access : run_ptx({ptx}, threads).accesses) total += access.counts.cost;
    return total;
  };
  // 32 sectors and 8 wavefronts.
  EXPECT_EQ(cost("cp.async.bulk.global.shared::cta.bulk_group [%buffer], [0], 1024;", 1), 40);
  // 16 rows of one sector, then 16 rows of two.
  EXPECT_EQ(cost("wmma.load.a.sync.aligned.row.m16n16k16.global.f16 {a}, [%buffer], 512;", 32), 16);
  EXPECT_EQ(cost("wmma.store.d.sync.aligned.col.m16n16k16.global.f32 [%buffer], {d}, 512;", 32),
            32);
  // A is 64 rows of 32 bytes and B is 32 such rows, each read once for the four warps.
  EXPECT_EQ(cost("wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16 {d}, 0x1000080000, "
                 "0x1000080080, 1, 1, 1, 0, 0;",
                 128),
            24);
}

TEST(Ptx, AnOperandMayBePartOfAMnemonic) {
  KernelProgram program{.blocks = {Block{}}, .sites = {Site{}}};
  Emitter out(program);
  std::array operands{PtxOperand{out.constant(2)}};
  translate_ptx("tcgen05.cp.cta_group::$0.128x256b [0], 0;", operands, out);
  ASSERT_EQ(program.accesses.size(), 2);
  EXPECT_TRUE(program.accesses[0].pair);
}

TEST(Ptx, IntrinsicsShareItsTable) {
  EXPECT_EQ(ptx_for_call("cp.async.cg.shared.global.16.s"), "cp.async [$0], [$1], 16, $2");
  EXPECT_THAT(actions(ptx_for_call("barrier.cluster.wait.aligned")), ElementsAre(Action::GateWait));
  EXPECT_THAT(actions(ptx_for_call("mbarrier.init.shared")), ElementsAre(Action::Initialize));
  EXPECT_EQ(ptx_for_call("mbarrier.arrive.expect.tx.scope.cta.space.cta"), "");
}

}  // namespace
}  // namespace warpsight
