// Schedules the warps of one cluster of thread blocks, which is most often one block.
//
// Each warp runs until it must wait. When none can go on, lanes that were held back behind their
// warp's waiting lanes go on apart; if that does not help either, it is a deadlock.
#pragma once

#include <optional>

#include "analyzers/warp/costs.h"
#include "analyzers/warp/global_races.h"
#include "analyzers/warp/interpreter.h"

namespace warpsight {

struct RunDetail {
  LoopSampling loops;
  bool every_warp = true;  // false: the first and the last stand for all, and sync is not judged
  // If not 0, a warp stops after this many steps between two barriers, and the block with it once
  // the others have had their turn. Counts then mean nothing, but faults are real.
  int64_t warp_steps = 0;

  // These are for a program that computes real values.
  Computation* computation = nullptr;
  bool listens = true;  // false: only bounds and barriers are judged, and nothing is counted
  bool backwards = false;
};

// Leaves a cluster of one block where the launch's is invalid, or means nothing to the kernel.
void settle_cluster(const KernelPlan& plan, ConcreteLaunch& launch);

class BlockRunner {
 public:
  // Totals go to the tallies; everything else that is learnt goes to `facts`.
  BlockRunner(const KernelPlan& plan, const RunDetail& detail, LaunchFacts& facts);
  BlockRunner(const BlockRunner&) = delete;
  BlockRunner& operator=(const BlockRunner&) = delete;

  // Runs the cluster that holds `block`, and counts that block. False if facts.steps reached
  // `step_limit` first.
  [[nodiscard]] bool run(const Dim3& block, int64_t step_limit, BlockWork& work);

  const std::vector<Visits>& visits() const { return interpreter_.visits(); }
  const std::vector<uint8_t>& idle_taints() const { return interpreter_.idle_taints(); }
  const Memory& memory() const { return memory_; }
  const ValueUnit* values() const { return values_ ? &*values_ : nullptr; }
  int running_site() const;  // of the loop that some warp is in, after the steps ran out
  bool runs_every_warp() const { return detail_.every_warp; }
  bool wants_values() const;  // only a plan for all stored values can judge what it has seen
  // Whether running it could show a race on global memory.
  bool would_watch(const Dim3& block) const {
    return global_races_ && global_races_->would_watch(block);
  }

 private:
  void start(const Dim3& block, BlockWork& work);
  bool schedule(int64_t step_limit);
  bool pass_barriers();
  bool part_lanes(size_t warp);
  bool rejoin_lanes();
  void end_stall(int& failed_polls);
  const Instruction& awaited(const Warp& warp) const;

  const KernelPlan& plan_;
  RunDetail detail_;
  LaunchFacts& facts_;
  FaultLog faults_;
  Ordering ordering_;
  Observatory at_;
  Memory memory_;
  Barriers barriers_;
  CostListener costs_;
  BoundsListener bounds_;
  std::optional<SharedRaceListener> shared_races_;
  std::optional<GlobalRaceListener> global_races_;
  std::optional<UnwrittenListener> unwritten_;
  std::vector<Listener*> listeners_;
  SyncChecker sync_;
  std::optional<ValueUnit> values_;
  Interpreter interpreter_;

  std::vector<Value> registers_;
  std::vector<Warp> warps_;  // by rank, and then those that run apart
  size_t whole_warps_ = 0;
  BlockWork uncounted_;  // of the cluster's other blocks
  uint32_t phase_ = 0;
};

}  // namespace warpsight
