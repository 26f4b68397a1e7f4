// One launch on one GPU, as the parts of a prediction see it.
#pragma once

#include "analyzers/model/facts.h"
#include "analyzers/timing/hardware.h"
#include "analyzers/timing/schedule.h"

namespace warpsight {

struct Situation {
  const Schedule& schedule;
  const LaunchFacts& run;
  const Target& gpu;
  Calibration calibration;
  int resident_blocks = 1;  // that fit on a multiprocessor
  int64_t shared_bytes = 0;
  int spilled_words = 0;
  // From 0, the best that loaded data could make of addresses and branches, to 1, the worst.
  double luck = 0.5;

  const KernelProgram& program() const { return *schedule.program; }
  double blocks() const {
    const Dim3& grid = run.launch.grid;
    return static_cast<double>(grid[0]) * static_cast<double>(grid[1] * grid[2]);
  }
  double warps_a_block() const {
    return std::ceil(static_cast<double>(volume(run.launch.block)) / kWarpSize);
  }
  // The run took both ways of each branch on data.
  double likelihood(int block) const {
    return schedule.rare[block] ? luck * luck * luck * luck : 1;
  }
  double runs(int block) const { return run.blocks[block].runs * likelihood(block); }
};

}  // namespace warpsight
