#include "server/workspace/profiles/profile_link.h"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "analyzers/compile/files.h"
#include "analyzers/compile/kernel_scan.h"
#include "analyzers/compile/project.h"
#include "protocol/unicode.h"
#include "server/workspace/profiles/profile_store.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {
namespace {

struct Stamp {
  int64_t modified_ns = 0;
  int64_t bytes = -1;  // -1: there is no such file

  bool operator==(const Stamp&) const = default;
};

Stamp stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, status.st_size};
}

template <class Read>
Result<Profiles> cached(const std::string& path, Read read) {
  static std::mutex mutex;
  static std::map<std::string, std::pair<Stamp, Profiles>> cache;
  const std::lock_guard lock(mutex);  // held while reading, so that a file is read once
  const Stamp stamp = stamp_of(path);
  if (const auto known = cache.find(path); known != cache.end() && known->second.first == stamp) {
    return known->second.second;
  }
  cache.erase(path);
  Result<std::vector<Profile>> runs = read();
  if (!runs) return runs.error();
  Profiles profiles;
  for (Profile& run : *runs) profiles.push_back(std::make_shared<NamedProfile>(std::move(run)));
  cache[path] = {stamp, profiles};
  return profiles;
}

Result<std::vector<Profile>> read_one(const std::string& file) {
  Result<Profile> profile = read_profile(file);
  if (!profile) return profile.error();
  std::vector<Profile> runs;
  runs.push_back(std::move(*profile));
  return runs;
}

}  // namespace

Result<Profiles> load_profiles(const std::vector<std::string>& files,
                               const std::string& workspace) {
  Profiles profiles;
  if (!workspace.empty()) {
    // These come first: a stored run has its sources, which its file may lack.
    const ProfileStore store(workspace);
    Result<Profiles> stored = cached(store.path(), [&] { return store.load(); });
    if (!stored) return stored;
    profiles = std::move(*stored);
  }
  for (const std::string& file : files) {
    const Result<Profiles> read = cached(file, [&] { return read_one(file); });
    if (!read) return read;
    const auto is_this = [&](const auto& other) { return same_run(*other, *read->front()); };
    if (std::ranges::none_of(profiles, is_this)) profiles.push_back(read->front());
  }
  std::ranges::stable_sort(profiles, std::greater(),
                           [](const auto& profile) { return profile->recorded_ms; });
  return profiles;
}

SourceFile read_source_file(const std::string& path, const UnsavedFiles& unsaved,
                            int64_t max_bytes) {
  SourceFile file{.modified_ms = stamp_of(path).modified_ns / 1'000'000};
  if (Result<std::string> text = read_regular_file(path, max_bytes)) file.saved = std::move(*text);
  if (const auto edited = unsaved.find(path); edited != unsaved.end())
    file.unsaved = edited->second;
  return file;
}

ReadSource source_reader(const UnsavedFiles& unsaved, int64_t max_bytes,
                         const std::vector<std::string>& readable_roots) {
  return [&unsaved, max_bytes, &readable_roots](const std::string& path) {
    const bool readable = unsaved.contains(path) || files::is_readable(path, readable_roots);
    return readable ? read_source_file(path, unsaved, max_bytes) : SourceFile{};
  };
}

int64_t count_linked(const Profile& profile, const std::vector<std::string>& sources) {
  Project project({});
  std::map<std::string, bool> is_defined;
  return std::ranges::count_if(profile.kernels, [&](const ProfiledKernel& kernel) {
    const auto [known, is_new] = is_defined.try_emplace(kernel_identifier(kernel.best_name()));
    const std::vector name{known->first};
    if (is_new) {
      known->second = std::ranges::any_of(
          sources, [&](const std::string& file) { return project.mentions(file, name); });
    }
    return known->second;
  });
}

void keep_sources(Profile& profile, const std::vector<std::string>& sources, int64_t max_bytes) {
  if (!profile.sources.empty()) return;  // the profiler's own copies are better
  std::unordered_set<std::string> identifiers;
  for (const ProfiledKernel& kernel : profile.kernels) {
    identifiers.insert(kernel_identifier(kernel.best_name()));
  }
  for (const std::string& path : sources) {
    const SourceFile file = read_source_file(path, {}, max_bytes);
    if (!predates(file.modified_ms, profile)) continue;
    const auto is_profiled = [&](const ScannedKernel& kernel) {
      return identifiers.contains(kernel_identifier(kernel.name));
    };
    if (std::ranges::any_of(scan_kernels(path, SourceText(file.saved)), is_profiled)) {
      profile.sources[protocol::valid_utf8(path)] = protocol::valid_utf8(file.saved);
    }
  }
}

}  // namespace warpsight
