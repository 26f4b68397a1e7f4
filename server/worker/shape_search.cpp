#include "server/worker/shape_search.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "analyzers/rules/beliefs.h"
#include "analyzers/rules/rules.h"
#include "analyzers/warp/stand_ins.h"
#include "server/worker/launches.h"

namespace warpsight {
namespace {

// The more sizes there are, the smaller each must be for their product to fit a GPU.
struct Edges {
  size_t most_sizes;
  uint64_t round, even, odd, small;
};
constexpr Edges kEdges[] = {
    {3, 1024, 1000, 1001, 101}, {4, 128, 100, 101, 37}, {SIZE_MAX, 32, 30, 31, 7}};

constexpr size_t kMostSizesTriedAlone = 6;
constexpr double kMostElements = 1LL << 34;  // what the largest GPUs hold
// Sizes whose cube, square or self is a little past 2^31.
constexpr uint64_t kOverflowing[] = {1500, 50'000, 3'000'000'000};

// More than the blocks or the threads that a launch is commonly capped at, so that a loop turns
// again.
constexpr uint64_t kLong = 100'000;
constexpr size_t kMostLooseUnknowns = 16;
constexpr int64_t kProbesInBudget = 4;  // no one try may use more than this share of the steps

class Search {
 public:
  Search(const KernelFacts& kernel, const RememberedPlan& plan, Terms& terms,
         const std::string& name, int64_t steps)
      : kernel_(kernel),
        plan_(plan),
        terms_(terms),
        name_(name),
        steps_left_(steps),
        steps_a_probe_(steps / kProbesInBudget) {}

  SearchResult run() && {
    for (size_t i = 0; i < kernel_.site.arguments.size(); ++i) {
      const FieldUse& use = plan_.plan().fields[i];
      if (use.needed)
        uses_.push_back({kernel_.site.arguments[i], use.extent, use.divisor, use.has_tail});
    }
    const size_t inputs = take_inputs();
    if (inputs > 0 && !kernel_.runs.empty()) {
      find_preconditions();
      find_invalid_launch();
      find_faults(0);
      if (numbers_ < inputs) find_faults(1);
    }
    // These three hold however the sizes are tied, so the results of unseen calls may vary too.
    any_unknown_ = kernel_.site.origin != LaunchOrigin::Assumed;
    size_t unknowns = take_inputs();
    if (unknowns > kMostLooseUnknowns) {
      any_unknown_ = false;
      unknowns = take_inputs();
    }
    if (unknowns > 0) {
      find_later_races();
      if (unknowns > inputs) find_unguarded_tail();
      find_overflow();
    }
    return std::move(result_);
  }

 private:
  using Key = std::pair<FaultKind, SourceRange>;

  struct Probe {
    Shape shape;
    LaunchSite site;
    std::vector<LaunchFacts> runs;  // one for each set of stand-ins, if some unknowns are no inputs
  };

  // Returns how many there are.
  size_t take_inputs() {
    const std::vector<ShapeInput> inputs = shape_for({.size = 1024, .other = 1024}).inputs;
    sizes_.clear();
    numbers_ = 0;
    for (const ShapeInput& input : inputs) {
      if (input.kind == ShapeInput::Kind::Size) sizes_.push_back(input.term);
      numbers_ += input.kind != ShapeInput::Kind::Flag;
    }
    edges_ = *std::ranges::find_if(
        kEdges, [&](const Edges& edges) { return sizes_.size() <= edges.most_sizes; });
    return inputs.size();
  }

  Shape shape_for(Wish wish) const {
    wish.any_unknown = any_unknown_;
    return choose_shape(plan_.plan(), kernel_.site, terms_, wish);
  }
  Key key_of(const Fault& fault) const {
    return {fault.kind, kernel_.program.sites[fault.site].range};
  }
  const std::string& name_of(Term input) const { return terms_.symbol_of(input).name; }

  static uint64_t value_in(const Shape& shape, Term input) {
    return std::ranges::find(shape.inputs, input, &ShapeInput::term)->value;
  }

  bool shows(const Probe& probe, const Key& key) const {
    return std::ranges::any_of(probe.runs.front().faults,
                               [&](const Fault& fault) { return key_of(fault) == key; });
  }

  LaunchSite site_of(const Shape& shape) const {
    std::unordered_map<Term, Term> values;
    for (const ShapeInput& input : shape.inputs)
      values[input.term] = terms_.constant(input.value, terms_.bits(input.term));
    LaunchSite site = kernel_.site;
    settle_unknowns(site, values, terms_);
    return site;
  }

  // Null if the host or the GPU would refuse it, or if no steps are left. A run that is cut short
  // keeps the faults that it met.
  const Probe* probe(const Wish& wish) {
    Shape shape = shape_for(wish);
    if (!shape.accepted) return nullptr;
    for (const Probe& done : probes_) {
      if (done.shape.inputs == shape.inputs) return &done;
    }
    Probe made{std::move(shape)};
    made.site = site_of(made.shape);
    for (int set = 0; set < kStandInSets; ++set) {
      const ConcreteLaunch launch = plan_.stand_ins(made.site, terms_, set);
      if (!has_valid_shape(launch)) return nullptr;
      const int64_t steps = std::min(steps_left_, steps_a_probe_);
      LaunchFacts run = steps > 0 ? plan_.facts(launch, {.steps = steps, .probe = true})
                                  : LaunchFacts{.finished = false};
      steps_left_ -= run.steps;
      if (!run.finished) {
        result_.gaps = {limit_gap(GapKind::SearchLimit, kernel_.site.range,
                                  "the search for sizes that break the kernel ran out of steps",
                                  "search_steps")};
        if (steps <= 0) return nullptr;
      }
      const bool settled = run.faults.empty() || (launch.assumptions.empty() && !run.used_data);
      made.runs.push_back(std::move(run));
      if (settled) break;
    }
    return &probes_.emplace_back(std::move(made));
  }

  KernelFacts facts_at(const LaunchSite& site, const ConcreteLaunch& launch) const {
    return {.program = kernel_.program,
            .site = site,
            .terms = terms_,
            .gpu = kernel_.gpu,
            .range = kernel_.range,
            .assumed_instantiation = kernel_.assumed_instantiation,
            .text_of = kernel_.text_of,
            .launch = launch,
            .registers = kernel_.registers,
            .static_shared_bytes = kernel_.static_shared_bytes};
  }

  // What the rules make of those of a probe's faults that `keep` wants.
  std::vector<Finding> findings_of(const Probe& probe,
                                   const std::function<bool(const Fault&)>& keep) const {
    KernelFacts facts = facts_at(probe.site, probe.runs.front().launch);
    facts.runs = probe.runs;
    std::erase_if(facts.runs.front().faults, std::not_fn(keep));
    return check_faults(facts);
  }

  // Returns whether it could be stated as a launch.
  bool report(Finding finding, const Shape& shape, const ConcreteLaunch& launch,
              const std::string& condition) {
    const auto size = [](const Dim3& at) {
      return at[1] * at[2] == 1 ? std::to_string(at[0]) : fmt::format("({})", fmt::join(at, ","));
    };
    std::map<std::string, uint64_t> arguments;
    for (const ShapeInput& input : shape.inputs) {
      const auto entry = arguments.emplace(stated_name(name_of(input.term)), input.value).first;
      if (entry->second != input.value) {
        result_.gaps = {make_gap(GapKind::SearchLimit, kernel_.site.range,
                                 "a size may break the kernel, but it has no name of its own")};
        return false;
      }
      finding.assumptions.push_back(fmt::format("{} = {}", name_of(input.term), input.value));
    }
    std::string list;
    for (const auto& [name, value] : arguments)
      list += fmt::format("{}{}={}", list.empty() ? "" : ", ", name, value);
    finding.witness = fmt::format("{}<<<{}, {}, {}>>>({})", name_, size(launch.grid),
                                  size(launch.block), launch.dynamic_shared_bytes, list);
    finding.message +=
        fmt::format(". This happens {}; try --launch '{}'", condition, *finding.witness);
    finding.severity = std::max(finding.severity, Severity::Warning);
    finding.evidence = Evidence::Assumed;
    for (Fix& fix : finding.fixes) fix.safe = false;
    result_.findings.push_back(std::move(finding));
    return true;
  }

  void find_preconditions() {
    for (const Term size : sizes_) {
      const uint64_t multiple = belief_about(size, kernel_.site, terms_, uses_).multiple;
      const uint64_t round = edges_.round;
      if (multiple > 1 &&
          shape_for({.size = round, .other = round, .pinned = {{size, multiple * 8 + 1}}}).accepted)
        result_.preconditions.push_back(
            fmt::format("`{}` is a multiple of {}", name_of(size), multiple));
    }
  }

  // One size is just past a limit, or some way past where a tile divides it, and the rest are
  // ordinary.
  void find_invalid_launch() {
    const LaunchSite& site = kernel_.site;
    for (const Term size : sizes_) {
      const auto is_in = [&](std::span<const Term> roots) {
        return std::ranges::count(terms_.symbols_in(roots), size) > 0;
      };
      // A caller that passes a whole grid answers for it.
      if (name_of(size).ends_with(".y") || name_of(size).ends_with(".z")) continue;
      std::vector<std::pair<uint64_t, uint64_t>> tries;
      if (is_in(std::span(site.grid).subspan(1)))
        tries = {{kMaxGridYZ + 1, 16}, {kMaxGridYZ + 1, 4096}};
      // One that the grid is fitted to, or that the kernel is not told of, is a choice of block.
      if (is_in(site.block) && !is_in(site.grid) && is_in(site.arguments))
        tries = {{2 * kMaxThreadsPerBlock, 16}};
      for (const auto& [large, others] : tries) {
        const Shape shape = shape_for(
            {.size = others, .other = others, .pinned = {{size, large}}, .past_limits = true});
        if (shape.accepted && elements_of(shape) <= kMostElements && report_invalid(shape, size))
          return;
      }
    }
  }

  static double elements_of(const Shape& shape) {
    double product = 1;
    for (const ShapeInput& input : shape.inputs) {
      if (input.kind == ShapeInput::Kind::Size) product *= static_cast<double>(input.value);
    }
    return product;
  }

  static bool has_valid_block(const ConcreteLaunch& launch) {
    return volume(launch.block) <= kMaxThreadsPerBlock;
  }

  // Whether the code expects much of a size on grid.y or grid.z: the host bounds it by more than
  // those can take, or grid.x, which has the room, carries no size at all.
  bool may_be_large(Term size) const {
    const auto is_generous_bound = [&](Term term) {
      const TermNode& test = terms_[term];
      if (!is_comparison(test.op) || test.op == Op::Eq || test.op == Op::Ne) return false;
      const int64_t bound = to_signed(
          terms_.value(test.a).value_or(terms_.value(test.b).value_or(0)), terms_.bits(test.a));
      return bound > kMaxGridYZ + 1 && std::ranges::count(terms_.symbols_in({&term, 1}), size) > 0;
    };
    return terms_.value(kernel_.site.grid[0]) ||
           std::ranges::any_of(terms_.closure(kernel_.site.conditions), is_generous_bound);
  }

  bool report_invalid(const Shape& shape, Term size) {
    const LaunchSite site = site_of(shape);
    const ConcreteLaunch launch = plan_.stand_ins(site, terms_, 0);
    if (has_valid_shape(launch) ||
        std::ranges::count(launch.grid, 0) + std::ranges::count(launch.block, 0) > 0)
      return false;
    std::vector<Finding> findings = check_validity(facts_at(site, launch));
    if (findings.empty()) return false;
    // A number that simply is the block's size is the caller's choice of block.
    const bool chosen = terms_.to_string(kernel_.site.block[0]) == name_of(size) &&
                        std::ranges::none_of(uses_, [&](const ArgumentUse& use) {
                          return terms_.to_string(use.term) == name_of(size);
                        });
    if (has_valid_block(launch) ? !may_be_large(size) : chosen)
      findings.front().severity = Severity::Hint;
    findings.front().fixes.clear();
    report(std::move(findings.front()), shape, launch,
           fmt::format("when `{}` is {}", name_of(size), value_in(shape, size)));
    return true;
  }

  // Whether a fault at round sizes is one that no tie between the sizes would explain.
  bool stands_alone(const Fault& fault) const {
    const auto is_plain = [&](int access) {
      return access == kNone || !plan_.plan().scaled[access];
    };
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
      case FaultKind::GlobalRace: return !plan_.plan().scaled[fault.access];
      case FaultKind::Race:
      case FaultKind::SkippedBarrier:
      case FaultKind::ExitBeforeBarrier:
      case FaultKind::OutOfBounds:
      case FaultKind::Misaligned:
      case FaultKind::Unwritten:
      case FaultKind::Deadlock: return true;
      default: return false;
    }
  }

  // One cause often breaks a kernel at many of its accesses. Returns whether it was told already.
  bool joins(const Finding& finding, Term cause, bool wanted) {
    const auto first = by_cause_.find({finding.rule, cause});
    if (!wanted || first == by_cause_.end()) return false;
    result_.findings[first->second].related.push_back({finding.range, "and here"});
    return true;
  }

  void find_faults(int set) {
    const Wish round{.size = edges_.round, .other = edges_.round, .set = set};
    const Probe* base = probe(round);
    if (!base) {
      if (result_.gaps.empty() && set == 0) {
        result_.gaps = {make_gap(GapKind::SearchLimit, kernel_.site.range,
                                 "no sizes that the host code accepts were found to search from")};
      }
      return;
    }
    for (Finding& finding :
         findings_of(*base, [&](const Fault& fault) { return stands_alone(fault); })) {
      // A grid that does not grow with the sizes may well be meant for small ones.
      if (finding.rule == "out-of-bounds" && terms_.symbols_in(kernel_.site.grid).empty())
        finding.severity = Severity::Hint;
      if (joins(finding, 0, finding.rule == "out-of-bounds")) continue;
      if (const std::string rule = finding.rule;
          report(std::move(finding), base->shape, base->runs.front().launch, "for ordinary sizes"))
        by_cause_[{rule, 0}] = result_.findings.size() - 1;
    }
    if (!base->runs.front().finished) return;
    for (const uint64_t edge : {edges_.odd, edges_.small}) {
      const Probe* at_edge =
          sizes_.empty() ? nullptr : probe({.size = edge, .other = edges_.round, .set = set});
      if (!at_edge) continue;
      for (const Fault& fault : at_edge->runs.front().faults) {
        if (is_edge_fault(fault) && !shows(*base, key_of(fault)) &&
            explained_.insert(key_of(fault)).second)
          explain(fault, round, *base, *at_edge);
      }
    }
  }

  bool is_reported(const Finding& finding) const {
    return std::ranges::any_of(result_.findings, [&](const Finding& other) {
      return other.rule == finding.rule && other.range == finding.range;
    });
  }

  // A race on addresses that no argument moves, which needs a second turn or a second block.
  void find_later_races() {
    const auto is_plain_race = [&](const Fault& fault) {
      return (fault.kind == FaultKind::Race || fault.kind == FaultKind::GlobalRace) &&
             !plan_.plan().scaled[fault.access] && !plan_.plan().scaled[fault.other_access];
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
        plan_.plan().has_barrier && std::ranges::any_of(terms_.closure(kernel_.site.grid), is_cap);
    const bool lone = !kernel_.launch.grid_known && volume(kernel_.launch.grid) == 1;
    if (std::ranges::all_of(runs, has_one) || kernel_.site.unseen_dispatch ||
        (!capped && !lone && std::ranges::none_of(runs, has_one))) {
      return;
    }
    const std::vector<Term> in_grid = terms_.symbols_in(kernel_.site.grid);
    for (const Term size : std::span(sizes_).first(std::min(sizes_.size(), kMostSizesTriedAlone))) {
      if (std::ranges::count(in_grid, size) == 0) continue;
      const Probe* longer = probe({.size = 64, .other = 64, .pinned = {{size, kLong}}});
      if (!longer) continue;
      for (Finding& finding : findings_of(*longer, is_plain_race)) {
        if (is_reported(finding)) continue;
        report(std::move(finding), longer->shape, longer->runs.front().launch,
               fmt::format("when `{}` is large", name_of(size)));
      }
    }
  }

  void find_unguarded_tail() {
    if (kernel_.site.items == 0 || plan_.plan().tests_block) return;
    const Probe* uneven = probe({.size = edges_.odd, .other = edges_.round});
    if (!uneven) return;
    for (Finding& finding : findings_of(
             *uneven, [](const Fault& fault) { return fault.cause == Cause::UnguardedTail; })) {
      if (!is_reported(finding))
        report(std::move(finding), uneven->shape, uneven->runs.front().launch, "for uneven sizes");
    }
  }

  // Finds the one size that a fault needs and its most ordinary value, and reports the fault there.
  void explain(const Fault& fault, const Wish& round, const Probe& base, const Probe& at_edge) {
    const Key key = key_of(fault);
    const Probe* witness = &at_edge;
    Term cause = 0;
    const auto try_alone = [&](Term size, uint64_t value) {
      Wish wish = round;
      wish.pinned = {{size, value}};
      const Probe* alone = probe(wish);
      if (alone && shows(*alone, key)) std::tie(witness, cause) = std::pair(alone, size);
      return alone && witness == alone;
    };
    for (const Term size : std::span(sizes_).first(std::min(sizes_.size(), kMostSizesTriedAlone))) {
      if (value_in(at_edge.shape, size) != value_in(base.shape, size) &&
          try_alone(size, value_in(at_edge.shape, size)))
        break;
    }
    const bool was_odd = cause != 0 && value_in(witness->shape, cause) == edges_.odd;
    const bool only_odd = was_odd && !try_alone(cause, edges_.even);

    Belief belief = cause == 0 ? Belief{true} : belief_about(cause, kernel_.site, terms_, uses_);
    for (const Term size : sizes_) {
      if (cause == 0) belief.any_size &= belief_about(size, kernel_.site, terms_, uses_).any_size;
    }
    // How few tiles a pipeline can take is seldom checked, and seldom meant.
    const bool pipelined = std::ranges::any_of(
        kernel_.program.accesses,
        [](const MemoryAccess& access) { return access.channel != Channel::Plain; });
    const bool of_order =
        fault.kind != FaultKind::OutOfBounds && fault.kind != FaultKind::Misaligned;
    if ((pipelined || plan_.plan().has_counted) && of_order) belief.any_size = false;

    if (kernel_.site.unseen_dispatch) belief.any_size = false;

    const std::string condition =
        cause == 0 ? "for uneven sizes"
        : only_odd ? fmt::format("when `{}` is odd", name_of(cause))
                   : fmt::format("when `{}` is {}, but not when it is {}", name_of(cause),
                                 value_in(witness->shape, cause), value_in(base.shape, cause));
    for (Finding& finding :
         findings_of(*witness, [&](const Fault& other) { return key_of(other) == key; })) {
      // One size that breaks a kernel often does so at many of its accesses.
      const std::pair kind(belief.any_size ? finding.rule : "", cause);
      if (const auto first = by_cause_.find(kind); first != by_cause_.end()) {
        result_.findings[first->second].related.push_back({finding.range, "and here"});
        continue;
      }
      if (!belief.any_size) {
        finding.severity = Severity::Hint;
        finding.fixes.clear();
        if (belief.multiple > 1)
          finding.fixes = {host_check(kernel_, name_of(cause), belief.multiple)};
      }
      if (report(std::move(finding), witness->shape, witness->runs.front().launch, condition))
        by_cause_[kind] = result_.findings.size() - 1;
    }
  }

  // Sizes that multiply to give the blocks share one size between them, as rows of that length do.
  Wish overflowing(uint64_t size) const {
    Wish wish{.size = size, .other = size};
    std::vector<Term> factors = terms_.symbols_in({kernel_.site.grid.data(), 1});
    std::erase_if(factors, [&](Term term) { return std::ranges::count(sizes_, term) == 0; });
    if (size == kOverflowing[0] || factors.size() < 2 || factors.size() == numbers_) return wish;
    const double each = std::pow(size, 1 / static_cast<double>(factors.size()));
    for (const Term factor : factors)
      wish.pinned[factor] = std::bit_ceil(static_cast<uint64_t>(each));
    return wish;
  }

  void find_overflow() {
    for (const uint64_t size : std::span(kOverflowing).subspan(numbers_ >= 3 ? 0 : 1)) {
      if (size > INT32_MAX && (numbers_ > 1 || sizes_.empty() || terms_.bits(sizes_.front()) < 64))
        return;
      // Its turns cannot be skipped, so such sizes would use up the steps for nothing.
      const Probe* large =
          plan_.plan().has_counted && size > kOverflowing[0] ? nullptr : probe(overflowing(size));
      if (!large) continue;
      std::vector<Finding> findings = findings_of(*large, [](const Fault& fault) {
        return fault.kind == FaultKind::Overflow &&
               std::fabs(static_cast<double>(fault.value)) <= kMostElements;
      });
      if (findings.empty()) continue;
      for (const Finding& other : std::span(findings).subspan(1))
        findings.front().related.push_back({other.range, "and here"});
      findings.front().severity = Severity::Hint;
      findings.front().fixes.clear();
      report(std::move(findings.front()), large->shape, large->runs.front().launch,
             "past 2^31 elements");
      return;
    }
  }

  const KernelFacts& kernel_;
  const RememberedPlan& plan_;
  Terms& terms_;
  const std::string& name_;
  int64_t steps_left_;
  int64_t steps_a_probe_;
  bool any_unknown_ = false;
  std::vector<Term> sizes_;
  size_t numbers_ = 0;  // of inputs that are not flags
  Edges edges_{};
  std::vector<ArgumentUse> uses_;
  std::deque<Probe> probes_;
  std::set<Key> explained_;
  std::map<std::pair<std::string, Term>, size_t> by_cause_;
  SearchResult result_;
};

}  // namespace

SearchResult search_shapes(const KernelFacts& kernel, const RememberedPlan& plan, Terms& terms,
                           const std::string& name, int64_t steps) {
  if (kernel.runs_with_faults().empty() || kernel.launch.assumptions.empty()) return {};
  return Search(kernel, plan, terms, name, steps).run();
}

}  // namespace warpsight
