// Counts the sectors and wavefronts of each access.
#pragma once

#include <unordered_map>

#include "analyzers/warp/events.h"
#include "analyzers/warp/reuse.h"

namespace warpsight {

class CostListener final : public Listener {
 public:
  explicit CostListener(const Observatory& at) : facts_(at.facts) {}

  void on_start() override { reuse_.start_block(); }

  void on_request(const RequestEvent& request) override;
  void on_transfer(const TransferEvent& transfer) override;
  void on_warp_end(const Warp& warp) override;

 private:
  struct SectorUse {
    uint32_t bytes = 0;  // a mask
    int last_access = kNone;
  };

  void note_sectors(const RequestEvent& request);

  LaunchFacts& facts_;
  ReuseTracker reuse_;
  std::unordered_map<uint64_t, SectorUse> sectors_;  // of each cluster's first warp
  std::vector<std::pair<uint64_t, int>> sharers_;    // which accesses touched which of them
  int warps_measured_ = 0;
};

}  // namespace warpsight
