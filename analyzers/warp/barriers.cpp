// What all counted barriers share, and the named and cluster barriers.
#include "analyzers/warp/barriers.h"

namespace warpsight {

void Barriers::start() {
  mbarriers_.clear();
  gates_.clear();
  unmodelled_ = guessed_ = false;
}

void Barriers::give_up(int site, std::string_view why) {
  if (!ordering_.is_lost()) {
    at_.faults.gap(GapKind::Synchronization, site,
                   std::string(why) + ", so races and deadlocks were not sought past it");
  }
  ordering_.lose();
}

bool Barriers::is_sure(const Instruction& instruction, const Warp& warp, LaneMask lanes) {
  LaneMask unsure = warp.unsure_lanes.split;
  for (const Reg operand : operands(instruction)) unsure |= warp.registers[operand].unsure();
  if ((unsure & lanes) != 0)
    give_up(instruction.site, "loaded data decides what this barrier sees");
  return !ordering_.is_lost();
}

// One schedule speaks for all only if an arrival counts for the same phase in each.
void Barriers::note_arrival(Arrivals& arrivals, const Waiter& arrival, const Warp& warp,
                            LaneMask lanes, std::optional<Fault> if_unsettled) {
  const Touch here = ordering_.touch(warp, std::countr_zero(lanes));
  const bool is_first = arrivals.ended.size() == arrivals.first || !if_unsettled;
  for (const Waiter& earlier : is_first ? std::span<const Waiter>{} : arrivals.ended.back().came) {
    const bool own =
        earlier.touch.channel == Channel::Plain && ordering_.warp_of(earlier.touch) == warp.id;
    if (own || unmodelled_ || ordering_.is_before(earlier.touch, here)) continue;
    if_unsettled->kind = FaultKind::UnsettledPhase;
    if_unsettled->site = arrival.site;
    if_unsettled->other_site = earlier.site;
    if_unsettled->thread = at_.faults.thread(here.thread, here.rank);
    if_unsettled->turn = warp.turn();
    at_.faults.add(*if_unsettled);
    at_.faults.gap(
        GapKind::RaceCheck, arrival.site,
        "which phase of its barrier this counts for depends on timing, and one order was judged");
    break;
  }
  arrivals.now.came.push_back(arrival);
  arrivals.now.came.back().touch.loads = true;
}

// A thread knows that a phase has ended if it was told, or if it comes after all who arrived.
size_t Barriers::phases_known(const Arrivals& arrivals, uint16_t agent, const Warp& warp,
                              LaneMask lanes) const {
  const Touch here = ordering_.touch(warp, std::countr_zero(lanes));
  const auto is_before = [&](const Waiter& arrival) {
    return ordering_.is_before(arrival.touch, here);
  };
  size_t known = std::max<size_t>(ordering_.known(warp, lanes, agent), arrivals.first);
  while (known < arrivals.ended.size() && !arrivals.ended[known].deferred &&
         std::ranges::all_of(arrivals.ended[known].came, is_before)) {
    ++known;
  }
  return known;
}

bool Barriers::operate(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  if (!is_sure(instruction, warp, lanes)) {
    if (instruction.dst != 0) warp.registers[instruction.dst].fill(1);
    return true;
  }
  switch (decoded(instruction.imm).action) {
    case Action::GateWait: return wait_at_gate(instruction, warp, lanes);
    case Action::WaitParity:
    case Action::WaitToken: return wait(instruction, warp, lanes);
    case Action::GateArrive: arrive_at_gate(instruction, warp, lanes); break;
    case Action::Initialize: initialize(instruction, warp, lanes); break;
    default: arrive(instruction, warp, lanes);
  }
  ++changes_;
  return true;
}

Barriers::Place Barriers::gate_place(const Instruction& instruction, const Warp& warp,
                                     LaneMask lanes) {
  if (decoded(instruction.imm).scope == Scope::Cluster) return kClusterGate;
  return {warp.rank, warp.registers[instruction.a].lanes[std::countr_zero(lanes)] % 16};
}

Barriers::Gate& Barriers::gate(const Place& place) {
  const auto [entry, added] = gates_.try_emplace(place);
  if (added) {
    const auto warps =
        static_cast<size_t>(volume(at_.facts.launch.cluster) * ordering_.warps_per_block());
    entry->second = {.agent = ordering_.new_agent(),
                     .arrived = std::vector<LaneMask>(warps),
                     .awaited = std::vector<size_t>(warps),
                     .sites = std::vector<int>(warps)};
  }
  return entry->second;
}

// The hardware counts whole warps: those whose live lanes have all come, or all that are alive.
int64_t Barriers::threads_at(const Place& place, const Gate& gate, bool live_ones) const {
  int64_t threads = 0;
  for (int warp = 0; warp < std::ssize(gate.arrived); ++warp) {
    if (place != kClusterGate && warp / ordering_.warps_per_block() != place.first) continue;
    const LaneMask live = ordering_.live(warp);
    const bool came = gate.arrived[warp] != 0 && (live & ~gate.arrived[warp]) == 0;
    threads += came || (live_ones && live != 0) ? kWarpSize : 0;
  }
  return threads;
}

void Barriers::open_if_due(const Place& place, Gate& gate) {
  const int64_t threads = threads_at(place, gate, false);
  if (threads == 0 ||
      threads < (gate.expected != 0 ? gate.expected : threads_at(place, gate, true)))
    return;
  // A gate for all has waited for those who left, too.
  for (int warp = 0; gate.expected == 0 && warp < std::ssize(gate.arrived); ++warp) {
    const bool its_own = place == kClusterGate || warp / ordering_.warps_per_block() == place.first;
    if (its_own && ordering_.live(warp) == 0) ordering_.release(warp, kAllLanes, gate.clock);
  }
  gate.clock.raise(gate.agent, static_cast<uint32_t>(gate.openings.size() + 1));
  gate.openings.push_back(std::exchange(gate.clock, {}));
  gate.arrivals.end_phase();
  for (int warp = 0; warp < std::ssize(gate.arrived); ++warp) {
    if ((ordering_.live(warp) & ~gate.arrived[warp]) == 0) gate.arrived[warp] = 0;
    if (gate.arrived[warp] != 0) ++gate.awaited[warp];
  }
  ++changes_;
}

void Barriers::note_exit() {
  for (auto& [place, gate] : gates_) open_if_due(place, gate);
}

void Barriers::arrive_at_gate(const Instruction& instruction, const Warp& warp, LaneMask lanes) {
  const Place place = gate_place(instruction, warp, lanes);
  Gate& at = gate(place);
  const bool continues = at.arrived[warp.id] != 0 && (at.arrived[warp.id] & lanes) == 0;
  if (!continues && place != kClusterGate &&
      phases_known(at.arrivals, at.agent, warp, lanes) < at.awaited[warp.id]) {
    if (unmodelled_ || guessed_)
      return give_up(instruction.site, "what lets a warp come here is not known");
    at_.faults.add({.kind = FaultKind::ArrivedTwice,
                    .site = instruction.site,
                    .other_site = at.sites[warp.id],
                    .thread = at_.faults.thread(warp.thread(lanes), warp.rank),
                    .limit = at.expected,
                    .address = place.second,
                    .turn = warp.turn()});
    return give_up(instruction.site, "this barrier's count is upset");
  }
  at.expected = to_signed(warp.registers[instruction.b].lanes[std::countr_zero(lanes)], 32);
  note_arrival(at.arrivals, {ordering_.touch(warp, std::countr_zero(lanes)), instruction.site},
               warp, lanes,
               at.expected == 0
                   ? std::nullopt
                   : std::optional(Fault{.address = place.second, .cause = Cause::NamedBarrier}));
  at.arrived[warp.id] |= lanes;
  at.awaited[warp.id] = at.openings.size() + 1;
  at.sites[warp.id] = instruction.site;
  ordering_.release(warp.id, lanes, at.clock, decoded(instruction.imm).relaxed);
  open_if_due(place, at);
}

bool Barriers::wait_at_gate(const Instruction& instruction, const Warp& warp, LaneMask lanes) {
  const Gate& at = gate(gate_place(instruction, warp, lanes));
  const size_t awaited = at.awaited[warp.id];
  if (awaited == 0 || awaited > at.openings.size()) return false;
  ordering_.acquire(warp.id, lanes, at.openings[awaited - 1]);
  if ((ordering_.live(warp.id) & ~lanes) == 0) ordering_.meet(warp.id, kAllLanes);
  return true;
}

// None if it is no barrier that the warp waits for, or one that only some of a warp's lanes reach.
std::optional<Fault> Barriers::describe_wait(const Warp& warp) {
  const Instruction& wait = at_.plan.blocks[warp.block].code[warp.next_instruction];
  const Action action = decoded(wait.imm).action;
  if (action == Action::WaitGroups) return std::nullopt;
  const LaneMask lanes = select_lanes(warp, wait.c).lanes;
  Fault fault{.kind = FaultKind::Deadlock,
              .site = wait.site,
              .thread = at_.faults.thread(warp.thread(lanes), warp.rank),
              .turn = warp.turn()};
  if (action == Action::GateWait) {
    const Place place = gate_place(wait, warp, lanes);
    const Gate& at = gate(place);
    for (int other = 0; other < std::ssize(at.arrived); ++other) {
      if (place != kClusterGate && at.arrived[other] != 0 &&
          (ordering_.live(other) & ~at.arrived[other]) != 0)
        return std::nullopt;
    }
    const int64_t live = threads_at(place, at, true);
    fault.address = place.second;
    fault.value = threads_at(place, at, false);
    fault.limit = at.expected != 0 ? at.expected : live;
    const bool exited = fault.value == live && live < ordering_.warps_per_block() * kWarpSize &&
                        fault.limit <= ordering_.warps_per_block() * kWarpSize;
    fault.cause = place == kClusterGate ? Cause::ClusterBarrier
                  : exited              ? Cause::Exited
                                        : Cause::NamedBarrier;
    return fault;
  }
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    const uint64_t address = warp.registers[wait.a].lanes[std::countr_zero(rest)];
    const Mbarrier& barrier = mbarrier(place_of(address, warp.rank, wait.site).value_or(Place{}));
    if (barrier.init && phases_wanted(wait, warp, rest & -rest, barrier) <= barrier.phases.size())
      continue;
    fault.cause = barrier.init ? Cause::Mbarrier : Cause::NotInitialized;
    fault.other_site = barrier.last_site;
    fault.address = barrier.address;
    fault.value = barrier.arrived;
    fault.limit = barrier.expected;
    fault.bytes = barrier.has_unknown_copy ? 0 : barrier.bytes;
    fault.phase = static_cast<int64_t>(barrier.phases.size() - barrier.arrivals.first);
    return fault;
  }
  return std::nullopt;
}

void Barriers::report_deadlock(std::span<const Warp* const> waiting) {
  // A barrier that got some of what it needs is the likelier cause than one that waits on it.
  const auto blame = [](const Fault& fault) {
    return std::tuple(fault.cause == Cause::NotInitialized, fault.bytes < 0,
                      fault.value >= fault.limit, fault.cause == Cause::Mbarrier && fault.value > 0,
                      fault.cause != Cause::ClusterBarrier, -fault.phase);
  };
  std::optional<Fault> root;
  std::vector<int> sites;
  bool understood =
      !unmodelled_ && !guessed_ && (at_.facts.launch.cluster_known || !at_.plan.uses_cluster);
  for (const Warp* warp : waiting) {
    const bool before = warp->halt != Halt::AtBarrier;
    const Instruction& wait =
        at_.plan.blocks[warp->block].code[warp->next_instruction - (before ? 0 : 1)];
    if (std::ranges::count(sites, wait.site) == 0) sites.push_back(wait.site);
    if (warp->halt != Halt::AtWait) continue;
    std::optional<Fault> fault = describe_wait(*warp);
    // The hardware may count a warp of which only some lanes came, unless the rest are held up.
    const auto is_held = [&](const Warp* part) {
      return part->id == warp->id && part != warp && part->halt == Halt::AtWait;
    };
    understood &= fault || decoded(wait.imm).action != Action::GateWait ||
                  std::ranges::any_of(waiting, is_held);
    if (fault && (!root || blame(*fault) > blame(*root))) root = std::move(fault);
  }
  // Barrier 0 is also the one that __syncthreads() uses.
  if (root && root->cause == Cause::NamedBarrier && root->address == 0)
    understood &= std::ranges::count(waiting, Halt::AtBarrier, &Warp::halt) == 0;
  if (!root || !understood)
    return give_up(root ? root->site : sites.front(), "what ends this wait is not known");
  std::erase(sites, root->site);
  root->waits = std::move(sites);
  at_.faults.add(*root);
  give_up(root->site, "this wait does not end");
}

}  // namespace warpsight
