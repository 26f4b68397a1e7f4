// compare: two versions of some source, or two profiles.
#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"
#include "analyzers/names/names.h"
#include "analyzers/profiles/summary.h"
#include "server/mcp/edits.h"
#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/render/kernel_text.h"
#include "server/workspace/compare/result_checks.h"
#include "server/workspace/compare/versions.h"

namespace warpsight::mcp {
namespace {

Entry change_entry(const FigureChange& change) {
  Entry entry;
  for (const auto& [side, figure] : {std::pair("before", change.before), {"after", change.after}}) {
    if (figure.value) {
      entry.add(side, rounded(*figure.value));
    } else {
      entry.add(side, describe_figure(figure, change.metric));
    }
  }
  return entry.add("trend", change.trend)
      .add("evidence", std::max(change.before.evidence, change.after.evidence));
}

Entry pair_entry(const KernelComparison& pair, const Workbench& bench) {
  Entry entry = kernel_brief(pair.kernel(), bench);
  if (!pair.before || !pair.after) {
    return add_figures(entry.add("change", pair.after ? "added" : "removed"), pair.kernel());
  }
  if (pair.before->name != pair.after->name) entry.add("was", pair.before->name);
  Verdict verdict;
  pair.add_to(verdict);
  entry.add("change", verdict.word())
      .add_if_any("speedup", pair.speedup)
      .add_if_any("covers_less", pair.covers_less);
  if (pair.results) entry.add("results", pair.results->state);
  if (is_skipped(*pair.after)) return entry;
  if (!pair.before->launches.empty() && !pair.after->launches.empty()) {
    const std::string old_shape = describe_shape(pair.before->launches.front());
    const std::string new_shape = describe_shape(pair.after->launches.front());
    if (old_shape != new_shape) entry.add("launch", fmt::format("{} to {}", old_shape, new_shape));
  }
  Entry figures;
  for (const FigureChange& change : pair.figures) {
    if (change.trend == Trend::Same) continue;
    figures.add(protocol::spelling(change.metric), change_entry(change));
  }
  if (!pair.same_stand_ins) {
    entry.add("note", "the totals are for different assumed sizes; give the sizes in `launches`");
  }
  return entry.add("figures", figures);
}

Answer answer_of(const Version& before, const Version& after, const ResultOptions& options,
                 const Workbench& bench) {
  const VersionComparison result = or_throw(compare_versions(before, after, options));
  Entries kernels;
  std::vector<const KernelReport*> of_interest;
  for (const KernelComparison& pair : result.pairs) {
    if (pair.differs()) kernels.push_back(pair_entry(pair, bench));
    if (pair.after && (pair.differs() || result.pairs.size() == 1 || pair.has(Trend::Unknown))) {
      of_interest.push_back(pair.after);
    }
  }
  const auto briefs = [&](const std::vector<const GroupedFinding*>& findings) {
    Entries entries;
    for (const GroupedFinding* finding : findings)
      entries.push_back(finding_brief(*finding, bench));
    return entries;
  };
  const size_t unchanged = result.pairs.size() - kernels.size();
  return {Entry()
              .add("verdict", result.verdict.word())
              .add("results", results_entry(result.results, bench))
              .add("arch", after.report.arch)
              .add_if_any("partly_unknown", result.verdict.blind)
              .add("unchanged_kernels", unchanged)
              .add_if_any("hidden_findings", result.hidden.size())
              .add_if_any("notes", after.report.notes),
          {{"kernels", std::move(kernels), 2},
           {"new_findings", briefs(result.added), 2},
           {"gone_findings", briefs(result.gone)},
           {"remaining_findings", briefs(result.remaining)},
           {"unknowns", unknowns_of(after.report, of_interest, bench)}}};
}

std::string after_kernel(const Arguments& arguments) {
  return arguments.text(arguments.has("afterKernel") ? "afterKernel" : "kernel");
}

bool describes_after(const Arguments& arguments) {
  constexpr std::string_view kNames[] = {"after",         "afterSource",  "edits",
                                         "afterLaunches", "afterDefines", "afterKernel"};
  return std::ranges::any_of(kNames, [&](std::string_view name) { return arguments.has(name); });
}

Answer compare_sources(const Arguments& arguments, const Workbench& bench) {
  // Text without a path of its own stands where the other side's file does.
  const bool borrows =
      arguments.has("beforeSource") && !arguments.has("before") && arguments.has("after");
  Subject before = subject_of(arguments, bench, {borrows ? "after" : "before", "beforeSource"});
  Subject after = before;
  if (arguments.has("after") || arguments.has("afterSource") || !describes_after(arguments)) {
    after =
        subject_of(arguments, bench, {arguments.has("after") ? "after" : "before", "afterSource"});
  }
  if (const json::value* edits = arguments.find("edits")) {
    apply_edits(edits->as_array(), after, bench);
  }
  CheckRequest& request = after.request;
  if (arguments.has("afterLaunches"))
    request.launches = launches_of(arguments.texts("afterLaunches"));
  for (std::string& define : arguments.texts("afterDefines")) {
    request.defines.push_back(std::move(define));
  }
  const auto version_of = [&](Subject& subject, const std::string& kernel) {
    if (const std::optional<Error> error = drop_profiles(subject)) throw Error{error->message};
    return or_throw(make_version(bench.check_to_run(subject), subject, kernel, bench.root()));
  };
  // In turn, so that the second finds a worker that remembers most of the first.
  const Version first = version_of(before, arguments.text("kernel"));
  const auto locate = [&](const std::string& file) { return bench.resolve(file, "buffers"); };
  const ResultOptions options{.limits = after.settings.limits,
                              .buffers = or_throw(read_buffers(arguments.texts("buffers"), locate)),
                              .cancel = bench.stop()};
  return answer_of(first, version_of(after, after_kernel(arguments)), options, bench);
}

// With only `kernel`, unless that is empty.
Profile profile_of(const std::string& path, const std::string& kernel, const Workbench& bench) {
  Profile profile = or_throw(read_profile(path));
  std::erase_if(profile.kernels, [&](const ProfiledKernel& profiled) {
    return !kernel.empty() && !same_kernel(kernel, profiled.best_name());
  });
  if (!profile.kernels.empty()) return profile;
  throw Error{fmt::format("{} has no kernel '{}'; compare without 'kernel' lists them",
                          bench.display(path), kernel)};
}

Answer compare_profiles(const std::string& before_path, const std::string& after_path,
                        const Arguments& arguments, const Workbench& bench) {
  Profile before = profile_of(before_path, arguments.text("kernel"), bench);
  const Profile after = profile_of(after_path, after_kernel(arguments), bench);
  // One kernel on each side is a pair, whatever they are called.
  std::string old_name;
  if (before.kernels.size() == 1 && after.kernels.size() == 1) {
    old_name = canonical_name(before.kernels.front().best_name());
    before.kernels.front().name = after.kernels.front().name;
    before.kernels.front().symbol = after.kernels.front().symbol;
  }
  const auto noise_percent = static_cast<double>(arguments.integer("noisePercent"));
  Verdict tally;
  bool compared = false;
  Entries kernels;
  for (const KernelChange& change : compare(before, after)) {
    Entry& entry = kernels.emplace_back().add("name", change.name).add("status", change.status);
    if (old_name != change.name) entry.add_if_any("was", old_name);
    if (change.before) entry.add("before", timing_entry(*change.before));
    if (change.after) entry.add("after", timing_entry(*change.after));
    entry.add_if_any("candidates", change.candidates);
    if (!change.change_percent) {
      tally.add(Trend::Changed);
      continue;
    }
    const double percent = *change.change_percent;
    const Trend trend = std::abs(percent) <= noise_percent ? Trend::Same
                        : percent > 0                      ? Trend::Worse
                                                           : Trend::Better;
    entry.add("change_percent", rounded(percent)).add("trend", trend);
    tally.add(trend);
    compared = true;
  }
  if (!compared) tally.add(Trend::Unknown);
  return {Entry()
              .add("verdict", tally.word())
              .add("evidence", Evidence::Measured)
              .add("basis", "change_percent is in the mean time of a launch; positive is slower"),
          {{"kernels", std::move(kernels)}}};
}

Answer compare_any(const Arguments& arguments, const Workbench& bench) {
  if (!describes_after(arguments) && !(arguments.has("before") && arguments.has("beforeSource"))) {
    throw Error{
        "give two versions: 'before' (a path) or 'beforeSource' (text), and 'after', "
        "'afterSource', 'edits', 'afterLaunches', 'afterDefines' or 'afterKernel'"};
  }
  // Empty unless it names a file that is no source.
  const auto profile_in = [&](std::string_view name) {
    const std::string path = arguments.has(name) ? bench.resolve(arguments.text(name), name) : "";
    return files::is_file(path) && kind_of(path) == FileKind::Other ? path : "";
  };
  const std::string before = profile_in("before");
  const std::string after = profile_in("after");
  if (before.empty() && after.empty()) return compare_sources(arguments, bench);
  if (before.empty() || after.empty()) {
    throw Error{
        fmt::format("{} is taken for a profile, so 'before' and 'after' must both name "
                    "existing profiles; a source ends in .cu, .cuh or the like",
                    bench.display(before + after))};
  }
  return compare_profiles(before, after, arguments, bench);
}

}  // namespace

Tool compare_tool() {
  return {
      "compare",
      "Compare two versions",
      "Did that help? Compares two versions of CUDA source, saved or not: a verdict, whether the "
      "results on the CPU are the same, each kernel's "
      "figures that differ, and the findings that are new, gone or remain. To try a change, give "
      "before with edits or afterSource. Given two profiles, it compares kernels' measured times.",
      {{"before", Kind::Text, "A CUDA file, a folder or a profile."},
       {"after", Kind::Text, "The same for the second version. Default: before."},
       {"beforeSource", Kind::Text,
        "Text in place of before's, such as the file before you saved."},
       {"afterSource", Kind::Text, "Text in place of after's."},
       {"edits", Kind::Edits,
        "Replacements that make the second version; nothing is saved. Each old must occur once in "
        "its file, by default after."},
       {"kernel", Kind::Text, "Compare only this kernel."},
       {"afterKernel", Kind::Text, "The kernel to compare it with, if that has another name."},
       kLaunches,
       {"afterLaunches", Kind::Texts, "Replaces launches for the second version."},
       kDefines,
       {"afterDefines", Kind::Texts, "More macros for the second version."},
       {"buffers", Kind::Texts, "Inputs that cannot be made up, such as \"index=index.npy\"."},
       kComputeCapability,
       kIncludeDirs,
       {"noisePercent", Kind::Integer, "For profiles: a change in time up to this is none.", 2, 0,
        100}},
      {"kernels", "new_findings", "gone_findings", "remaining_findings", "unknowns"},
      compare_any};
}

}  // namespace warpsight::mcp
