// What the machine tells its listeners. Each listener has one job, and one that a kernel gives no
// work is never made.
#pragma once

#include "analyzers/warp/fault_log.h"
#include "analyzers/warp/memory.h"
#include "analyzers/warp/ordering.h"

namespace warpsight {

inline constexpr int kChunkBytes = 16;  // the unit of bulk copies and of matrices

// Tensor memory is judged as if it followed shared memory, with a chunk for each column of each of
// its four bands of lanes.
inline constexpr int kTensorColumns = 512;
inline constexpr int kTensorBands = 4;

inline int window_chunks(const KernelProgram& program, const ConcreteLaunch& launch) {
  return static_cast<int>((shared_window_bytes(program, launch) + kChunkBytes - 1) / kChunkBytes);
}

// Each lane of a warp touches its own bytes.
struct RequestEvent {
  const Instruction& instruction;
  int index;
  const MemoryAccess& access;
  const Warp& warp;
  MemorySpace space;
  const Lanes& addresses;                       // whole ones, with no rank in them
  const std::array<uint8_t, kWarpSize>* ranks;  // of the blocks addressed, unless all are its own
  LaneMask active;
  LaneMask known;  // those of them whose address is
  UnsureLanes unsure_lanes;
  Touch touch;  // lane 0's
  // One request may come as several events, each to be judged for some of its lanes.
  LaneMask judged = kAllLanes;
  bool repeats = false;

  const Value& address() const { return warp.registers[instruction.a]; }
  const Value& stored() const { return warp.registers[instruction.b]; }
  int rank_at(int lane) const { return ranks ? (*ranks)[lane] : warp.rank; }
};

// Whether an access to shared memory may be part of a hand-over that is not modelled.
inline bool is_flag(const KernelPlan& plan, const RequestEvent& request) {
  return request.access.ordered ||
         (plan.polling_site != kNone && (request.access.is_volatile || request.touch.atomic));
}

// One thread, or one warp, moves a whole tile.
struct TransferEvent {
  int index;
  const MemoryAccess& access;
  const Warp& warp;
  int rank;                         // of the block addressed
  std::optional<uint64_t> address;  // of a span or a box
  int64_t bytes = 0;                // 0 if that is not known
  std::span<const int> chunks;      // those of shared or tensor memory that it is known to touch
  uint8_t taint;
  UnsureLanes unsure_lanes;  // all lanes, or none
  Touch touch;
  bool repeats = false;  // an earlier event already stood for this instruction's cost
};

// What listeners may look at, and where they report.
struct Observatory {
  const KernelPlan& plan;
  LaunchFacts& facts;
  FaultLog& faults;
  Ordering& ordering;
};

class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_start() {}
  virtual void on_request(const RequestEvent&) {}
  virtual void on_transfer(const TransferEvent&) {}
  virtual void on_operation(const Operation&, const Warp&) {}
  virtual void on_barrier(int /*rank*/) {}
  virtual void on_lost_iterations(const PlannedLoop&) {}
  virtual void on_warp_end(const Warp&) {}
  virtual void on_end(bool /*whole*/) {}  // false: the steps ran out
};

}  // namespace warpsight
