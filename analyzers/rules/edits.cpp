#include "analyzers/rules/edits.h"

#include <algorithm>
#include <cctype>

namespace warpsight {
TextEdit insert_before(SourceRange range, std::string text) {
  range.end_line = range.line;
  range.end_column = range.column;
  return {std::move(range), std::move(text)};
}

TextEdit insert_after(SourceRange range, std::string text) {
  range.line = range.end_line;
  range.column = range.end_column;
  return {std::move(range), std::move(text)};
}

bool is_atom(std::string_view expression) {
  return std::ranges::all_of(
      expression, [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.'; });
}

}  // namespace warpsight
