// The files as one job sees them: unsaved text over the disk, within the job's roots and limits.
//
// Invariant: an analysis learns of files only through this. So its result holds for as long as the
// stamps of the paths that it looked at, found or not, stay the same.
#pragma once

#include <optional>

#include "analyzers/compile/cache.h"
#include "analyzers/model/gap.h"
#include "analyzers/model/job.h"

namespace warpsight {

using Texts = std::map<std::string, std::string>;  // by absolute path

class JobFiles {
 public:
  // A pipe or a device, which would block or never end, is missing.
  enum class Kind { Missing, Folder, File, Refused };

  struct Entry {
    Kind kind = Kind::Missing;
    std::string stamp;  // of a Refused file, the reason, which reads on from its name
    std::pair<uint64_t, uint64_t> identity;  // equal for two names of one file
    uint64_t bytes = 0;
    std::optional<std::string> text;  // of any File but a system header
    bool too_large = false;
  };

  explicit JobFiles(const Job& job);
  explicit JobFiles(Job&&) = delete;

  // Each path is examined once, so the answer stays the same while the disk changes.
  const Entry& look(const std::string& path);
  bool exists(const std::string& path) { return look(path).kind != Kind::Missing; }
  std::string text_of(const std::string& path) { return look(path).text.value_or(""); }

  Stamps stamps() const;
  // One for each file that was looked at and refused, placed at the start of the job's.
  std::vector<Gap> refusals() const;

  static std::pair<uint64_t, uint64_t> made_up_identity(const std::string& path);

 private:
  Entry examine(const std::string& path) const;
  Entry examine_text(std::string text, std::pair<uint64_t, uint64_t> identity) const;

  const Job& job_;
  std::vector<std::string> system_folders_;
  std::vector<std::string> roots_;
  std::map<std::string, Entry> entries_;
};

}  // namespace warpsight
