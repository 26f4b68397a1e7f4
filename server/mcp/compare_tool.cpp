// compare: two versions of some source, or two profiles.
#include <algorithm>
#include <set>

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
#include "server/workspace/review/identity.h"

namespace warpsight::mcp {
namespace {

// What the parts of a comparison add up to.
struct Tally {
  bool better = false;
  bool worse = false;
  bool broken = false;  // a new error, which no gain makes up for
  bool changed = false;
  bool unknown = false;  // something is known of one side only
  bool blind = false;    // something is known of neither

  void add(Trend trend) {
    better |= trend == Trend::Better;
    worse |= trend == Trend::Worse;
    changed |= trend == Trend::Changed;
    unknown |= trend == Trend::Unknown;
  }

  // What became unknown may hide a loss, so it rules out "better". What always was unknown only
  // rules out "same".
  std::string_view verdict() const {
    if (worse) return better && !unknown && !broken ? "mixed" : "worse";
    if (unknown) return "unknown";
    if (better) return "better";
    return blind ? "unknown" : changed ? "changed" : "same";
  }
};

// One side of a comparison of source.
struct Version {
  Subject subject;
  Report report;
  std::vector<const KernelReport*> kernels;  // those to compare
  std::vector<FindingIdentity> identities;

  void check(const std::string& kernel, const Workbench& bench) {
    report = bench.check(subject);
    kernels = kernel.empty() ? worst_first(report) : kernels_named(report, kernel);
    std::erase_if(report.findings, [&](const GroupedFinding& finding) {
      return !kernel.empty() && std::ranges::none_of(kernels, [&](const KernelReport* chosen) {
        return concerns(finding, *chosen);
      });
    });
    Sources sources = subject.sources();
    identities = identify_findings(report, sources, bench.root());
  }

  bool has(const KernelReport* kernel) const { return std::ranges::count(kernels, kernel) > 0; }
};

// Pairs kernels by name, and then the one that is left on each side, whatever they are called.
std::vector<KernelComparison> pair_kernels(const Version& before, const Version& after) {
  std::vector<KernelComparison> pairs;
  std::vector<const KernelReport*> gone;
  std::vector<const KernelReport*> added;
  for (KernelComparison& pair : compare_reports(before.report, after.report)) {
    const bool has_before = before.has(pair.before);
    const bool has_after = after.has(pair.after);
    if (has_before && has_after) {
      pairs.push_back(std::move(pair));
    } else if (has_before || has_after) {
      has_before ? gone.push_back(pair.before) : added.push_back(pair.after);
    }
  }
  if (gone.size() == 1 && added.size() == 1) {
    pairs.insert(pairs.begin(), compare_kernels(gone.front(), added.front()));
    return pairs;
  }
  for (const KernelReport* kernel : added) pairs.push_back(compare_kernels(nullptr, kernel));
  for (const KernelReport* kernel : gone) pairs.push_back(compare_kernels(kernel, nullptr));
  return pairs;
}

Tally tally_of(const KernelComparison& pair, Tally tally = {}) {
  if (!pair.after) {
    tally.add(Trend::Changed);
  } else if (!pair.before) {
    tally.add(is_skipped(*pair.after) ? Trend::Unknown : Trend::Changed);
  } else {
    for (const FigureChange& change : pair.figures) {
      if (change.before.value || change.after.value) {
        tally.add(change.trend);
      } else {
        tally.blind = true;
      }
    }
  }
  return tally;
}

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
  entry.add("change", tally_of(pair).verdict());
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

// A finding has not gone just because its kernel can no longer be analysed.
bool is_hidden(const GroupedFinding& finding, const std::vector<KernelComparison>& pairs) {
  return std::ranges::any_of(pairs, [&](const KernelComparison& pair) {
    if (!pair.before || !pair.after || !concerns(finding, *pair.before)) return false;
    return pair.after->status > pair.before->status ||
           (finding.rule != "invalid-launch" && !pair.after->launches.empty() &&
            std::ranges::none_of(pair.after->launches, [](const LaunchReport& launch) {
              return launch.roofline.has_value();
            }));
  });
}

Answer compare_versions(const Version& before, const Version& after, const Workbench& bench) {
  Tally tally;
  const std::vector<KernelComparison> pairs = pair_kernels(before, after);
  if (std::ranges::all_of(after.kernels, [](auto* kernel) { return is_skipped(*kernel); })) {
    tally.add(Trend::Unknown);
  }
  Entries kernels;
  std::vector<const KernelReport*> of_interest;
  for (const KernelComparison& pair : pairs) {
    tally = tally_of(pair, tally);
    if (pair.differs()) kernels.push_back(pair_entry(pair, bench));
    if (pair.after && (pair.differs() || pairs.size() == 1 || pair.has(Trend::Unknown))) {
      of_interest.push_back(pair.after);
    }
  }

  const auto& old_findings = before.report.findings;
  const auto& new_findings = after.report.findings;
  const auto matches = match_findings(after.identities, before.identities);
  const auto weigh = [&](Severity severity, Trend trend) {
    tally.add(severity == Severity::Hint ? Trend::Changed : trend);
  };
  Entries added;
  Entries remaining;
  std::set<size_t> kept;
  for (size_t i = 0; i < new_findings.size(); ++i) {
    const Severity severity = new_findings[i].severity;
    const bool is_new = !matches[i] || severity < old_findings[*matches[i]].severity;
    (is_new ? added : remaining).push_back(finding_brief(new_findings[i], bench));
    if (is_new) weigh(severity, Trend::Worse);
    tally.broken |= is_new && severity == Severity::Error;
    if (matches[i]) kept.insert(*matches[i]);
  }
  Entries gone;
  for (size_t i = 0; i < old_findings.size(); ++i) {
    if (kept.contains(i) || is_hidden(old_findings[i], pairs)) continue;
    gone.push_back(finding_brief(old_findings[i], bench));
    weigh(old_findings[i].severity, Trend::Better);
  }
  const size_t unchanged = pairs.size() - kernels.size();
  return {Entry()
              .add("verdict", tally.verdict())
              .add("arch", after.report.arch)
              .add_if_any("partly_unknown", tally.blind)
              .add("unchanged_kernels", unchanged)
              .add_if_any("notes", after.report.notes),
          {{"kernels", std::move(kernels), 2},
           {"new_findings", std::move(added), 2},
           {"gone_findings", std::move(gone)},
           {"remaining_findings", std::move(remaining)},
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
  Version before{subject_of(arguments, bench, {borrows ? "after" : "before", "beforeSource"})};
  Version after{before.subject};
  if (arguments.has("after") || arguments.has("afterSource") || !describes_after(arguments)) {
    after.subject =
        subject_of(arguments, bench, {arguments.has("after") ? "after" : "before", "afterSource"});
  }
  if (const json::value* edits = arguments.find("edits")) {
    apply_edits(edits->as_array(), after.subject, bench);
  }
  CheckRequest& request = after.subject.request;
  if (arguments.has("afterLaunches"))
    request.launches = launches_of(arguments.texts("afterLaunches"));
  for (std::string& define : arguments.texts("afterDefines")) {
    request.defines.push_back(std::move(define));
  }
  bench.drop_profiles(before.subject);
  bench.drop_profiles(after.subject);

  // In turn, so that the second finds a worker that remembers most of the first.
  before.check(arguments.text("kernel"), bench);
  after.check(after_kernel(arguments), bench);
  return compare_versions(before, after, bench);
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
  Tally tally;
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
              .add("verdict", tally.verdict())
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
      "Did that help? Compares two versions of CUDA source, saved or not: a verdict, each kernel's "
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
       kComputeCapability,
       kIncludeDirs,
       {"noisePercent", Kind::Integer, "For profiles: a change in time up to this is none.", 2, 0,
        100}},
      {"kernels", "new_findings", "gone_findings", "remaining_findings", "unknowns"},
      compare_any};
}

}  // namespace warpsight::mcp
