#include "analyzers/warp/unwritten.h"

namespace warpsight {

std::vector<uint64_t> fresh_regions(const KernelPlan& plan, const ConcreteLaunch& launch) {
  if (plan.has_fence || plan.writes_unseen || plan.has_transfers) return {};
  return launch.fresh_regions;
}

UnwrittenListener::UnwrittenListener(const Observatory& at)
    : at_(at),
      shared_(volume(at.facts.launch.cluster)),
      fresh_regions_(fresh_regions(at.plan, at.facts.launch)) {}

void UnwrittenListener::on_start() {
  const bool judged = at_.plan.uses_shared && !at_.plan.writes_unseen;
  for (std::vector<int>& block : shared_)
    block.assign(judged ? shared_window_bytes(*at_.plan.program, at_.facts.launch) : 0, kNever);
}

void UnwrittenListener::on_lost_iterations(const PlannedLoop& loop) {
  if (loop.writes_shared) std::ranges::fill(shared_, std::vector<int>{});
  if (loop.writes_global) fresh_regions_.clear();
}

std::span<int> UnwrittenListener::shared_bytes(uint64_t address, int rank, int64_t bytes) {
  if (region_of(address) != kSharedRegion) return {};
  rank = take_rank(address, rank);
  const int64_t offset = offset_of(address);
  if (rank >= std::ssize(shared_) || offset < 0 || offset >= std::ssize(shared_[rank])) return {};
  return std::span(shared_[rank])
      .subspan(offset, std::min(bytes, std::ssize(shared_[rank]) - offset));
}

bool UnwrittenListener::is_fresh(uint64_t address, int bytes) const {
  if (std::ranges::count(fresh_regions_, region_of(address)) == 0) return false;
  const int granule = std::max(at_.plan.global_granule_bytes, 1);
  for (int byte = 0; byte < bytes; byte += granule) {
    if (written_.contains((address + byte) / granule)) return false;
  }
  return true;
}

int UnwrittenListener::origin_for(int access, const Warp& warp, int lane, uint64_t address) {
  const auto known = std::ranges::find(origins_, access, &Fault::access);
  if (known != origins_.end()) return static_cast<int>(known - origins_.begin());
  if (region_of(address) == kSharedRegion) take_rank(address, 0);
  origins_.push_back({.kind = FaultKind::Unwritten,
                      .site = at_.plan.program->accesses[access].site,
                      .access = access,
                      .thread = at_.faults.thread(warp.thread(1U << lane), warp.rank),
                      .address = address,
                      .turn = warp.turn()});
  return static_cast<int>(origins_.size()) - 1;
}

void UnwrittenListener::use(const Value& value, LaneMask lanes, int site, Cause how) {
  if ((value.unwritten & lanes) == 0 || at_.ordering.is_lost()) return;
  Fault fault = origins_[value.origin];
  fault.other_site = site;
  fault.cause = how;
  at_.faults.add(fault);
}

void UnwrittenListener::write_shared(const RequestEvent& request, LaneMask certain) {
  const MemoryAccess& access = request.access;
  if (certain != request.active) {
    const MemoryObject* object =
        access.object == kNone ? nullptr : &at_.plan.program->objects[access.object];
    if (!object || !object->bytes) return std::ranges::fill(shared_, std::vector<int>{}), void();
    // An atomic adds to whatever is there, wherever that is.
    if (access.kind == AccessKind::Atomic && !access.overwrites) return;
    std::ranges::fill(shared_bytes(object->address, request.warp.rank, *object->bytes), kWritten);
    return;
  }
  if (access.kind == AccessKind::Atomic && !access.overwrites) return;
  for_each_lane(certain, [&](int lane) {
    const std::span<int> bytes =
        shared_bytes(request.addresses[lane], request.rank_at(lane), access.bytes);
    for (size_t byte = 0; byte < bytes.size(); ++byte) {
      if ((access.unused_bytes >> byte & 1) == 0) bytes[byte] = kWritten;
    }
  });
}

void UnwrittenListener::on_request(const RequestEvent& request) {
  const MemoryAccess& access = request.access;
  const LaneMask sure = request.active & ~request.unsure_lanes.maybe;
  const LaneMask certain = (request.address().taint & kData) != 0 ? 0 : request.known;
  use(request.address(), sure, access.site, Cause::Address);
  if (access.kind == AccessKind::Load) {
    last_load_ = request.index;
    last_lanes_ = sure & certain;
    return;
  }
  if (request.space == MemorySpace::Shared) return write_shared(request, certain);
  if (request.space != MemorySpace::Global) return;
  use(request.stored(), sure, access.site, Cause::Stored);

  if (certain != request.active) {
    // An unknown index scrambles an address, so any buffer may be meant.
    const auto& fields = at_.plan.program->fields;
    const auto field =
        std::ranges::find(fields, access.pointer_parameter, &ParameterField::address);
    if (field == fields.end()) return fresh_regions_.clear();
    std::erase(fresh_regions_, region_of(at_.facts.launch.arguments[field - fields.begin()].value));
    return;
  }
  const int granule = at_.plan.global_granule_bytes;
  for_each_lane(fresh_regions_.empty() ? 0 : certain, [&](int lane) {
    const uint64_t address = request.addresses[lane];
    if (!is_fresh(address, 1) && !is_fresh(address + access.bytes - 1, 1)) return;
    if (access.kind == AccessKind::Atomic && !access.overwrites && (sure >> lane & 1) != 0) {
      use({.unwritten = kAllLanes,
           .origin = origin_for(request.index, request.warp, lane, address)},
          kAllLanes, access.site, Cause::Stored);
    }
    for (int byte = 0; byte < access.bytes; byte += granule)
      written_.insert((address + byte) / granule);
  });
}

void UnwrittenListener::on_transfer(const TransferEvent& transfer) {
  if (transfer.access.space != MemorySpace::Shared || transfer.access.kind == AccessKind::Load ||
      transfer.access.footprint == Footprint::Columns) {
    return;
  }
  if (!transfer.address || transfer.bytes == 0) return shared_[transfer.rank].clear();
  std::ranges::fill(shared_bytes(*transfer.address, transfer.rank, transfer.bytes), kWritten);
}

void UnwrittenListener::mark(const Instruction& read, const Warp& warp, Value& out) {
  const Value& address = warp.registers[read.a];
  if (last_load_ == kNone) return;
  const int size = (read.bits + 7) / 8;
  for_each_lane(warp.active & last_lanes_ & ~address.unsure(), [&](int lane) {
    const uint64_t from = address.lanes[lane] + read.imm;
    const std::span<int> bytes = shared_bytes(from, warp.rank, size);
    if (bytes.empty() ? !is_fresh(from, size) : std::ranges::count(bytes, kWritten) > 0) return;
    out.unwritten |= 1U << lane;
    out.origin = bytes.empty() || bytes[0] == kNever ? origin_for(last_load_, warp, lane, from)
                                                     : bytes[0] - 1;
  });
}

void UnwrittenListener::carry(const Instruction& write, const Warp& warp) {
  const Value& address = warp.registers[write.a];
  const Value& value = warp.registers[write.b];
  const auto [lanes, unsure] = select_lanes(warp, write.c);
  for_each_lane(lanes & value.unwritten & ~(unsure | warp.unsure_lanes.maybe | address.unsure()),
                [&](int lane) {
                  std::ranges::fill(shared_bytes(address.lanes[lane] + write.imm, warp.rank,
                                                 (write.bits + 7) / 8),
                                    value.origin + 1);
                });
}

}  // namespace warpsight
