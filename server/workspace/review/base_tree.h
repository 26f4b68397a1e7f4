// The project as it was at a commit, as unsaved text to lay over the work tree.
//
// Nothing is checked out. So both sides have the same paths, compilation database and generated
// headers, and a difference between their reports comes from the change alone.
#pragma once

#include <string>
#include <vector>

#include "server/workspace/review/git.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

struct BaseTree {
  UnsavedFiles texts;                // of what has changed or gone; a source that is new is empty
  std::vector<std::string> deleted;  // those that have gone
};

// Covers every C, C++ and CUDA file of the commit, and whatever else is among `used`. `sources`
// are those of `used` that are being checked.
[[nodiscard]] Result<BaseTree> read_base_tree(const GitRepository& repository,
                                              const std::string& commit,
                                              const std::vector<std::string>& used,
                                              const std::vector<std::string>& sources);

}  // namespace warpsight
