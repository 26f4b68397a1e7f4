// Users' text, written so that it stays text. Every result is printable(), and so on one line.
#pragma once

#include <string>
#include <string_view>

namespace warpsight {

// For an element's content or a quoted attribute, in HTML or SVG.
std::string html_text(std::string_view text);

// A message of ours, whose `quoted source` becomes <code> and whose other text is escaped.
std::string html_message(std::string_view message);

// For Markdown prose or a table's cell.
std::string markdown_text(std::string_view text);

// A code span. In a table's cell a bar needs escaping even there.
std::string markdown_code(std::string_view text, bool in_table = false);

// A message of ours, whose `quoted source` becomes code spans and whose other text is escaped.
std::string markdown_message(std::string_view message, bool in_table = false);

// The reverse, for Markdown made with the functions above. It keeps the lines.
std::string plain_text_of(std::string_view markdown);

}  // namespace warpsight
