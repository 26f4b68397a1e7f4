#include "server/workspace/sources/text_change.h"

#include <algorithm>

namespace warpsight {
namespace {

constexpr int kMostLinesRetyped = 4;
constexpr int kMostLinesTyped = 24;

// A brace or a blank line is alike wherever it stands.
bool is_distinctive(std::string_view line) {
  return line.find_first_not_of(" \t{}") != std::string_view::npos;
}

// A byte order mark counts as part of the first line here.
size_t start_of(const SourceText& source, int line) {
  return line == 1 ? 0 : source.offset(line, 1);
}

std::string_view whole_line(const SourceText& source, int line) {
  const size_t start = start_of(source, line);
  return std::string_view(source.text()).substr(start, start_of(source, line + 1) - start);
}

std::pair<int, int> line_and_column(const SourceText& source, size_t offset) {
  int line = 1;
  for (int last = source.line_count(); line < last;) {
    const int middle = (line + last + 1) / 2;
    if (source.offset(middle, 1) <= offset) {
      line = middle;
    } else {
      last = middle - 1;
    }
  }
  return {line, static_cast<int>(offset - source.offset(line, 1)) + 1};
}

}  // namespace

// Whole lines are matched first: a new line often begins as the one below it does.
TextChange::TextChange(const SourceText& before, const SourceText& after)
    : before_(before), after_(after) {
  int old_last = before.line_count();
  int new_last = after.line_count();
  while (first_line_ < std::min(old_last, new_last) &&
         whole_line(before, first_line_) == whole_line(after, first_line_)) {
    ++first_line_;
  }
  while (first_line_ <= std::min(old_last, new_last) &&
         whole_line(before, old_last) == whole_line(after, new_last)) {
    --old_last;
    --new_last;
  }

  is_local_ =
      old_last - first_line_ < kMostLinesRetyped && new_last - first_line_ < kMostLinesTyped;
  for (int old_line = first_line_; is_local_ && old_line <= old_last; ++old_line) {
    const std::string_view line = before.line(old_line);
    for (int new_line = first_line_; new_line <= new_last; ++new_line) {
      if (is_distinctive(line) && line == after.line(new_line)) is_local_ = false;
    }
  }

  const std::string& old_text = before.text();
  const std::string& new_text = after.text();
  old_end_ = start_of(before, old_last + 1);
  new_end_ = start_of(after, new_last + 1);
  start_ = start_of(before, first_line_);
  const auto both_have_more = [&] { return start_ < std::min(old_end_, new_end_); };
  while (both_have_more() && old_text[start_] == new_text[start_]) ++start_;
  while (both_have_more() && old_text[old_end_ - 1] == new_text[new_end_ - 1]) {
    --old_end_;
    --new_end_;
  }
}

std::optional<SourceRange> TextChange::moved(SourceRange range) const {
  if (range.end_line < first_line_) return range;
  size_t start = before_.offset(range.line, range.column);
  size_t end = before_.offset(range.end_line, range.end_column);
  if (start_ <= start && start < end && end <= old_end_) return std::nullopt;
  start = start >= old_end_ ? start - old_end_ + new_end_ : std::min(start, start_);
  if (end > start_) end = std::max(end, old_end_) - old_end_ + new_end_;
  std::tie(range.line, range.column) = line_and_column(after_, start);
  std::tie(range.end_line, range.end_column) = line_and_column(after_, std::max(start, end));
  return range;
}

int TextChange::moved_line(int line) const { return moved({"", line, 1, line, 1})->line; }

}  // namespace warpsight
