#include "analyzers/rules/beliefs.h"

#include <fmt/core.h>

#include "analyzers/rules/edits.h"

namespace warpsight {
namespace {

Term without_casts(const Terms& terms, Term term) {
  while (terms[term].op == Op::Copy || terms[term].op == Op::SExt) term = terms[term].a;
  return term;
}

bool involves(const Terms& terms, Term term, Term size) {
  return term != 0 && std::ranges::count(terms.symbols_in({&term, 1}), size) > 0;
}

}  // namespace

Belief belief_about(Term size, const LaunchSite& site, const Terms& terms,
                    std::span<const ArgumentUse> uses) {
  bool rounds_up = false;
  uint64_t exact = 1;
  std::vector<Term> roots(site.grid.begin(), site.grid.end());
  for (const ArgumentUse& use : uses) roots.push_back(use.term);
  for (const Term term : terms.closure(roots)) {
    const TermNode& node = terms[term];
    const bool shifts = node.op == Op::LShr || node.op == Op::AShr;
    const bool divides = shifts || node.op == Op::UDiv || node.op == Op::SDiv;
    const bool looks_at_rest = node.op == Op::URem || node.op == Op::SRem || node.op == Op::FCeil;
    if ((!divides && !looks_at_rest) || !involves(terms, node.a, size)) continue;
    const Term dividend = without_casts(terms, node.a);
    const uint64_t by = terms.value(node.b).value_or(shifts ? 0 : 1);
    rounds_up |= looks_at_rest || terms[dividend].op == Op::Add || terms[dividend].op == Op::Sub;
    if (divides && dividend == size) exact = std::max(exact, shifts ? uint64_t{1} << by % 32 : by);
  }
  bool guards = false;
  for (const ArgumentUse& use : uses) {
    if (!involves(terms, use.term, size)) continue;
    if (use.has_tail) return {.any_size = true};
    guards |= use.bounds_index;
    if (without_casts(terms, use.term) == size) exact = std::max(exact, use.divisor);
  }
  if (exact > 1 && !rounds_up) return {.multiple = exact};
  return {.any_size = exact == 1 && (rounds_up || guards)};
}

Fix host_check(const KernelFacts& kernel, const std::string& condition,
               const std::string& in_words) {
  const SourceRange& launch = kernel.site.range;
  const SourceText& text = kernel.text_of(launch.file);
  const std::string_view line = text.line(launch.line);
  const auto mentions = [&](std::string_view word) {
    return text.text().find(word) != std::string::npos;
  };
  const bool torch = mentions("TORCH_CHECK") || mentions("<torch/");
  // Unsafe: it refuses sizes that were accepted.
  Fix fix{"Check that " + in_words,
          false,
          {insert_before({launch.file, launch.line, 1},
                         fmt::format("{}{}({});\n", line.substr(0, line.find_first_not_of(" \t")),
                                     torch ? "TORCH_CHECK" : "assert", condition))}};
  if (!torch && !mentions("assert") && launch.line > 1)
    fix.edits.push_back(insert_before({launch.file, 1, 1}, "#include <cassert>\n"));
  return fix;
}

}  // namespace warpsight
