#include "server/render/escape.h"

#include <algorithm>
#include <optional>

#include "server/render/style.h"

namespace warpsight {
namespace {

struct Quotation {
  std::string_view prose;  // before it
  std::string_view code;
};

// Removes all up to the end of the first `quotation` from `message`.
std::optional<Quotation> take_quotation(std::string_view& message) {
  const size_t open = message.find('`');
  const size_t close = open == std::string_view::npos ? open : message.find('`', open + 1);
  if (close == std::string_view::npos) return std::nullopt;
  const Quotation quotation{message.substr(0, open), message.substr(open + 1, close - open - 1)};
  message.remove_prefix(close + 1);
  return quotation;
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += "&#" + std::to_string(c) + ";";
    }
  }
  return out;
}

std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|~&#!$@").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

std::string markdown_code(std::string_view text, bool in_table) {
  std::string code;
  size_t run = 0;
  size_t longest_run = 0;
  for (const char c : printable(text)) {
    run = c == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
    if (c == '|' && in_table) code += '\\';
    code += c;
  }
  if (code.empty()) return code;
  const std::string fence(longest_run + 1, '`');
  const std::string margin = longest_run > 0 ? " " : "";
  return fence + margin + code + margin + fence;
}

std::string html_message(std::string_view message) {
  std::string out;
  while (const std::optional<Quotation> next = take_quotation(message)) {
    out += html_text(next->prose) + "<code>" + html_text(next->code) + "</code>";
  }
  return out + html_text(message);
}

std::string markdown_message(std::string_view message, bool in_table) {
  std::string out;
  while (const std::optional<Quotation> next = take_quotation(message)) {
    out += markdown_text(next->prose);
    // Two spans that touched would read as one fence of two marks, and leave the second one open.
    if (out.ends_with('`')) out += ' ';
    out += markdown_code(next->code, in_table);
  }
  return out + markdown_text(message);
}

std::string plain_text_of(std::string_view markdown) {
  std::string out;
  for (size_t at = 0; at < markdown.size(); ++at) {
    if (markdown[at] == '\\' && at + 1 < markdown.size()) {
      out += markdown[++at];
    } else if (markdown[at] == '`') {
      const size_t start = std::min(markdown.find_first_not_of('`', at), markdown.size());
      const std::string_view fence = markdown.substr(at, start - at);
      const size_t end = std::min(markdown.find(fence, start), markdown.size());
      const std::string_view code = markdown.substr(start, end - start);
      out += code.substr(code.find('\n') + 1);  // a block's first line names its language
      at = end + fence.size() - 1;
    } else if (markdown[at] != '*') {
      out += markdown[at];
    }
  }
  return out;
}

}  // namespace warpsight
