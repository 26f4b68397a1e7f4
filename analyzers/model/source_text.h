// Users' files as bytes, addressed by the lines and columns of a SourceRange.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/finding.h"

namespace warpsight {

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

  SourceRange range_of(std::string file, size_t from, size_t to) const;  // of those offsets

  std::string_view slice(const SourceRange& range) const;

 private:
  std::string text_;
  std::vector<size_t> line_starts_;
};

// A fix is verified and applied through this alone. `edits` do not overlap. A line feed in one
// becomes the line end that the file uses there.
std::string edited_text(const SourceText& source, std::vector<TextEdit> edits);

}  // namespace warpsight
