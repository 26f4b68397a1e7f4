// The files on the disk that one document's report rests on. Editors may watch none for us.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace warpsight {

class DiskWatch {
 public:
  DiskWatch() = default;

  // Notes which settings file and database apply to the document at `path`.
  explicit DiskWatch(std::string path);

  // `file` need not exist. If it was written after `read_at`, it counts as changed already.
  void add(const std::string& file, std::filesystem::file_time_type read_at);

  const std::string& settings_file() const { return settings_file_; }

  bool has_changed() const;
  // Slower, since it lists folders.
  bool has_other_database() const;

 private:
  std::string path_;
  std::string settings_file_;
  std::optional<std::string> database_;
  std::map<std::string, std::optional<std::filesystem::file_time_type>> modified_;
};

}  // namespace warpsight
