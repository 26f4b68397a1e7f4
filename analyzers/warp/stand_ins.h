// Chooses numbers for what a launch leaves unknown.
//
// An unknown that bounds an index, divides one or sizes the grid is an extent, and is large in
// every set. Any other may be 1, and is in the first set; rules warn only of what holds in all.
// Numbers are adjusted until the host's own conditions hold and the launch is valid.
#pragma once

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/launch.h"
#include "analyzers/warp/plan.h"

namespace warpsight {

inline constexpr int kStandInSets = 2;

// Sizes that the site knows come through as they are, even where they are invalid.
ConcreteLaunch choose_stand_ins(const KernelPlan& plan, const LaunchSite& site, const Terms& terms,
                                int set);

// What a search would like a launch's inputs to be. The host's own checks may move them.
struct Wish {
  uint64_t size = 0;   // for those that size the launch or bound an index
  uint64_t other = 0;  // for other numbers, such as strides
  int set = 0;         // of stand-ins, for flags
  std::map<Term, uint64_t> pinned;
  bool past_limits = false;            // the launch need not be valid
  bool any_unknown = false;            // those that are not inputs are treated as if they were
  std::map<Term, uint64_t> preferred;  // in place of `size` and `other`
};

// An unknown that a caller chooses, and that the kernel's launch or addresses depend on.
struct ShapeInput {
  enum class Kind : uint8_t { Size, Number, Flag };
  Term term = 0;
  Kind kind = Kind::Size;
  uint64_t value = 0;

  bool operator==(const ShapeInput&) const = default;
};

struct Shape {
  std::vector<ShapeInput> inputs;
  bool accepted = false;            // by the host's checks, and by the GPU
  std::map<Term, uint64_t> values;  // of every unknown
};

Shape choose_shape(const KernelPlan& plan, const LaunchSite& site, const Terms& terms,
                   const Wish& wish);

// Gives unknowns of the host code their values throughout a launch, its buffers' sizes included.
void settle_unknowns(LaunchSite& site, const std::unordered_map<Term, Term>& values, Terms& terms);

// Gives every size and argument that `site` lacks a term: a symbol, or a buffer of its own.
void complete_site(const KernelPlan& plan, LaunchSite& site, Terms& terms);

}  // namespace warpsight
