// Works out which bytes an Access touches, and tells the listeners.
#pragma once

#include "analyzers/warp/barriers.h"
#include "analyzers/warp/memory.h"

namespace warpsight {

class AccessUnit {
 public:
  AccessUnit(const Observatory& at, Memory& memory, Barriers& barriers,
             const std::vector<Listener*>& listeners);

  void run(const Instruction& instruction, const Warp& warp);

  // By access, the taint of predicates that let no lane make it.
  const std::vector<uint8_t>& idle_taints() const { return idle_taints_; }

 private:
  void request(const Instruction& instruction, const Warp& warp, LaneMask active,
               const UnsureLanes& unsure_lanes);
  void copy(const Instruction& instruction, int lane, TransferEvent& event);
  void multiply(const Instruction& instruction, int lane, TransferEvent& event);
  bool has_block(int rank, int site);
  void announce(TransferEvent& event);

  const Observatory& at_;
  Memory& memory_;
  Barriers& barriers_;
  const std::vector<Listener*>& listeners_;
  std::vector<uint8_t> idle_taints_;
  std::vector<int> chunks_;
  int window_chunks_;
  int blocks_;  // in the cluster
};

}  // namespace warpsight
