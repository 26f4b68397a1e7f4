// Runs one warp through a plan until it ends or must wait.
//
// Lanes that part at a branch wait at the blocks that they go to, and the lowest block with lanes
// waiting runs next, so they meet again where their ways do.
#pragma once

#include "analyzers/warp/access_unit.h"
#include "analyzers/warp/bounds.h"
#include "analyzers/warp/sync_checker.h"
#include "analyzers/warp/unwritten.h"
#include "analyzers/warp/value_unit.h"

namespace warpsight {

// What one block of the program did, over all the thread blocks that were run.
struct Visits {
  bool ran = false;
  std::array<bool, 2> went{};  // by whether its condition held
  uint8_t taint = 0;           // of its condition
};

class Interpreter {
 public:
  struct Parts {
    Memory& memory;
    Barriers& barriers;
    SyncChecker& sync;
    BoundsListener& bounds;
    UnwrittenListener* unwritten;  // may be null
    const std::vector<Listener*>& listeners;
    ValueUnit* values;  // null unless the program computes real values
    bool checks_overflow;
  };

  Interpreter(const Observatory& at, const Parts& parts, const LoopSampling& sampling);

  void start_cluster() { columns_.assign(volume(at_.facts.launch.cluster), 0); }
  void start(Warp& warp) const;

  // Sets warp.halt. False if facts.steps passed `step_limit` first.
  bool run(Warp& warp, int64_t step_limit);

  const std::vector<Visits>& visits() const { return visits_; }
  const std::vector<uint8_t>& idle_taints() const { return accesses_.idle_taints(); }

 private:
  // interpreter.cpp
  Halt execute(const Instruction& instruction, Warp& warp);
  void evaluate(const Instruction& instruction, Warp& warp);
  void read_special(const Instruction& instruction, const Warp& warp, Value& out) const;
  bool meet(const Instruction& instruction, Warp& warp);
  bool operate(const Instruction& instruction, Warp& warp);

  // control_flow.cpp
  bool enter_next_block(Warp& warp);
  void leave(Warp& warp, LaneMask lanes);
  void exit(const Instruction& exit, Warp& warp);
  void take_one_way(const Warp& warp, int site);
  void branch(Warp& warp);
  void follow(Warp& warp, const Edge& edge, LaneMask lanes);
  void repeat_loop(Warp& warp, int loop, LaneMask lanes);
  void lose_iterations(const Warp& warp, const PlannedLoop& loop);

  const Observatory& at_;
  const KernelPlan& plan_;
  const KernelProgram& program_;
  Parts parts_;
  LoopSampling sampling_;
  AccessUnit accesses_;
  std::vector<Visits> visits_;
  std::vector<Value> moving_;
  std::vector<std::array<Lanes, 3>> thread_indices_;  // by warp
  std::vector<uint64_t> columns_;                     // of tensor memory allocated, by rank
};

}  // namespace warpsight
