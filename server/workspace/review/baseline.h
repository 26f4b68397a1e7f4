// A baseline: the findings that a project has accepted for now, in a file that it commits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/result.h"
#include "server/workspace/check/report.h"

namespace warpsight {

// Takes a JSON report of `check` too.
[[nodiscard]] Result<std::vector<FindingIdentity>> read_baseline(const std::string& path);

// One finding a line and sorted, so that its diffs are small. A failure leaves the old file.
[[nodiscard]] std::optional<Error> write_baseline(const std::string& path,
                                                  std::vector<FindingIdentity> findings);

}  // namespace warpsight
