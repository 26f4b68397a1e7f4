// One launch on one GPU, as the parts of a prediction see it.
#pragma once

#include <numeric>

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

  std::vector<int> open_loops = find_open_loops();
  std::vector<int> data_tests = count_data_tests();  // by block: how many of them guard it

  std::vector<int> find_open_loops() const {
    std::vector<int> loops;
    for (size_t block = 0; block < run.blocks.size(); ++block) {
      if (run.blocks[block].guessed > 0) loops.push_back(program().blocks[block].loop);
    }
    return loops;
  }

  std::vector<int> count_data_tests() const {
    std::vector<int> tests(run.blocks.size() + 1);
    for (size_t block = 0; block < run.blocks.size(); ++block) {
      if (run.blocks[block].both_ways <= run.blocks[block].runs / 2) continue;
      const int join = program().blocks[block].join;
      ++tests[block + 1];
      --tests[join == kNone ? run.blocks.size() : std::max<size_t>(join, block + 1)];
    }
    std::partial_sum(tests.begin(), tests.end(), tests.begin());
    return tests;
  }

  const KernelProgram& program() const { return *schedule.program; }
  double blocks() const {
    const Dim3& grid = run.launch.grid;
    return static_cast<double>(grid[0]) * static_cast<double>(grid[1] * grid[2]);
  }
  double warps_a_block() const {
    return std::ceil(static_cast<double>(volume(run.launch.block)) / kWarpSize);
  }
  // How often a block runs, over how often it did. The run took both ways of each branch on data,
  // and left each loop whose end is unknown after three turns.
  double likelihood(int block) const {
    // Some lane of a warp is likely to pass one test of data, but less likely to pass several.
    const int nested = std::max(data_tests[block] - 1, 0);
    const double chance = schedule.rare[block] ? std::pow(luck, 4)
                          : nested > 0 ? std::pow(calibration.nested_share, 2 * (1 - luck) * nested)
                                       : 1;
    return is_in_open_loop(block) ? chance * std::pow(calibration.open_loop_turns, 2 * luck) / 3
                                  : chance;
  }
  bool is_in_open_loop(int block) const {
    return std::ranges::any_of(open_loops,
                               [&](int loop) { return holds(program().loops[loop], block); });
  }
  double runs(int block) const { return run.blocks[block].runs * likelihood(block); }
};

}  // namespace warpsight
