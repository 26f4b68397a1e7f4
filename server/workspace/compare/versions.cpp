#include "server/workspace/compare/versions.h"

#include <algorithm>
#include <set>

#include "analyzers/rules/rules.h"
#include "server/workspace/check/queries.h"
#include "server/workspace/compare/identity.h"

namespace warpsight {
namespace {

// Pairs kernels by name, and then the one that is left on each side, whatever they are called.
std::vector<KernelComparison> pair_kernels(const Version& before, const Version& after) {
  std::vector<KernelComparison> pairs;
  std::vector<const KernelReport*> gone;
  std::vector<const KernelReport*> added;
  for (KernelComparison& pair :
       compare_reports(before.report, after.report, before.folder, after.folder)) {
    const bool has_before = std::ranges::count(before.kernels, pair.before) > 0;
    const bool has_after = std::ranges::count(after.kernels, pair.after) > 0;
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

std::multiset<GapKind> file_gaps(const Report& report) {
  std::multiset<GapKind> kinds;
  for (const Gap& gap : report.gaps) kinds.insert(gap.kind);
  return kinds;
}

}  // namespace

Result<Version> make_version(Report report, const Subject& subject, const std::string& kernel,
                             const std::string& folder) {
  Version version{std::move(report), folder};
  auto kernels =
      kernel.empty() ? worst_first(version.report) : kernels_named(version.report, kernel);
  if (!kernels) return kernels.error();
  version.kernels = std::move(*kernels);
  std::erase_if(version.report.findings, [&](const GroupedFinding& finding) {
    return !kernel.empty() &&
           std::ranges::none_of(version.kernels, [&](const KernelReport* chosen) {
             return concerns(finding, *chosen);
           });
  });
  Sources sources = subject.sources();
  version.identities = identify_findings(version.report, sources, folder);
  return version;
}

VersionComparison compare_versions(const Version& before, const Version& after) {
  VersionComparison result{.pairs = pair_kernels(before, after)};
  Verdict& verdict = result.verdict;
  verdict.uneven = file_gaps(before.report) != file_gaps(after.report);
  if (std::ranges::all_of(after.kernels, [](auto* kernel) { return is_skipped(*kernel); }))
    verdict.add(Trend::Unknown);
  for (const KernelComparison& pair : result.pairs) pair.add_to(verdict);

  const auto weigh = [&](const Finding& finding, Trend trend) {
    // What a finding about speed costs is already in the time.
    const auto is_timed = [&](const KernelComparison& pair) {
      return pair.speedup &&
             (pair.before->name == finding.kernel || pair.after->name == finding.kernel);
    };
    const RuleInfo* rule = find_rule(finding.rule);
    const bool counted = trend != Trend::Unknown && rule && !rule->correctness &&
                         std::ranges::any_of(result.pairs, is_timed);
    verdict.add(finding.severity == Severity::Hint || counted ? Trend::Changed : trend);
  };
  const FindingChanges changes = changes_between(before.identities, after.identities);
  for (size_t i = 0; i < after.report.findings.size(); ++i) {
    const GroupedFinding& finding = after.report.findings[i];
    (changes.is_new[i] ? result.added : result.remaining).push_back(&finding);
    if (changes.is_new[i]) weigh(finding, Trend::Worse);
    verdict.broken |= changes.is_new[i] && finding.severity == Severity::Error;
  }
  for (const size_t index : changes.missing) {
    const GroupedFinding& finding = before.report.findings[index];
    const bool hidden = is_hidden(finding, after.report, result.pairs);
    (hidden ? result.hidden : result.gone).push_back(&finding);
    weigh(finding, hidden ? Trend::Unknown : Trend::Better);
  }
  return result;
}

}  // namespace warpsight
