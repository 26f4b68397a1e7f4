#pragma once

#include "server/workspace/check/checker.h"

namespace warpsight {

// One version of some source, and how to check it.
struct Subject {
  CheckRequest request;  // with one path, or a folder's chosen files
  Settings settings;
  UnsavedFiles unsaved;
  std::vector<std::string> notes;  // what was kept from it

  Sources sources() const { return {unsaved, settings.limits.source_bytes}; }
};

// For versions that are to be compared: a profile describes at most one of them. The GPU that it
// names stays the target.
[[nodiscard]] std::optional<Error> drop_profiles(Subject& subject);

}  // namespace warpsight
