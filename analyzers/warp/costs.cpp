#include "analyzers/warp/costs.h"

namespace warpsight {
namespace {

constexpr int kWarpsMeasured = 4;
constexpr size_t kSectorsMeasured = 8192;

RequestCost cost_of(const MemoryAccess& access, MemorySpace space, const Lanes& addresses,
                    LaneMask active) {
  if (space == MemorySpace::Shared) {
    return bank_cost(addresses, active, access.bytes,
                     access.kind == AccessKind::Load && !access.matrix_rows);
  }
  if (space == MemorySpace::Constant) return constant_cost(addresses, active);
  if (space != MemorySpace::Local) return sector_cost(addresses, active, access.bytes);

  // Private memory interleaves the lanes word by word.
  Lanes interleaved;
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) {
    interleaved[lane] = (addresses[lane] / 4 * kWarpSize + lane) * 4;
  }
  const RequestCost word = sector_cost(interleaved, active, 4);
  const int words = (access.bytes + 3) / 4;
  return {word.cost * words, word.ideal * words};
}

void widen(AccessFacts& facts, uint64_t first, uint64_t last, int64_t bytes) {
  if (facts.highest != 0 && region_of(first) != region_of(facts.highest)) return;
  facts.lowest = std::min({facts.lowest, first, last});
  facts.highest = std::max({facts.highest, first + bytes, last + bytes});
}

}  // namespace

void CostListener::note_sectors(const RequestEvent& request) {
  const MemoryAccess& access = request.access;
  for_each_lane(request.active, [&](int lane) {
    const uint64_t address = request.addresses[lane];
    const uint64_t key = address / kSectorBytes * 2 + (access.kind == AccessKind::Load);
    if (sectors_.size() >= kSectorsMeasured && !sectors_.contains(key)) return;
    SectorUse& use = sectors_[key];
    use.bytes |= static_cast<uint32_t>(low_bits(access.bytes) << address % kSectorBytes);
    if (use.last_access != request.index) sharers_.emplace_back(key, request.index);
    use.last_access = request.index;
  });
}

void CostListener::on_warp_end(const Warp& warp) {
  if (warp.id != 0 || sectors_.empty()) return;
  for (const auto& [key, access] : sharers_) {
    facts_.accesses[access].fetched_bytes += kSectorBytes;
    facts_.accesses[access].used_bytes += std::popcount(sectors_[key].bytes);
  }
  sectors_.clear();
  sharers_.clear();
  ++warps_measured_;
}

void CostListener::on_request(const RequestEvent& request) {
  const MemoryAccess& access = request.access;
  const Lanes& addresses = request.addresses;
  const LaneMask active = request.active;
  const double weight = request.warp.weight;
  AccessFacts& facts = facts_.accesses[request.index];
  facts.space = request.space;
  facts.taint |= request.address().taint;
  facts.ran = true;
  if (access.bounds_only || request.repeats) return;

  AccessCounts& counts = request.warp.work->accesses[request.index];
  counts.requests += weight;
  counts.lanes += weight * std::popcount(active);
  if ((request.unsure_lanes.maybe & active) != 0) counts.maybe += weight;
  if ((request.unsure_lanes.scattered & active) != 0) counts.scattered += weight;
  if (request.known != active) return;

  const RequestCost cost = cost_of(access, facts.space, addresses, active);
  counts.costed += weight;
  counts.cost += weight * cost.cost;
  counts.ideal += weight * cost.ideal;
  if (access.kind == AccessKind::Atomic)
    counts.colliding += weight * (std::popcount(active) - constant_cost(addresses, active).cost);
  if (facts.worst.active == 0 || cost.cost - cost.ideal > facts.worst.cost - facts.worst.ideal) {
    facts.worst = {addresses, active, cost.cost, cost.ideal};
  }
  if (facts.space != MemorySpace::Global) return;
  widen(facts, addresses[std::countr_zero(active)], addresses[std::bit_width(active) - 1],
        access.bytes);
  reuse_.count(request, cost.cost, counts);
  if (request.warp.id == 0 && warps_measured_ < kWarpsMeasured && cost.cost > cost.ideal + 1)
    note_sectors(request);
}

// The copy engine and the tensor cores use whole sectors and all banks, so a tile costs its size.
void CostListener::on_transfer(const TransferEvent& transfer) {
  const MemoryAccess& access = transfer.access;
  AccessFacts& facts = facts_.accesses[transfer.index];
  facts.taint |= transfer.taint;
  facts.ran = true;
  if (access.bounds_only || transfer.repeats) return;

  const double weight = transfer.warp.weight;
  AccessCounts& counts = transfer.warp.work->accesses[transfer.index];
  counts.requests += weight;
  counts.lanes += weight;
  if (transfer.unsure_lanes.maybe != 0) counts.maybe += weight;
  if (transfer.bytes == 0) return;
  const int unit = facts.space == MemorySpace::Shared ? kBanks * kBankBytes : kSectorBytes;
  const double cost = std::ceil(static_cast<double>(transfer.bytes) / unit) / access.sharers;
  counts.costed += weight;
  counts.cost += weight * cost;
  counts.ideal += weight * cost;
  if (facts.space == MemorySpace::Global) counts.fresh_bytes += weight * cost * kSectorBytes;
  if (facts.space == MemorySpace::Global && transfer.address)
    widen(facts, *transfer.address, *transfer.address, transfer.bytes);
}

}  // namespace warpsight
