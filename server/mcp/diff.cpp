#include "server/mcp/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "server/workspace/sources/fixes.h"

namespace warpsight::mcp {
namespace {

constexpr int kContextLines = 2;

using Lines = std::vector<std::string_view>;

// With their ends. To a patch only a line feed ends a line.
Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

void append(std::string& diff, char mark, std::span<const std::string_view> lines) {
  for (const std::string_view line : lines) {
    (diff += mark) += line;
    if (!line.ends_with('\n')) diff += "\n\\ No newline at end of file\n";
  }
}

// As git spells a name in a header.
std::string quoted(const std::string& name) {
  std::string escaped;
  for (const unsigned char c : name) {
    const bool plain = c >= ' ' && c != '"' && c != '\\' && c != 0x7F;
    escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  if (escaped != name) return '"' + escaped + '"';
  return name.find(' ') == std::string::npos ? name : name + '\t';
}

// `growth` is the lines that earlier hunks have added.
std::string hunk(const Lines& old_lines, const Lines& new_lines, ptrdiff_t& growth) {
  const ptrdiff_t head = std::ranges::mismatch(old_lines, new_lines).in1 - old_lines.begin();
  const ptrdiff_t tail = std::mismatch(old_lines.rbegin(), old_lines.rend() - head,
                                       new_lines.rbegin(), new_lines.rend() - head)
                             .first -
                         old_lines.rbegin();
  const auto removed = std::span(old_lines).subspan(head, old_lines.size() - head - tail);
  const auto added = std::span(new_lines).subspan(head, new_lines.size() - head - tail);
  if (removed.empty() && added.empty()) return {};
  const ptrdiff_t above = std::min<ptrdiff_t>(head, kContextLines);
  const ptrdiff_t below = std::min<ptrdiff_t>(tail, kContextLines);
  const ptrdiff_t first = head - above + 1;
  std::string text =
      fmt::format("@@ -{},{} +{},{} @@\n", first, above + std::ssize(removed) + below,
                  first + growth, above + std::ssize(added) + below);
  append(text, ' ', std::span(old_lines).subspan(head - above, above));
  append(text, '-', removed);
  append(text, '+', added);
  append(text, ' ', std::span(old_lines).last(tail).first(below));
  growth += std::ssize(added) - std::ssize(removed);
  return text;
}

}  // namespace

std::string unified_diff(const std::string& name, const SourceText& source,
                         std::vector<TextEdit> edits) {
  std::ranges::stable_sort(edits, {}, &TextEdit::range);
  const Lines old_lines = lines_of(source.text());
  std::string diff = fmt::format("--- {}\n+++ {}\n", quoted("a/" + name), quoted("b/" + name));
  ptrdiff_t growth = 0;
  // Edits whose contexts would meet share a hunk.
  const auto are_apart = [](const TextEdit& a, const TextEdit& b) {
    return b.range.line - a.range.end_line > 2 * kContextLines + 1;
  };
  for (auto first = edits.begin(); first != edits.end();) {
    auto last = std::adjacent_find(first, edits.end(), are_apart);
    if (last != edits.end()) ++last;
    const std::string edited = edited_text(source, {first, last});
    diff += hunk(old_lines, lines_of(edited), growth);
    first = last;
  }
  return diff;
}

}  // namespace warpsight::mcp
