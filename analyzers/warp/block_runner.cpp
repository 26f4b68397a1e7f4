#include "analyzers/warp/block_runner.h"

namespace warpsight {
namespace {

// A loop whose exit depends on unknown data is left after this many iterations.
constexpr int kGuessedIterations = 3;

void update_weight(Warp& warp) {
  warp.weight = warp.base_weight;
  for (const int loop : warp.open_loops) warp.weight *= warp.loops[loop].sampler.weight();
}

// Lanes of `both` came by an earlier edge too, so they stay known only if the two agree.
void blend(Value& to, const Value& from, LaneMask lanes, LaneMask both) {
  LaneMask known = (to.known & ~lanes) | (from.known & lanes & (to.known | ~both));
  for_each_lane(lanes, [&](int lane) {
    if ((both >> lane & 1) != 0 && to.lanes[lane] != from.lanes[lane]) known &= ~(1U << lane);
    to.lanes[lane] = from.lanes[lane];
  });
  to.known = known;
  to.taint |= from.taint;
  to.wrapped &= ~lanes;
  to.top_bit &= ~lanes;
}

bool is_one_run(LaneMask lanes, LaneMask others) {
  const LaneMask span = kAllLanes >> std::countl_zero(lanes) & kAllLanes << std::countr_zero(lanes);
  return (span & others) == 0;
}

}  // namespace

void Tally::add(const Tally& other, double weight) {
  for (size_t i = 0; i < accesses.size(); ++i) accesses[i].add(other.accesses[i], weight);
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (const auto count : {&BlockCounts::runs, &BlockCounts::lanes, &BlockCounts::divergent,
                             &BlockCounts::interleaved, &BlockCounts::guessed}) {
      blocks[i].*count += weight * other.blocks[i].*count;
    }
  }
  signature += other.signature * static_cast<uint64_t>(2 * weight);
}

BlockRunner::BlockRunner(const KernelPlan& plan, const RunDetail& detail, LaunchFacts& facts)
    : plan_(plan),
      program_(*plan.program),
      detail_(detail),
      facts_(facts),
      faults_(facts),
      memory_(plan, facts.launch),
      races_(plan, plan.uses_shared ? shared_window_bytes(program_, facts.launch) : 0, faults_),
      sync_(plan, races_, faults_),
      accesses_(plan, facts, races_, faults_),
      visits_(plan.blocks.size()) {
  const auto threads = static_cast<int>(volume(facts.launch.block));
  const int count = (threads + 31) / 32;
  detail_.every_warp |= count <= 2;
  judges_sync_ = detail_.every_warp && plan.judges_sync;
  if (plan.polling_site != kNone) {
    faults_.gap(GapKind::Synchronization, plan.polling_site,
                "a loop that waits on shared memory is not modelled");
  }
  thread_indices_.resize(count);
  for (int index = 0; index < count; ++index) {
    if (!detail_.every_warp && index != 0 && index != count - 1) continue;
    Warp& warp = warps_.emplace_back();
    warp.index = index;
    warp.base_weight = detail_.every_warp || index != 0 ? 1 : count - 1;
    warp.lanes = static_cast<LaneMask>(low_bits(std::min(32, threads - index * 32)));
    warp.loops.resize(plan.loops.size());
    for (int lane = 0; lane < 32; ++lane) {
      const Dim3 thread = faults_.thread(index * 32 + lane).thread;
      for (int axis = 0; axis < 3; ++axis) thread_indices_[index][axis][lane] = thread[axis];
    }
  }
  // Without barriers each warp runs to its end, so all can use the same registers.
  const size_t files = plan.has_barrier ? warps_.size() : 1;
  registers_.resize(files * plan.registers);
  for (size_t i = 0; i < warps_.size(); ++i) {
    warps_[i].registers = std::span(registers_).subspan(i % files * plan.registers, plan.registers);
    if (i >= files) continue;
    for (const auto& [reg, value] : plan.constants) warps_[i].registers[reg].fill(value);
  }
}

bool BlockRunner::run(const Dim3& block, int64_t step_limit, Tally& tally) {
  block_ = block;
  step_limit_ = step_limit;
  tally_ = &tally;
  faults_.start_block(block);
  memory_.start_block();
  races_.start_block();
  sync_.start_block();
  if (!judges_sync_) races_.stop();
  for (Warp& warp : warps_) start_warp(warp);
  while (true) {
    ++phase_;
    bool whole = true;
    for (Warp& warp : warps_) {
      warp.finished_earlier = warp.finished;
      if (detail_.warp_steps > 0)
        step_limit_ = std::min(step_limit, facts_.steps + detail_.warp_steps);
      whole &= warp.finished || run_warp(warp);
      if (!whole && detail_.warp_steps == 0) return false;
    }
    if (!whole) return false;
    facts_.used_data |= memory_.used_stand_in();
    if (std::ranges::all_of(warps_, &Warp::finished)) {
      races_.barrier();
      return true;
    }
    if (judges_sync_) sync_.check_barrier(warps_, phase_);
    races_.barrier();
  }
}

void BlockRunner::start_warp(Warp& warp) {
  warp.blocks.assign(plan_.blocks.size(), {});
  warp.blocks[0].waiting = warp.lanes;
  warp.open_loops.clear();
  warp.block = 0;
  warp.active = warp.perhaps_gone = 0;
  warp.weight = warp.base_weight;
  warp.skipped_barrier_iterations = 0;
  warp.finished = false;
}

// Runs to the next barrier or to the end.
bool BlockRunner::run_warp(Warp& warp) {
  while (warp.active != 0 || enter_next_block(warp)) {
    if (facts_.steps > step_limit_) return false;
    const std::vector<Instruction>& code = plan_.blocks[warp.block].code;
    while (warp.next_instruction < code.size() && warp.active != 0) {
      const Instruction& instruction = code[warp.next_instruction++];
      if (instruction.op == Op::Barrier) return true;
      execute(instruction, warp);
    }
    if (warp.active != 0) branch(warp);
    warp.active = 0;
  }
  warp.finished = true;
  accesses_.finish_warp(warp.index);
  return true;
}

bool BlockRunner::enter_next_block(Warp& warp) {
  const auto count = static_cast<int>(warp.blocks.size());
  while (warp.block < count && warp.blocks[warp.block].waiting == 0) ++warp.block;
  if (warp.block == count) return false;

  while (!warp.open_loops.empty() && program_.loops[warp.open_loops.back()].latch < warp.block) {
    warp.open_loops.pop_back();
    update_weight(warp);
  }
  const PlannedBlock& block = plan_.blocks[warp.block];
  if (block.heads_loop != kNone &&
      (warp.open_loops.empty() || warp.open_loops.back() != block.heads_loop)) {
    LoopState& loop = warp.loops[block.heads_loop];
    loop.sampler.start();
    loop.guesses = 0;
    loop.guessed = loop.assumed_trips = false;
    warp.open_loops.push_back(block.heads_loop);
  }
  BlockState& state = warp.blocks[warp.block];
  warp.active = std::exchange(state.waiting, 0);
  warp.doubts = std::exchange(state.doubts, {});
  warp.doubts.remove(state.settled);
  state.settled.remove(Doubts::all(warp.active));
  warp.doubts.maybe |= warp.perhaps_gone;
  visits_[warp.block].ran = true;
  state.visits = std::exchange(state.phase, phase_) == phase_ ? state.visits + 1 : 1;
  warp.next_instruction = 0;

  const int lanes = std::popcount(warp.active);
  facts_.steps += static_cast<int64_t>(block.code.size()) + 1;
  tally_->blocks[warp.block].runs += warp.weight;
  tally_->blocks[warp.block].lanes += warp.weight * lanes;
  tally_->signature += scramble(warp.block * 64 + lanes) * static_cast<uint64_t>(warp.weight * 16);
  return true;
}

void BlockRunner::read_special(const Instruction& instruction, const Warp& warp, Value& out) const {
  const ConcreteLaunch& launch = facts_.launch;
  const auto axis = static_cast<size_t>(instruction.imm % 3);
  const auto special = static_cast<SpecialRegister>(instruction.imm);
  const uint8_t grid_taint = launch.grid_known ? 0 : kStandIn;
  if (special < SpecialRegister::BlockIdx) {
    out.lanes = thread_indices_[warp.index][axis];
    out.reset(kAllLanes, kThreadIdx);
  } else if (special < SpecialRegister::BlockDim) {
    out.fill(block_[axis], kBlockIdx | grid_taint);
  } else if (special < SpecialRegister::GridDim) {
    out.fill(launch.block[axis], launch.block_known ? 0 : kStandIn);
  } else if (special < SpecialRegister::LaneId) {
    out.fill(launch.grid[axis], grid_taint);
  } else if (special == SpecialRegister::LaneId) {
    for (uint64_t lane = 0; lane < 32; ++lane) out.lanes[lane] = lane;
    out.reset(kAllLanes, kThreadIdx);
  } else if (special == SpecialRegister::WarpId) {
    out.fill(warp.index, kThreadIdx);
  } else if (special == SpecialRegister::ActiveMask) {
    out.fill(warp.active, (warp.doubts.maybe & warp.active) != 0 ? kData : 0);
  } else {
    out.fill(launch.dynamic_shared_bytes, launch.shared_known ? 0 : kStandIn);
  }
}

void BlockRunner::leave(const Instruction& exit, Warp& warp) {
  const Value& condition = warp.registers[exit.a];
  const LaneMask unsure = (condition.taint & kData) != 0 ? kAllLanes : ~condition.known;
  warp.perhaps_gone |= warp.active & unsure;
  warp.doubts.maybe |= warp.perhaps_gone;
  if ((condition.taint & kStandIn) != 0) warp.doubts.guessed = warp.doubts.assumed = kAllLanes;
  const LaneMask leaving = warp.active & condition.nonzero() & ~unsure;
  warp.active &= ~leaving;
  tally_->signature += std::popcount(leaving);
  visits_[warp.block].taint |= condition.taint;
}

void BlockRunner::execute(const Instruction& instruction, Warp& warp) {
  const Value& a = warp.registers[instruction.a];
  const Value& b = warp.registers[instruction.b];
  const Value& c = warp.registers[instruction.c];
  Value& out = warp.registers[instruction.dst];
  switch (instruction.op) {
    case Op::Special: return read_special(instruction, warp, out);
    case Op::Access: return accesses_.record(instruction, warp, tally_->accesses[instruction.imm]);
    case Op::Exit: return leave(instruction, warp);
    case Op::Read: return memory_.read(instruction, warp.index, a, warp.active, out);
    case Op::Write:
    case Op::Clobber:
      return memory_.write(instruction, warp.index, a, b, warp.active, warp.doubts.maybe);
    case Op::Shuffle: {
      shuffle(static_cast<ShuffleMode>(instruction.imm), a, b, c, warp.active, out);
      // A broadcast makes lanes agree even on what is unknown.
      const bool broadcast = static_cast<ShuffleMode>(instruction.imm) == ShuffleMode::Index &&
                             b.is_uniform(warp.active) && c.lanes[0] >> 8 == 0;
      if (broadcast && (out.known & warp.active) == 0)
        memory_.stand_in(instruction, 0, out.lanes[std::countr_zero(warp.active)], 0, out);
      return;
    }
    case Op::Ballot: {
      const bool sure = (warp.active & (~a.known | warp.doubts.maybe)) == 0;
      const LaneMask votes = (a.nonzero() | (plan_.all_stored_values ? 0 : ~a.known)) & warp.active;
      for (int lane = 0; lane < 32; ++lane) out.lanes[lane] = votes & b.lanes[lane];
      return out.reset(b.known, a.taint | b.taint | (sure ? 0 : kData));
    }
    case Op::WarpSync: races_.warp_sync(warp.index); return sync_.check_mask(instruction, warp);
    case Op::Unknown:
      for (int lane = 0; lane < 32; ++lane) {
        out.lanes[lane] = unknown_lane(warp.index * 32 + lane, instruction.kind, instruction.bits);
      }
      if (!std::has_single_bit(warp.active)) return out.reset(0, 0);
      return memory_.stand_in(instruction, 0, out.lanes[std::countr_zero(warp.active)], 0, out);
    case Op::Opaque:
      compute(instruction, a, b, c, out);
      if (a.is_uniform(warp.active) && b.is_uniform(warp.active) && c.is_uniform(warp.active))
        memory_.stand_in(instruction, 0, out.lanes[std::countr_zero(warp.active)], out.taint, out);
      return;
    case Op::Copy:
    case Op::Add:
    case Op::Mul:
    case Op::Shl:
      compute(instruction, a, b, c, out);
      if (instruction.bits == 32) accesses_.check_overflow(instruction, warp, out);
      return;
    default: return compute(instruction, a, b, c, out);
  }
}

void BlockRunner::branch(Warp& warp) {
  const int index = warp.block;
  const PlannedBlock& block = plan_.blocks[index];
  if (block.taken.target == kNone) return;
  if (block.not_taken.target == kNone) return follow(warp, block.taken, warp.active);

  const Block& source = program_.blocks[index];
  const Value& condition = warp.registers[block.condition];
  const bool on_data = (condition.taint & kData) != 0;
  const bool on_stand_in = (condition.taint & kStandIn) != 0;
  const LaneMask unsure = warp.active & (on_data ? kAllLanes : ~condition.known);
  const LaneMask holds = condition.nonzero();
  LaneMask taken = (warp.active & holds) | unsure;
  LaneMask not_taken = (warp.active & ~holds) | unsure;

  Visits& visits = visits_[index];
  visits.went[1] |= taken != 0;
  visits.went[0] |= not_taken != 0;
  visits.taint |= condition.taint | ((unsure & ~condition.known) != 0 ? kThreadIdx : 0);
  if (unsure == 0 && taken != 0 && not_taken != 0) {
    BlockCounts& counts = tally_->blocks[index];
    counts.divergent += warp.weight;
    if (!is_one_run(taken, not_taken) && !is_one_run(not_taken, taken)) {
      counts.interleaved += warp.weight;
    }
  }
  Doubts raised{unsure, unsure & ~condition.known, 0, on_stand_in ? warp.active : 0};
  if ((condition.taint & kThreadIdx) != 0 && !block.ordered_test) raised.scattered = unsure;
  if (on_stand_in && (condition.taint & (kThreadIdx | kBlockIdx)) == kThreadIdx) {
    raised.assumed = warp.active;
  }
  raised.remove(warp.doubts);
  warp.doubts.add(raised, kAllLanes);
  if (source.join != kNone) warp.blocks[source.join].settled.add(raised, kAllLanes);

  if (block.leaves_loop) {
    LoopState& state = warp.loops[source.loop];
    state.assumed_trips |= on_stand_in;
    state.guessed |= unsure != 0;
    if (unsure != 0 && state.guesses >= kGuessedIterations) {
      const Loop& loop = program_.loops[source.loop];
      const bool taken_stays =
          block.taken.target >= loop.header && block.taken.target <= loop.latch;
      (taken_stays ? taken : not_taken) &= ~unsure;
      tally_->blocks[index].guessed += warp.weight;
      lose_iterations(warp, plan_.loops[source.loop]);
    }
  }
  // A back edge overwrites what an exit edge reads, so it goes last.
  if (block.taken.target > index) follow(warp, block.taken, std::exchange(taken, 0));
  follow(warp, block.not_taken, not_taken);
  follow(warp, block.taken, taken);
}

void BlockRunner::follow(Warp& warp, const Edge& edge, LaneMask lanes) {
  if (lanes == 0) return;
  BlockState& target = warp.blocks[edge.target];
  const LaneMask waiting = std::exchange(target.waiting, target.waiting | lanes);
  target.doubts.add(warp.doubts, lanes);
  if (edge.target <= warp.block) {
    moving_.clear();
    for (const Move& move : edge.moves) moving_.push_back(warp.registers[move.src]);
    for (size_t i = 0; i < moving_.size(); ++i) warp.registers[edge.moves[i].dst] = moving_[i];
    warp.block = edge.target;
    return repeat_loop(warp, plan_.blocks[edge.target].heads_loop, lanes);
  }
  for (const Move& move : edge.moves) {
    if (waiting == 0) {
      warp.registers[move.dst] = warp.registers[move.src];
    } else {
      blend(warp.registers[move.dst], warp.registers[move.src], lanes, lanes & waiting);
    }
  }
}

void BlockRunner::repeat_loop(Warp& warp, int index, LaneMask lanes) {
  const PlannedLoop& loop = plan_.loops[index];
  LoopState& state = warp.loops[index];
  if (std::exchange(state.guessed, false)) ++state.guesses;
  // That these values are ever reached rests on the stand-in that bounds the loop.
  if (state.assumed_trips) {
    for (const Carried& carried : loop.carried) warp.registers[carried.reg].taint |= kStandIn;
  }
  const double weight = state.sampler.weight();
  const int64_t skipped = state.sampler.next_iteration(loop, detail_.loops, warp.registers, lanes);
  if (state.sampler.weight() != weight) update_weight(warp);
  if (skipped == 0) return;
  facts_.sampled = true;
  lose_iterations(warp, loop);
  races_.warp_sync(warp.index);
  if (loop.has_barrier) {
    races_.skip_barriers(warp.index);
    warp.skipped_barrier_iterations += skipped;
  }
}

void BlockRunner::lose_iterations(const Warp& warp, const PlannedLoop& loop) {
  if (loop.writes_local) memory_.forget_local(warp.index);
  if (!loop.writes_shared) return;
  memory_.forget_shared();
  races_.miss_writes();
}

}  // namespace warpsight
