#include "analyzers/warp/access_unit.h"

#include "analyzers/warp/matrix_layout.h"

namespace warpsight {
namespace {

constexpr int64_t kChunksAStep = 128;  // about what one warp instruction costs us

MemorySpace space_of(const MemoryAccess& access, uint64_t address, bool known) {
  if (access.space) return *access.space;
  // An unknown index scrambles an address, so only a known one tells its region.
  if (known && region_of(address) == kSharedRegion) return MemorySpace::Shared;
  if (known && region_of(address) == kLocalRegion) return MemorySpace::Local;
  if (known && region_of(address) == kParameterRegion) return MemorySpace::Constant;
  return MemorySpace::Global;
}

uint64_t in_window(uint64_t offset) { return region_start(kSharedRegion) + to_signed(offset, 32); }

std::optional<uint64_t> sure_value(const Warp& warp, Reg reg, int lane) {
  const Value& value = warp.registers[reg];
  return (value.unsure() >> lane & 1) != 0 ? std::nullopt : std::optional(value.lanes[lane]);
}

}  // namespace

AccessUnit::AccessUnit(const Observatory& at, Memory& memory, Barriers& barriers,
                       const std::vector<Listener*>& listeners)
    : at_(at),
      memory_(memory),
      barriers_(barriers),
      listeners_(listeners),
      idle_taints_(at.plan.program->accesses.size()),
      window_chunks_(window_chunks(*at.plan.program, at.facts.launch)),
      blocks_(static_cast<int>(volume(at.facts.launch.cluster))) {}

void AccessUnit::run(const Instruction& instruction, const Warp& warp) {
  const auto index = static_cast<int>(instruction.imm);
  const MemoryAccess& access = at_.plan.program->accesses[index];
  const auto [active, unsure] = select_lanes(warp, instruction.c);
  const uint8_t predicate_taint = warp.registers[instruction.c].taint;
  if (active == 0) {
    idle_taints_[index] |= predicate_taint;
    return;
  }
  UnsureLanes unsure_lanes = warp.unsure_lanes;
  unsure_lanes.add({.maybe = kAllLanes, .scattered = kAllLanes, .split = kAllLanes}, unsure);
  if ((predicate_taint & kStandIn) != 0) unsure_lanes.guessed = kAllLanes;
  if (access.channel == Channel::Barrier &&
      (active & (unsure_lanes.split | warp.registers[instruction.d].unsure())) != 0) {
    barriers_.give_up(access.site, "loaded data decides which mbarrier this copy reaches");
  }
  if (access.footprint == Footprint::Lanes) return request(instruction, warp, active, unsure_lanes);

  // Each thread makes a copy of its own, but a whole warp makes one access to a matrix.
  const bool copies = access.footprint == Footprint::Span || access.footprint == Footprint::Box;
  for_each_lane(copies ? active : active & -active, [&](int lane) {
    TransferEvent event{.index = index,
                        .access = access,
                        .warp = warp,
                        .rank = warp.rank,
                        .taint = static_cast<uint8_t>(warp.registers[instruction.a].taint |
                                                      warp.registers[instruction.b].taint),
                        .touch = at_.ordering.touch(warp, lane, access.channel)};
    for (const auto reason :
         {&UnsureLanes::maybe, &UnsureLanes::assumed, &UnsureLanes::guessed, &UnsureLanes::split})
      event.unsure_lanes.*reason = (unsure_lanes.*reason >> lane & 1) != 0 ? kAllLanes : 0;
    event.touch.access = index;
    event.touch.loads = access.kind == AccessKind::Load;
    event.touch.atomic = access.kind == AccessKind::Atomic;
    event.touch.maybe = event.unsure_lanes.split != 0;
    chunks_.clear();
    copies ? copy(instruction, lane, event) : multiply(instruction, lane, event);
  });
}

bool AccessUnit::has_block(int rank, int site) {
  if (rank >= blocks_) barriers_.give_up(site, "it reaches a block that the cluster does not have");
  return rank < blocks_;
}

void AccessUnit::request(const Instruction& instruction, const Warp& warp, LaneMask active,
                         const UnsureLanes& unsure_lanes) {
  const auto index = static_cast<int>(instruction.imm);
  const MemoryAccess& access = at_.plan.program->accesses[index];
  const Value& address = warp.registers[instruction.a];
  LaneMask known = access.opaque ? 0 : active & address.known;
  const MemorySpace space =
      space_of(access, address.lanes[std::countr_zero(known != 0 ? known : active)], known != 0);

  Lanes whole;
  std::array<uint8_t, kWarpSize> ranks;
  const bool ranked = space == MemorySpace::Shared && (bits_in_any(address.lanes) & kRankFlag) != 0;
  bool remote = false;
  if (access.window_address || ranked)
    std::ranges::transform(address.lanes, whole.begin(), in_window);
  for (int lane = 0; ranked && lane < kWarpSize; ++lane) {
    ranks[lane] = static_cast<uint8_t>(take_rank(whole[lane], warp.rank));
    if ((known >> lane & 1) == 0) continue;
    if (!has_block(ranks[lane], access.site)) known &= ~(1U << lane);
    remote |= ranks[lane] != warp.rank;
  }

  RequestEvent event{instruction,
                     index,
                     access,
                     warp,
                     space,
                     access.window_address || ranked ? whole : address.lanes,
                     remote ? &ranks : nullptr,
                     active,
                     known,
                     unsure_lanes,
                     at_.ordering.touch(warp, 0, access.channel)};
  event.touch.access = index;
  event.touch.loads = access.kind == AccessKind::Load;
  event.touch.atomic = access.kind == AccessKind::Atomic || access.strong;
  if (access.channel != Channel::Barrier) {
    for (Listener* listener : listeners_) listener->on_request(event);
    return;
  }
  // Each lane's bytes may belong to another phase.
  for_each_lane(active, [&](int lane) {
    barriers_.credit(warp, lane, access.site, warp.registers[instruction.d].lanes[lane], warp.rank,
                     access.bytes, event.touch);
    event.judged = 1U << lane;
    event.repeats = (active & ((1U << lane) - 1)) != 0;
    for (Listener* listener : listeners_) listener->on_request(event);
  });
}

void AccessUnit::announce(TransferEvent& event) {
  event.chunks = chunks_;
  at_.facts.steps += std::ssize(chunks_) / kChunksAStep;
  for (Listener* listener : listeners_) listener->on_transfer(event);
  event.repeats = true;
}

void AccessUnit::copy(const Instruction& instruction, int lane, TransferEvent& event) {
  const MemoryAccess& access = event.access;
  const Warp& warp = event.warp;
  event.address = sure_value(warp, instruction.a, lane);
  const auto size = sure_value(warp, instruction.b, lane);
  const bool boxed = access.footprint == Footprint::Box;
  if (size && (!boxed || is_tensor_map(*size)))
    event.bytes = static_cast<int64_t>(*size & 0xFFFFFFFF) * (boxed ? access.element_bytes : 1);
  if (access.space != MemorySpace::Shared) {
    if (boxed) event.address.reset();
    return announce(event);
  }

  if (event.address) {
    event.address = in_window(*event.address);
    event.rank = take_rank(*event.address, warp.rank);
    const int64_t first = offset_of(*event.address) / kChunkBytes;
    const int64_t end = std::min<int64_t>(first + event.bytes / kChunkBytes, window_chunks_);
    for (int64_t chunk = std::max<int64_t>(first, 0); chunk < end; ++chunk)
      chunks_.push_back(static_cast<int>(chunk));
  }
  const auto bytes =
      event.bytes != 0 || (size == 0 && !boxed) ? std::optional(event.bytes) : std::nullopt;
  // Of a box whose size is not known, only the start is certain.
  if (!bytes && event.address && offset_of(*event.address) >= 0 &&
      offset_of(*event.address) / kChunkBytes < window_chunks_) {
    chunks_.push_back(static_cast<int>(offset_of(*event.address) / kChunkBytes));
  }
  const auto mask = sure_value(warp, instruction.e, lane);
  if (!mask) barriers_.give_up(access.site, "loaded data decides which blocks this copy reaches");
  const auto blocks = static_cast<LaneMask>(mask.value_or(0) & 0xFFFF);
  for_each_lane(blocks == 0 ? 1U << event.rank : blocks, [&](int rank) {
    if (!has_block(rank, access.site)) return;
    event.rank = rank;
    if (access.channel == Channel::Barrier) {
      // A multicast signals each block that it writes, or with a pair, that one of its two.
      uint64_t barrier = warp.registers[instruction.d].lanes[lane];
      const int named = take_rank(barrier, warp.rank);
      barriers_.credit(warp, lane, access.site, barrier,
                       blocks == 0   ? named
                       : access.pair ? (rank & ~1) | (named & 1)
                                     : rank,
                       access.kind == AccessKind::Load ? 0 : bytes, event.touch);
    }
    if (access.kind != AccessKind::Load) {
      memory_.forget_shared(
          rank, event.address ? offset_of(*event.address) : 0,
          event.address ? std::optional(std::ssize(chunks_) * kChunkBytes) : std::nullopt);
    }
    if (bytes != 0) announce(event);
  });
}

void AccessUnit::multiply(const Instruction& instruction, int lane, TransferEvent& event) {
  const MemoryAccess& access = event.access;
  const Warp& warp = event.warp;
  const auto where = sure_value(warp, instruction.a, lane);
  const auto count = sure_value(warp, instruction.b, lane);
  const auto form = sure_value(warp, instruction.d, lane);
  if (where && count && form && access.footprint == Footprint::Columns) {
    // A warp reaches only its own band of lanes.
    const int first_band = *form == kTensorBands ? 0 : warp.index % kTensorBands;
    const uint64_t first = *where & 0xFFFF;
    for (int band = first_band; band < first_band + static_cast<int>(*form); ++band) {
      for (uint64_t column = first; column < std::min<uint64_t>(first + *count, kTensorColumns);
           ++column) {
        chunks_.push_back(window_chunks_ + band * kTensorColumns + static_cast<int>(column));
      }
    }
  } else if (where && count && form) {
    const auto first_row = static_cast<int>(warp.registers[instruction.e].lanes[lane]);
    add_matrix_chunks(access, {*where, first_row, static_cast<int>(*count), *form != 0}, chunks_);
    if (std::ranges::any_of(chunks_, [&](int chunk) { return chunk >= window_chunks_; }))
      chunks_.clear();
  }
  event.bytes = std::ssize(chunks_) * kChunkBytes;
  announce(event);
  event.rank ^= 1;
  if (access.pair && has_block(event.rank, access.site)) announce(event);
}

}  // namespace warpsight
