// Runs a launch at the sizes that a search wishes for, and reports faults with their witnesses.
#pragma once

#include <deque>

#include "analyzers/rules/beliefs.h"
#include "analyzers/warp/stand_ins.h"
#include "server/worker/search/shape_search.h"

namespace warpsight {

inline constexpr double kMostElements = 1LL << 34;  // what the largest GPUs hold

// The values that sizes are tried at.
struct Edges {
  uint64_t round = 0;
  uint64_t even = 0;
  uint64_t odd = 0;
  uint64_t small = 0;
};

struct Probe {
  Shape shape;
  LaunchSite site;
  std::vector<LaunchFacts> runs;  // one for each set of stand-ins, if some unknowns are no inputs

  const LaunchFacts& run() const { return runs.front(); }
};

// What makes the faults of two runs the same.
using FaultKey = std::pair<FaultKind, SourceRange>;

uint64_t value_in(const Shape& shape, Term input);

class Prober {
 public:
  Prober(const KernelFacts& kernel, const RememberedPlan& plan, Terms& terms,
         const std::string& name, int64_t steps);

  // Chooses what is varied: the launch's inputs, or all its unknowns. Returns how many there are.
  size_t take_inputs(bool any_unknown);
  const std::vector<Term>& numbers() const { return numbers_; }  // the inputs that are not flags
  const std::vector<Term>& sizes() const { return sizes_; }
  std::span<const Term> first_sizes() const;  // as many as can be tried one by one
  const Edges& edges() const { return edges_; }

  const KernelPlan& plan() const { return plan_.plan(); }
  const std::string& name_of(Term input) const { return terms.symbol_of(input).name; }
  bool involves(std::span<const Term> roots, Term input) const;
  Belief belief(Term size) const { return belief_about(size, kernel.site, terms, uses_); }
  bool is_argument(Term size) const;  // that the kernel's addresses or branches need

  Shape shape_for(Wish wish) const;
  // Null if the host or the GPU would refuse it, or if no steps are left. A run that is cut short
  // keeps the faults that it met.
  const Probe* probe(const Wish& wish);
  FaultKey key_of(const Fault& fault) const;
  bool shows(const Probe& probe, const FaultKey& key) const;

  // What the rules make of those of a probe's faults that `keep` wants.
  std::vector<Finding> findings_of(const Probe& probe,
                                   const std::function<bool(const Fault&)>& keep) const;
  // The launch at that shape, and what the GPU would refuse it for.
  std::pair<ConcreteLaunch, std::vector<Finding>> refusals_at(const Shape& shape) const;

  bool is_reported(const Finding& finding) const;
  // Returns whether it could be stated as a launch.
  bool report(Finding finding, const Shape& shape, const ConcreteLaunch& launch,
              const std::string& condition);
  // One cause often breaks a kernel at many of its accesses. Only the first finding of a `kind` and
  // a `cause` is reported, and the later ones become its related places.
  void report_once(Finding finding, const Probe& witness, const std::string& condition,
                   const std::string& kind, Term cause);

  const KernelFacts& kernel;
  Terms& terms;
  SearchResult result;

 private:
  LaunchSite site_of(const Shape& shape) const;
  KernelFacts facts_at(const LaunchSite& site, const ConcreteLaunch& launch) const;
  void note_sound_places(const LaunchFacts& run);

  const RememberedPlan& plan_;
  const std::string& name_;
  int64_t steps_left_;
  int64_t steps_a_probe_;
  bool any_unknown_ = false;
  std::vector<Term> sizes_;
  std::vector<Term> numbers_;
  Edges edges_;
  std::vector<ArgumentUse> uses_;
  std::deque<Probe> probes_;
  std::set<SourceRange> doubted_;  // the places at which some probe met a fault or a gap
  std::map<std::pair<std::string, Term>, size_t> by_cause_;
};

}  // namespace warpsight
