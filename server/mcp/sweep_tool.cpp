// sweep: one kernel under each combination of some choices, ranked.
#include <algorithm>
#include <set>

#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/workspace/compare/sweep.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kMaxVariants = 64;

struct Choice : Variant {
  Entry written;  // as the caller wrote it
};

// Replaces each variant by one for each value.
template <class Choose>
void branch(std::vector<Choice>& variants, const std::vector<std::string>& values, Choose choose) {
  if (values.empty()) return;
  if (variants.size() * values.size() > kMaxVariants) {
    throw Error{fmt::format("that makes over {} variants; give fewer values", kMaxVariants)};
  }
  std::vector<Choice> product;
  for (const Choice& variant : variants) {
    for (const std::string& value : values) choose(product.emplace_back(variant), value);
  }
  variants = std::move(product);
}

Dim3 block_of(std::string text) {
  const std::string written = text;
  std::ranges::replace(text, 'x', ',');
  std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
  const Result<StatedLaunch> launch = parse_launch(fmt::format("k<<<1,({})>>>", text));
  if (launch) return *launch->block;
  throw Error{fmt::format(R"('blockSizes' has "{}"; write each as "256" or "32x8")", written)};
}

std::vector<Choice> choices_of(const Arguments& arguments, const std::string& kernel) {
  std::vector<Choice> variants(1);
  variants.front().kernel = kernel;
  if (const json::value* macros = arguments.find("macros")) {
    for (const auto& macro : macros->as_object()) {
      const std::string name(macro.key());
      branch(variants, texts_in(macro.value()), [&](Choice& variant, const std::string& value) {
        variant.defines.push_back(fmt::format("{}={}", name, value));
        variant.written.add("defines", variant.defines);
      });
    }
  }
  branch(variants, arguments.texts("templateArguments"), [&](Choice& variant, auto& value) {
    variant.kernel = template_of(kernel) + (value.starts_with('<') ? value : "<" + value + ">");
    variant.written.add("template_arguments", value);
  });
  branch(variants, arguments.texts("candidates"), [&](Choice& variant, auto& value) {
    variant.launch = launches_of({value}).front();
    if (!arguments.has("templateArguments")) variant.kernel = variant.launch->kernel;
    variant.written.add("candidate", value);
  });
  branch(variants, arguments.texts("blockSizes"), [&](Choice& variant, auto& value) {
    variant.block = block_of(value);
    variant.written.add("block", value);
  });
  if (variants.front().written.members().empty()) {
    throw Error{
        R"(give what to vary: 'blockSizes' (["128", "32x8"]), 'macros' ({"TILE": ["16", "32"]}), )"
        R"('templateArguments' (["16", "32"]) or 'candidates' (whole launches))"};
  }
  return variants;
}

Entry entry_of(const RankedVariant& variant, Entry entry) {
  if (!variant.kernel || is_skipped(*variant.kernel)) {
    return entry.add("status", KernelStatus::Skipped)
        .add("reason", variant.kernel ? variant.kernel->reason.value_or("") : variant.failure);
  }
  const KernelReport& kernel = *variant.kernel;
  entry.add("rank", variant.rank)
      .add("score", kernel.score.overall)
      .add_if_any("reason", kernel.reason);
  std::set<std::string> rules;
  for (const Finding& finding : kernel.findings) {
    rules.insert(fmt::format("{} {}", protocol::spelling(finding.severity), finding.rule));
  }
  add_gap_kinds(add_figures(entry, kernel), kernel);
  for (const auto& [name, metric] : {std::pair("sectors", Metric::SectorExcess),
                                     std::pair("wavefronts", Metric::WavefrontExcess)}) {
    if (has_known_grid(kernel) || !entry.members().contains(name)) continue;
    entry
        .add(name, Entry()
                       .add("value", std::optional<double>())
                       .add("evidence", Evidence::Assumed)
                       .add("excess", figure_of(kernel, metric).value))
        .add("note", "no totals, as the grid is unknown; give one in `launches`");
  }
  return entry.add_if_any("findings", rules);
}

Answer sweep(const Arguments& arguments, const Workbench& bench) {
  SweepRequest request{.subject = subject_of(arguments, bench),
                       .kernel = arguments.text("kernel"),
                       .keep_grid = arguments.flag("keepGrid"),
                       .pin_sizes = !arguments.has("candidates"),
                       .concurrency = bench.concurrency()};
  // So that a bad call fails before any work.
  std::vector<Choice> choices = choices_of(arguments, request.kernel);
  request.variants = [&](const std::string& kernel) {
    choices = choices_of(arguments, kernel);
    return std::vector<Variant>(choices.begin(), choices.end());
  };
  if (const json::value* macros = arguments.find("macros")) {
    for (const auto& macro : macros->as_object()) request.macros.emplace_back(macro.key());
  }
  const Sweep swept =
      or_throw(run_sweep(std::move(request), [&](const Subject& subject) -> Result<Report> {
        try {
          return bench.check(subject);
        } catch (const Error& error) {
          return error;
        }
      }));
  Entries entries;
  for (const RankedVariant& variant : swept.variants)
    entries.push_back(entry_of(variant, choices[variant.index].written));
  Entry current = kernel_brief(*swept.current, bench);
  const RankedVariant& best = swept.variants.front();
  return {Entry()
              .add("arch", swept.report.arch)
              .add("ranked_by",
                   "best first: no errors, then score, sectors, wavefronts and occupancy; equal "
                   "ranks are ties. These are counts, so time the best few")
              .add_if_any("assumed_sizes", swept.assumed_sizes)
              .add("current", add_figures(current, *swept.current))
              .add_if_any("notes", swept.report.notes),
          {{"variants", std::move(entries), 4},
           {"unknowns", best.kernel ? unknowns_of(best.report, {&best.kernel, 1}, bench)
                                    : unknowns_of(swept.report, {}, bench)}}};
}

}  // namespace

Tool sweep_tool() {
  return {
      "sweep",
      "Rank a kernel's variants",
      "Analyses one kernel under each combination of block sizes, macro values, template arguments "
      "or whole launches, up to 64, and ranks them. Nothing is saved.",
      {kPath,
       kSource,
       {"kernel", Kind::Text, "Its name; needed where there are several."},
       {"blockSizes", Kind::Texts,
        "Such as [\"128\", \"32x8\"]. The grid is scaled to cover the same threads."},
       {"keepGrid", Kind::Flag, "Keep the grid instead, as for one block a row.", 0},
       {"macros", Kind::TextsByName,
        "-D values, such as {\"TILE\": [\"16\", \"32\"]}. They override the source's #define."},
       {"templateArguments", Kind::Texts,
        "Such as [\"float, 16\", \"float, 32\"]. The launch stays as it is."},
       {"candidates", Kind::Texts,
        "Whole launches, for sizes that go together: \"k<16><<<(64,64),(16,16)>>>(n=1024)\"."},
       kLaunches,
       kDefines,
       kComputeCapability,
       kIncludeDirs},
      {"variants", "unknowns"},
      sweep};
}

}  // namespace warpsight::mcp
