#pragma once

#include <string>
#include <vector>

#include "server/workspace/profiles/profile_store.h"

namespace warpsight {

// One for each path, in order, with that path made absolute.
[[nodiscard]] Result<std::vector<Profile>> read_profiles(const std::vector<std::string>& paths);

// Keeps the profiles at `paths` in the store of `workspace`, with the sources that they measured.
// One run for each path, in order. If one cannot be read, none is kept.
[[nodiscard]] Result<std::vector<ImportedRun>> import_profiles(
    const std::vector<std::string>& paths, const std::string& workspace);

// Such as "2 of them are in this project".
std::string describe_links(const ImportedRun& imported);

}  // namespace warpsight
