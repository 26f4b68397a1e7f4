// Costs each memory request, and checks it against bounds, alignment and other threads.
#pragma once

#include <unordered_map>

#include "analyzers/warp/race_detector.h"
#include "analyzers/warp/warp_state.h"

namespace warpsight {

class AccessRecorder {
 public:
  AccessRecorder(const KernelPlan& plan, LaunchFacts& facts, RaceDetector& races, FaultLog& faults);

  void record(const Instruction& instruction, const Warp& warp, AccessCounts& counts);

  // Marks the lanes of `out` where 32-bit arithmetic on known numbers has just overflowed.
  void check_overflow(const Instruction& instruction, const Warp& warp, Value& out);

  void finish_warp(int warp);

  // By access, the taint of predicates that let no lane make it.
  const std::vector<uint8_t>& idle_taints() const { return idle_taints_; }

 private:
  struct Overflow {
    int site = 0;
    std::array<int64_t, 32> exact{};
  };
  struct SectorUse {
    uint32_t bytes = 0;  // a mask
    int last_access = kNone;
  };

  MemorySpace space_of(const MemoryAccess& access, uint64_t address, bool known) const;
  std::optional<std::pair<uint64_t, int64_t>> bounds_of(const MemoryAccess& access,
                                                        uint64_t address) const;
  void check_address(const Instruction& instruction, const Warp& warp, const Lanes& addresses,
                     LaneMask lanes, const Doubts& doubts);
  void note_sectors(int index, const Lanes& addresses, LaneMask active);

  const KernelPlan& plan_;
  LaunchFacts& facts_;
  RaceDetector& races_;
  FaultLog& faults_;
  std::vector<Overflow> overflows_;
  std::vector<uint8_t> idle_taints_;
  std::unordered_map<uint64_t, SectorUse> sectors_;  // of each block's first warp
  std::vector<std::pair<uint64_t, int>> sharers_;    // which accesses touched which of them
  int warps_measured_ = 0;
};

}  // namespace warpsight
