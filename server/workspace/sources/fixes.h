// Applies verified fixes to users' files.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "server/workspace/check/report.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

struct AppliedFix {
  std::string rule;
  SourceRange range;  // the finding's, before the edit
  Fix fix;
};

// At most one fix a finding, and none that touches another's text. Fixes were verified one at a
// time, so of those that are not safe a kernel gets one; the rest wait for the next analysis.
std::vector<AppliedFix> choose_fixes(std::span<const GroupedFinding> findings, bool allow_unsafe);

// Follows symbolic links, keeps the mode and the owner, and creates a file that is missing. A
// failure leaves the file as it was.
[[nodiscard]] std::optional<Error> replace_file(const std::string& path, std::string_view text);

// Removes from `folder` what replace_file() left there when its process was killed.
void remove_abandoned_drafts(const std::string& folder);

// A time to give write_fixes(). Files are stamped by a clock that lags, so this returns only once
// that has passed it.
std::filesystem::file_time_type time_before_analysis();

// Changes nothing if one of the files was modified after `analysed_at`, or cannot be written.
[[nodiscard]] std::optional<Error> write_fixes(std::span<const AppliedFix> fixes,
                                               std::filesystem::file_time_type analysed_at);

}  // namespace warpsight
