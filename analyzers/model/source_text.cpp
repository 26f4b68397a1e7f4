#include "analyzers/model/source_text.h"

#include <algorithm>

namespace warpsight {

SourceText::SourceText(std::string text) : text_(std::move(text)), line_starts_{0} {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text_.starts_with(kByteOrderMark)) line_starts_[0] = kByteOrderMark.size();
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) {
      line_starts_.push_back(at + 1);
    }
  }
}

std::string_view SourceText::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  const std::string_view rest = std::string_view(text_).substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string_view SourceText::line_end(int number) const {
  if (line_count() == 1) return "\n";
  number = std::clamp(number, 1, line_count() - 1);
  const size_t start = line_starts_[number - 1] + line(number).size();
  return std::string_view(text_).substr(start, line_starts_[number] - start);
}

size_t SourceText::offset(int line_number, int column) const {
  if (line_number < 1) return line_starts_[0];
  if (line_number > line_count()) return text_.size();
  return line_starts_[line_number - 1] +
         std::min<size_t>(std::max(column, 1) - 1, line(line_number).size());
}

SourceRange SourceText::range_of(std::string file, size_t from, size_t to) const {
  const auto place = [&](size_t at) {
    at = std::max(at, line_starts_[0]);
    const auto start = std::ranges::upper_bound(line_starts_, at) - 1;
    return std::pair<int, int>(start - line_starts_.begin() + 1, at - *start + 1);
  };
  const auto [line, column] = place(from);
  const auto [end_line, end_column] = place(to);
  return {std::move(file), line, column, end_line, end_column};
}

std::string_view SourceText::slice(const SourceRange& range) const {
  const size_t start = offset(range.line, range.column);
  const size_t end = std::max(start, offset(range.end_line, range.end_column));
  return std::string_view(text_).substr(start, end - start);
}

std::string edited_text(const SourceText& source, std::vector<TextEdit> edits) {
  std::ranges::stable_sort(edits, {}, &TextEdit::range);
  std::string text;
  size_t copied = 0;
  for (const auto& [range, replacement] : edits) {
    const size_t start = std::max(copied, source.offset(range.line, range.column));
    text.append(source.text(), copied, start - copied);
    for (size_t at = 0; at < replacement.size(); ++at) {
      if (replacement[at] == '\n') {
        text += source.line_end(range.line);
      } else if (replacement[at] != '\r' || replacement[at + 1] != '\n') {
        text += replacement[at];
      }
    }
    copied = std::max(start, source.offset(range.end_line, range.end_column));
  }
  return text.append(source.text(), copied);
}

}  // namespace warpsight
