// What users write: settings, launches, comments and edits.
#include <gmock/gmock.h>

#include "analyzers/compile/kernel_scan.h"
#include "fixtures.h"
#include "server/lsp/positions.h"
#include "server/workspace/check/policy.h"
#include "server/workspace/settings/launch_syntax.h"
#include "server/workspace/settings/settings.h"

namespace warpsight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(Settings, ReadsEveryKey) {
  const Settings settings = parse_settings(
                                "\xEF\xBB\xBF"
                                "arch = 8.0\r\n"
                                R"(
profiles = ["runs/../a.csv"]
include = ["inc", "/opt/inc"]
define = ["N=4"]
exclude = ["old/"]
[[kernel]]
name = "ns::k<float>"
grid = 7
block = [32, 8]
shared_bytes = 64
arguments = { width = 8192, p.rows = 3, flag = true }
[rules]
bank-conflict = "off"
low-occupancy = "error"
[thresholds]
occupancy = 50
[limits]
steps = 1000
seconds = 5
)",
                                "/p/.warpsight.toml")
                                .value();
  EXPECT_EQ(settings.arch, "8.0");
  EXPECT_THAT(settings.profiles, ElementsAre("/p/a.csv"));
  EXPECT_THAT(settings.include, ElementsAre("/p/inc", "/opt/inc"));
  EXPECT_THAT(settings.define, ElementsAre("N=4"));
  EXPECT_THAT(settings.exclude, ElementsAre("old/"));
  const StatedLaunch& launch = settings.kernels.at(0);
  EXPECT_EQ(launch.kernel, "ns::k<float>");
  EXPECT_EQ(launch.grid, (Dim3{7, 1, 1}));
  EXPECT_EQ(launch.block, (Dim3{32, 8, 1}));
  EXPECT_EQ(launch.dynamic_shared_bytes, 64);
  EXPECT_THAT(launch.arguments,
              ElementsAre(Pair("flag", 1), Pair("p.rows", 3), Pair("width", 8192)));
  EXPECT_THAT(settings.rules, ElementsAre(Pair("bank-conflict", std::nullopt),
                                          Pair("low-occupancy", Severity::Error)));
  EXPECT_EQ(settings.thresholds.occupancy, 50);
  EXPECT_EQ(settings.thresholds.coalescing, 80);
  EXPECT_EQ(settings.limits.steps, 1000);
  EXPECT_EQ(settings.worker_limits.seconds, 5);
}

TEST(Settings, DeepKeysDoNotExhaustTheStack) {
  const auto refusal = [](int depth) {
    std::string text;
    for (int part = 0; part < depth; ++part) text += "a.";
    return parse_settings(text + "a = 1", "/s").error().message;
  };
  EXPECT_THAT(refusal(10'000), HasSubstr("unknown setting 'a'"));
  EXPECT_THAT(refusal(400'000), HasSubstr("nest too deeply"));
}

TEST(Settings, ARefusalNamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\narch = ", "/s:2: "},
      {"\n\nprofile = []", "/s:3: unknown setting 'profile'"},
      {"a = [}", "/s:1: "},
      {"clé = 1", "/s:1: "},
      {"arch = \"sm_5\"", "sm_5"},
      {"profiles = \"a.csv\"", "'profiles' must be a list"},
      {"define = [1]", "'define' must be text"},
      {"[kernel]\nname = \"k\"", "[[kernel]]"},
      {"[[kernel]]\ngrid = 1", "needs a 'name'"},
      {"[[kernel]]\nname = \"k\"\nblock = [1, 2, 3, 4]", "/s:3: 'kernel.block' must have 1 to 3"},
      {"[[kernel]]\nname = \"k\"\narguments = { a = 0.5 }", "'a' must be a whole number"},
      {"[rules]\nbank-conflicts = \"off\"", "unknown setting 'rules.bank-conflicts'"},
      {"[rules]\nbank-conflict = false", "'rules.bank-conflict' must be \"off\""},
      {"[thresholds]\noccupancy = 101",
       "'thresholds.occupancy' must be a whole number from 0 to 100"},
      {"[limits]\nseconds = 0", "'limits.seconds' must be"},
  };
  for (const auto& [text, message] : cases) {
    const Result<Settings> settings = parse_settings(text, "/s");
    ASSERT_FALSE(settings) << text;
    EXPECT_THAT(settings.error().message, HasSubstr(message));
  }
}

TEST(LaunchSyntax, ReadsEveryPart) {
  const StatedLaunch launch =
      parse_launch(" ns::k<float, 4> <<< dim3(256, 2), 128, 0x400 >>> (n = -3, p.w=8, on=true);")
          .value();
  EXPECT_EQ(launch.kernel, "ns::k<float, 4>");
  EXPECT_EQ(launch.grid, (Dim3{256, 2, 1}));
  EXPECT_EQ(launch.block, (Dim3{128, 1, 1}));
  EXPECT_EQ(launch.dynamic_shared_bytes, 1024);
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("n", -3), Pair("on", 1), Pair("p.w", 8)));
  EXPECT_EQ(parse_launch("k<<<1,2048>>>").value().dynamic_shared_bytes, std::nullopt);
}

TEST(LaunchSyntax, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"k", "no <<<"},
      {" <<<1,1>>>", "a kernel's name"},
      {"k<<<1>>>", "expected ','"},
      {"k<<<1,1", "expected '>>>' at the end"},
      {"k<<<0,1>>>", "the grid must have extents from 1"},
      {"k<<<1,(1,1,1,1)>>>", "the block must have 1 to 3"},
      {"k<<<(4000000000,4000000000,9),1>>>", "too large"},
      {"k<<<n,1>>>", "a whole number"},
      {"k<<<1,1,-1>>>", "shared bytes"},
      {"k<<<1,1>>>(4)", "an argument such as"},
      {"k<<<1,1>>>(a=x)", "number"},
      {"k<<<1,1>>>(a=1,a=2)", "'a' is given twice"},
      {"k<<<1,1>>> x", "nothing more"},
  };
  for (const auto& [text, message] : cases) {
    const Result<StatedLaunch> launch = parse_launch(text);
    ASSERT_FALSE(launch) << text;
    EXPECT_THAT(launch.error().message, HasSubstr(message));
  }
}

// The lines of `text` that keep a finding of rule "a", given one on every line with "x;".
std::vector<int> lines_left(const std::string& text, const Settings& settings = {}) {
  const UnsavedFiles files{{"/k.cu", text}};
  Sources sources(files, 0);
  const SourceText& source = sources["/k.cu"];
  const auto [name, range] = scan_kernels("/k.cu", source).at(0);
  std::vector<KernelReport> kernels{{.name = name, .range = range, .definition = range}};
  kernels.at(0).definition.end_line = source.line_count();
  for (int line = 1; line <= source.line_count(); ++line) {
    if (source.line(line).find("x;") == std::string_view::npos) continue;
    kernels[0].findings.push_back(finding_at(at("/k.cu", line), "a"));
  }
  std::vector<Finding> host;
  apply_policy(settings, sources, kernels, host);
  std::vector<int> lines;
  for (const Finding& finding : kernels[0].findings) lines.push_back(finding.range.line);
  return lines;
}

TEST(Policy, ACommentSilencesItsLineOrTheNext) {
  EXPECT_THAT(lines_left("__global__ void k() {\r\n"
                         "  x;  // warpsight: ignore[a] on purpose\r\n"
                         "  x;\r\n"
                         "  // warpsight: ignore[b, a] a reason\r\n"
                         "  // that runs on\r\n"
                         "  x;\r\n"
                         "  x;  // warpsight: ignore[ab]\r\n"
                         "  x;  /* warpsight:ignore[ a ] */\r\n"
                         "  f(\"warpsight: ignore[a]\"), x;\r\n"
                         "}"),
              ElementsAre(3, 7, 9));
}

TEST(Policy, ACommentAtTheHeadSilencesTheKernel) {
  const std::string ignore = "// warpsight: ignore[a]\n";
  const std::string body = "  y;\n  x;\n}";
  EXPECT_THAT(
      lines_left("\xEF\xBB\xBF" + ignore + "template <int N>\n__global__ void k() {\n" + body),
      ElementsAre());
  EXPECT_THAT(lines_left("__global__ void k(int a,\n int b) {" + ignore + body), ElementsAre());
  EXPECT_THAT(lines_left("__global__ void k() {\n" + ignore + body), ElementsAre(4));
  EXPECT_THAT(lines_left("int y;" + ignore + "__global__ void k() {\n" + body), ElementsAre(4));
}

TEST(Policy, SettingsSwitchARuleOff) {
  const std::string text = "__global__ void k() { x; }";
  EXPECT_THAT(lines_left(text, {.rules = {{"a", std::nullopt}}}), ElementsAre());
  EXPECT_THAT(lines_left(text, {.rules = {{"b", std::nullopt}}}), ElementsAre(1));
}

TEST(KernelScan, FindsDefinitionsOnly) {
  const SourceText source(
      "/* __global__ void a() {} */ __global__ void declared(int);\n"
      "const char* s = \"__global__ void b() {}\"; // __global__ void c() {}\n"
      "__global__ void __launch_bounds__(256)\n  first(int (*p)[2]) {}\n"
      "template <> __global__ void ns::second<half, 2>(half* p) {}");
  std::vector<std::string> found;
  for (const ScannedKernel& kernel : scan_kernels("/k.cu", source)) {
    found.push_back(kernel.name + ":" + std::to_string(kernel.range.line) + ":" +
                    std::to_string(kernel.range.column));
  }
  EXPECT_THAT(found, ElementsAre("first:4:3", "second:5:33"));
}

TEST(Positions, EditsCountUtf16AndAnyLineEnd) {
  const auto edit = [](protocol::lsp::Range range) {
    const Result<std::string> text = apply_change("a\r\n启🚀b\rc", {range, "_"});
    return text ? *text : "error";
  };
  EXPECT_EQ(edit({{1, 3}, {1, 4}}), "a\r\n启🚀_\rc");
  EXPECT_EQ(edit({{0, 99}, {2, 0}}), "a_c");
  EXPECT_EQ(edit({{0, 0}, {2147483647, 0}}), "_");
  EXPECT_EQ(edit({{1, 1}, {1, 0}}), "error");
  EXPECT_EQ(edit({{-1, 0}, {0, 0}}), "error");
  EXPECT_EQ(edit({{9, 0}, {9, 0}}), "error");
  const auto [start, end] = to_lsp_range(SourceText("\n启🚀b"), at("", 2, 8));
  EXPECT_EQ(std::tuple(start.line, start.character, end.character), std::tuple(1, 3, 4));
}

TEST(Positions, AByteOrderMarkCountsForTheClientOnly) {
  const std::string text = "\uFEFFxy";
  EXPECT_EQ(to_lsp_range(SourceText(text), at("", 1, 2)).start.character, 2);
  EXPECT_EQ(apply_change(text, {{{{0, 1}, {0, 2}}}, "_"}).value(), "\uFEFF_y");
  EXPECT_EQ(apply_change(text, {{{{0, 0}, {0, 1}}}, ""}).value(), "xy");
}

}  // namespace
}  // namespace warpsight
