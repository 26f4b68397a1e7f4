// Checks that the threads which a barrier or a warp operation expects really come to it.
// Threads that have left the kernel, or can only leave it, satisfy both.
#pragma once

#include "analyzers/warp/race_detector.h"
#include "analyzers/warp/warp_state.h"

namespace warpsight {

class SyncChecker {
 public:
  SyncChecker(const KernelPlan& plan, RaceDetector& races, FaultLog& faults)
      : plan_(plan), races_(races), faults_(faults) {}

  void start_block() { in_step_ = true; }

  void check_mask(const Instruction& instruction, const Warp& warp);

  // Every one of `warps` has finished, or stands just after a barrier.
  void check_barrier(std::span<const Warp> warps, uint32_t phase);

 private:
  void check_shuffle(const Instruction& instruction, const Warp& warp);
  int common_join(int a, int b) const;
  bool bypasses(int waiting_block, int block) const;
  bool went_past(const Warp& warp, int block, uint32_t phase) const;
  void skipped(const Warp& waiting, int other_thread, bool certain, int other_site = kNone);
  int barrier_site(const Warp& warp) const;

  const KernelPlan& plan_;
  RaceDetector& races_;
  FaultLog& faults_;
  bool in_step_ = true;  // false once the block's warps have met at different barriers
};

}  // namespace warpsight
