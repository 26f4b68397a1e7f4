#include "analyzers/warp/access_recorder.h"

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
  for (uint64_t lane = 0; lane < 32; ++lane) {
    interleaved[lane] = (addresses[lane] / 4 * 32 + lane) * 4;
  }
  const RequestCost word = sector_cost(interleaved, active, 4);
  const int words = (access.bytes + 3) / 4;
  return {word.cost * words, word.ideal * words};
}

}  // namespace

AccessRecorder::AccessRecorder(const KernelPlan& plan, LaunchFacts& facts, RaceDetector& races,
                               FaultLog& faults)
    : plan_(plan),
      facts_(facts),
      races_(races),
      faults_(faults),
      idle_taints_(plan.program->accesses.size()) {}

MemorySpace AccessRecorder::space_of(const MemoryAccess& access, uint64_t address,
                                     bool known) const {
  if (access.space) return *access.space;
  // An unknown index scrambles an address, so only a known one tells its region.
  if (known && region_of(address) == kSharedRegion) return MemorySpace::Shared;
  if (known && region_of(address) == kLocalRegion) return MemorySpace::Local;
  if (known && region_of(address) == kParameterRegion) return MemorySpace::Constant;
  return MemorySpace::Global;
}

// The first address and the size of what the access must stay within.
std::optional<std::pair<uint64_t, int64_t>> AccessRecorder::bounds_of(const MemoryAccess& access,
                                                                      uint64_t address) const {
  const KernelProgram& program = *plan_.program;
  const ConcreteLaunch& launch = facts_.launch;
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

void AccessRecorder::check_address(const Instruction& instruction, const Warp& warp,
                                   const Lanes& addresses, LaneMask lanes, const Doubts& doubts) {
  const auto index = static_cast<int>(instruction.imm);
  const Value& address = warp.registers[instruction.a];
  if (lanes == 0 || (address.taint & (kData | kFree)) != 0) return;
  const MemoryAccess& access = plan_.program->accesses[index];
  const auto report = [&](FaultKind kind, int site, LaneMask among, int64_t value, int64_t limit) {
    faults_.add({.kind = kind,
                 .site = site,
                 .access = index,
                 .thread = faults_.thread(warp.thread(among)),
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
    const Value& size = warp.registers[instruction.b];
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
    faults_.gap(GapKind::UnconfirmedFault, access.site, message, Aspect::Bounds);
  };
  if ((misaligned & doubts.maybe) != 0) unconfirmed("it is misaligned if loaded data leads here");
  misaligned &= ~doubts.maybe;
  if (misaligned != 0) {
    report(FaultKind::Misaligned, access.site, misaligned,
           offset_of(addresses[std::countr_zero(misaligned)]), access.alignment);
  }
  if ((address.taint & kStandIn) != 0) return;
  lanes &= ~doubts.assumed;
  // A guard on an unknown argument most likely keeps to the buffer that was made for it.
  const bool buffer = access.object == kNone && region_of(start) != kSharedRegion;
  outside &= buffer ? lanes & ~doubts.guessed : lanes;
  if (bounds && (outside & doubts.maybe) != 0)
    unconfirmed("it is out of bounds if loaded data leads here");
  lanes &= ~doubts.maybe;
  outside &= lanes;
  if (const LaneMask wrapped = address.wrapped & lanes;
      wrapped != 0 && facts_.accesses[index].space == MemorySpace::Global) {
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

void AccessRecorder::check_overflow(const Instruction& instruction, const Warp& warp, Value& out) {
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

void AccessRecorder::note_sectors(int index, const Lanes& addresses, LaneMask active) {
  const MemoryAccess& access = plan_.program->accesses[index];
  for_each_lane(active, [&](int lane) {
    const uint64_t key = addresses[lane] / kSectorBytes * 2 + (access.kind == AccessKind::Load);
    if (sectors_.size() >= kSectorsMeasured && !sectors_.contains(key)) return;
    SectorUse& use = sectors_[key];
    use.bytes |= static_cast<uint32_t>(low_bits(access.bytes) << addresses[lane] % kSectorBytes);
    if (use.last_access != index) sharers_.emplace_back(key, index);
    use.last_access = index;
  });
}

void AccessRecorder::finish_warp(int warp) {
  if (warp != 0 || sectors_.empty()) return;
  for (const auto& [key, access] : sharers_) {
    facts_.accesses[access].fetched_bytes += kSectorBytes;
    facts_.accesses[access].used_bytes += std::popcount(sectors_[key].bytes);
  }
  sectors_.clear();
  sharers_.clear();
  ++warps_measured_;
}

void AccessRecorder::record(const Instruction& instruction, const Warp& warp,
                            AccessCounts& counts) {
  const auto index = static_cast<int>(instruction.imm);
  const MemoryAccess& access = plan_.program->accesses[index];
  const Value& address = warp.registers[instruction.a];
  LaneMask active = warp.active;
  Doubts doubts = warp.doubts;
  if (access.predicated) {
    const Value& predicate = warp.registers[instruction.c];
    const LaneMask unsure = (predicate.taint & kData) != 0 ? kAllLanes : ~predicate.known;
    active &= predicate.nonzero() | unsure;
    doubts.add({.maybe = kAllLanes, .scattered = kAllLanes}, unsure);
    if ((predicate.taint & kStandIn) != 0) doubts.guessed = kAllLanes;
    if (active == 0) {
      idle_taints_[index] |= predicate.taint;
      return;
    }
  }
  Lanes in_window;
  if (access.window_address) {
    for (int lane = 0; lane < 32; ++lane) {
      in_window[lane] = region_start(kSharedRegion) + to_signed(address.lanes[lane], 32);
    }
  }
  const Lanes& addresses = access.window_address ? in_window : address.lanes;
  const LaneMask known = access.opaque ? 0 : active & address.known;
  const uint64_t first = addresses[std::countr_zero(known != 0 ? known : active)];
  AccessFacts& facts = facts_.accesses[index];
  facts.space = space_of(access, first, known != 0);
  facts.taint |= address.taint;
  facts.ran = true;
  check_address(instruction, warp, addresses, known, doubts);
  if (access.bounds_only) return;

  if (facts.space == MemorySpace::Shared) {
    const LaneMask certain = (address.taint & kData) != 0 || access.asynchronous ? 0 : known;
    if (certain != active && access.kind != AccessKind::Load) races_.miss_writes();
    races_.request(index, warp.index, addresses, warp.registers[instruction.b], certain,
                   doubts.maybe, active & ~certain);
  }
  counts.requests += warp.weight;
  counts.lanes += warp.weight * std::popcount(active);
  if ((doubts.maybe & active) != 0) counts.maybe += warp.weight;
  if ((doubts.scattered & active) != 0) counts.scattered += warp.weight;
  if (known != active) return;

  const RequestCost cost = cost_of(access, facts.space, addresses, active);
  counts.costed += warp.weight;
  counts.cost += warp.weight * cost.cost;
  counts.ideal += warp.weight * cost.ideal;
  if (access.kind == AccessKind::Atomic) {
    counts.colliding +=
        warp.weight * (std::popcount(active) - constant_cost(addresses, active).cost);
  }
  if (facts.worst.active == 0 || cost.cost - cost.ideal > facts.worst.cost - facts.worst.ideal) {
    facts.worst = {addresses, active, cost.cost, cost.ideal};
  }
  if (facts.space != MemorySpace::Global) return;
  if (facts.highest == 0 || region_of(first) == region_of(facts.highest)) {
    const uint64_t last = addresses[31 - std::countl_zero(active)];
    facts.lowest = std::min({facts.lowest, first, last});
    facts.highest = std::max({facts.highest, first + access.bytes, last + access.bytes});
  }
  if (warp.index == 0 && warps_measured_ < kWarpsMeasured && cost.cost > cost.ideal + 1) {
    note_sectors(index, addresses, active);
  }
}

}  // namespace warpsight
