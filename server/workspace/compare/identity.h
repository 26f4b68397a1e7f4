// What makes a finding the same one after the text around it has changed.
//
// Invariant: nothing here depends on line numbers, spacing, comments, line ends, the figures in a
// message, or the folder that the project lies in. Baselines store it, so that must stay true and
// the digests must stay as they are.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/workspace/check/report.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// Without white space and comments.
std::string squeezed_code(std::string_view text);

// 16 hexadecimal digits. It tells texts apart, and is no defence against a forger.
std::string text_digest(std::string_view text);

// One for each of the report's findings. Paths inside `root` become relative to it.
std::vector<FindingIdentity> identify_findings(const Report& report, Sources& sources,
                                               const std::string& root);

// For each of `now`, the index of the same finding in `before`; none is given out twice. Unlike a
// comparison of ids, this follows a kernel that was renamed or moved to another file, and tells
// which of two equal expressions is the older.
std::vector<std::optional<size_t>> match_findings(std::span<const FindingIdentity> now,
                                                  std::span<const FindingIdentity> before);

struct FindingChanges {
  std::vector<bool> is_new;     // for each of `now`; one that has grown more severe is
  std::vector<size_t> missing;  // the indices in `before` that nothing matches
};

FindingChanges changes_between(std::span<const FindingIdentity> before,
                               std::span<const FindingIdentity> now);

}  // namespace warpsight
