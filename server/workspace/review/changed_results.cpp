#include "server/workspace/review/changed_results.h"

#include <fmt/core.h>

#include "server/workspace/compare/result_checks.h"

namespace warpsight {

const RuleInfo kChangedResultsRule{
    "changed-results", "A change alters what a kernel computes",
    "# changed-results\n\n"
    "Under `--since` with `--results`, each kernel that has changed is run on the CPU as it was\n"
    "at the merge base and as it is now. This error says that the two gave different outputs for\n"
    "the same inputs. It names an element, both of its values, and the launch that shows it. If\n"
    "they could not be compared, it is a hint that says why.\n\n"
    "If the change is meant, put `// warpsight: ignore[changed-results] reason` above the "
    "kernel.\n",
    true};

Result<std::vector<Finding>> changed_results(const Checked& before, const Checked& after,
                                             const ResultOptions& options) {
  std::vector<KernelComparison> pairs = compare_reports(before.report, after.report);
  if (std::optional<Error> error =
          check_results(pairs, before.runnables, after.runnables, options, true))
    return std::move(*error);
  std::vector<Finding> findings;
  for (const KernelComparison& pair : pairs) {
    if (!pair.results || pair.results->state == ResultState::Same) continue;
    const std::string& name = pair.after->name;
    Finding& finding = findings.emplace_back(Finding{
        .rule = std::string(kChangedResultsRule.id), .range = pair.after->range, .kernel = name});
    if (const std::optional<Witness>& witness = pair.results->witness) {
      finding.severity = Severity::Error;
      finding.message =
          fmt::format("`{}` no longer computes what it did at the merge base: {}, under {}", name,
                      witness->message, witness->after_launch);
      finding.witness = witness->after_launch;
      if (witness->after_store) finding.related.push_back({*witness->after_store, "stored here"});
    } else {
      finding.evidence = Evidence::Unknown;
      finding.remedy = pair.results->remedy.value_or("");
      finding.message = fmt::format("`{}` has changed, and its results could not be compared: {}",
                                    name, *pair.results->reason);
    }
  }
  return findings;
}

}  // namespace warpsight
