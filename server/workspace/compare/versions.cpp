#include "server/workspace/compare/versions.h"

#include <algorithm>
#include <set>

#include "analyzers/rules/rules.h"
#include "server/workspace/check/queries.h"
#include "server/workspace/compare/identity.h"
#include "server/workspace/compare/result_checks.h"

namespace warpsight {
namespace {

// Pairs kernels by name, and then the one that is left on each side, whatever they are called. On
// one side, that may be a template's instantiations.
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
  const auto is_one_definition = [](const std::vector<const KernelReport*>& kernels) {
    return !kernels.empty() && std::ranges::count(kernels, kernels.front()->range,
                                                  &KernelReport::range) == std::ssize(kernels);
  };
  if (is_one_definition(gone) && is_one_definition(added) &&
      std::min(gone.size(), added.size()) == 1 &&
      (gone.size() == added.size() || gone.front()->range != added.front()->range)) {
    for (const KernelReport* first : gone) {
      for (const KernelReport* second : added)
        pairs.insert(pairs.begin(), compare_kernels(first, second));
    }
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

Result<Version> make_version(Checked checked, const Subject& subject, const std::string& kernel,
                             const std::string& folder) {
  Version version{.report = std::move(checked.report),
                  .folder = folder,
                  .runnables = std::move(checked.runnables)};
  auto kernels =
      kernel.empty() ? worst_first(version.report) : kernels_named(version.report, kernel);
  if (!kernels) return kernels.error();
  version.kernels = std::move(*kernels);
  // A stated launch says which of a template's instantiations is meant.
  const auto is_unstated = [](const KernelReport* each) {
    return std::ranges::count(each->launches, LaunchOrigin::User, &LaunchReport::origin) == 0;
  };
  if (!kernel.empty() && !std::ranges::all_of(version.kernels, is_unstated))
    std::erase_if(version.kernels, is_unstated);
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

Result<VersionComparison> compare_versions(const Version& before, const Version& after,
                                           const ResultOptions& options) {
  VersionComparison result{.pairs = pair_kernels(before, after)};
  if (std::optional<Error> error = check_results(result.pairs, before.runnables, after.runnables,
                                                 options, result.pairs.size() > 1))
    return std::move(*error);
  result.results = overall_results(result.pairs);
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
