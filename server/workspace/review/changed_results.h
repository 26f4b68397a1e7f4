// The findings for kernels that no longer compute what they did at the merge base.
#pragma once

#include "analyzers/results/results.h"
#include "analyzers/rules/rules.h"
#include "server/workspace/check/subject.h"

namespace warpsight {

extern const RuleInfo kChangedResultsRule;

// An error for each kernel whose results differ, and a hint for each that has changed and could not
// be compared. The user's policy is yet to be applied.
[[nodiscard]] Result<std::vector<Finding>> changed_results(const Checked& before,
                                                           const Checked& after,
                                                           const ResultOptions& options);

}  // namespace warpsight
