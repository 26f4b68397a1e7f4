#include "analyzers/warp/block_runner.h"

namespace warpsight {
namespace {

// How often polls may all fail, with no barrier changing, before they count as waits for good.
constexpr int kMostFailedPolls = 4;
constexpr int64_t kMostClusterBlocks = 16;
// With real values a warp may spin on a flag, so it makes way for the others after this many steps.
constexpr int64_t kTurnSteps = 20'000;

template <class Kind>
std::optional<Kind> listener_if(bool wanted, const RunDetail& detail, const Observatory& at) {
  return wanted && detail.every_warp && detail.listens ? std::optional<Kind>(std::in_place, at)
                                                       : std::nullopt;
}

template <class Kind>
Kind* pointer_to(std::optional<Kind>& listener) {
  return listener ? &*listener : nullptr;
}

// Whether lanes of a warp that is at a barrier may reach it at another place.
bool has_lanes_on_their_way(const KernelPlan& plan, const Warp& warp) {
  if ((warp.unsure_lanes.split & warp.active) != 0) return false;
  for (size_t block = warp.block + 1; block < warp.blocks.size(); ++block) {
    if ((warp.blocks[block].waiting & ~warp.active) != 0 && plan.blocks[block].reaches_barrier)
      return true;
  }
  return false;
}

RunDetail settled(RunDetail detail, const KernelPlan& plan, const ConcreteLaunch& launch) {
  detail.every_warp |= volume(launch.block) <= int64_t{2} * kWarpSize || plan.has_counted;
  return detail;
}

}  // namespace

void settle_cluster(const KernelPlan& plan, ConcreteLaunch& launch) {
  const Dim3& cluster = launch.cluster;
  bool valid = volume(cluster) >= 1 && volume(cluster) <= kMostClusterBlocks;
  for (int axis = 0; valid && axis < 3; ++axis) valid = launch.grid[axis] % cluster[axis] == 0;
  if (!valid || !plan.uses_cluster) launch.cluster = {1, 1, 1};
  launch.cluster_known &= valid;
}

void BlockWork::add(const BlockWork& other, double weight) {
  for (size_t i = 0; i < accesses.size(); ++i) accesses[i].add(other.accesses[i], weight);
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (const auto count :
         {&BlockCounts::runs, &BlockCounts::lanes, &BlockCounts::divergent,
          &BlockCounts::interleaved, &BlockCounts::guessed, &BlockCounts::both_ways}) {
      blocks[i].*count += weight * other.blocks[i].*count;
    }
  }
  signature += other.signature * static_cast<uint64_t>(2 * weight);
}

BlockRunner::BlockRunner(const KernelPlan& plan, const RunDetail& detail, LaunchFacts& facts)
    : plan_(plan),
      detail_(settled(detail, plan, facts.launch)),
      facts_(facts),
      faults_(facts),
      ordering_(static_cast<int>(volume(facts.launch.cluster)),
                static_cast<int>(volume(facts.launch.block))),
      at_{plan, facts, faults_, ordering_},
      memory_(plan, facts.launch),
      barriers_(at_),
      costs_(at_),
      bounds_(at_),
      shared_races_(listener_if<SharedRaceListener>(plan.uses_shared, detail_, at_)),
      global_races_(listener_if<GlobalRaceListener>(plan.global_granule_bytes != 0, detail_, at_)),
      unwritten_(listener_if<UnwrittenListener>(plan.all_stored_values, detail_, at_)),
      listeners_{detail_.listens ? &costs_ : nullptr, &bounds_, pointer_to(shared_races_),
                 pointer_to(global_races_), pointer_to(unwritten_)},
      sync_(at_, pointer_to(shared_races_)),
      values_(detail.computation ? std::optional<ValueUnit>(std::in_place, at_, *detail.computation)
                                 : std::nullopt),
      interpreter_(at_,
                   {memory_, barriers_, sync_, bounds_, pointer_to(unwritten_), listeners_,
                    pointer_to(values_), detail.listens},
                   detail_.loops),
      uncounted_(*plan.program) {
  std::erase(listeners_, nullptr);
  if (plan.polling_site != kNone) {
    faults_.gap(GapKind::Synchronization, plan.polling_site,
                "a loop that waits on shared memory is not modelled");
  }
  if (plan.uses_cluster && !facts.launch.cluster_known) {
    faults_.gap(GapKind::Synchronization, 0,
                "the size of its cluster is not known, so each block was run alone");
  }
  const int count = ordering_.warps_per_block();
  for (int id = 0; id < count * volume(facts.launch.cluster); ++id) {
    const int index = id % count;
    if (!detail_.every_warp && index != 0 && index != count - 1) continue;
    Warp& warp = warps_.emplace_back(Warp{.index = index, .rank = id / count, .id = id});
    warp.base_weight = detail_.every_warp || index != 0 ? 1 : count - 1;
    warp.loops.resize(plan.loops.size());
  }
  whole_warps_ = warps_.size();

  // Where none ever waits, each warp runs to its end, so all can use the same registers.
  const size_t files = plan.has_barrier || plan.has_counted || values_ ? warps_.size() : 1;
  registers_.resize(files * plan.registers);
  for (size_t i = 0; i < warps_.size(); ++i) {
    warps_[i].registers = std::span(registers_).subspan(i % files * plan.registers, plan.registers);
    if (i >= files) continue;
    for (const auto& [reg, value] : plan.constants) warps_[i].registers[reg].fill(value);
  }
}

bool BlockRunner::wants_values() const {
  const std::vector<uint64_t> fresh = fresh_regions(plan_, facts_.launch);
  for (size_t i = 0; i < facts_.accesses.size(); ++i) {
    const AccessFacts& access = facts_.accesses[i];
    if (plan_.program->accesses[i].kind != AccessKind::Store && access.highest != 0 &&
        std::ranges::count(fresh, region_of(access.highest)) > 0) {
      return true;
    }
  }
  return (shared_races_ && shared_races_->wants_values()) ||
         (global_races_ && global_races_->wants_values());
}

void BlockRunner::start(const Dim3& block, BlockWork& work) {
  const Dim3& size = facts_.launch.cluster;
  Dim3 first{};
  for (int axis = 0; axis < 3; ++axis) first[axis] = block[axis] / size[axis] * size[axis];
  faults_.start_cluster(first);
  ordering_.start();
  if (!detail_.every_warp) ordering_.lose();
  memory_.start();
  if (values_) values_->start_cluster();
  barriers_.start();
  sync_.start();
  interpreter_.start_cluster();
  for (Listener* listener : listeners_) listener->on_start();
  warps_.resize(whole_warps_);
  ++phase_;
  for (Warp& warp : warps_) {
    warp.lanes = ordering_.live(warp.id);
    warp.work = faults_.block(warp.rank) == block || values_ ? &work : &uncounted_;
    warp.phase = phase_;
    interpreter_.start(warp);
  }
}

bool BlockRunner::run(const Dim3& block, int64_t step_limit, BlockWork& work) {
  start(block, work);
  const bool whole = schedule(step_limit);
  facts_.used_data |= memory_.used_stand_in();
  for (Listener* listener : listeners_) listener->on_end(whole);
  return whole;
}

bool BlockRunner::schedule(int64_t step_limit) {
  int failed_polls = 0;
  for (int64_t changes = barriers_.changes();;) {
    bool whole = true;
    bool moved = false;
    for (size_t i = 0; i < warps_.size(); ++i) {
      Warp& warp = warps_[detail_.backwards ? warps_.size() - 1 - i : i];
      if (warp.halt == Halt::AtBarrier || warp.finished()) continue;
      const auto place = [&] { return std::tuple(facts_.steps, warp.next_instruction, warp.halt); };
      const auto before = place();
      const int64_t turn = values_ ? kTurnSteps : detail_.warp_steps;
      whole &= interpreter_.run(
                   warp, turn == 0 ? step_limit : std::min(step_limit, facts_.steps + turn)) ||
               (values_ && facts_.steps <= step_limit);
      if (!whole && detail_.warp_steps == 0) return false;
      moved |= place() != before;
    }
    if (!whole) return false;
    if (std::ranges::all_of(warps_, &Warp::finished)) return true;
    moved |= rejoin_lanes();
    moved |= pass_barriers();
    if (std::exchange(changes, barriers_.changes()) != barriers_.changes()) failed_polls = 0;
    if (!moved) end_stall(failed_polls);
  }
}

int BlockRunner::running_site() const {
  const KernelProgram& program = *plan_.program;
  for (const Warp& warp : warps_) {
    if (warp.halt != Halt::None || warp.open_loops.empty()) continue;
    const Loop& loop = program.loops[warp.open_loops.back()];
    for (int block = loop.latch; block >= loop.header; --block) {
      if (program.blocks[block].branch_site != 0) return program.blocks[block].branch_site;
    }
  }
  return 0;
}

const Instruction& BlockRunner::awaited(const Warp& warp) const {
  return plan_.blocks[warp.block].code[warp.next_instruction - (warp.halt == Halt::AtBarrier)];
}

bool BlockRunner::pass_barriers() {
  bool passed = false;
  const size_t count = whole_warps_ / volume(facts_.launch.cluster);
  for (int rank = 0; rank < volume(facts_.launch.cluster); ++rank) {
    bool some = false;
    bool all = true;
    bool from_anywhere = false;
    for (size_t i = 0; i < warps_.size(); ++i) {
      if (warps_[i].rank != rank || warps_[i].finished()) continue;
      some = true;
      all &= warps_[i].halt == Halt::AtBarrier;
      if (warps_[i].halt != Halt::AtBarrier) continue;
      const auto gathering = static_cast<Gathering>(awaited(warps_[i]).imm);
      from_anywhere |= gathering != Gathering::OnePlace;
      if (gathering == Gathering::AnyLanes && has_lanes_on_their_way(plan_, warps_[i]))
        return part_lanes(i);
    }
    if (!some || !all) continue;
    if (detail_.every_warp && warps_.size() == whole_warps_)
      sync_.check_barrier(std::span(warps_).subspan(rank * count, count), from_anywhere);
    for (Listener* listener : listeners_) listener->on_barrier(rank);
    ordering_.meet_block(rank);
    ++phase_;
    for (Warp& warp : warps_) {
      if (warp.rank != rank) continue;
      warp.finished_earlier = warp.finished();
      warp.phase = phase_;
      if (!warp.finished()) warp.halt = Halt::None;
    }
    passed = true;
  }
  return passed;
}

// Lets the lanes that wait behind a halted warp's active ones go on by themselves.
bool BlockRunner::part_lanes(size_t index) {
  Warp& warp = warps_[index];
  LaneMask rest = 0;
  for (const BlockState& block : warp.blocks) rest |= block.waiting & ~warp.active;
  if (warp.finished() || rest == 0) return false;
  Warp other = warp;
  other.own_registers.assign(warp.registers.begin(), warp.registers.end());
  other.registers = other.own_registers;
  for (BlockState& block : other.blocks) block.waiting &= rest;
  for (BlockState& block : warp.blocks) block.waiting &= ~rest;
  other.lanes = rest;
  warp.lanes &= ~rest;
  other.active = 0;
  other.halt = Halt::None;
  warps_.push_back(std::move(other));
  return true;
}

// Makes one warp again of its parts that have halted at one place.
bool BlockRunner::rejoin_lanes() {
  const size_t before = warps_.size();
  const auto place = [](const Warp& warp) {
    return std::tuple(warp.id, warp.halt, warp.block, warp.next_instruction);
  };
  for (size_t i = warps_.size(); i-- > whole_warps_;) {
    const Warp& part = warps_[i];
    Warp& warp = *std::ranges::find(warps_, place(part), place);
    if (&warp == &part || part.halt == Halt::None) continue;
    for (size_t reg = 0; reg < warp.registers.size(); ++reg)
      blend(warp.registers[reg], part.registers[reg], part.lanes, 0);
    for (size_t block = 0; block < warp.blocks.size(); ++block) {
      warp.blocks[block].waiting |= part.blocks[block].waiting;
      warp.blocks[block].unsure_lanes.add(part.blocks[block].unsure_lanes, part.lanes);
      warp.blocks[block].settled.add(part.blocks[block].settled, part.lanes);
    }
    warp.unsure_lanes.add(part.unsure_lanes, part.active);
    warp.active |= part.active;
    warp.lanes |= part.lanes;
    warps_.erase(warps_.begin() + static_cast<ptrdiff_t>(i));
  }
  return warps_.size() != before;
}

// Nothing can run. Takes the mildest step that may change that.
void BlockRunner::end_stall(int& failed_polls) {
  if (barriers_.settle_unknown_copies()) return;
  bool helped = false;
  for (size_t i = 0, count = warps_.size(); i < count; ++i) helped |= part_lanes(i);
  const auto let_pass = [&](auto is_meant) {
    for (Warp& warp : warps_) {
      warp.gives_up = is_meant(warp);
      helped |= warp.gives_up;
    }
  };
  if (!helped) let_pass([](const Warp& warp) { return warp.halt == Halt::AtWarpSync; });
  if (!helped && failed_polls++ < kMostFailedPolls) {
    let_pass([&](const Warp& warp) {
      return warp.halt == Halt::AtWait && decoded(awaited(warp).imm).polls;
    });
  }
  if (helped) return;
  std::vector<const Warp*> waiting;
  for (const Warp& warp : warps_) {
    if (!warp.finished()) waiting.push_back(&warp);
  }
  barriers_.report_deadlock(waiting);
}

}  // namespace warpsight
