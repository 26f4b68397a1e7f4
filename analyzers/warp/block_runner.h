// Runs the warps of one thread block through a plan, from barrier to barrier.
#pragma once

#include "analyzers/warp/access_recorder.h"
#include "analyzers/warp/memory.h"
#include "analyzers/warp/sync_checker.h"

namespace warpsight {

struct Tally {
  std::vector<AccessCounts> accesses;
  std::vector<BlockCounts> blocks;
  uint64_t signature = 0;  // equal for thread blocks whose control flow was the same

  explicit Tally(const KernelProgram& program)
      : accesses(program.accesses.size()), blocks(program.blocks.size()) {}

  void add(const Tally& other, double weight);
};

struct RunDetail {
  LoopSampling loops;
  bool every_warp = true;  // false: the first and the last stand for all, and sync is not judged
  // If not 0, a warp stops after this many steps between two barriers, and the block with it once
  // the others have had their turn. Counts then mean nothing, but faults are real.
  int64_t warp_steps = 0;
};

// What one block of the program did, over all the thread blocks that were run.
struct Visits {
  bool ran = false;
  std::array<bool, 2> went{};  // by whether its condition held
  uint8_t taint = 0;           // of its condition
};

class BlockRunner {
 public:
  // Totals go to the tallies; everything else that is learnt goes to `facts`.
  BlockRunner(const KernelPlan& plan, const RunDetail& detail, LaunchFacts& facts);

  // False if facts.steps reached `step_limit` first.
  [[nodiscard]] bool run(const Dim3& block, int64_t step_limit, Tally& tally);

  const std::vector<Visits>& visits() const { return visits_; }
  const std::vector<uint8_t>& idle_taints() const { return accesses_.idle_taints(); }
  const Memory& memory() const { return memory_; }
  bool wants_values() const { return races_.wants_values(); }
  bool runs_every_warp() const { return detail_.every_warp; }

 private:
  void leave(const Instruction& exit, Warp& warp);
  void start_warp(Warp& warp);
  bool run_warp(Warp& warp);
  bool enter_next_block(Warp& warp);
  void execute(const Instruction& instruction, Warp& warp);
  void read_special(const Instruction& instruction, const Warp& warp, Value& out) const;
  void branch(Warp& warp);
  void follow(Warp& warp, const Edge& edge, LaneMask lanes);
  void repeat_loop(Warp& warp, int loop, LaneMask lanes);
  void lose_iterations(const Warp& warp, const PlannedLoop& loop);

  const KernelPlan& plan_;
  const KernelProgram& program_;
  RunDetail detail_;
  LaunchFacts& facts_;
  FaultLog faults_;
  Memory memory_;
  RaceDetector races_;
  SyncChecker sync_;
  AccessRecorder accesses_;
  bool judges_sync_ = true;

  std::vector<Visits> visits_;
  std::vector<Value> registers_;
  std::vector<Value> moving_;
  std::vector<Warp> warps_;
  std::vector<std::array<Lanes, 3>> thread_indices_;  // by warp
  Dim3 block_{};
  Tally* tally_ = nullptr;
  int64_t step_limit_ = 0;
  uint32_t phase_ = 0;
};

}  // namespace warpsight
