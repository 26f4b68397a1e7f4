// From jobs to one report, with made-up answers in place of workers.
#include <gmock/gmock.h>

#include <deque>

#include "fixtures.h"
#include "server/worker/wire.h"
#include "server/workspace/check/checker.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/editor/workspace.h"

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// An instantiation of the one definition in /k.cuh, launched from `from`; "" is an assumed launch.
KernelReport instance(const std::string& name, const std::string& from) {
  return {.name = name,
          .symbol = name,
          .range = at("/k.cuh", 1),
          .launches = {{.origin = from.empty() ? LaunchOrigin::Assumed : LaunchOrigin::Source,
                        .range = at(from.empty() ? "/k.cuh" : from, 1)}},
          .findings = {finding_at(at("/k.cuh", 2), "r", Severity::Warning, name)}};
}

KernelReport skipped(const std::string& name, const std::string& symbol = "") {
  return {
      .name = name, .symbol = symbol, .range = at("/k.cuh", 1), .status = KernelStatus::Skipped};
}

// Each merged kernel as NAME:LAUNCHES.
std::vector<std::string> merged(const std::vector<std::vector<KernelReport>>& by_unit,
                                bool requested = true) {
  std::vector<UnitAnswer> answers;
  answers.reserve(by_unit.size());
  for (const auto& kernels : by_unit) {
    answers.push_back({.file = "/a.cu", .requested = requested, .report = {.kernels = kernels}});
  }
  Report report;
  merge_answers(answers, {"/asked.cuh"}, report);
  std::vector<std::string> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) {
    kernels.push_back(kernel.name + ":" + std::to_string(kernel.launches.size()));
  }
  return kernels;
}

TEST(Merge, UnitesTheLaunchesOfOneInstantiation) {
  EXPECT_THAT(merged({{instance("k<int>", "/a.cu")},
                      {instance("k<int>", "/b.cu"), instance("k<char>", "/b.cu")},
                      {instance("k<int>", "/a.cu")}}),
              ElementsAre("k<char>:1", "k<int>:2"));
}

TEST(Merge, ARealLaunchReplacesAssumedOnes) {
  EXPECT_THAT(merged({{instance("k<float>", "")}, {instance("k<int>", "/b.cu")}}),
              ElementsAre("k<int>:1"));
  EXPECT_THAT(merged({{instance("k<float>", "")}, {instance("k<float>", "")}}),
              ElementsAre("k<float>:1"));
}

TEST(Merge, ASkippedDuplicateYieldsButALostInstantiationShows) {
  EXPECT_THAT(merged({{skipped("k")}, {instance("k<int>", "")}}), ElementsAre("k<int>:1"));
  EXPECT_THAT(merged({{skipped("k<char>", "s")}, {instance("k<int>", "/b.cu")}}),
              ElementsAre("k<char>:0", "k<int>:1"));
  EXPECT_THAT(merged({{skipped("k")}, {skipped("k")}}), ElementsAre("k:0"));
}

TEST(Merge, AnIncluderReportsOnlyWhatWasAskedFor) {
  EXPECT_THAT(merged({{instance("k<int>", "/a.cu"), instance("k<char>", "/asked.cuh")}}, false),
              ElementsAre("k<char>:1"));
}

TEST(Merge, GroupsFindingsKeepingTheWorstAndRanksByTime) {
  std::vector<KernelReport> kernels{instance("a", ""), instance("b", ""), instance("c", "")};
  kernels[1].findings[0].waste = 0.5;
  kernels[2].findings[0].range.line = 9;
  std::vector<GroupedFinding> findings = group_findings(kernels, {}, {});
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].kernel, "b");
  EXPECT_THAT(findings[0].also_in, ElementsAre("a"));
  EXPECT_EQ(group_findings(kernels, {1, 1, 5}, {})[0].kernel, "c");
}

TEST(Wire, KeepsInvalidUtf8AndUnknownSizes) {
  FileReport report{.file = "/\xC4\xE3\x01\".cu", .kernels = {instance("k", "")}};
  report.kernels[0].launches[0].grid = {"(n + 255) / 256", int64_t{1} << 40, 1};
  const FileReport back = decode_answer(encode_answer(report)).value();
  EXPECT_EQ(back.file, report.file);
  EXPECT_EQ(back.kernels.at(0).launches.at(0).grid, report.kernels[0].launches[0].grid);
  EXPECT_EQ(decode_answer(encode_answer(Error{"why"})).error().message, "why");
  EXPECT_FALSE(decode_answer("{\"file\""));
}

class CheckerTest : public testing::Test {
 protected:
  Checker plan(CheckRequest request, Settings settings = {}) {
    return Checker::plan(std::move(request), std::move(settings)).value();
  }

  TestFolder folder_;
  FakeRunner runner_;
  std::string kernel_file_ = folder_.write("k.cu", "__global__ void k() {}\nvoid run(int) {}");
};

TEST_F(CheckerTest, RunsAgainOnlyWithWantedCallersAndRemembersThem) {
  const std::string caller = folder_.write("main.cpp", "int main() { run(3); }");
  folder_.write("other.cpp", "int rerun;");
  runner_.answer = [&](const Job& job) {
    if (job.file == kernel_file_) return FileReport{.wants_callers_of = {"run"}};
    return FileReport{.external_calls = {{.symbol = "_Z3runi"}, {.symbol = "_Z5reruni"}}};
  };
  Checker checker = plan({.paths = {kernel_file_}});
  EXPECT_THAT(checker.run(runner_).value().dependencies, ElementsAre(kernel_file_, caller));
  ASSERT_EQ(runner_.jobs.size(), 3);
  EXPECT_EQ(runner_.jobs[1].file, caller);
  EXPECT_THAT(runner_.jobs[1].find_calls_of, ElementsAre("run"));
  EXPECT_EQ(runner_.jobs[2].callers, std::vector{ExternalCall{.symbol = "_Z3runi"}});

  ASSERT_TRUE(checker.run(runner_));
  ASSERT_EQ(runner_.jobs.size(), 4);
  EXPECT_EQ(runner_.jobs[3].callers, runner_.jobs[2].callers);
}

TEST_F(CheckerTest, AFailedUnitListsItsKernelsAsSkipped) {
  runner_.answer = [](const Job&) { return Error{"the analysis crashed"}; };
  const Report report = plan({.paths = {folder_.path()}}).run(runner_).value();
  ASSERT_EQ(report.kernels.size(), 1);
  EXPECT_EQ(report.kernels[0].status, KernelStatus::Skipped);
  EXPECT_EQ(report.kernels[0].reason, "the analysis crashed; simplify or split the file");
  EXPECT_EQ(report.files.at(0).failure, "the analysis crashed");
}

TEST_F(CheckerTest, FlagsWinOverSettings) {
  const Settings settings{.arch = "sm_70",
                          .kernels = {{.kernel = "k", .arguments = {{"m", 1}, {"n", 1}}}}};
  const Result<Report> report = plan({.paths = {kernel_file_},
                                      .arch = "H100",
                                      .launches = {{.kernel = "k", .arguments = {{"n", 2}}}}},
                                     settings)
                                    .run(runner_);
  const Job& job = runner_.jobs.at(0);
  EXPECT_EQ(job.gpu, "H100");
  ASSERT_EQ(job.launches.size(), 1);
  EXPECT_EQ(job.launches[0].arguments, (std::map<std::string, int64_t>{{"m", 1}, {"n", 2}}));
  EXPECT_THAT(report->usage_errors,
              ElementsAre(HasSubstr("a stated launch names 'k', which is no kernel")));
}

TEST_F(CheckerTest, ATableForNoKernelIsNotedOnlyWhenTheWholeProjectIsChecked) {
  const Settings settings{.file = folder_.path() + "/.warpsight.toml",
                          .kernels = {{.kernel = "typo"}}};
  EXPECT_THAT(plan({.paths = {kernel_file_}}, settings).run(runner_)->notes, ElementsAre());
  EXPECT_THAT(plan({.paths = {folder_.path()}}, settings).run(runner_)->notes,
              ElementsAre(HasSubstr("table names 'typo'")));
}

class WorkspaceTest : public CheckerTest {
 protected:
  WorkspaceTest() {
    // The answer's one device function is named after the texts that the job saw.
    runner_.answer = [&](const Job& job) {
      std::string seen;
      for (const auto& file : job.unsaved) seen += file.second;
      return FileReport{.dependencies = {header_}, .device_functions = {{seen, at(job.file, 1)}}};
    };
  }

  void run_tasks(size_t count = 100) {
    for (; count > 0 && !tasks_.empty(); --count) {
      tasks_.front()();
      tasks_.pop_front();
    }
  }

  std::string header_ = folder_.path() + "/z.cuh";
  std::deque<std::function<void()>> tasks_;
  std::vector<std::string> published_;
  std::vector<std::string> problems_;
  Workspace workspace_{runner_,
                       {[this](auto task) { tasks_.push_back(std::move(task)); },
                        [this](auto task) { tasks_.push_back(std::move(task)); }},
                       {},
                       [this](const std::string& path, const DocumentReport& result) {
                         if (path != kernel_file_) return;
                         published_.push_back(result.report.device_functions.at(0).name);
                         problems_.clear();
                         for (const Error& problem : result.problems)
                           problems_.push_back(problem.message);
                       }};
};

TEST_F(WorkspaceTest, PublishesOnlyTheLastOfQuickEdits) {
  workspace_.set_text(kernel_file_, "1");
  run_tasks(1);  // analysed, but not yet back on the loop
  for (const char* text : {"2", "3", "4"}) workspace_.set_text(kernel_file_, text);
  run_tasks();
  EXPECT_THAT(published_, ElementsAre("4"));
  EXPECT_EQ(runner_.jobs.size(), 2);
  EXPECT_TRUE(workspace_.idle());
}

TEST_F(WorkspaceTest, AReopenedDocumentNeverGetsItsEarlierResult) {
  workspace_.set_text(kernel_file_, "1");
  run_tasks(1);
  workspace_.close(kernel_file_);
  workspace_.set_text(kernel_file_, "2");
  run_tasks();
  EXPECT_THAT(published_, ElementsAre("2"));
}

TEST_F(WorkspaceTest, AHeadersEditReachesItsIncluderEvenDuringTheFirstCheck) {
  workspace_.set_text(kernel_file_, "1");
  run_tasks(1);
  workspace_.set_text(header_, "a");
  run_tasks();
  workspace_.set_text(header_, "b");
  run_tasks();
  workspace_.close(header_);
  run_tasks();
  EXPECT_THAT(published_, ElementsAre("1a", "1b", "1"));
}

TEST_F(WorkspaceTest, KeepsTheLastGoodSettings) {
  folder_.write(".warpsight.toml", "arch = \"sm_90\"");
  workspace_.set_text(kernel_file_, "1");
  run_tasks();
  folder_.write(".warpsight.toml", "arch = ");
  workspace_.set_text(kernel_file_, "2");
  run_tasks();
  EXPECT_EQ(runner_.jobs.at(1).gpu, "sm_90");
  EXPECT_THAT(problems_, ElementsAre(HasSubstr(".warpsight.toml:1:")));
}

}  // namespace
}  // namespace warpsight
