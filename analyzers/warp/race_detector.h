// Finds races on shared memory among the threads of one block.
//
// A race needs two threads, overlapping known bytes, a write, and no barrier or warp
// synchronisation between them. Pairs of atomics and writes of one value are no race. Two
// accesses that each only perhaps happen, or one whose address is unknown, leave a gap.
#pragma once

#include "analyzers/warp/fault_log.h"
#include "analyzers/warp/plan.h"
#include "analyzers/warp/value.h"

namespace warpsight {

class RaceDetector {
 public:
  RaceDetector(const KernelPlan& plan, int64_t shared_bytes, FaultLog& faults);

  void start_block();
  void barrier();  // also for the end of a block
  // Also for skipped loop iterations: those that hold a barrier order `warp` against all others.
  void warp_sync(int warp) { ++warp_epochs_[warp]; }
  void skip_barriers(int warp) { ++skips_[warp]; }
  void stop() { stopped_ = true; }  // for the rest of this block

  // From here on, a location with no recorded write may have been written all the same.
  void miss_writes() { all_writes_seen_ = false; }
  // `thread` left the kernel before the barrier at `site`.
  void note_exit(int site, int thread);

  // The lanes of `active` have known addresses; those of `blind` take part too, but have not.
  void request(int access, int warp, const Lanes& addresses, const Value& stored, LaneMask active,
               LaneMask maybe, LaneMask blind);

  // Two threads wrote one place, and only a plan for all stored values can tell if that is a race.
  bool wants_values() const { return wants_values_; }

 private:
  struct Touch {
    uint32_t phase = 0;
    uint32_t warp_epoch = 0;
    int access = 0;
    uint16_t thread = 0;
    uint8_t skips = 0;
    bool maybe = false;
  };
  using Witnesses = std::array<Touch, 2>;  // two threads, so that one differs from any third
  struct Cell {
    Touch write;
    uint64_t value = 0;
    bool has_value = false;
    Witnesses reads;
    Witnesses atomics;
  };

  // What was done to one object since the last barrier.
  struct Use {
    std::array<int, 3> thread{kNone, kNone, kNone};  // by AccessKind; kSeveral if more than one
    std::array<int, 3> blind{kNone, kNone, kNone};   // an access whose address was unknown
  };
  static constexpr int kSeveral = -2;

  static bool are_unordered(const Touch& earlier, const Touch& now);
  void note_use(int access, int warp, LaneMask lanes, bool blind);
  void check_blind_uses();
  void check(const Touch& earlier, const Touch& now, uint64_t address);
  void remember(Witnesses& witnesses, const Touch& now) const;
  void check_written(const Cell& cell, const Touch& now, uint64_t address);

  const KernelPlan& plan_;
  FaultLog& faults_;
  std::vector<Cell> cells_;
  std::vector<bool> written_objects_;
  std::vector<Use> uses_;  // by object; the last is for accesses that may be to any
  bool has_blind_use_ = false;
  bool wants_values_ = false;
  std::array<uint32_t, 32> warp_epochs_{};
  std::array<uint8_t, 32> skips_{};
  uint32_t phase_ = 0;  // rises across blocks too, so that cells are never cleared
  uint32_t first_phase_ = 0;
  int exit_site_ = kNone;
  int exited_thread_ = 0;
  bool all_writes_seen_ = true;
  bool stopped_ = false;
};

}  // namespace warpsight
