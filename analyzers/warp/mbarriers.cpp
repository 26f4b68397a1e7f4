// The part of Barriers that keeps mbarriers: phases that end when their arrivals and bytes are in.
#include "analyzers/warp/barriers.h"

namespace warpsight {
namespace {

// Calls `visit(lanes, first)` for each set of lanes that agree on all of `values`.
template <class Visit>
void for_each_group(LaneMask lanes, std::initializer_list<const Value*> values, Visit visit) {
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    LaneMask same = lanes;
    for (const Value* value : values) {
      if (!std::has_single_bit(same)) same &= ~lanes_outside(value->lanes, value->lanes[first], 0);
    }
    visit(same, first);
    lanes &= ~same;
  }
}

}  // namespace

std::optional<Barriers::Place> Barriers::place_of(uint64_t address, int own_rank, int site) {
  const int rank = take_rank(address, own_rank);
  if (rank < volume(at_.facts.launch.cluster))
    return Place{rank, region_start(kSharedRegion) + to_signed(address, 32)};
  give_up(site, "this mbarrier is in a block that the cluster does not have");
  return std::nullopt;
}

Barriers::Mbarrier& Barriers::mbarrier(const Place& place) {
  const auto [entry, added] = mbarriers_.try_emplace(place);
  if (added) entry->second = {.address = place.second, .agent = ordering_.new_agent()};
  return entry->second;
}

void Barriers::report_unordered_init(const Mbarrier& barrier, const Waiter& init,
                                     const Waiter& user) {
  if (!unmodelled_ && !ordering_.is_lost()) {
    at_.faults.add({.kind = FaultKind::Race,
                    .site = user.site,
                    .other_site = init.site,
                    .thread = at_.faults.thread(user.touch.thread, user.touch.rank),
                    .other = at_.faults.thread(init.touch.thread, init.touch.rank),
                    .address = barrier.address,
                    .same_warp = ordering_.warp_of(init.touch) == ordering_.warp_of(user.touch),
                    .cause = Cause::NotInitialized});
  }
}

Barriers::Mbarrier& Barriers::use(const Place& place, const Warp& warp, int lane, int site) {
  Mbarrier& barrier = mbarrier(place);
  const Waiter user{ordering_.touch(warp, lane), site};
  if (!barrier.init) {
    if (!barrier.early_use) barrier.early_use = user;
  } else if (ordering_.warp_of(barrier.init->touch) != warp.id &&
             !ordering_.is_before(barrier.init->touch, user.touch)) {
    report_unordered_init(barrier, *barrier.init, user);
  }
  return barrier;
}

void Barriers::initialize(const Instruction& instruction, const Warp& warp, LaneMask lanes) {
  const Value& address = warp.registers[instruction.a];
  for_each_group(lanes, {&address}, [&](LaneMask, int lane) {
    const auto place = place_of(address.lanes[lane], warp.rank, instruction.site);
    if (!place) return;
    Mbarrier& barrier = mbarrier(*place);
    // Working kernels leave out the fence after it, so it is passed on as easily as a load is.
    Waiter init{ordering_.touch(warp, lane), instruction.site};
    init.touch.loads = true;
    if (!barrier.init && barrier.early_use) {
      report_unordered_init(barrier, init, *barrier.early_use);
      give_up(instruction.site, "this mbarrier is used before it is set up");
    }
    barrier.init = init;
    barrier.arrivals.first = barrier.phases.size();
    barrier.expected = to_signed(warp.registers[instruction.b].lanes[lane], 32);
    barrier.arrived = barrier.dropped = barrier.bytes = 0;
    barrier.has_unknown_copy = false;
    barrier.last_site = instruction.site;
    barrier.waiters.clear();
    barrier.arrivals.now = {};
  });
}

void Barriers::overtaken(const Mbarrier& barrier, const Waiter& waiter) {
  if (unmodelled_) return;
  at_.faults.add({.kind = FaultKind::Overtaken,
                  .site = waiter.site,
                  .thread = at_.faults.thread(waiter.touch.thread, waiter.touch.rank),
                  .address = barrier.address,
                  .turn = waiter.touch.turn});
}

void Barriers::end_phase_if_due(Mbarrier& barrier) {
  if (!barrier.init || barrier.arrived != barrier.expected || barrier.bytes != 0 ||
      barrier.has_unknown_copy) {
    return;
  }
  for (const Waiter& waiter : std::exchange(barrier.waiters, {})) {
    if (!ordering_.covers(barrier.clock, waiter.touch)) overtaken(barrier, waiter);
  }
  barrier.clock.raise(barrier.agent, static_cast<uint32_t>(barrier.phases.size() + 1));
  barrier.phases.push_back(barrier.clock);
  barrier.arrivals.end_phase();
  barrier.expected -= std::exchange(barrier.dropped, 0);
  barrier.arrived = 0;
  ++changes_;
}

void Barriers::arrive(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const Operation operation = decoded(instruction.imm);
  const Value& address = warp.registers[instruction.a];
  const Value& count = warp.registers[instruction.b];
  const Value& bytes = warp.registers[instruction.d];
  const Value& mask = warp.registers[instruction.e];
  Value tokens;
  const uint32_t issued = ordering_.touch(warp, 0).time;  // all its lanes arrive at once
  const auto arrive_at = [&](const Place& place, LaneMask group, int first) {
    Mbarrier& barrier = use(place, warp, first, instruction.site);
    const int64_t each = to_signed(count.lanes[first], 32);
    Waiter arrival{ordering_.touch(warp, first), instruction.site};
    arrival.touch.time = issued;
    note_arrival(barrier.arrivals, arrival, warp, group,
                 Fault{.address = barrier.address, .cause = Cause::Mbarrier});
    if (each == 0 && operation.channel == Channel::Plain) barrier.arrivals.now.came.pop_back();
    barrier.arrivals.now.deferred |= operation.channel != Channel::Plain;
    if (each != 0 || operation.channel != Channel::Plain) {
      ordering_.release(warp.id, group, barrier.clock,
                        operation.relaxed || operation.channel != Channel::Plain);
    }
    if (operation.channel != Channel::Plain)
      ordering_.release_issued(warp.id, group, operation.channel, barrier.clock);
    barrier.last_site = instruction.site;
    for_each_lane(group, [&](int lane) {
      tokens.lanes[lane] = barrier.phases.size();
      barrier.bytes += to_signed(bytes.lanes[first], 32);
      barrier.arrived += each;
      if (operation.drops) barrier.dropped += each;
      if (each != 0 || bytes.lanes[first] != 0) end_phase_if_due(barrier);
    });
  };
  for_each_group(lanes, {&address, &count, &bytes, &mask}, [&](LaneMask group, int first) {
    const auto place = place_of(address.lanes[first], warp.rank, instruction.site);
    if (!place) return;
    const auto blocks = static_cast<LaneMask>(mask.lanes[first] & 0xFFFF);
    for_each_lane(blocks == 0 ? 1U << place->first : blocks, [&](int rank) {
      if (place_of(0, rank, instruction.site)) arrive_at({rank, place->second}, group, first);
    });
  });
  if (instruction.dst != 0) warp.registers[instruction.dst] = tokens;
}

void Barriers::credit(const Warp& warp, int lane, int site, uint64_t address, int rank,
                      std::optional<int64_t> bytes, Touch& touch) {
  const auto place = place_of(address, rank, site);
  if (!place || ordering_.is_lost()) return;
  Mbarrier& barrier = use(*place, warp, lane, site);
  touch.agent = barrier.agent;
  touch.time = static_cast<uint32_t>(barrier.phases.size() + 1);
  note_arrival(barrier.arrivals, {touch, site}, warp, 1U << lane,
               Fault{.address = barrier.address, .cause = Cause::Mbarrier});
  ordering_.release(warp.id, 1U << lane, barrier.clock, true);
  barrier.bytes -= bytes.value_or(0);
  barrier.has_unknown_copy |= !bytes;
  ++changes_;
  end_phase_if_due(barrier);
}

bool Barriers::settle_unknown_copies() {
  const int64_t before = changes_;
  for (auto& [place, barrier] : mbarriers_) {
    if (!barrier.has_unknown_copy || barrier.arrived != barrier.expected) continue;
    barrier.has_unknown_copy = false;
    barrier.bytes = 0;
    end_phase_if_due(barrier);
  }
  return changes_ != before;
}

// How many phases must have ended for the wait to pass.
size_t Barriers::phases_wanted(const Instruction& wait, const Warp& warp, LaneMask lanes,
                               const Mbarrier& barrier) const {
  const uint64_t operand = warp.registers[wait.b].lanes[std::countr_zero(lanes)];
  if (decoded(wait.imm).action == Action::WaitToken) return operand + 1;
  const size_t known = phases_known(barrier.arrivals, barrier.agent, warp, lanes);
  return known + ((known - barrier.arrivals.first) % 2 == operand % 2 ? 1 : 0);
}

// A poll fails once unless its thread knows better, which shows code that goes on regardless. When
// it comes again it is a wait.
bool Barriers::wait(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const bool polls = decoded(instruction.imm).polls;
  const bool gives_up = std::exchange(warp.gives_up, false);
  const Value& address = warp.registers[instruction.a];
  const Value& operand = warp.registers[instruction.b];
  LaneMask failed = 0;
  bool blocked = false;
  for_each_group(lanes, {&address, &operand}, [&](LaneMask group, int first) {
    const auto place = place_of(address.lanes[first], warp.rank, instruction.site);
    if (!place) return;
    Mbarrier& barrier = use(*place, warp, first, instruction.site);
    const size_t wanted = phases_wanted(instruction, warp, group, barrier);
    const bool certain = wanted <= phases_known(barrier.arrivals, barrier.agent, warp, group);
    const bool ended = barrier.init && wanted <= barrier.phases.size();
    if (polls && !(certain && ended) &&
        (std::exchange(barrier.polled[warp.id], wanted + 1) != wanted + 1 ||
         (gives_up && !ended))) {
      failed |= group;
    } else {
      blocked |= !ended;
    }
  });
  if (ordering_.is_lost()) return operate(instruction, warp, lanes);
  if (blocked) return false;
  for_each_group(lanes & ~failed, {&address, &operand}, [&](LaneMask group, int first) {
    Mbarrier& barrier = mbarrier(*place_of(address.lanes[first], warp.rank, instruction.site));
    const size_t wanted = phases_wanted(instruction, warp, group, barrier);
    if (wanted > barrier.arrivals.first)
      ordering_.acquire(warp.id, group, barrier.phases[wanted - 1]);
    Waiter waiter{ordering_.touch(warp, first), instruction.site};
    waiter.touch.loads = true;
    if (wanted < barrier.phases.size()) return overtaken(barrier, waiter);
    barrier.waiters.push_back(waiter);
  });
  if (instruction.dst == 0) return true;
  Value& passed = warp.registers[instruction.dst];
  passed.fill(1);
  for_each_lane(failed, [&](int lane) { passed.lanes[lane] = 0; });
  return true;
}

}  // namespace warpsight
