// Runs a plan on ranges of numbers, to tell where a whole box of thread blocks can and cannot go.
#pragma once

#include "analyzers/warp/memory.h"

namespace warpsight {

// The thread blocks from `first` to `last` on each axis.
struct Box {
  Dim3 first{};
  Dim3 last{};
};

// By block of the program, and then by whether its condition holds.
using Ways = std::vector<std::array<bool, 2>>;

struct BoxReach {
  std::vector<bool> blocks;  // of the program
  Ways ways;
};

// Where some thread in `box` may go without going one of the `closed` ways. It errs only towards
// true.
BoxReach may_reach(const KernelPlan& plan, const ConcreteLaunch& launch, const Memory& memory,
                   const Ways& closed, const Box& box);

}  // namespace warpsight
