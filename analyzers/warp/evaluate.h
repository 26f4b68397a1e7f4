// Evaluates a kernel's address arithmetic for the 32 lanes of each warp of a launch.
//
// Invariant: a known address never rests on a hidden guess. Gathered data and unsupported
// constructs give unknown lanes, an exhausted budget gives unfinished facts, and a stand-in
// travels with every value made from it. Rules rely on this to stay quiet without evidence, and
// whatever a check had to leave out is among the facts' gaps.
//
// No Clang types, I/O or shared state: safe to call from any thread.
#pragma once

#include "analyzers/model/facts.h"
#include "analyzers/warp/plan.h"

namespace warpsight {

struct Effort {
  bool exhaustive = false;  // every iteration of every warp, rather than samples scaled up
  int64_t steps = 0;        // warp instructions, at most
  bool probe = false;  // only the blocks at the grid's ends, for their faults and not their counts
};

// The launch's block has from 1 to 1024 threads, and its grid is not empty.
LaunchFacts evaluate(const KernelPlan& plan, const ConcreteLaunch& launch, const Effort& effort);

}  // namespace warpsight
