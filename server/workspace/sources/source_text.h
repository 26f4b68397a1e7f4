// Users' files as bytes, addressed by the lines and columns of a SourceRange.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/result.h"

namespace warpsight {

using UnsavedFiles = std::map<std::string, std::string>;  // absolute path to text

// Every byte, a byte order mark too. Reads only regular files, since a pipe may never end.
[[nodiscard]] Result<std::string> read_regular_file(const std::string& path, int64_t max_bytes);

// A line ends at LF, CRLF or a lone CR, as it does for Clang and in LSP. Lines count from 1, and
// a byte order mark is no part of the first.
class SourceText {
 public:
  SourceText() : SourceText(std::string()) {}
  explicit SourceText(std::string text);

  const std::string& text() const { return text_; }
  int line_count() const { return static_cast<int>(line_starts_.size()); }

  // Without its line end; empty if there is no such line.
  std::string_view line(int number) const;

  // How that line ends; for the last, how the one before it does.
  std::string_view line_end(int number) const;

  // A place outside the text gives the nearest one inside.
  size_t offset(int line, int column) const;

 private:
  std::string text_;
  std::vector<size_t> line_starts_;
};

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
