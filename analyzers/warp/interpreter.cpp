#include "analyzers/warp/interpreter.h"

#include <numeric>

namespace warpsight {

Interpreter::Interpreter(const Observatory& at, const Parts& parts, const LoopSampling& sampling)
    : at_(at),
      plan_(at.plan),
      program_(*at.plan.program),
      parts_(parts),
      sampling_(sampling),
      accesses_(at, parts.memory, parts.barriers, parts.listeners),
      visits_(plan_.blocks.size()),
      thread_indices_(at.ordering.warps_per_block()) {
  for (int thread = 0; thread < at.ordering.warps_per_block() * kWarpSize; ++thread) {
    const Dim3 place = at.faults.thread(thread, 0).thread;
    for (int axis = 0; axis < 3; ++axis)
      thread_indices_[thread / kWarpSize][axis][thread % kWarpSize] = place[axis];
  }
}

bool Interpreter::run(Warp& warp, int64_t step_limit) {
  warp.halt = Halt::None;
  while (warp.active != 0 || enter_next_block(warp)) {
    if (at_.facts.steps > step_limit) return false;
    const std::vector<Instruction>& code = plan_.blocks[warp.block].code;
    while (warp.next_instruction < code.size() && warp.active != 0) {
      warp.halt = execute(code[warp.next_instruction], warp);
      if (warp.halt <= Halt::AtBarrier) ++warp.next_instruction;
      if (warp.halt != Halt::None) return true;
    }
    if (warp.active != 0) branch(warp);
    warp.active = 0;
  }
  warp.halt = Halt::Finished;
  leave(warp, warp.lanes);
  for (Listener* listener : parts_.listeners) listener->on_warp_end(warp);
  return true;
}

Halt Interpreter::execute(const Instruction& instruction, Warp& warp) {
  switch (instruction.op) {
    case Op::Barrier: return Halt::AtBarrier;
    case Op::Sync: return operate(instruction, warp) ? Halt::None : Halt::AtWait;
    case Op::WarpSync: return meet(instruction, warp) ? Halt::None : Halt::AtWarpSync;
    case Op::Access: accesses_.run(instruction, warp); break;
    case Op::Exit: exit(instruction, warp); break;
    case Op::Write:
      if (parts_.unwritten) parts_.unwritten->carry(instruction, warp);
      parts_.values ? parts_.values->storage().write(instruction, warp)
                    : parts_.memory.write(instruction, warp);
      break;
    case Op::Perform: parts_.values->perform(instruction, warp); break;
    case Op::Increase:
    case Op::Clobber: parts_.memory.write(instruction, warp); break;
    default: evaluate(instruction, warp);
  }
  return Halt::None;
}

bool Interpreter::meet(const Instruction& instruction, Warp& warp) {
  const Value& masks = warp.registers[instruction.a];
  const bool known = (masks.unsure() & warp.active) == 0;
  const auto named = static_cast<LaneMask>(masks.lanes[std::countr_zero(warp.active)]);
  const LaneMask apart = at_.ordering.live(warp.id) & ~warp.lanes;
  if (known && (named & apart) != 0 && !std::exchange(warp.gives_up, false)) return false;

  if (static_cast<Meeting>(instruction.imm % 4) != Meeting::Sync) {
    at_.ordering.exchange(warp.id);
  } else if (!known || named == kAllLanes) {
    at_.ordering.meet(warp.id, kAllLanes);
  } else {
    for (LaneMask rest = warp.active; rest != 0;) {
      const auto group =
          static_cast<LaneMask>(masks.lanes[std::countr_zero(rest)]) | (rest & -rest);
      at_.ordering.meet(warp.id, group);
      rest &= ~group;
    }
  }
  if (apart == 0) parts_.sync.check_mask(instruction, warp);
  return true;
}

bool Interpreter::operate(const Instruction& instruction, Warp& warp) {
  const Operation operation = decoded(instruction.imm);
  const auto [lanes, unsure] = select_lanes(warp, instruction.c);
  if (lanes == 0) return true;
  const Value& operand = warp.registers[instruction.b];
  const uint64_t number = operand.lanes[std::countr_zero(lanes)];
  switch (operation.action) {
    case Action::Unmodelled: parts_.barriers.note_unmodelled(); break;
    case Action::Fence:
    case Action::ProxyFence: at_.ordering.fence(warp.id); break;
    case Action::GridBarrier: break;
    case Action::Allocate:
      warp.registers[instruction.dst].fill(
          std::exchange(columns_[warp.rank], (columns_[warp.rank] + number) % kTensorColumns));
      break;
    case Action::Commit:
    case Action::WaitGroups:
      // Taking it to run can only hide a race.
      if ((lanes & (unsure | warp.unsure_lanes.split | operand.unsure())) != 0) {
        constexpr std::string_view kWhy = "loaded data decides which groups are awaited";
        if (info_of(operation).counted) parts_.barriers.give_up(instruction.site, kWhy);
        at_.faults.gap(GapKind::RaceCheck, instruction.site, kWhy);
      }
      if (operation.action == Action::WaitGroups) {
        return at_.ordering.wait_groups(warp, lanes, operation.channel,
                                        (operand.unsure() & lanes) != 0 ? 0 : number);
      }
      at_.ordering.commit(warp, lanes, operation.channel);
      break;
    default: return parts_.barriers.operate(instruction, warp, lanes);
  }
  for (Listener* listener : parts_.listeners) listener->on_operation(operation, warp);
  return true;
}

void Interpreter::read_special(const Instruction& instruction, const Warp& warp, Value& out) const {
  const ConcreteLaunch& launch = at_.facts.launch;
  const auto axis = static_cast<size_t>(instruction.imm % 3);
  const auto special = static_cast<SpecialRegister>(instruction.imm);
  const uint8_t grid_taint = launch.grid_known ? 0 : kStandIn;
  if (special < SpecialRegister::BlockIdx) {
    out.lanes = thread_indices_[warp.index][axis];
    out.reset(kAllLanes, kThreadIdx);
  } else if (special < SpecialRegister::BlockDim) {
    out.fill(at_.faults.block(warp.rank)[axis], kBlockIdx | grid_taint);
  } else if (special < SpecialRegister::GridDim) {
    out.fill(launch.block[axis], launch.block_known ? 0 : kStandIn);
  } else if (special < SpecialRegister::LaneId) {
    out.fill(launch.grid[axis], grid_taint);
  } else if (special == SpecialRegister::LaneId) {
    for (uint64_t lane = 0; lane < kWarpSize; ++lane) out.lanes[lane] = lane;
    out.reset(kAllLanes, kThreadIdx);
  } else if (special == SpecialRegister::WarpId) {
    out.fill(warp.index, kThreadIdx);
  } else if (special == SpecialRegister::ActiveMask) {
    out.fill(warp.active, (warp.unsure_lanes.maybe & warp.active) != 0 ? kData : 0);
  } else if (special == SpecialRegister::DynamicSharedBytes) {
    out.fill(launch.dynamic_shared_bytes, launch.shared_known ? 0 : kStandIn);
  } else {
    out.fill(special == SpecialRegister::ClusterRank ? warp.rank : launch.cluster[axis],
             launch.cluster_known ? 0 : kStandIn);
  }
}

void Interpreter::evaluate(const Instruction& instruction, Warp& warp) {
  const Value& a = warp.registers[instruction.a];
  const Value& b = warp.registers[instruction.b];
  const Value& c = warp.registers[instruction.c];
  Value& out = warp.registers[instruction.dst];
  const auto agree_on_data = [&](uint8_t taint) {
    const LaneMask unwritten = out.unwritten;
    parts_.memory.stand_in(instruction, 0, out.lanes[std::countr_zero(warp.active)], taint, out);
    out.unwritten = unwritten;
  };
  switch (instruction.op) {
    case Op::Special: return read_special(instruction, warp, out);
    case Op::Evaluate: return parts_.values->evaluate(instruction, warp, out);
    case Op::Region:
      std::ranges::transform(a.lanes, out.lanes.begin(), region_of);
      return out.reset(a.known, a.taint & kData);
    case Op::Read:
      parts_.values ? parts_.values->storage().read(instruction, warp, out)
                    : parts_.memory.read(instruction, warp, out);
      if (parts_.unwritten) parts_.unwritten->mark(instruction, warp, out);
      return;
    case Op::Shuffle: {
      shuffle(static_cast<ShuffleMode>(instruction.imm), a, b, c, warp.active, out);
      if (parts_.values) out.known = kAllLanes;
      // A broadcast makes lanes agree even on what is unknown.
      const bool broadcast = static_cast<ShuffleMode>(instruction.imm) == ShuffleMode::Index &&
                             b.is_uniform(warp.active) && c.lanes[0] >> 8 == 0;
      if (broadcast && (out.known & warp.active) == 0) agree_on_data(0);
      return;
    }
    case Op::Ballot: {
      const bool sure = (warp.active & (~a.known | warp.unsure_lanes.maybe)) == 0;
      const LaneMask votes = (a.nonzero() | (plan_.all_stored_values ? 0 : ~a.known)) & warp.active;
      for (int lane = 0; lane < kWarpSize; ++lane) out.lanes[lane] = votes & b.lanes[lane];
      return out.reset(b.known, a.taint | b.taint | (sure ? 0 : kData));
    }
    case Op::Match:
      for (int lane = 0; lane < kWarpSize; ++lane)
        out.lanes[lane] = ~lanes_outside(a.lanes, a.lanes[lane], 0) & warp.active & b.lanes[lane];
      return out.reset((warp.active & (~a.known | warp.unsure_lanes.maybe)) == 0 ? b.known : 0,
                       a.taint | b.taint);
    case Op::Unknown:
      if (parts_.values) parts_.values->refuse(instruction);
      // Warps that mix the same inputs get the same results.
      for (uint64_t lane = 0, key = instruction.a == 0
                                        ? static_cast<uint64_t>(warp.index) * kWarpSize
                                        : scramble(std::reduce(a.lanes.begin(), a.lanes.end()));
           lane < kWarpSize; ++lane) {
        out.lanes[lane] = unknown_lane(key + lane, instruction.kind, instruction.bits);
      }
      out.reset(0, 0);
      // Lanes are mixed in a way that is not followed, so all of them must have been unwritten.
      if ((warp.active & ~a.unwritten) == 0) out.unwritten = kAllLanes;
      out.origin = a.origin;
      if (std::has_single_bit(warp.active)) agree_on_data(0);
      return;
    case Op::Opaque:
      if (parts_.values) parts_.values->refuse(instruction);
      compute(instruction, a, b, c, out);
      if (a.is_uniform(warp.active) && b.is_uniform(warp.active) && c.is_uniform(warp.active))
        agree_on_data(out.taint);
      return;
    case Op::Copy:
    case Op::Add:
    case Op::Mul:
    case Op::Shl:
      compute(instruction, a, b, c, out);
      if (instruction.bits == 32 && parts_.checks_overflow)
        parts_.bounds.check_overflow(instruction, warp, out);
      return;
    default: return compute(instruction, a, b, c, out);
  }
}

}  // namespace warpsight
