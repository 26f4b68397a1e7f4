#include "analyzers/warp/sync_checker.h"

namespace warpsight {
namespace {

// Calls `visit(block, lanes)` for the lanes of `warp` that wait elsewhere than where it runs.
template <class Visit>
void for_each_waiting(const Warp& warp, Visit visit) {
  if (warp.active == warp.lanes) return;
  for (size_t block = warp.block + 1; block < warp.blocks.size(); ++block) {
    const LaneMask lanes = warp.blocks[block].waiting & ~warp.active;
    if (lanes != 0) visit(static_cast<int>(block), lanes);
  }
}

bool is_certain(const Warp& warp) { return (warp.active & warp.unsure_lanes.maybe) == 0; }

}  // namespace

int SyncChecker::common_join(int a, int b) const {
  const auto& blocks = plan_.program->blocks;
  for (size_t turns = 0; a != b && a != kNone && b != kNone && turns < 2 * blocks.size(); ++turns) {
    int& earlier = a < b ? a : b;
    earlier = blocks[earlier].join;
  }
  return a == b ? a : kNone;
}

// Whether lanes at `waiting_block` go round `block` to work that follows it, rather than leave.
bool SyncChecker::bypasses(int waiting_block, int block) const {
  const int join = common_join(waiting_block, block);
  return join != kNone && !plan_.blocks[join].only_exits;
}

// Whether a finished warp ran, since the last barrier, work that follows `block`.
bool SyncChecker::went_past(const Warp& warp, int block) const {
  const KernelProgram& program = *plan_.program;
  int loop_end = block;
  for (int loop = program.blocks[block].loop; loop != kNone; loop = program.loops[loop].parent) {
    loop_end = program.loops[loop].latch;
  }
  for (int join = program.blocks[block].join; join > block; join = program.blocks[join].join) {
    // Within a loop, one visit is the end of the iteration in which the warp last met the rest.
    const BlockState& state = warp.blocks[join];
    const bool visited = state.phase == warp.phase && state.visits > (join <= loop_end ? 1U : 0U);
    if (visited && !plan_.blocks[join].only_exits) return true;
    block = join;
  }
  return false;
}

int SyncChecker::barrier_site(const Warp& warp) const {
  return plan_.blocks[warp.block].code[warp.next_instruction - 1].site;
}

void SyncChecker::skipped(const Warp& waiting, int other_thread, bool certain, int other_site) {
  if (in_step_ && certain && is_certain(waiting)) {
    faults_.add({.kind = FaultKind::SkippedBarrier,
                 .site = barrier_site(waiting),
                 .other_site = other_site,
                 .thread = faults_.thread(waiting.thread(waiting.active), waiting.rank),
                 .other = faults_.thread(other_thread, waiting.rank)});
    if (plan_.uses_shared) {
      faults_.gap(GapKind::RaceCheck, barrier_site(waiting),
                  "races were not sought past this barrier, which not all threads reach");
    }
  } else if (in_step_) {
    faults_.gap(
        GapKind::RaceCheck, barrier_site(waiting),
        "whether all threads reach this barrier is not known, and races were not sought past it");
  }
  in_step_ = false;
  ordering_.lose();
}

void SyncChecker::note_exit(const Warp& waiting, int thread) {
  if (races_) races_->note_exit(barrier_site(waiting), faults_.thread(thread, waiting.rank));
}

void SyncChecker::check_barrier(std::span<const Warp> warps, bool from_anywhere) {
  if (ordering_.is_lost()) return;
  const Warp& first = *std::ranges::find(warps, false, &Warp::finished);
  for (const Warp& warp : warps) {
    if (!in_step_) return;
    if (warp.finished_earlier) continue;
    if (!warp.finished() && (warp.active & warp.unsure_lanes.scattered) != 0) {
      faults_.gap(GapKind::RaceCheck, barrier_site(warp),
                  "loaded data decides which threads reach this barrier");
    }
    if (warp.skipped_barrier_iterations != first.skipped_barrier_iterations) {
      skipped(first, 0, false);
    } else if (warp.finished() && went_past(warp, first.block)) {
      skipped(first, warp.thread(warp.lanes), true);
    } else if (warp.finished()) {
      if (is_certain(first)) note_exit(first, warp.thread(warp.lanes));
    } else if (warp.block != first.block || warp.next_instruction != first.next_instruction) {
      // Where warps have roles, each role has its own line for the one barrier.
      if ((from_anywhere || plan_.has_counted) && (warp.active & warp.unsure_lanes.split) == 0)
        continue;
      skipped(first, warp.thread(warp.active), is_certain(warp), barrier_site(warp));
    } else {
      for_each_waiting(warp, [&](int block, LaneMask lanes) {
        const bool certain = (lanes & warp.blocks[block].unsure_lanes.maybe) == 0;
        if (plan_.blocks[block].reaches_barrier || bypasses(block, warp.block)) {
          skipped(warp, warp.thread(lanes), certain);
        } else if (certain && is_certain(warp)) {
          note_exit(warp, warp.thread(lanes));
        }
      });
    }
  }
}

// A reduction's last lanes may read past the mask, as their results are never looked at.
void SyncChecker::check_shuffle(const Instruction& instruction, const Warp& warp) {
  const auto mode = static_cast<ShuffleMode>(instruction.imm / 4);
  const Value& masks = warp.registers[instruction.a];
  const Value& source = warp.registers[instruction.b];
  const Value& clamp = warp.registers[instruction.c];
  const auto is_sure = [&](const Value& value) {
    return (warp.active & ~value.known) == 0 && (value.taint & (kData | kStandIn)) == 0;
  };
  if (!is_sure(clamp)) return;
  const auto report = [&](FaultKind kind, int lane, int other, int64_t value) {
    faults_.add({.kind = kind,
                 .site = instruction.site,
                 .thread = faults_.thread(warp.thread(1U << lane), warp.rank),
                 .other = faults_.thread(warp.thread(1U << other), warp.rank),
                 .value = value});
  };
  const int first = std::countr_zero(warp.active);
  const int64_t width = 32 - (to_signed(clamp.lanes[first], 32) >> 8);
  if (width < 1 || width > 32 || !std::has_single_bit(static_cast<uint64_t>(width)))
    return report(FaultKind::ShuffleWidth, first, first, width);
  if (static_cast<Meeting>(instruction.imm % 4) != Meeting::UsedShuffle || !is_sure(source) ||
      masks.lanes[first] == kAllLanes) {
    return;
  }
  const LaneMask readers = mode == ShuffleMode::Down ? 1U << first
                           : mode == ShuffleMode::Up ? std::bit_floor(warp.active)
                                                     : warp.active;
  for_each_lane(readers, [&](int lane) {
    const int from = shuffle_source(mode, lane, source.lanes[lane], clamp.lanes[lane]);
    if ((masks.lanes[lane] >> from & 1) == 0 && (masks.lanes[lane] >> lane & 1) != 0)
      report(FaultKind::SourceNotInMask, lane, from, static_cast<int64_t>(masks.lanes[lane]));
  });
}

void SyncChecker::check_mask(const Instruction& instruction, const Warp& warp) {
  const Value& masks = warp.registers[instruction.a];
  if ((warp.active & ~masks.known) != 0 || (masks.taint & kData) != 0 || !is_certain(warp)) return;
  const auto report = [&](FaultKind kind, int lane, LaneMask others) {
    faults_.add({.kind = kind,
                 .site = instruction.site,
                 .thread = faults_.thread(warp.thread(1U << lane), warp.rank),
                 .other = faults_.thread(warp.thread(others), warp.rank),
                 .value = static_cast<int64_t>(masks.lanes[lane]),
                 .limit = static_cast<int64_t>(masks.lanes[std::countr_zero(others)])});
  };
  if (static_cast<Meeting>(instruction.imm % 4) >= Meeting::Shuffle)
    check_shuffle(instruction, warp);
  for_each_lane(masks.is_uniform(warp.active) ? 0 : warp.active, [&](int lane) {
    const LaneMask differing =
        lanes_outside(masks.lanes, masks.lanes[lane], 0) & warp.active & masks.lanes[lane];
    if (differing != 0) report(FaultKind::MasksDiffer, lane, differing);
  });
  for_each_lane(warp.active, [&](int lane) {
    if ((masks.lanes[lane] >> lane & 1) == 0) report(FaultKind::LaneNotInMask, lane, warp.active);
  });
  const int lane = std::countr_zero(warp.active);
  for_each_waiting(warp, [&](int block, LaneMask lanes) {
    const LaneMask absent = lanes & masks.lanes[lane] & ~warp.blocks[block].unsure_lanes.maybe;
    if (absent == 0 || !bypasses(block, warp.block)) return;
    // Since sm_70, lanes may meet from different arms of a branch, or at a later __syncwarp.
    const bool other_arm = common_join(block, warp.block) != block;
    if (plan_.blocks[block].reaches_warp_sync && (other_arm || instruction.imm == 0)) return;
    report(FaultKind::LaneAbsent, lane, absent);
  });
}

}  // namespace warpsight
