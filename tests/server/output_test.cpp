// What we write: text, JSON and users' files.
#include <gmock/gmock.h>
#include <unistd.h>

#include "fixtures.h"
#include "server/lsp/diagnostics.h"
#include "server/render/doctor.h"
#include "server/render/excerpt.h"
#include "server/render/json.h"
#include "server/render/text.h"
#include "server/workspace/sources/fixes.h"

namespace warpsight {
namespace {

namespace fs = std::filesystem;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Report sample_report() {
  Report report{.arch = "sm_80"};
  report.files = {{.file = "/p/k.cu", .unit = "/p/k.cu", .missing_includes = {"mpi.h"}}};
  report.kernels = {
      {.name = "k",
       .range = at("/p/k.cu", 1),
       .launches = {{.range = at("/q/main.cu", 5),
                     .grid = {"n / 2", 1, 1},
                     .occupancy = Occupancy{.percent = 100}}}},
      {.name = "lost",
       .range = at("/p/k.cu", 3),
       .status = KernelStatus::Skipped,
       .reason = "mpi.h is missing",
       .gaps = {{.kind = GapKind::MissingInclude,
                 .affects = {Aspect::Bounds},
                 .range = at("/p/k.cu", 3),
                 .message = "mpi.h is missing",
                 .remedy = "give the folder that holds mpi.h"}}},
  };
  report.findings = {{finding_at(at("/p/k.cu", 2, 3, 4), "bank-conflict")}};
  report.findings[0].message = "a \x1b[2J \xFF";
  report.memory_operations = {{.direction = CopyDirection::HostToDevice}};
  return report;
}

TEST(Json, FlattensRangesAndShortensPaths) {
  const std::string json = render_json(sample_report(), "/p");
  for (const char* part :
       {R"("schema": 1)",
        R"("file": "k.cu", "line": 2, "column": 3, "end_line": 2, "end_column": 7)",
        R"("file": "/q/main.cu")", R"("grid": ["n / 2", 1, 1])", R"("percent": 100,)",
        R"("measured": null)", R"("unlinked": [])",
        R"("direction": "host_to_device", "bytes": null)", R"("message": "a \u001b[2J �")"}) {
    EXPECT_THAT(json, HasSubstr(part));
  }
}

TEST(Text, ReadsLikeACompilersAndCannotDriveTheTerminal) {
  const UnsavedFiles files{{"/p/k.cu", "\n  a[i] = 1; // \x1b]0;\r\n"}};
  Sources sources(files, 0);
  const std::string text = render_text(sample_report(), sources, {.base_folder = "/p"});
  EXPECT_THAT(text, HasSubstr("k.cu:2:3: warning: a <U+001B>[2J � [bank-conflict]\n"
                              "    2 |   a[i] = 1; // <U+001B>]0;\n"
                              "      |   ^~~~\n"));
  EXPECT_THAT(text, HasSubstr("k.cu:3:1: not analysed: lost: mpi.h is missing\n"));
  EXPECT_THAT(text, EndsWith("\n1 kernel analysed, 1 not analysed\n"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(render_text(sample_report(), sources, {.color = true}),
              HasSubstr("\x1b[1;33mwarning:"));
}

TEST(Text, CoverageTellsLostDefinitionsFromFurtherInstantiations) {
  Report report = sample_report();
  report.kernels.push_back({.range = report.kernels[0].range, .status = KernelStatus::Skipped});
  EXPECT_EQ(describe_coverage(report),
            "1 kernel analysed, 2 not analysed (1 further instantiation of analysed templates)");
}

TEST(Text, UnderlinesPastTabsAndWideCharacters) {
  EXPECT_EQ(render_excerpt(SourceText("\t启é x"), at("", 1, 8), Ink::Red, {}),
            "    1 |  启é x\n"
            "      |      ^\n");
  EXPECT_LT(
      render_excerpt(SourceText(std::string(9000, 'a')), at("", 1, 5000), Ink::Red, {}).size(),
      400);
}

TEST(Doctor, NamesTheHeaderThatCostsKernels) {
  EXPECT_THAT(render_doctor(sample_report(), {}),
              HasSubstr("Give the folder that holds mpi.h. That may bring back 1 kernel."));
}

TEST(Diagnostics, AFindingInAHeaderShowsAtItsKernel) {
  Report report = sample_report();
  report.findings[0].range.file = "/p/load.cuh";
  const UnsavedFiles none;
  Sources sources(none, 0);
  const auto diagnostics =
      diagnostics_for({"/p/k.cu", {report}, sources, std::identity(), std::identity()});
  ASSERT_EQ(diagnostics.size(), 2);
  EXPECT_EQ(diagnostics[0].range.start.line, 0);
  EXPECT_EQ(diagnostics[0].relatedInformation.at(0).location.uri, "/p/load.cuh");
  EXPECT_EQ(diagnostics[1].message, "lost was not analysed: mpi.h is missing");
}

GroupedFinding fixable(const std::string& kernel, const SourceRange& range, bool safe) {
  GroupedFinding finding{finding_at(range, "r", Severity::Warning, kernel)};
  finding.fixes = {{.safe = safe, .edits = {{range, "_"}}}};
  return finding;
}

TEST(Fixes, SkipsOverlapsAndTakesOneUnsafeFixAKernel) {
  const std::vector findings{fixable("a", at("/k", 1, 1, 4), true),
                             fixable("a", at("/k", 1, 3), true), fixable("a", at("/k", 2), false),
                             fixable("a", at("/k", 3), false), fixable("b", at("/k", 4), false)};
  const auto lines = [&](bool allow_unsafe) {
    std::string chosen;
    for (const AppliedFix& fix : choose_fixes(findings, allow_unsafe)) {
      chosen += std::to_string(fix.range.line);
    }
    return chosen;
  };
  EXPECT_EQ(lines(false), "1");
  EXPECT_EQ(lines(true), "124");
}

TEST(Fixes, KeepEveryOtherByte) {
  EXPECT_EQ(edited_text(SourceText("\xEF\xBB\xBF// \xC4\xE3\r\nab\r\nc"),
                        {{at("", 3, 2, 0), "\nd"}, {at("", 2, 1), "x\ny"}}),
            "\xEF\xBB\xBF// \xC4\xE3\r\nx\r\nyb\r\nc\r\nd");
}

TEST(Fixes, KeepModeAndLinks) {
  const TestFolder folder;
  const std::string file = folder.write("k.cu", "long text");
  fs::permissions(file, fs::perms(0750));
  fs::create_symlink(file, folder.path() + "/soft.cu");
  EXPECT_FALSE(replace_file(folder.path() + "/soft.cu", "new text"));
  EXPECT_TRUE(fs::is_symlink(folder.path() + "/soft.cu"));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0750));
  EXPECT_EQ(read_regular_file(file, 99).value(), "new text");
}

TEST(Fixes, LeaveAFileThatChangedMeanwhile) {
  const TestFolder folder;
  const std::string file = folder.write("k.cu", "ab");
  const std::vector fixes = choose_fixes(std::vector{fixable("k", at(file, 1), true)}, false);
  const auto written = fs::last_write_time(file);
  EXPECT_THAT(write_fixes(fixes, written - std::chrono::seconds(1)).value().message,
              HasSubstr("changed during the check"));
  EXPECT_FALSE(write_fixes(fixes, written));
  EXPECT_EQ(read_regular_file(file, 99).value(), "_b");
}

}  // namespace
}  // namespace warpsight
