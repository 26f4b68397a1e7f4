#include "analyzers/warp/bounds.h"

namespace warpsight {

// The first address and the size of what the access must stay within.
std::optional<std::pair<uint64_t, int64_t>> BoundsListener::bounds_of(const MemoryAccess& access,
                                                                      uint64_t address) const {
  const KernelProgram& program = *at_.plan.program;
  const ConcreteLaunch& launch = at_.facts.launch;
  if (access.object != kNone) {
    const MemoryObject& object = program.objects[access.object];
    if (object.bytes) return std::pair(object.address, *object.bytes);
    if (object.space != MemorySpace::Shared || !launch.shared_known) return std::nullopt;
    return std::pair(object.address, launch.dynamic_shared_bytes);
  }
  const uint64_t region = region_of(address);
  if (region == kSharedRegion && launch.shared_known) {
    return std::pair(region_start(region),
                     program.dynamic_shared_offset + launch.dynamic_shared_bytes);
  }
  const auto buffer = launch.buffer_bytes.find(region);
  if (buffer == launch.buffer_bytes.end()) return std::nullopt;
  return std::pair(region_start(region), buffer->second);
}

void BoundsListener::on_request(const RequestEvent& request) {
  const Warp& warp = request.warp;
  const Lanes& addresses = request.addresses;
  const UnsureLanes& unsure_lanes = request.unsure_lanes;
  const Value& address = request.address();
  const MemoryAccess& access = request.access;
  LaneMask lanes = request.known;
  if (lanes == 0 || (address.taint & (kData | kFree)) != 0) return;
  const auto report = [&](FaultKind kind, int site, LaneMask among, int64_t value, int64_t limit) {
    at_.faults.add({.kind = kind,
                    .site = site,
                    .access = request.index,
                    .thread = at_.faults.thread(warp.thread(among), warp.rank),
                    .value = value,
                    .limit = limit,
                    .address = addresses[std::countr_zero(among)]});
  };
  const auto bounds = bounds_of(access, addresses[std::countr_zero(lanes)]);
  const uint64_t start = bounds ? bounds->first : 0;
  const int reach =
      access.unused_bytes == 0
          ? access.bytes
          : static_cast<int>(std::bit_width(~access.unused_bytes & low_bits(access.bytes)));
  const int64_t last = bounds ? bounds->second - reach : 0;
  const uint64_t alignment = access.alignment - 1;
  LaneMask outside = last < 0 ? kAllLanes : lanes_outside(addresses, start, last);
  if (access.sized && bounds) {
    const Value& size = request.stored();
    for_each_lane(outside & lanes, [&](int lane) {
      const auto offset = static_cast<int64_t>(addresses[lane] - start);
      if (offset >= 0 && offset + to_signed(size.lanes[lane], 32) <= bounds->second)
        outside &= ~(1U << lane);
    });
  }
  LaneMask misaligned = 0;
  if ((bits_in_any(addresses) & alignment) != 0) {
    for_each_lane(lanes, [&](int lane) {
      misaligned |= LaneMask{(addresses[lane] & alignment) != 0} << lane;
    });
  }
  const auto unconfirmed = [&](std::string_view message) {
    at_.faults.gap(GapKind::UnconfirmedFault, access.site, message, Aspect::Bounds);
  };
  if ((misaligned & unsure_lanes.maybe) != 0)
    unconfirmed("it is misaligned if loaded data leads here");
  misaligned &= ~unsure_lanes.maybe;
  if (misaligned != 0) {
    report(FaultKind::Misaligned, access.site, misaligned,
           offset_of(addresses[std::countr_zero(misaligned)]), access.alignment);
  }
  if ((address.taint & kStandIn) != 0) return;
  lanes &= ~unsure_lanes.assumed;
  // A guard on an unknown argument most likely keeps to the buffer that was made for it.
  const bool buffer = access.object == kNone && region_of(start) != kSharedRegion;
  outside &= buffer ? lanes & ~unsure_lanes.guessed : lanes;
  if (bounds && (outside & unsure_lanes.maybe) != 0)
    unconfirmed("it is out of bounds if loaded data leads here");
  lanes &= ~unsure_lanes.maybe;
  outside &= lanes;
  if (const LaneMask wrapped = address.wrapped & lanes;
      wrapped != 0 && request.space == MemorySpace::Global) {
    const Overflow& overflow = overflows_[address.overflow];
    report(FaultKind::Overflow, overflow.site, wrapped, overflow.exact[std::countr_zero(wrapped)],
           0);
  } else if (bounds && outside != 0) {
    const uint64_t stray = addresses[std::countr_zero(outside)];
    // Lanes may have chosen between buffers.
    if (access.object != kNone || region_of(stray) == region_of(start)) {
      report(FaultKind::OutOfBounds, access.site, outside, static_cast<int64_t>(stray - start),
             bounds->second);
    }
  }
}

void BoundsListener::on_transfer(const TransferEvent& transfer) {
  if (!transfer.address || (transfer.taint & kFree) != 0) return;
  const MemoryAccess& access = transfer.access;
  const uint64_t address = *transfer.address;
  const auto report = [&](FaultKind kind, int64_t value, int64_t limit, uint64_t at) {
    if (transfer.unsure_lanes.maybe != 0) {
      return at_.faults.gap(GapKind::UnconfirmedFault, access.site,
                            "its address is wrong if loaded data leads here", Aspect::Bounds);
    }
    at_.faults.add({.kind = kind,
                    .site = access.site,
                    .access = transfer.index,
                    .thread = at_.faults.thread(transfer.touch.thread, transfer.touch.rank),
                    .value = value,
                    .limit = limit,
                    .address = at});
  };
  if (address % kChunkBytes != 0)
    report(FaultKind::Misaligned, offset_of(address), kChunkBytes, address);
  const auto bounds = bounds_of(access, address);
  if (!bounds || (transfer.taint & kStandIn) != 0 || transfer.unsure_lanes.assumed != 0 ||
      (access.space == MemorySpace::Global && transfer.unsure_lanes.guessed != 0)) {
    return;
  }
  const auto [start, size] = *bounds;
  const auto first = static_cast<int64_t>(address - start);
  if (first >= 0 && first + transfer.bytes <= size) return;
  const int64_t stray = first < 0 ? first : std::max(first, size);
  report(FaultKind::OutOfBounds, stray, size, start + stray);
}

void BoundsListener::check_overflow(const Instruction& instruction, const Warp& warp, Value& out) {
  if ((out.taint & (kStandIn | kData)) != 0 || (out.wrapped | out.top_bit) != 0) return;
  const Value& a = warp.registers[instruction.a];
  const Value& b = warp.registers[instruction.b];
  const uint64_t any = bits_in_any(a.lanes) | bits_in_any(b.lanes);
  const bool narrows = instruction.op == Op::Copy;
  const uint64_t safe = instruction.op == Op::Mul   ? 1U << 15
                        : instruction.op == Op::Shl ? 16
                                                    : 1U << 30;
  if (any < safe || (narrows && instruction.from_bits != 64)) return;

  Overflow overflow{instruction.site};
  for_each_lane(warp.active & out.known, [&](int lane) {
    const int64_t x = to_signed(a.lanes[lane], instruction.from_bits);
    if (narrows && region_of(x) != 0) return;  // an address or a hash, and no index
    const int64_t y = to_signed(b.lanes[lane], 32);
    // Unsigned arithmetic on what may stand for a negative number wraps on purpose.
    if (!instruction.no_signed_wrap && (x < 0 || y < 0)) return;
    const int64_t exact = narrows || instruction.op == Op::Add ? x + y
                          : instruction.op == Op::Mul          ? x * y
                                                               : x << (y & 31);
    overflow.exact[lane] = exact;
    if (exact == to_signed(exact, 32)) return;
    (instruction.no_signed_wrap || exact >> 32 != 0 ? out.wrapped : out.top_bit) |= 1U << lane;
  });
  if ((out.wrapped | out.top_bit) == 0) return;
  const auto slot = std::ranges::find(overflows_, instruction.site, &Overflow::site);
  out.overflow = static_cast<uint32_t>(slot - overflows_.begin());
  if (slot == overflows_.end()) overflows_.emplace_back();
  overflows_[out.overflow] = overflow;
}

}  // namespace warpsight
