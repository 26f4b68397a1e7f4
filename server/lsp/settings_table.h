// The [[kernel]] table that would settle what a launch leaves open.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/report.h"

namespace warpsight {

struct SettingsTable {
  std::vector<std::string> subjects;  // "the block size", "`width`"
  std::string text;                   // with the assumed numbers, for the user to correct
};

// If any of `wanted` are open, only those arguments. Nothing if all is known. `folder` holds the
// settings.
std::optional<SettingsTable> table_to_settle(const KernelReport& kernel,
                                             const std::vector<std::string>& wanted,
                                             const std::string& folder);

}  // namespace warpsight
