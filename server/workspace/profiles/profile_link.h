// Finds and reads the profiles and sources that analyzers/profiles/link.h links.
#pragma once

#include <string>
#include <vector>

#include "analyzers/profiles/link.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// `files`, and the runs imported into `workspace` unless that is empty. A run counts once. A file
// is read again only when it has changed, however many documents ask. Thread-safe.
[[nodiscard]] Result<Profiles> load_profiles(const std::vector<std::string>& files,
                                             const std::string& workspace);

SourceFile read_source_file(const std::string& path, const UnsavedFiles& unsaved,
                            int64_t max_bytes);

// Copies into `profile` those of `sources` that hold its kernels and are as they were profiled.
// Later, an edit then makes stale only the kernels that it concerns.
void keep_sources(Profile& profile, const std::vector<std::string>& sources, int64_t max_bytes);

}  // namespace warpsight
