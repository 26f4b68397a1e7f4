// Collects faults and gaps, the first of each kind at each place.
#pragma once

#include "analyzers/model/facts.h"

namespace warpsight {

class FaultLog {
 public:
  explicit FaultLog(LaunchFacts& facts) : facts_(facts) {}

  // `first` is the block of rank 0 in the cluster that is now run.
  void start_cluster(const Dim3& first) { first_ = first; }

  Dim3 block(int rank) const {
    const Dim3& size = facts_.launch.cluster;
    return {first_[0] + rank % size[0], first_[1] + rank / size[0] % size[1],
            first_[2] + rank / (size[0] * size[1])};
  }

  Thread thread(int linear, int rank) const {
    const Dim3& size = facts_.launch.block;
    return {block(rank),
            {linear % size[0], linear / size[0] % size[1], linear / (size[0] * size[1])}};
  }

  void add(const Fault& fault) {
    for (Fault& seen : facts_.faults) {
      if (seen.kind != fault.kind || seen.site != fault.site ||
          seen.other_site != fault.other_site) {
        continue;
      }
      // Threads of different warps are the stronger witness.
      if (seen.same_warp && !fault.same_warp) seen = fault;
      return;
    }
    if (facts_.faults.size() < kMostFaults) return facts_.faults.push_back(fault);
    gap(GapKind::UnconfirmedFault, facts_.faults.back().site,
        "there are more faults than are listed");
  }

  void gap(GapKind kind, int site, std::string_view message, std::optional<Aspect> only = {}) {
    for (const SiteGap& seen : facts_.gaps) {
      if (seen.kind == kind && seen.site == site) return;
    }
    facts_.gaps.push_back(
        {kind, site, std::string(message), only ? std::vector{*only} : std::vector<Aspect>{}});
  }

 private:
  static constexpr size_t kMostFaults = 64;

  LaunchFacts& facts_;
  Dim3 first_{};
};

}  // namespace warpsight
