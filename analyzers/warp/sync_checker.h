// Checks that the threads which a barrier or a warp operation expects really come to it.
// Threads that have left the kernel, or can only leave it, satisfy both.
#pragma once

#include "analyzers/warp/shared_races.h"

namespace warpsight {

class SyncChecker {
 public:
  // `races` may be null.
  SyncChecker(const Observatory& at, SharedRaceListener* races)
      : plan_(at.plan), ordering_(at.ordering), races_(races), faults_(at.faults) {}

  void start() { in_step_ = true; }

  void check_mask(const Instruction& instruction, const Warp& warp);

  // Every one of `warps` has finished, or stands just after a barrier.
  // With `from_anywhere`, they need not stand at the same one.
  void check_barrier(std::span<const Warp> warps, bool from_anywhere);

 private:
  void check_shuffle(const Instruction& instruction, const Warp& warp);
  int common_join(int a, int b) const;
  bool bypasses(int waiting_block, int block) const;
  bool went_past(const Warp& warp, int block) const;
  void note_exit(const Warp& waiting, int thread);
  void skipped(const Warp& waiting, int other_thread, bool certain, int other_site = kNone);
  int barrier_site(const Warp& warp) const;

  const KernelPlan& plan_;
  Ordering& ordering_;
  SharedRaceListener* races_;
  FaultLog& faults_;
  bool in_step_ = true;  // false once the block's warps have met at different barriers
};

}  // namespace warpsight
