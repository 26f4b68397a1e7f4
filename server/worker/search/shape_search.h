// Looks for sizes that a launch's host code accepts and that break its kernel.
//
// All sizes first take one round value, and then one at an edge. A fault stands on the run that
// shows it, and on the round sizes not showing it, since those would mean that the sizes are tied
// to each other in a way that we have not seen. Each size is then tried alone, to name the cause.
#pragma once

#include <set>

#include "analyzers/rules/kernel_facts.h"
#include "server/worker/remembered.h"

namespace warpsight {

struct SearchResult {
  std::vector<Finding> findings;
  std::vector<std::string> preconditions;
  std::vector<Gap> gaps;
  std::set<SourceRange> sound_accesses;  // those that some try ran, and that none found fault with
};

// `kernel` has been run under its stand-ins, and `name` is how --launch names it.
SearchResult search_shapes(const KernelFacts& kernel, const RememberedPlan& plan, Terms& terms,
                           const std::string& name, int64_t steps);

}  // namespace warpsight
