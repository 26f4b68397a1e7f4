#include "server/worker/remembered.h"

#include <algorithm>

#include "analyzers/warp/stand_ins.h"

namespace warpsight {
namespace {

using Position = std::pair<int, int>;

// A program whose positions count from the nearest landmark before each.
struct MovableProgram {
  KernelProgram program;
  std::vector<uint32_t> landmarks_before;  // each position's, in the order of for_each_position
};

template <class Visit>
void for_each_position(KernelProgram& program, const Landmarks& landmarks, Visit visit) {
  for_each_part<SourceRange>(program, [&](SourceRange& range) {
    const auto in_file = landmarks.find(range.file);
    if (in_file == landmarks.end()) return;
    visit(in_file->second, range.line, range.column);
    visit(in_file->second, range.end_line, range.end_column);
  });
}

MovableProgram lifted(KernelProgram program, const Landmarks& landmarks) {
  std::vector<uint32_t> counts;
  for_each_position(program, landmarks,
                    [&](std::span<const Position> marks, int& line, int& column) {
                      const auto after = std::ranges::upper_bound(marks, Position(line, column));
                      counts.push_back(after - marks.begin());
                      if (after == marks.begin()) return;
                      line -= after[-1].first;
                      if (line == 0) column -= after[-1].second;
                    });
  return {std::move(program), std::move(counts)};
}

KernelProgram placed(MovableProgram movable, const Landmarks& landmarks) {
  auto next = movable.landmarks_before.begin();
  for_each_position(movable.program, landmarks,
                    [&](std::span<const Position> marks, int& line, int& column) {
                      const uint32_t count = *next++;
                      if (count == 0) return;
                      if (line == 0) column += marks[count - 1].second;
                      line += marks[count - 1].first;
                    });
  return std::move(movable.program);
}

// The site with the terms that it uses, numbered as if the unit had no others.
std::string site_key(LaunchSite site, const Terms& terms) {
  const std::vector<Term*> uses = terms_of(site);
  std::vector<Term> roots(uses.size());
  std::ranges::transform(uses, roots.begin(), [](const Term* use) { return *use; });
  const std::vector<Term> used = terms.closure(roots);
  const auto renumber = [&](Term* term) {
    *term = std::ranges::upper_bound(used, *term) - used.begin();
  };
  std::ranges::for_each(uses, renumber);

  std::string key = packed<SourceRange>(site);
  for (const Term term : used) {
    TermNode node = terms[term];
    std::ranges::for_each(std::array{&node.a, &node.b, &node.c}, renumber);
    if (node.op == Op::Symbol) {
      node.value = 0;
      pack(terms.symbol_of(term), key);
    }
    pack(node, key);
  }
  return key;
}

}  // namespace

OrGap<KernelProgram> remembered_program(ParsedUnit& unit, size_t kernel, Memo& memo) {
  const std::optional<std::string> recipe = unit.recipe(kernel);
  if (!recipe) return unit.lower(kernel);
  if (auto known = memo.find<MovableProgram>(*recipe)) {
    return placed(std::move(*known), unit.landmarks());
  }
  OrGap<KernelProgram> program = unit.lower(kernel);
  if (program) memo.add(*recipe, lifted(*program, unit.landmarks()));
  return program;
}

RememberedPlan::RememberedPlan(const KernelProgram& program, Memo& memo)
    : plan_(make_plan(program)), key_(fingerprint(packed<SourceRange>(plan_))), memo_(memo) {}

ConcreteLaunch RememberedPlan::stand_ins(const LaunchSite& site, const Terms& terms,
                                         int set) const {
  return memo_.get(packed('s', key_, set, site_key(site, terms)),
                   [&] { return choose_stand_ins(plan_, site, terms, set); });
}

LaunchFacts RememberedPlan::facts(const ConcreteLaunch& launch, const Effort& effort) const {
  return memo_.get(packed('f', key_, launch, effort),
                   [&] { return evaluate(plan_, launch, effort); });
}

}  // namespace warpsight
