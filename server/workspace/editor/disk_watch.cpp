#include "server/workspace/editor/disk_watch.h"

#include <algorithm>

#include "analyzers/compile/database.h"
#include "analyzers/compile/files.h"
#include "server/workspace/settings/settings.h"

namespace warpsight {
namespace {

namespace fs = std::filesystem;

fs::file_time_type modified_at(const std::string& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

}  // namespace

DiskWatch::DiskWatch(std::string path)
    : path_(std::move(path)),
      settings_file_(find_settings_file(path_)),
      database_(find_database(files::parent(path_))) {}

void DiskWatch::add(const std::string& file, fs::file_time_type read_at) {
  const fs::file_time_type modified = modified_at(file);
  // A time in the future comes from another machine's clock.
  const bool missed = read_at < modified && modified <= fs::file_time_type::clock::now();
  modified_.try_emplace(file, missed ? std::nullopt : std::optional(modified));
}

bool DiskWatch::has_changed() const {
  return find_settings_file(path_) != settings_file_ ||
         std::ranges::any_of(
             modified_, [](const auto& entry) { return entry.second != modified_at(entry.first); });
}

bool DiskWatch::has_other_database() const {
  return find_database(files::parent(path_)) != database_;
}

}  // namespace warpsight
