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

// It refers to its arguments. A file outside `readable_roots` is empty.
ReadSource source_reader(const UnsavedFiles& unsaved, int64_t max_bytes,
                         const std::vector<std::string>& readable_roots);

// How many of a profile's kernels are named in `sources`.
int64_t count_linked(const Profile& profile, const std::vector<std::string>& sources);

// Copies into `profile` those of `sources` that hold its kernels and are as they were profiled.
// Later, an edit then makes stale only the kernels that it concerns.
void keep_sources(Profile& profile, const std::vector<std::string>& sources, int64_t max_bytes);

}  // namespace warpsight
