#include "analyzers/rules/barrier_fixes.h"

#include <fmt/core.h>

#include "analyzers/rules/edits.h"

namespace warpsight {
namespace {

std::string_view trimmed(std::string_view line) {
  line = line.substr(0, line.find("//"));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

// The lines before which every thread passes on its way to `line`, nearest first: the starts of
// the statements around it that no `if` encloses. Indentation shows the nesting, and analysing the
// changed text shows whether it told the truth.
std::vector<int> barrier_places(const SourceText& text, int line, int first_line) {
  std::vector<int> places;
  size_t depth = std::string_view::npos;
  for (; line > first_line; --line) {
    const std::string_view code = trimmed(text.line(line));
    const size_t indent = text.line(line).find_first_not_of(" \t");
    if (code.empty() || code.starts_with('#') || code == "{" || indent >= depth) continue;
    if (indent == 0) break;
    const bool continues =
        code.starts_with('}') || code.starts_with("else") || code.starts_with("case");
    if (continues || code.starts_with("if") || code.starts_with("switch")) places.clear();
    depth = continues ? indent + 1 : indent;
    int before = line - 1;
    int start = line;
    for (; before > first_line; --before) {
      const std::string_view previous = trimmed(text.line(before));
      if (previous.starts_with("#pragma")) start = before;
      if (!previous.empty() && !previous.starts_with('#')) break;
    }
    const std::string_view previous = trimmed(text.line(before));
    if (!continues &&
        (previous.ends_with(';') || previous.ends_with('{') || previous.ends_with('}')))
      places.push_back(start);
  }
  return places;
}

// Whether all threads get to `line` equally often, whatever the target, the macros and the sizes.
bool is_uniform_place(const KernelFacts& kernel, const SourceText& text, int line) {
  if (!kernel.launch.assumptions.empty() || kernel.runs.empty()) return false;
  const KernelProgram& program = kernel.program;
  int last = line;
  for (const int index : kernel.runs.front().uneven_loops) {
    int first_line = std::numeric_limits<int>::max();
    int last_line = 0;
    for (int block = program.loops[index].header; block <= program.loops[index].latch; ++block) {
      for (const Work& work : program.blocks[block].work) {
        const std::vector<SourceRange>& frames = program.sites[work.site].frames;
        if (frames.empty()) continue;
        first_line = std::min(first_line, frames.back().line);
        last_line = std::max(last_line, frames.back().line);
      }
    }
    if (first_line < line && line <= last_line) return false;
  }
  // A jump later in an enclosing loop matters as much as one before.
  const size_t depth = text.line(kernel.range.line).find_first_not_of(" \t");
  while (last < text.line_count() &&
         (trimmed(text.line(last)) != "}" || text.line(last).find_first_not_of(" \t") > depth)) {
    ++last;
  }
  for (int at = kernel.range.line; at < last; ++at) {
    for (const std::string_view word : {"return", "break", "continue", "goto", "#if", "# if"}) {
      if (trimmed(text.line(at)).find(word) != std::string_view::npos) return false;
    }
  }
  return true;
}

}  // namespace

void propose_barrier(const KernelFacts& kernel, int site, const BarrierText& what,
                     Finding& finding) {
  const std::vector<SourceRange>& frames = kernel.program.sites[site].frames;
  if (frames.empty() || frames.back().file != kernel.range.file) return;
  const SourceText& text = kernel.text_of(kernel.range.file);
  for (const int line : barrier_places(text, frames.back().line, kernel.range.line)) {
    int code = line;
    while (trimmed(text.line(code)).starts_with('#')) ++code;
    const std::string_view indent =
        text.line(code).substr(0, text.line(code).find_first_not_of(" \t"));
    std::string lines;
    for (const std::string_view statement : what.statements)
      lines += fmt::format("{}{};\n", indent, statement);
    finding.fixes.push_back({fmt::format("Add {} before line {}", what.name, line),
                             what.may_be_safe && is_uniform_place(kernel, text, line),
                             {insert_before({kernel.range.file, line, 1}, lines)}});
  }
}

}  // namespace warpsight
