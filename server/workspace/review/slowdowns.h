// The warning for a kernel that is predicted to be slower than at the merge base.
#pragma once

#include "analyzers/rules/rules.h"
#include "server/workspace/compare/comparison.h"
#include "server/workspace/settings/settings.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

extern const RuleInfo kSlowerKernelRule;

// `pairs` are the base's kernels and today's.
std::vector<GroupedFinding> slowdowns(const std::vector<KernelComparison>& pairs,
                                      const Settings& settings, Sources& sources);

}  // namespace warpsight
