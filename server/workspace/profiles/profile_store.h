// The runs that `profile import` keeps, in .warpsight/profiles.sqlite.
//
// Invariant: each change is one transaction, so a failure or a kill leaves the store as it was,
// and any number of processes may use it at once.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzers/profiles/profile.h"

namespace warpsight {

struct StoredRun {
  int64_t id = 0;  // never used twice
  std::string file;
  std::string format;
  std::string recorded;  // in UTC: 2026-01-31T12:00:00Z
  int64_t kernels = 0;
  int64_t launches = 0;
  int64_t total_ns = 0;
};
BOOST_DESCRIBE_STRUCT(StoredRun, (), (id, file, format, recorded, kernels, launches, total_ns))

struct ImportedRun {
  StoredRun run;
  bool is_new = true;  // false: it was there already
  int64_t linked = 0;  // of its kernels, those that the project has; the store does not know
};

// The nearest folder, from `path` up, that has a store, a settings file or a git repository;
// else the working folder.
std::string find_workspace(const std::string& path);

// The workspace whose runs apply to `path`: its own, or the working folder's if it has no store.
std::string workspace_with_runs(const std::string& path);

// A store that does not exist is empty, and only add() creates it.
class ProfileStore {
 public:
  explicit ProfileStore(const std::string& workspace);

  const std::string& path() const { return path_; }

  [[nodiscard]] Result<std::vector<ImportedRun>> add(std::span<const Profile> profiles) const;
  [[nodiscard]] Result<std::vector<StoredRun>> list() const;
  [[nodiscard]] Result<std::vector<Profile>> load() const;
  [[nodiscard]] Result<void> remove(std::span<const int64_t> ids) const;

 private:
  std::string path_;
};

}  // namespace warpsight
