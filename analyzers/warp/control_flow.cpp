// The part of Interpreter that moves lanes between blocks and round loops.
#include "analyzers/warp/interpreter.h"

namespace warpsight {
namespace {

// A loop whose exit depends on unknown data is left after this many iterations.
constexpr int kGuessedIterations = 3;

void update_weight(Warp& warp) {
  warp.weight = warp.base_weight;
  for (const int loop : warp.open_loops) warp.weight *= warp.loops[loop].sampler.weight();
}

bool is_one_run(LaneMask lanes, LaneMask others) {
  const LaneMask span = kAllLanes >> std::countl_zero(lanes) & kAllLanes << std::countr_zero(lanes);
  return (span & others) == 0;
}

}  // namespace

void Interpreter::start(Warp& warp) const {
  warp.blocks.assign(plan_.blocks.size(), {});
  warp.blocks[0].waiting = warp.lanes;
  warp.open_loops.clear();
  warp.block = 0;
  warp.active = warp.perhaps_gone = 0;
  warp.weight = warp.base_weight;
  warp.skipped_barrier_iterations = 0;
  warp.halt = Halt::None;
  warp.finished_earlier = warp.gives_up = false;
}

bool Interpreter::enter_next_block(Warp& warp) {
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
    loop.turn = 1;
    loop.guesses = 0;
    loop.guessed = loop.assumed_trips = false;
    warp.open_loops.push_back(block.heads_loop);
  }
  BlockState& state = warp.blocks[warp.block];
  warp.active = std::exchange(state.waiting, 0);
  warp.unsure_lanes = std::exchange(state.unsure_lanes, {});
  warp.unsure_lanes.remove(state.settled);
  state.settled.remove(UnsureLanes::all(warp.active));
  warp.unsure_lanes.maybe |= warp.perhaps_gone;
  warp.unsure_lanes.split |= warp.perhaps_gone;
  visits_[warp.block].ran = true;
  state.visits = std::exchange(state.phase, warp.phase) == warp.phase ? state.visits + 1 : 1;
  warp.next_instruction = 0;

  const int lanes = std::popcount(warp.active);
  at_.facts.steps += static_cast<int64_t>(block.code.size()) + 1;
  warp.work->blocks[warp.block].runs += warp.weight;
  warp.work->blocks[warp.block].lanes += warp.weight * lanes;
  warp.work->signature +=
      scramble(warp.block * 64 + lanes) * static_cast<uint64_t>(warp.weight * 16);
  return true;
}

void Interpreter::leave(Warp& warp, LaneMask lanes) {
  at_.ordering.leave(warp, lanes);
  parts_.barriers.note_exit();
}

void Interpreter::exit(const Instruction& exit, Warp& warp) {
  const Value& condition = warp.registers[exit.a];
  const LaneMask unsure = condition.unsure();
  warp.perhaps_gone |= warp.active & unsure;
  warp.unsure_lanes.split |= warp.perhaps_gone;
  warp.unsure_lanes.maybe |= warp.perhaps_gone;
  if ((condition.taint & kStandIn) != 0)
    warp.unsure_lanes.guessed = warp.unsure_lanes.assumed = kAllLanes;
  const LaneMask leaving = warp.active & condition.nonzero() & ~unsure;
  warp.active &= ~leaving;
  leave(warp, leaving & ~warp.unsure_lanes.maybe);
  warp.work->signature += std::popcount(leaving);
  visits_[warp.block].taint |= condition.taint;
}

void Interpreter::take_one_way(const Warp& warp, int site) {
  at_.faults.gap(GapKind::UnreachedCode, site,
                 "loaded data decides this branch, and only one of its ways was followed");
  parts_.barriers.note_guess();
  // The other way may have written anything.
  if (warp.unsure_lanes.maybe != 0) return;
  for (Listener* listener : parts_.listeners)
    listener->on_lost_iterations({.writes_shared = true, .writes_global = true});
}

void Interpreter::branch(Warp& warp) {
  const int index = warp.block;
  const PlannedBlock& block = plan_.blocks[index];
  if (block.taken.target == kNone) return;
  if (block.not_taken.target == kNone) return follow(warp, block.taken, warp.active);

  const Block& source = program_.blocks[index];
  const Value& condition = warp.registers[block.condition];
  const bool on_data = (condition.taint & kData) != 0;
  const bool on_stand_in = (condition.taint & kStandIn) != 0;
  // Running both arms would upset what barriers count, so there the stand-in chooses one.
  const bool chosen = on_data && block.guards_counted && (warp.active & ~condition.known) == 0;
  const LaneMask unsure = chosen ? 0 : warp.active & condition.unsure();
  if (chosen) take_one_way(warp, source.branch_site);
  if (unsure != 0 && block.guards_bare_barrier) {
    at_.faults.gap(GapKind::RaceCheck, source.branch_site,
                   "unknown data decides whether a barrier is skipped, and it was taken not to be");
  }
  const LaneMask holds = condition.nonzero();
  if (parts_.unwritten) {
    parts_.unwritten->use(condition, warp.active & ~warp.unsure_lanes.maybe, source.branch_site,
                          Cause::Branch);
  }
  LaneMask taken = (warp.active & holds) | unsure;
  LaneMask not_taken = (warp.active & ~holds) | unsure;

  Visits& visits = visits_[index];
  visits.went[1] |= taken != 0;
  visits.went[0] |= not_taken != 0;
  visits.taint |= condition.taint | ((unsure & ~condition.known) != 0 ? kThreadIdx : 0);
  if (unsure == 0 && taken != 0 && not_taken != 0) {
    BlockCounts& counts = warp.work->blocks[index];
    counts.divergent += warp.weight;
    if (!is_one_run(taken, not_taken) && !is_one_run(not_taken, taken)) {
      counts.interleaved += warp.weight;
    }
  }
  if (unsure != 0 && !block.leaves_loop) warp.work->blocks[index].both_ways += warp.weight;
  UnsureLanes raised{unsure, unsure & ~condition.known, 0, on_stand_in ? warp.active : 0};
  if ((condition.taint & kThreadIdx) != 0 && !block.ordered_test) raised.scattered = unsure;
  if (on_stand_in && (condition.taint & (kThreadIdx | kBlockIdx)) == kThreadIdx) {
    raised.assumed = warp.active;
  }
  // A block that leaves as one does nothing further, so what it does if it stays can be judged.
  const bool as_one = (condition.taint & kThreadIdx) == 0 && raised.scattered == 0 &&
                      source.loop == kNone &&
                      (plan_.blocks[block.taken.target].only_exits ||
                       plan_.blocks[block.not_taken.target].only_exits);
  if (!as_one) raised.split = unsure;
  if (chosen) raised.maybe = warp.active;
  raised.remove(warp.unsure_lanes);
  warp.unsure_lanes.add(raised, kAllLanes);
  if (source.join != kNone) warp.blocks[source.join].settled.add(raised, kAllLanes);

  if (block.leaves_loop) {
    LoopState& state = warp.loops[source.loop];
    state.assumed_trips |= on_stand_in;
    const LaneMask guessed = chosen ? warp.active : unsure;
    state.guessed |= guessed != 0;
    if (guessed != 0 && state.guesses >= kGuessedIterations) {
      const Loop& loop = program_.loops[source.loop];
      const bool taken_stays =
          block.taken.target >= loop.header && block.taken.target <= loop.latch;
      (taken_stays ? taken : not_taken) &= ~guessed;
      (taken_stays ? not_taken : taken) |= guessed;
      warp.work->blocks[index].guessed += warp.weight;
      if (!chosen) lose_iterations(warp, plan_.loops[source.loop]);
    }
  }
  // A back edge overwrites what an exit edge reads, so it goes last.
  if (block.taken.target > index) follow(warp, block.taken, std::exchange(taken, 0));
  follow(warp, block.not_taken, not_taken);
  follow(warp, block.taken, taken);
}

void Interpreter::follow(Warp& warp, const Edge& edge, LaneMask lanes) {
  if (lanes == 0) return;
  BlockState& target = warp.blocks[edge.target];
  const LaneMask waiting = std::exchange(target.waiting, target.waiting | lanes);
  target.unsure_lanes.add(warp.unsure_lanes, lanes);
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

void Interpreter::repeat_loop(Warp& warp, int index, LaneMask lanes) {
  const PlannedLoop& loop = plan_.loops[index];
  LoopState& state = warp.loops[index];
  if (std::exchange(state.guessed, false)) ++state.guesses;
  // That these values are ever reached rests on the stand-in that bounds the loop.
  if (state.assumed_trips) {
    for (const Carried& carried : loop.carried) warp.registers[carried.reg].taint |= kStandIn;
  }
  const double weight = state.sampler.weight();
  const int64_t skipped = state.sampler.next_iteration(loop, sampling_, warp.registers, lanes);
  if (state.sampler.weight() != weight) update_weight(warp);
  state.turn += 1 + skipped;
  if (skipped == 0) return;
  at_.facts.sampled = true;
  lose_iterations(warp, loop);
  at_.ordering.meet(warp.id, kAllLanes);
  if (loop.has_barrier || loop.pipelined) at_.ordering.skip_iterations(warp.id);
  if (loop.has_barrier) warp.skipped_barrier_iterations += skipped;
}

void Interpreter::lose_iterations(const Warp& warp, const PlannedLoop& loop) {
  if (loop.writes_local) parts_.memory.forget_local(warp.id);
  if (loop.writes_shared) parts_.memory.forget_shared(warp.rank);
  for (Listener* listener : parts_.listeners) listener->on_lost_iterations(loop);
}

}  // namespace warpsight
