// Follows values that are read from memory which nothing has written.
//
// Reading such memory is common and harmless where the result is thrown away, so a fault needs the
// value to reach global memory, an address or a branch. That takes a plan for all stored values.
#pragma once

#include <unordered_set>

#include "analyzers/warp/events.h"

namespace warpsight {

class UnwrittenListener final : public Listener {
 public:
  explicit UnwrittenListener(const Observatory& at);

  void on_start() override;
  void on_request(const RequestEvent& request) override;
  void on_transfer(const TransferEvent& transfer) override;
  void on_lost_iterations(const PlannedLoop& loop) override;

  void mark(const Instruction& read, const Warp& warp, Value& out);
  void carry(const Instruction& write, const Warp& warp);  // into shared memory
  void use(const Value& value, LaneMask lanes, int site, Cause how);

 private:
  static constexpr int kWritten = 0;
  static constexpr int kNever = -1;  // else one more than an index into origins_

  std::span<int> shared_bytes(uint64_t address, int rank, int64_t bytes);
  bool is_fresh(uint64_t address, int bytes) const;
  int origin_for(int access, const Warp& warp, int lane, uint64_t address);
  void write_shared(const RequestEvent& request, LaneMask certain);

  const Observatory& at_;
  std::vector<std::vector<int>> shared_;  // by rank and byte
  std::vector<uint64_t> fresh_regions_;
  std::unordered_set<uint64_t> written_;  // granules of those
  std::vector<Fault> origins_;
  int last_load_ = kNone;  // the access that the Reads now being run belong to
  LaneMask last_lanes_ = 0;
};

// The buffers whose unwritten bytes a launch can be sure of: no other block can fill them in time.
std::vector<uint64_t> fresh_regions(const KernelPlan& plan, const ConcreteLaunch& launch);

}  // namespace warpsight
