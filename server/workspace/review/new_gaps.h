// The warning for a kernel that was understood at the merge base and no longer is.
#pragma once

#include "analyzers/rules/rules.h"
#include "server/workspace/compare/comparison.h"
#include "server/workspace/settings/settings.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

extern const RuleInfo kNewGapRule;

// `pairs` are the base's kernels and those of `now`.
std::vector<GroupedFinding> new_gaps(const std::vector<KernelComparison>& pairs, const Report& now,
                                     const Settings& settings, Sources& sources);

}  // namespace warpsight
