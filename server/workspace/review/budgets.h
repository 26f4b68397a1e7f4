// The settings' [budgets]: bounds that the whole project must keep, whatever is new in it.
#pragma once

#include <span>
#include <vector>

#include "analyzers/rules/rules.h"
#include "server/workspace/check/report.h"
#include "server/workspace/settings/settings.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// A broken budget is an error under one of these, so that every format can show it.
std::span<const RuleInfo> review_rules();

// The share of kernels analysed is judged only if the report is `whole`, and not a shard's.
std::vector<GroupedFinding> broken_budgets(const Report& report, const Settings& settings,
                                           Sources& sources, bool whole);

}  // namespace warpsight
