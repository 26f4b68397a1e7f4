// Runs a whole launch with real values, on the machine that evaluate() samples with.
//
// Blocks run one after another, and a block's warps take turns. No Clang types, I/O or shared
// state: safe to call from any thread.
#pragma once

#include <stop_token>

#include "analyzers/model/facts.h"
#include "analyzers/warp/plan.h"
#include "analyzers/warp/storage.h"

namespace warpsight {

// On an argument: it is a size, so a branch on it and on the thread's index guards a tail.
inline constexpr uint8_t kIsSize = kUnseen;

struct ExecutionOptions {
  int64_t steps = 0;
  int64_t block_steps = 0;
  // For how many clusters every check runs. The rest are only held to their bounds and barriers.
  int64_t checked_clusters = 0;
  int64_t most_clusters = INT64_MAX;  // only the first so many are run
  bool stops_at_stray = false;
  bool backwards = false;  // the last block and the last warp go first
  uint64_t jitter = 0;     // as encode() takes it
  std::stop_token cancel;
};

struct Execution {
  LaunchFacts facts;
  std::optional<Stop> stop;
  std::optional<Stray> stray;
  std::string printed;
  bool printed_too_much = false;
  bool guards_sizes = false;
};

// The plan is of a program that computes, and the launch's shape is valid.
Execution execute(const KernelPlan& plan, const ConcreteLaunch& launch, DataBuffers& buffers,
                  const ExecutionOptions& options);

}  // namespace warpsight
