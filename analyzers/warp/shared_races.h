// Finds races on the shared and tensor memory of a cluster.
//
// A race needs overlapping known bytes, a write, and neither access ordered before the other.
// Pairs of atomics and writes of one value are no race. Two accesses that each only perhaps happen,
// one whose address is unknown, or a pair that something unmodelled may order, leave a gap. But an
// access to wherever data points in an array is a race if half of that array would be one.
#pragma once

#include <map>
#include <set>

#include "analyzers/warp/blind_uses.h"
#include "analyzers/warp/shared_shadow.h"

namespace warpsight {

class SharedRaceListener final : public Listener {
 public:
  explicit SharedRaceListener(const Observatory& at);

  void on_start() override;
  void on_request(const RequestEvent& request) override;
  void on_transfer(const TransferEvent& transfer) override;
  void on_operation(const Operation& operation, const Warp& warp) override;
  void on_barrier(int rank) override;
  void on_lost_iterations(const PlannedLoop& loop) override;
  void on_end(bool whole) override;

  // `thread` left the kernel before the barrier at `site`.
  void note_exit(int site, const Thread& thread);

  // Only a plan for all stored values can tell whether what was seen is a fault.
  bool wants_values() const { return wants_values_; }

 private:
  struct Suspect {
    Touch earlier;
    Touch now;
    Fault fault;
  };

  // When a warp last did something that may synchronise in a way that is not modelled.
  struct Signal {
    uint32_t time = 0;
    bool since_barrier = false;
  };

  void signal(const Warp& warp) { signals_[warp.id] = {at_.ordering.tick(), true}; }
  void check(const Touch& earlier, const Touch& now, uint64_t address) {
    if (!at_.ordering.is_before(earlier, now)) suspect(earlier, now, address);
  }
  void suspect(const Touch& earlier, const Touch& now, uint64_t address, Cause cause = Cause::None);
  void judge_whole_array(const RequestEvent& request, const Touch& now);
  void judge_suspects(int rank);
  void read(Cell& cell, const Touch& now, uint64_t address, bool write_is_before = false);
  void write(Cell& cell, const Touch& now, uint64_t address, std::optional<uint64_t> value);
  void remember(Cell& cell, const Touch& now);
  void read_unwritten(const Touch& now, uint64_t address);
  bool is_missed(int object) const;
  void check_owners_stay();
  bool is_settled(const Cell& cell, const Touch& now) const;

  const Observatory& at_;
  const KernelProgram& program_;
  int window_chunks_;
  int chunks_a_block_;
  bool keeps_all_readers_;  // else two suffice, as only block barriers order different warps
  SharedShadow shadow_;
  // A cell is settled when one more plain load could show nothing: its write is behind a barrier,
  // and two warps have read it since. By granule, this has the stamp of the load that found so.
  // Whatever could unsettle a cell starts a new era, and so outdates every stamp.
  std::vector<uint64_t> settled_;
  uint64_t era_ = 1;
  std::vector<BlindUses> blind_uses_;           // by rank
  std::set<std::pair<int, int>> judged_whole_;  // the accesses and warps of this interval
  std::vector<bool> written_objects_;
  std::vector<bool> missed_objects_;  // some write to them was not seen; the last means any
  std::vector<Signal> signals_;
  std::vector<Suspect> suspects_;
  std::map<std::pair<int, int>, Touch> visitors_;  // by a rank, and a warp of another block
  uint32_t proxy_fence_time_ = 0;
  bool ran_unmodelled_ = false;
  bool wants_values_ = false;
  int exit_site_ = kNone;
  Thread exited_thread_;
};

}  // namespace warpsight
