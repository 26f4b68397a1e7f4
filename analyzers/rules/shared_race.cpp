#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/edits.h"
#include "analyzers/rules/witness.h"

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

void propose_barriers(const KernelFacts& kernel, const Fault& race, Finding& finding) {
  const std::vector<SourceRange>& frames = kernel.program.sites[race.site].frames;
  if (frames.empty() || frames.back().file != kernel.range.file) return;
  const SourceText& text = kernel.text_of(kernel.range.file);
  const std::string barrier = race.same_warp ? "__syncwarp()" : "__syncthreads()";
  for (const int line : barrier_places(text, frames.back().line, kernel.range.line)) {
    int code = line;
    while (trimmed(text.line(code)).starts_with('#')) ++code;
    const std::string_view indented = text.line(code);
    finding.fixes.push_back(
        {fmt::format("Add {} before line {}", barrier, line),
         is_uniform_place(kernel, text, line),
         {insert_before(
             {kernel.range.file, line, 1},
             fmt::format("{}{};\n", indented.substr(0, indented.find_first_not_of(" \t")),
                         barrier))}});
  }
}

std::string_view action(AccessKind kind) {
  return kind == AccessKind::Load    ? "reads"
         : kind == AccessKind::Store ? "writes"
                                     : "atomically updates";
}

}  // namespace

void check_shared_race(const KernelFacts& kernel, Findings& findings) {
  std::vector<Fault> races = faults_of(kernel, FaultKind::Race);
  std::ranges::sort(races, {}, [](const Fault& race) {
    return std::tuple(race.same_warp, race.access, race.other_access);
  });
  std::vector<std::pair<SourceRange, SourceRange>> reported;
  for (Fault race : races) {
    const MemoryAccess& access = kernel.program.accesses[race.access];
    const MemoryAccess& other = kernel.program.accesses[race.other_access];
    const Site& here = kernel.program.sites[race.site];
    const Site& there = kernel.program.sites[race.other_site];
    if (is_librarys_own(kernel, race)) continue;
    const std::pair<SourceRange, SourceRange> pair = std::minmax(here.range, there.range);
    if (std::ranges::count(reported, pair) > 0) continue;
    reported.push_back(pair);

    Finding finding =
        finding_for(kernel, race.site, race.same_warp ? Severity::Warning : Severity::Error, true,
                    {fmt::format("in {}, {} {} {}, which {} {} on line {} with no {} between them",
                                 block_name(kernel, race.thread), thread_name(kernel, race.thread),
                                 action(access.kind), element_name(kernel, access, race.address),
                                 thread_name(kernel, race.other), action(other.kind),
                                 there.range.line, race.same_warp ? "__syncwarp()" : "barrier"),
                     race.site == race.other_site ? "let one thread write it"
                     : race.same_warp ? "lanes of a warp need not run in step, so add one"
                                      : "add __syncthreads()"});
    if (there.range != here.range)
      finding.related.insert(finding.related.begin(), {there.range, "the other access"});
    // One barrier before the first of several racing accesses may mend them all.
    Fault first = race;
    for (const Fault& earlier : races) {
      if (earlier.access < first.access &&
          kernel.program.accesses[earlier.access].block == access.block) {
        first.access = earlier.access;
        first.site = earlier.site;
      }
    }
    if (first.site != race.site && race.site != race.other_site)
      propose_barriers(kernel, first, finding);
    // Warps run one after another here, so either access may be the one that should wait.
    for (int turn = 0; turn < 2 && race.site != race.other_site; ++turn) {
      propose_barriers(kernel, race, finding);
      std::swap(race.site, race.other_site);
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
