// Jumps over the middle of a long loop.
//
// It watches a few iterations. If each carried value rises steadily or repeats, and the exit
// tests say how long the loop will go on, it jumps to the loop's centre, lets a few iterations
// stand for all that are skipped, and jumps again to just before the end.
#pragma once

#include <span>

#include "analyzers/warp/plan.h"
#include "analyzers/warp/value.h"

namespace warpsight {

struct LoopSampling {
  int64_t steps_kept = 0;  // a loop with no more than this left to do runs in full
  int window = 0;          // iterations at the centre; 0: never skip
  int margin = 0;          // at each end of a pipeline, enough to go round its stages
};

// One warp's run of one loop.
class LoopSampler {
 public:
  void start();

  // Call after each back edge, with the lanes that took it. Returns how many iterations it
  // skipped by advancing `registers`.
  int64_t next_iteration(const PlannedLoop& loop, const LoopSampling& sampling,
                         std::span<Value> registers, LaneMask active);

  // How many iterations the current one stands for.
  double weight() const { return window_left_ > 0 ? window_weight_ : 1; }

 private:
  // How a value goes from one iteration to the next: by a fixed step, in a cycle, or neither.
  enum class Progression : uint8_t { Steady, Repeats, Lost };

  const Value& seen(int iterations_ago, size_t index) const;
  bool is_steady(size_t index, int bits, LaneMask active) const;
  int period(size_t index, LaneMask active) const;
  int64_t iterations_left(const PlannedLoop& loop, LaneMask active) const;
  int64_t plan_jumps(const PlannedLoop& loop, const LoopSampling& sampling, LaneMask active);
  void advance(const PlannedLoop& loop, std::span<Value> registers, int64_t iterations) const;

  std::vector<Value> history_;  // for each iteration watched: carried values, then test operands
  size_t width_ = 0;
  std::vector<Progression> progressions_;
  LaneMask watched_ = 0;
  int64_t turns_ = 0;
  bool declined_ = false;
  int window_left_ = 0;
  double window_weight_ = 1;
  int64_t second_jump_ = 0;
};

}  // namespace warpsight
