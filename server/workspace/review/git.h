// Reads a repository's history with the user's git.
//
// Invariant: only commands that read objects are run, so the index and the work tree stay as they
// are, and nothing runs that the repository names: no hook, filter, file monitor or transport.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzers/model/result.h"

namespace warpsight {

struct TreeEntry {
  std::string object;  // a submodule's is its commit
  bool is_submodule = false;
};

class GitRepository {
 public:
  // The one that holds the absolute `path`.
  [[nodiscard]] static Result<GitRepository> open(const std::string& path);

  const std::string& root() const { return root_; }  // with links resolved

  // Of `ref` and HEAD.
  [[nodiscard]] Result<std::string> merge_base(const std::string& ref) const;

  // Regular files and submodules, by their absolute path in the work tree.
  [[nodiscard]] Result<std::map<std::string, TreeEntry>> tree(const std::string& commit) const;

  // The name that each file's bytes, as they are on the disk, would have as an object.
  [[nodiscard]] Result<std::vector<std::string>> hash(const std::vector<std::string>& paths) const;

  [[nodiscard]] Result<std::vector<std::string>> read(
      const std::vector<std::string>& objects) const;

 private:
  explicit GitRepository(std::string root) : root_(std::move(root)) {}

  // An Error holds what git said, which may be nothing.
  Result<std::string> run(const std::vector<std::string>& arguments,
                          const std::string& input = {}) const;

  std::string root_;
};

}  // namespace warpsight
