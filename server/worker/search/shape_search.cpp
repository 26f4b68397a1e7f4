#include "server/worker/search/shape_search.h"

#include <fmt/format.h>

#include <set>

#include "server/worker/search/launch_limits.h"
#include "server/worker/search/overruns.h"

namespace warpsight {
namespace {

// Sizes whose cube, square or self is a little past 2^31.
constexpr uint64_t kOverflowing[] = {1500, 50'000, 3'000'000'000};

// More than the blocks or the threads that a launch is commonly capped at, so that a loop turns
// again.
constexpr uint64_t kLong = 100'000;
constexpr uint64_t kTiny = 13;  // less than half a warp, and no multiple of any vector's width
constexpr size_t kMostLooseUnknowns = 16;

// Whether a shape is valid only because something that no caller chooses, such as a block size that
// goes with a template's argument, was changed as well.
bool moves_more_than_inputs(const Shape& shape, const Shape& base) {
  return std::ranges::any_of(shape.values, [&](const auto& unknown) {
    return std::ranges::count(shape.inputs, unknown.first, &ShapeInput::term) == 0 &&
           base.values.at(unknown.first) != unknown.second;
  });
}

class Search {
 public:
  explicit Search(Prober& prober) : prober_(prober) {}

  void run() {
    const size_t inputs = prober_.take_inputs(false);
    if (inputs > 0 && !kernel_.runs.empty()) {
      find_preconditions();
      find_invalid_launch(prober_);
      find_faults(0);
      if (prober_.numbers().size() < inputs) find_faults(1);
    }
    // These three hold however the sizes are tied, so the results of unseen calls may vary too.
    size_t unknowns = prober_.take_inputs(kernel_.site.origin != LaunchOrigin::Assumed);
    if (unknowns > kMostLooseUnknowns) unknowns = prober_.take_inputs(false);
    if (unknowns > 0) {
      find_later_races();
      find_unguarded_tail();
      find_overflow();
    }
  }

 private:
  void find_preconditions() {
    for (const Term size : prober_.sizes()) {
      const uint64_t multiple = prober_.belief(size).multiple;
      const uint64_t round = prober_.edges().round;
      if (multiple > 1 &&
          prober_.shape_for({.size = round, .other = round, .pinned = {{size, multiple * 8 + 1}}})
              .accepted)
        result_.preconditions.push_back(
            fmt::format("`{}` is a multiple of {}", prober_.name_of(size), multiple));
    }
  }

  // Whether a fault at round sizes is one that no tie between the sizes would explain.
  bool stands_alone(const Fault& fault) const {
    const auto is_plain = [&](int access) { return access == kNone || !plan_.scaled[access]; };
    if (fault.kind != FaultKind::OutOfBounds) {
      return (fault.kind == FaultKind::Race || fault.kind == FaultKind::SkippedBarrier) &&
             is_plain(fault.access) && is_plain(fault.other_access);
    }
    const int object = kernel_.program.accesses[fault.access].object;
    return object != kNone && kernel_.program.objects[object].bytes && is_plain(fault.access) &&
           std::ranges::none_of(kernel_.runs_with_faults(), [&](const LaunchFacts& run) {
             return (run.accesses[fault.access].taint & kStandIn) != 0;
           });
  }

  bool is_edge_fault(const Fault& fault) const {
    switch (fault.kind) {
      // A tail that is not guarded runs into the next row, which is a fault of bounds.
      case FaultKind::GlobalRace: return !plan_.scaled[fault.access];
      case FaultKind::Race:
      case FaultKind::SkippedBarrier:
      case FaultKind::ExitBeforeBarrier:
      case FaultKind::OutOfBounds:
      case FaultKind::Misaligned:
      case FaultKind::Unwritten:
      case FaultKind::LaneAbsent:
      case FaultKind::LaneNotInMask:
      case FaultKind::SourceNotInMask:
      case FaultKind::Deadlock: return true;
      default: return false;
    }
  }

  void find_faults(int set) {
    const Wish round{.size = prober_.edges().round, .other = prober_.edges().round, .set = set};
    const Probe* base = prober_.probe(round);
    if (!base) {
      if (result_.gaps.empty() && set == 0) {
        result_.gaps = {make_gap(GapKind::SearchLimit, kernel_.site.range,
                                 "no sizes that the host code accepts were found to search from")};
      }
      return;
    }
    for (Finding& finding :
         prober_.findings_of(*base, [&](const Fault& fault) { return stands_alone(fault); })) {
      // A grid that does not grow with the sizes may well be meant for small ones.
      if (finding.rule == "out-of-bounds" && terms_.symbols_in(kernel_.site.grid).empty())
        finding.severity = Severity::Hint;
      if (const std::string rule = finding.rule; rule == "out-of-bounds") {
        prober_.report_once(std::move(finding), *base, "for ordinary sizes", rule, 0);
      } else {
        prober_.report(std::move(finding), base->shape, base->run().launch, "for ordinary sizes");
      }
    }
    if (!base->run().finished) return;
    const auto is_multiple = [&](Term size) { return prober_.belief(size).multiple > 1; };
    for (const uint64_t edge : {prober_.edges().odd, prober_.edges().small, kTiny, uint64_t{1}}) {
      // Code that divides a size exactly is not meant for less than a tile.
      if (edge <= kTiny && std::ranges::any_of(prober_.sizes(), is_multiple)) break;
      const Probe* at_edge =
          prober_.sizes().empty()
              ? nullptr
              : prober_.probe({.size = edge, .other = prober_.edges().round, .set = set});
      if (!at_edge || (edge <= kTiny && moves_more_than_inputs(at_edge->shape, base->shape)))
        continue;
      // Misaligned accesses overlap their neighbours, and would fault before they could race.
      const bool is_misaligned =
          std::ranges::count(at_edge->run().faults, FaultKind::Misaligned, &Fault::kind) > 0;
      for (const Fault& fault : at_edge->run().faults) {
        if (is_misaligned && fault.kind == FaultKind::Race) continue;
        if (edge <= kTiny && fault.cause == Cause::UnguardedTail) continue;
        if (is_edge_fault(fault) && !prober_.shows(*base, prober_.key_of(fault)) &&
            explained_.insert(prober_.key_of(fault)).second)
          explain(fault, round, *base, *at_edge, edge == 1);
      }
    }
    find_overruns(prober_, round, *base);
  }

  // A race on addresses that no argument moves, which needs a second turn or a second block.
  void find_later_races() {
    const auto is_plain_race = [&](const Fault& fault) {
      return (fault.kind == FaultKind::Race || fault.kind == FaultKind::GlobalRace) &&
             !plan_.scaled[fault.access] && !plan_.scaled[fault.other_access];
    };
    const auto has_one = [&](const LaunchFacts& run) {
      return std::ranges::any_of(run.faults, is_plain_race);
    };
    const std::vector<LaunchFacts>& runs = kernel_.runs_with_faults();
    const auto is_cap = [&](Term term) {
      return terms_[term].op == Op::SMin || terms_[term].op == Op::UMin ||
             terms_[term].op == Op::Select;
    };
    const bool capped =
        plan_.has_barrier && std::ranges::any_of(terms_.closure(kernel_.site.grid), is_cap);
    const bool lone = !kernel_.launch.grid_known && volume(kernel_.launch.grid) == 1;
    if (std::ranges::all_of(runs, has_one) || kernel_.site.unseen_dispatch ||
        (!capped && !lone && std::ranges::none_of(runs, has_one))) {
      return;
    }
    const std::vector<Term> in_grid = terms_.symbols_in(kernel_.site.grid);
    for (const Term size : prober_.first_sizes()) {
      if (std::ranges::count(in_grid, size) == 0) continue;
      const Probe* longer = prober_.probe({.size = 64, .other = 64, .pinned = {{size, kLong}}});
      if (!longer) continue;
      for (Finding& finding : prober_.findings_of(*longer, is_plain_race)) {
        if (prober_.is_reported(finding)) continue;
        prober_.report(std::move(finding), longer->shape, longer->run().launch,
                       fmt::format("when `{}` is large", prober_.name_of(size)));
      }
    }
  }

  void find_unguarded_tail() {
    if (kernel_.site.items == 0 || plan_.tests_block) return;
    // It is judged on a grid of one row, so the sizes of the other axes are 1.
    Wish wish{.size = prober_.edges().odd, .other = prober_.edges().round};
    for (const Term size : terms_.symbols_in(std::span(kernel_.site.grid).subspan(1))) {
      if (!prober_.involves({&kernel_.site.items, 1}, size)) wish.preferred[size] = 1;
    }
    const Probe* uneven = prober_.probe(wish);
    if (!uneven) return;
    for (Finding& finding : prober_.findings_of(
             *uneven, [](const Fault& fault) { return fault.cause == Cause::UnguardedTail; })) {
      if (!prober_.is_reported(finding))
        prober_.report(std::move(finding), uneven->shape, uneven->run().launch, "for uneven sizes");
    }
  }

  // Finds the one size that a fault needs and its most ordinary value, and reports the fault there.
  void explain(const Fault& fault, const Wish& round, const Probe& base, const Probe& at_edge,
               bool is_degenerate) {
    const FaultKey key = prober_.key_of(fault);
    const Probe* witness = &at_edge;
    Term cause = 0;
    const auto try_alone = [&](Term size, uint64_t value) {
      Wish wish = round;
      wish.pinned = {{size, value}};
      const Probe* alone = prober_.probe(wish);
      if (alone && prober_.shows(*alone, key)) std::tie(witness, cause) = std::pair(alone, size);
      return alone && witness == alone;
    };
    for (const Term size : prober_.first_sizes()) {
      if (value_in(at_edge.shape, size) != value_in(base.shape, size) &&
          try_alone(size, value_in(at_edge.shape, size)))
        break;
    }
    const bool was_odd = cause != 0 && value_in(witness->shape, cause) == prober_.edges().odd;
    const bool only_odd = was_odd && !try_alone(cause, prober_.edges().even);

    Belief belief = cause == 0 ? Belief{true} : prober_.belief(cause);
    for (const Term size : prober_.sizes()) {
      if (cause == 0) belief.any_size &= prober_.belief(size).any_size;
    }
    // How few tiles a pipeline can take is seldom checked, and seldom meant.
    const bool pipelined = std::ranges::any_of(
        kernel_.program.accesses,
        [](const MemoryAccess& access) { return access.channel != Channel::Plain; });
    const bool of_order =
        fault.kind != FaultKind::OutOfBounds && fault.kind != FaultKind::Misaligned;
    if ((pipelined || plan_.has_counted) && of_order) belief.any_size = false;

    // Much code is not meant for a size of 1, and says so nowhere.
    if (kernel_.site.unseen_dispatch || is_degenerate) belief.any_size = false;

    const std::string condition =
        cause == 0 ? (is_degenerate ? "when the sizes are 1" : "for uneven sizes")
        : only_odd ? fmt::format("when `{}` is odd", prober_.name_of(cause))
                   : fmt::format("when `{}` is {}, but not when it is {}", prober_.name_of(cause),
                                 value_in(witness->shape, cause), value_in(base.shape, cause));
    for (Finding& finding : prober_.findings_of(
             *witness, [&](const Fault& other) { return prober_.key_of(other) == key; })) {
      const std::string kind = belief.any_size ? finding.rule : "";
      if (!belief.any_size) {
        finding.severity = Severity::Hint;
        finding.fixes.clear();
        if (belief.multiple > 1)
          finding.fixes = {host_check(
              kernel_, fmt::format("{} % {} == 0", prober_.name_of(cause), belief.multiple),
              fmt::format("`{}` is a multiple of {}", prober_.name_of(cause), belief.multiple))};
      }
      prober_.report_once(std::move(finding), *witness, condition, kind, cause);
    }
  }

  // Sizes that multiply to give the blocks share one size between them, as rows of that length do.
  Wish overflowing(uint64_t size) const {
    Wish wish{.size = size, .other = size};
    std::vector<Term> factors = terms_.symbols_in({kernel_.site.grid.data(), 1});
    std::erase_if(factors,
                  [&](Term term) { return std::ranges::count(prober_.sizes(), term) == 0; });
    if (size == kOverflowing[0] || factors.size() < 2 || factors.size() == prober_.numbers().size())
      return wish;
    const double each = std::pow(size, 1 / static_cast<double>(factors.size()));
    for (const Term factor : factors)
      wish.pinned[factor] = std::bit_ceil(static_cast<uint64_t>(each));
    return wish;
  }

  void find_overflow() {
    for (const uint64_t size :
         std::span(kOverflowing).subspan(prober_.numbers().size() >= 3 ? 0 : 1)) {
      if (size > INT32_MAX && (prober_.numbers().size() > 1 || prober_.sizes().empty() ||
                               terms_.bits(prober_.sizes().front()) < 64))
        return;
      // Its turns cannot be skipped, so such sizes would use up the steps for nothing.
      const Probe* large =
          plan_.has_counted && size > kOverflowing[0] ? nullptr : prober_.probe(overflowing(size));
      if (!large) continue;
      std::vector<Finding> findings = prober_.findings_of(*large, [](const Fault& fault) {
        return fault.kind == FaultKind::Overflow &&
               std::fabs(static_cast<double>(fault.value)) <= kMostElements;
      });
      if (findings.empty()) continue;
      for (const Finding& other : std::span(findings).subspan(1))
        findings.front().related.push_back({other.range, "and here"});
      findings.front().severity = Severity::Hint;
      findings.front().fixes.clear();
      prober_.report(std::move(findings.front()), large->shape, large->run().launch,
                     "past 2^31 elements");
      return;
    }
  }

  Prober& prober_;
  const KernelFacts& kernel_ = prober_.kernel;
  const KernelPlan& plan_ = prober_.plan();
  const Terms& terms_ = prober_.terms;
  SearchResult& result_ = prober_.result;
  std::set<FaultKey> explained_;
};

}  // namespace

SearchResult search_shapes(const KernelFacts& kernel, const RememberedPlan& plan, Terms& terms,
                           const std::string& name, int64_t steps) {
  if (kernel.runs_with_faults().empty() || kernel.launch.assumptions.empty()) return {};
  Prober prober(kernel, plan, terms, name, steps);
  Search(prober).run();
  return std::move(prober.result);
}

}  // namespace warpsight
