// The user's say over findings: the settings' [rules], and `// warpsight: ignore[RULE]` comments.
#pragma once

#include <vector>

#include "analyzers/model/report.h"
#include "server/workspace/settings/settings.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// Removes findings or changes their severity. Returns how many rules and ranges comments silenced.
int apply_policy(const Settings& settings, Sources& sources, std::vector<KernelReport>& kernels,
                 std::vector<Finding>& host_findings);

}  // namespace warpsight
