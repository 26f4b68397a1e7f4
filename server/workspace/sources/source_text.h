// Reads users' files, or the unsaved text that stands for them.
#pragma once

#include <map>
#include <string>

#include "analyzers/model/result.h"
#include "analyzers/model/source_text.h"

namespace warpsight {

using UnsavedFiles = std::map<std::string, std::string>;  // absolute path to text

// Every byte, a byte order mark too. Reads only regular files, since a pipe may never end.
[[nodiscard]] Result<std::string> read_regular_file(const std::string& path, int64_t max_bytes);

// Reads each file once. One that cannot be read is empty.
class Sources {
 public:
  Sources(const UnsavedFiles& unsaved, int64_t max_bytes)
      : unsaved_(unsaved), max_bytes_(max_bytes) {}
  Sources(UnsavedFiles&&, int64_t) = delete;

  const SourceText& operator[](const std::string& path);

 private:
  const UnsavedFiles& unsaved_;
  int64_t max_bytes_;
  std::map<std::string, SourceText> texts_;
};

}  // namespace warpsight
