#include "server/worker/search/launch_limits.h"

#include <fmt/core.h>

#include "analyzers/rules/rules.h"

namespace warpsight {
namespace {

constexpr uint64_t kShort = 16;        // the other sizes, while one is large
constexpr uint64_t kLongRow = 16'384;  // the longest that models commonly have

enum class Limit : uint8_t { Grid, Block, SharedMemory };

struct Attempt {
  Limit limit;
  uint64_t large;
  uint64_t others = kShort;
};

// One size is just past a limit, or some way past where a tile or a vector divides it.
std::vector<Attempt> attempts_for(const Prober& prober, Term size) {
  const LaunchSite& site = prober.kernel.site;
  // A caller that passes a whole grid answers for it.
  if (prober.name_of(size).ends_with(".y") || prober.name_of(size).ends_with(".z")) return {};
  const bool is_told = prober.involves(site.arguments, size);
  std::vector<Attempt> attempts;
  // One that the grid is fitted to, or that the kernel is not told of, is a choice of block.
  if (prober.involves(site.block, size) && !prober.involves(site.grid, size) && is_told) {
    for (uint64_t large = kMaxThreadsPerBlock / 2; large <= kLongRow; large *= 2)
      attempts.push_back({Limit::Block, large});
  } else if (prober.involves(std::span(site.grid).subspan(1), size)) {
    attempts = {{Limit::Grid, kMaxGridYZ + 1}, {Limit::Grid, kMaxGridYZ + 1, 4096}};
  }
  // Code that opts in has thought of the limit, and often has another way for when that fails.
  if (prober.involves({&site.dynamic_shared_bytes, 1}, size) && is_told && site.opt_in_known &&
      site.opt_ins.empty()) {
    for (const uint64_t large : {kLongRow / 16, kLongRow / 4, kLongRow})
      attempts.push_back({Limit::SharedMemory, large});
  }
  return attempts;
}

double elements_of(const Shape& shape) {
  double product = 1;
  for (const ShapeInput& input : shape.inputs) {
    if (input.kind == ShapeInput::Kind::Size) product *= static_cast<double>(input.value);
  }
  return product;
}

// Whether the code expects much of a size on grid.y or grid.z: the host bounds it by more than
// those can take, or grid.x, which has the room, carries no size at all.
bool may_be_large(const Prober& prober, Term size) {
  const Terms& terms = prober.terms;
  const auto is_generous_bound = [&](Term term) {
    const TermNode& test = terms[term];
    if (!is_comparison(test.op) || test.op == Op::Eq || test.op == Op::Ne) return false;
    const int64_t bound = to_signed(terms.value(test.a).value_or(terms.value(test.b).value_or(0)),
                                    terms.bits(test.a));
    return bound > kMaxGridYZ + 1 && prober.involves({&term, 1}, size);
  };
  const LaunchSite& site = prober.kernel.site;
  return terms.value(site.grid[0]) ||
         std::ranges::any_of(terms.closure(site.conditions), is_generous_bound);
}

bool has_too_many_threads(const Prober& prober, const ConcreteLaunch& launch) {
  return volume(launch.block) > prober.kernel.program.max_threads.value_or(kMaxThreadsPerBlock);
}

bool is_meant_to_work(const Prober& prober, Term size, const Attempt& attempt,
                      const ConcreteLaunch& launch) {
  const LaunchSite& site = prober.kernel.site;
  // A number that simply is the block's size is the caller's choice of block.
  if (has_too_many_threads(prober, launch))
    return prober.terms.to_string(site.block[0]) != prober.name_of(size) ||
           prober.is_argument(size);
  if (!has_valid_shape(launch)) return may_be_large(prober, size);
  return attempt.large == kLongRow && prober.belief(size).any_size;
}

bool reports(Prober& prober, Term size, const Attempt& attempt) {
  const Shape shape = prober.shape_for({.size = attempt.others,
                                        .other = attempt.others,
                                        .pinned = {{size, attempt.large}},
                                        .past_limits = true});
  if (!shape.accepted || elements_of(shape) > kMostElements) return false;
  auto [launch, findings] = prober.refusals_at(shape);
  const bool is_empty =
      std::ranges::count(launch.grid, 0) + std::ranges::count(launch.block, 0) > 0;
  const bool is_past = attempt.limit == Limit::SharedMemory
                           ? has_valid_shape(launch) && launch.shared_known &&
                                 launch.dynamic_shared_bytes + prober.kernel.static_shared_bytes >
                                     kSharedBytesWithoutOptIn
                           : !has_valid_shape(launch) || has_too_many_threads(prober, launch);
  if (findings.empty() || is_empty || !is_past) return false;
  Finding& finding = findings.front();
  if (!is_meant_to_work(prober, size, attempt, launch)) finding.severity = Severity::Hint;
  finding.fixes.clear();
  prober.report(std::move(finding), shape, launch,
                fmt::format("when `{}` is {}", prober.name_of(size), attempt.large));
  return true;
}

}  // namespace

// A launch keeps only its gravest finding, so a hint does not end the search.
void find_invalid_launch(Prober& prober) {
  std::vector<Finding>& findings = prober.result.findings;
  const size_t first = findings.size();
  for (const Term size : prober.sizes()) {
    const std::vector<Attempt> attempts = attempts_for(prober, size);
    if (std::ranges::none_of(
            attempts, [&](const Attempt& attempt) { return reports(prober, size, attempt); }))
      continue;
    const bool is_grave = findings.size() > first && findings.back().severity != Severity::Hint;
    if (findings.size() > first + 1)
      findings.erase(is_grave ? findings.end() - 2 : findings.end() - 1);
    if (is_grave) return;
  }
}

}  // namespace warpsight
