// sweep: one kernel under each combination of some choices, ranked.
#include <algorithm>
#include <set>

#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/workspace/compare/sweep.h"

namespace warpsight::mcp {
namespace {

Choices choices_of(const Arguments& arguments) {
  Choices choices{.template_arguments = arguments.texts("templateArguments"),
                  .launches = arguments.texts("candidates"),
                  .blocks = arguments.texts("blockSizes")};
  if (const json::value* macros = arguments.find("macros")) {
    for (const auto& macro : macros->as_object())
      choices.macros.emplace_back(macro.key(), texts_in(macro.value()));
  }
  if (or_throw(variants_of(choices, "kernel")).front().label().empty()) {
    throw Error{
        R"(give what to vary: 'blockSizes' (["128", "32x8"]), 'macros' ({"TILE": ["16", "32"]}), )"
        R"('templateArguments' (["16", "32"]) or 'candidates' (whole launches))"};
  }
  return choices;
}

Entry entry_of(const RankedVariant& variant, const Workbench& bench) {
  Entry entry = Entry()
                    .add_if_any("defines", variant.variant.defines)
                    .add_if_any("template_arguments", variant.variant.template_text)
                    .add_if_any("candidate", variant.variant.launch_text)
                    .add_if_any("block", variant.variant.block_text);
  if (!variant.kernel || is_skipped(*variant.kernel)) {
    return entry.add("status", KernelStatus::Skipped).add("reason", variant.dropped);
  }
  const KernelReport& kernel = *variant.kernel;
  entry.add("rank", variant.rank)
      .add_if_any("dropped", variant.dropped)
      .add_if_any("speedup", variant.speedup)
      .add("score", kernel.score.overall)
      .add_if_any("reason", kernel.reason);
  if (variant.results) entry.add("results", results_entry(*variant.results, bench));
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
  SweepRequest request{
      .subject = subject_of(arguments, bench),
      .kernel = arguments.text("kernel"),
      .choices = choices_of(arguments),
      .keep_grid = arguments.flag("keepGrid"),
      .pin_sizes = !arguments.has("candidates"),
      .concurrency = bench.concurrency(),
      .stop = bench.stop(),
      .on_progress = std::bind_front(&Workbench::show_progress, &bench, "variants")};
  const Workbench quiet = bench.quiet();
  const Sweep swept =
      or_throw(run_sweep(std::move(request), [&](const Subject& subject) -> Result<Checked> {
        try {
          return quiet.check_to_run(subject);
        } catch (const Error& error) {
          return error;
        }
      }));
  Entries entries;
  for (const RankedVariant& variant : swept.variants) entries.push_back(entry_of(variant, bench));
  Entry current = kernel_brief(*swept.current, bench);
  const RankedVariant& best = swept.variants.front();
  return {Entry()
              .add("arch", swept.report.arch)
              .add("ranked_by",
                   "best first, by predicted time; equal ranks are ties, and dropped variants come "
                   "last. Time the best few")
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
      "or whole launches, up to 4096, and ranks them by predicted time. Nothing is saved.",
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
