// Accounts for the accesses and barriers that a sample of a launch never ran, and for the ways
// round a barrier that it never went. Each is shown to be out of the launch's reach, or a thread
// block that reaches it is found and run, or it is a gap.
#pragma once

#include <functional>

#include "analyzers/warp/block_runner.h"

namespace warpsight {

struct Sample {
  Dim3 grid{};              // with 1 on each axis that the kernel ignores
  bool every_block = true;  // of that grid was run
  bool every_corner = true;
};

// Runs one more thread block, which stands for `share` of all. False if the steps ran out.
using RunBlock = std::function<bool(const Dim3& block, double share)>;

void account_for_unreached(const KernelPlan& plan, const BlockRunner& runner, const Sample& sample,
                           const RunBlock& run, LaunchFacts& facts);

}  // namespace warpsight
