// What the rules about order make of a run's facts.
#include <gmock/gmock.h>

#include "../warp/ptx_kernel.h"
#include "analyzers/rules/gaps.h"
#include "analyzers/rules/rules.h"

namespace warpsight {
namespace {

using testing::HasSubstr;

class Stories : public testing::Test {
 protected:
  // One run for each launch, as for each set of stand-ins.
  void check(const std::vector<std::string>& lines, const std::vector<ConcreteLaunch>& launches) {
    const KernelProgram program = kernel_of(lines);
    Terms terms;
    LaunchSite site;
    for (int axis = 0; axis < 3; ++axis) {
      site.grid[axis] = terms.constant(launches[0].grid[axis], 32);
      site.block[axis] = terms.constant(launches[0].block[axis], 32);
    }
    const Target target = find_gpu("sm_90a").value();
    const SourceText text("");
    KernelFacts kernel{.program = program,
                       .site = site,
                       .terms = terms,
                       .gpu = target,
                       .text_of = [&](const std::string&) -> const SourceText& { return text; },
                       .launch = launches[0]};
    for (const ConcreteLaunch& launch : launches)
      kernel.runs.push_back(run_kernel(program, launch));
    findings_ = check_launch(kernel);
    gaps_ = launch_gaps(kernel, findings_);
    std::erase_if(findings_,
                  [](const Finding& finding) { return !find_rule(finding.rule)->correctness; });
  }

  void expect_one(std::string_view rule, Severity severity, int line, const std::string& words) {
    ASSERT_EQ(findings_.size(), 1);
    EXPECT_EQ(findings_[0].rule, rule);
    EXPECT_EQ(findings_[0].severity, severity);
    EXPECT_EQ(findings_[0].range.line, line);
    EXPECT_THAT(findings_[0].message, HasSubstr(words));
  }

  std::vector<Finding> findings_;
  std::vector<Gap> gaps_;
};

const ConcreteLaunch kTwoWarps{.block = {64, 1, 1}};

TEST_F(Stories, ARaceNamesTheWaitOrTheBarrierThatIsMissing) {
  const std::string copy = by_thread(0, "cp.async.cg.shared.global [0], [%buffer], 16;");
  const std::string read = by_thread(33, "ld.shared.u32 x, [4];");
  check({copy, "bar.sync 0;", read}, {kTwoWarps});
  expect_one(
      "shared-race", Severity::Error, 3,
      "thread 33 (warp 1) reads byte 4 of `memory`, which the asynchronous copy issued by thread 0 "
      "(warp 0) on line 1 may still be writing: no cp.async.wait_group covers it");
  check({copy, "cp.async.wait_all;", read}, {kTwoWarps});
  expect_one("shared-race", Severity::Error, 3,
             "its own cp.async.wait_group covers it, but no barrier follows");
  EXPECT_EQ(findings_[0].related.front().range.line, 1);
}

TEST_F(Stories, AReadThatRunsBeforeTheCopyIsToldToWaitForIt) {
  check({by_thread(33, "cp.async.cg.shared.global [0], [%buffer], 16;"), "cp.async.wait_all;",
         by_thread(0, "ld.shared.u32 x, [4];")},
        {kTwoWarps});
  expect_one("shared-race", Severity::Error, 1,
             "only after its cp.async.wait_group and then a barrier");
}

TEST_F(Stories, ADeadlockGivesTheCount) {
  check({by_thread(0, "mbarrier.init.shared.b64 [8], 64;"), "bar.sync 0;",
         by_warp(0, "mbarrier.arrive.shared.b64 _, [8];"), parity_wait(32, 8, 0)},
        {kTwoWarps});
  expect_one("deadlock", Severity::Error, 4,
             "thread 32 (warp 1) waits for ever for phase 0 of the mbarrier at byte 8 of `memory`, "
             "which gets 32 of its 64 arrivals");
  check({"bar.sync 2, 96;"}, {kTwoWarps});
  expect_one("deadlock", Severity::Error, 1, "named barrier 2, which has 64 of its 96 threads");
}

TEST_F(Stories, ABystanderGetsAHint) {
  check({by_thread(0, "mbarrier.init.shared.b64 [8], 1;"), "bar.sync 0;",
         by_thread(0, "mbarrier.arrive.shared.b64 _, [8];"),
         by_thread(0, "mbarrier.arrive.shared.b64 _, [8];"), parity_wait(32, 8, 0)},
        {kTwoWarps});
  expect_one("deadlock", Severity::Hint, 5, "falls two phases behind");
}

TEST_F(Stories, AFaultUnderOnlySomeSizesIsAGap) {
  check({"bar.sync 1, 64;"}, {{.block = {32, 1, 1}}, kTwoWarps});
  EXPECT_THAT(findings_, testing::IsEmpty());
  EXPECT_THAT(gaps_, testing::Contains(testing::Field(&Gap::kind, GapKind::UnconfirmedFault)));
}

TEST_F(Stories, AGlobalRaceNamesBothBlocks) {
  check({"st.global.u32 [%buffer], %ctaid.x;"}, {{.grid = {2, 1, 1}}});
  expect_one("global-race", Severity::Error, 1,
             "of block 1 writes byte 0, which thread 0 (warp 0) of block 0 writes");
}

TEST_F(Stories, AReadThatRacesIsNotAlsoUninitialised) {
  const std::string use = by_thread(0, "ld.shared.u32 x, [0]; @p st.global.u32 [%buffer], x;");
  check({use}, {kTwoWarps});
  expect_one("uninitialized-read", Severity::Warning, 1, "which nothing has written");
  check({use, by_thread(32, "st.shared.u32 [0], 1;")}, {kTwoWarps});
  expect_one("shared-race", Severity::Error, 2, "with no barrier between them");
}

}  // namespace
}  // namespace warpsight
