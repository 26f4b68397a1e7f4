#include "analyzers/timing/latency.h"

namespace warpsight {
namespace {

// In cycles (arXiv 1903.07486 and 2208.11174).
constexpr double kArithmetic = 4;
constexpr double kFp64 = 8;
constexpr double kSlowFp64 = 48;  // where a multiprocessor has only two such units
constexpr double kSpecialFunction = 36;
constexpr double kDivision = 120;
constexpr double kMultiply = 24;  // on tensor cores
constexpr double kBranch = 12;

// Walks the body of one loop, or of the kernel, as a compiler schedules it: an instruction starts
// when its operands are ready, but not before a branch, a barrier or a store that it must follow.
class Walker {
 public:
  Walker(const Situation& at, const Traffic& traffic)
      : at_(at),
        traffic_(traffic),
        program_(at.program()),
        core_(core_of(at.gpu.arch.sm)),
        fp64_(at.gpu.product.fp32_per_ns > 8 * at.gpu.product.fp64_per_ns ? kSlowFp64 : kFp64),
        ready_(program_.registers) {}

  // The cycles of one turn.
  double walk(int loop, double turns) {
    const int first = loop == kNone ? 0 : program_.loops[loop].header;
    const int last =
        loop == kNone ? static_cast<int>(program_.blocks.size()) - 1 : program_.loops[loop].latch;
    Region region{.first = first, .overlap = overlap_in(loop, turns)};
    const double entries = at_.runs(first);
    for (int index = first; index <= last && entries > 0; ++index) {
      const Block& block = program_.blocks[index];
      if (block.loop != loop) {
        index = enter(block.loop, entries, region);
        continue;
      }
      region.chance = chance(at_.runs(index), entries);
      if (region.chance > 0) walk_block(block, region);
    }
    return std::max(region.end, region.floor);
  }

 private:
  struct Region {
    int first = 0;
    double overlap = 1;  // how many turns wait together
    double chance = 1;   // that the present block runs
    double floor = 0;
    double end = 0;
    double stored = 0;  // when the last store to global memory could issue
    double loaded = 0;  // when the last load or atomic answers
    double copied = 0;
  };

  // If some warp of each block takes a way, the block waits for that warp.
  double chance(double runs, double entries) const {
    return std::min(1.0, runs / entries * at_.warps_a_block());
  }

  // The copies of an unrolled loop issue their loads together, unless one feeds the next.
  double overlap_in(int loop, double turns) const {
    if (loop == kNone) return 1;
    for (size_t index = 0; index < program_.accesses.size(); ++index) {
      const MemoryAccess& access = program_.accesses[index];
      if (!holds(program_.loops[loop], access.block) || access.space != MemorySpace::Global)
        continue;
      if (access.kind != AccessKind::Load) return 1;
    }
    const double copies = at_.schedule.copies[loop];
    // The turns that are left over run one by one.
    const double rest =
        program_.loops[loop].unrolled_turns > 0 ? 0 : std::min(turns, (copies - 1) / 2);
    return turns < copies ? 1 : turns / (rest + (turns - rest) / copies);
  }

  double ready(Reg reg, const Region& region) const {
    const RegisterFacts& facts = at_.schedule.registers[reg];
    return facts.block < region.first || (facts.block == region.first && !facts.definition)
               ? 0
               : ready_[reg];
  }

  // Returns its last block.
  int enter(int inner, double entries, Region& region) {
    const Loop& loop = program_.loops[inner];
    double entered = 0;
    for (int index = region.first; index < loop.header; ++index) {
      const Block& block = program_.blocks[index];
      if (block.taken.target == loop.header || block.not_taken.target == loop.header)
        entered += at_.runs(index);
    }
    if (entered == 0) return loop.latch;
    for (int index = loop.header; index <= loop.latch; ++index) {
      for (const Instruction& step : program_.blocks[index].code) {
        for (const Reg reg : operands(step)) {
          if (at_.schedule.registers[reg].block < loop.header)
            region.floor = std::max(region.floor, ready(reg, region));
        }
      }
    }
    const double turns = at_.runs(loop.header) / entered;
    region.floor += chance(entered, entries) * turns * walk(inner, turns);
    for (int index = loop.header; index <= loop.latch; ++index) {
      const Block& block = program_.blocks[index];
      for (const Edge* edge : {&block.taken, &block.not_taken}) {
        for (const Move& move : edge->moves) ready_[move.dst] = 0;
      }
    }
    return loop.latch;
  }

  double latency_of(const Instruction& step) const {
    if (step.bookkeeping || step.op == Op::Copy || step.op == Op::SExt) return 0;
    if (step.op == Op::Shuffle) return core_.shared_latency;
    if (step.op == Op::Unknown) return kMultiply;
    const bool real =
        (step.op >= Op::FAdd && step.op <= Op::FloatToInt) || step.kind == ValueKind::Float;
    const double unit =
        real && std::max(step.bits, step.op == Op::Opaque ? step.bits : step.from_bits) == 64
            ? fp64_
            : kArithmetic;
    if (step.op == Op::Opaque) return real && step.bits >= 32 ? kSpecialFunction + 4 * unit : 0;
    if (step.op == Op::FMul) return 0;  // it mostly fuses with a sum
    if (step.op == Op::FDiv || step.op == Op::FSqrt) return kSpecialFunction + 6 * unit;
    const bool divides = step.op >= Op::UDiv && step.op <= Op::SRem;
    return divides && !at_.schedule.registers[step.b].is_constant() ? kDivision : unit;
  }

  void request(const Instruction& step, double start, Region& region) const {
    const MemoryAccess& access = program_.accesses[step.imm];
    const bool global = at_.run.accesses[step.imm].space == MemorySpace::Global;
    if (global) start = std::max(start, region.stored);
    const double answer =
        start + traffic_.accesses[step.imm].latency * region.chance / region.overlap;
    if (access.channel != Channel::Plain) {
      region.copied = std::max(region.copied, answer);
    } else if (access.kind == AccessKind::Store) {
      if (global) region.stored = start;
    } else {
      region.loaded = answer;
    }
    region.end = std::max(region.end, start);
  }

  void walk_block(const Block& block, Region& region) {
    bool after_atomic = false;
    for (const Instruction& step : block.code) {
      double start = region.floor;
      for (const Reg reg : operands(step)) start = std::max(start, ready(reg, region));
      if (step.op == Op::Access) {
        request(step, start, region);
        after_atomic = program_.accesses[step.imm].kind == AccessKind::Atomic;
      } else if (step.op == Op::Barrier) {
        region.floor = region.end =
            std::max(region.end, start) + at_.calibration.barrier_cycles * region.chance;
      } else if (step.op == Op::Sync) {
        // A wait that leaves groups in flight is for a copy of an earlier turn.
        if (decoded(step.imm).action == Action::WaitGroups && step.b == 0)
          region.floor = std::max(region.floor, region.copied);
      } else if (step.op == Op::Read) {
        const bool parameter =
            step.object >= 0 && program_.objects[step.object].space == MemorySpace::Constant;
        ready_[step.dst] = parameter ? start : std::max(start, region.loaded);
      } else if (step.op == Op::Unknown && after_atomic) {
        ready_[step.dst] = region.loaded;
      } else if (step.dst != 0) {
        // Only what feeds on loaded values or on itself cannot be started a copy ahead.
        const bool ahead = at_.schedule.registers[step.dst].change < Change::Otherwise;
        ready_[step.dst] = start + latency_of(step) * region.chance / (ahead ? region.overlap : 1);
      }
    }
    for (const Edge* edge : {&block.taken, &block.not_taken}) {
      for (const Move& move : edge->moves) {
        const double time = ready(move.src, region);
        if (edge->target <= region.first) region.end = std::max(region.end, time);
        ready_[move.dst] = std::max(ready_[move.dst], time);
      }
    }
    if (block.not_taken.target != kNone) {
      region.floor = std::max(region.floor, ready(block.condition, region)) +
                     kBranch * region.chance / region.overlap;
    }
  }

  const Situation& at_;
  const Traffic& traffic_;
  const KernelProgram& program_;
  const Core& core_;
  double fp64_;
  std::vector<double> ready_;  // by register, from the start of the turn that computes it
};

}  // namespace

double critical_path(const Situation& at, const Traffic& traffic) {
  return Walker(at, traffic).walk(kNone, 1);
}

}  // namespace warpsight
