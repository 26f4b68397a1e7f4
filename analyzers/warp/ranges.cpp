#include "analyzers/warp/ranges.h"

namespace warpsight {
namespace {

using Wide = __int128_t;

// A value that equals, in its low `bits`, some number from `low` to `high`.
struct Range {
  Wide low = 0;
  Wide high = 0;
  int bits = 64;

  static Range any(int bits) { return {0, low_bits(bits), bits}; }
  static Range only(uint64_t value) { return {value, value}; }

  bool is_one() const { return low == high; }

  // As the numbers of `width` bits that start at `least`.
  Range from(Wide least, int width) const {
    const Range own = width > bits ? from(0, bits) : *this;
    const Wide span = Wide{1} << width;
    const Wide start = ((own.low - least) & (span - 1)) + least;
    const Wide end = start + (own.high - own.low);
    return end < least + span ? Range{start, end, width} : Range{least, least + span - 1, width};
  }
  Range as_unsigned(int width) const { return from(0, width); }
  Range as_signed(int width) const { return from(-(Wide{1} << (width - 1)), width); }
};

Range hull(const Range& a, const Range& b) {
  const Range x = a.as_unsigned(64);
  const Range y = b.as_unsigned(64);
  return {std::min(x.low, y.low), std::max(x.high, y.high)};
}

Range product(const Range& a, const Range& b, int bits) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high, bits};
}

Range truth(bool always, bool never) { return {always, !never, 1}; }

Range compute(const Instruction& step, const Range& a, const Range& b) {
  const int bits = step.bits;
  const int from = step.from_bits;
  const Range ua = a.as_unsigned(from);
  const Range ub = b.as_unsigned(from);
  if (ua.is_one() && ub.is_one()) {
    return Range::only(
        apply(step.op, bits, from, static_cast<uint64_t>(ua.low), static_cast<uint64_t>(ub.low)));
  }
  const Range sa = a.as_signed(from);
  const Range sb = b.as_signed(from);
  const bool by_positive = sb.is_one() && sb.low > 0;
  const bool by_shift = ub.is_one() && ub.low < 63;
  const auto all_ones = [](Wide top) {
    return Wide{low_bits(std::bit_width(static_cast<uint64_t>(top) | 1))};
  };
  switch (step.op) {
    case Op::Copy: return {ua.low, ua.high, bits};
    case Op::SExt: return {sa.low, sa.high, bits};
    case Op::Add: return {ua.low + sb.low, ua.high + sb.high, bits};
    case Op::Sub: return {ua.low - sb.high, ua.high - sb.low, bits};
    case Op::Mul: return product(sa, sb, bits);
    case Op::Shl:
      return by_shift ? product(sa, Range::only(uint64_t{1} << ub.low), bits) : Range::any(bits);
    case Op::LShr:
      return by_shift ? Range{ua.low >> ub.low, ua.high >> ub.low, bits} : Range::any(bits);
    case Op::AShr:
      return by_shift ? Range{sa.low >> ub.low, sa.high >> ub.low, bits} : Range::any(bits);
    case Op::UDiv:
      return by_positive ? Range{ua.low / sb.low, ua.high / sb.low, bits} : Range::any(bits);
    case Op::SDiv:
      return by_positive ? Range{sa.low / sb.low, sa.high / sb.low, bits} : Range::any(bits);
    case Op::URem:
    case Op::SRem:
      if (!by_positive || sa.low < 0) return Range::any(bits);
      if (ua.low / sb.low != ua.high / sb.low) return {0, sb.low - 1, bits};
      return {ua.low % sb.low, ua.high % sb.low, bits};
    case Op::And:
      if (ub.is_one() && ub.low == all_ones(ub.low) &&
          ua.low / (ub.low + 1) == ua.high / (ub.low + 1))
        return {ua.low & ub.low, ua.high & ub.low, bits};
      return {0, std::min(ua.high, ub.high), bits};
    case Op::Or:
      return {std::max(ua.low, ub.low),
              std::min(ua.high + ub.high, all_ones(std::max(ua.high, ub.high))), bits};
    case Op::Xor: return {0, all_ones(std::max(ua.high, ub.high)), bits};
    case Op::Eq: return truth(false, ua.high < ub.low || ub.high < ua.low);
    case Op::Ne: return truth(ua.high < ub.low || ub.high < ua.low, false);
    case Op::Ult: return truth(ua.high < ub.low, ua.low >= ub.high);
    case Op::Ule: return truth(ua.high <= ub.low, ua.low > ub.high);
    case Op::Slt: return truth(sa.high < sb.low, sa.low >= sb.high);
    case Op::Sle: return truth(sa.high <= sb.low, sa.low > sb.high);
    case Op::SMin: return {std::min(sa.low, sb.low), std::min(sa.high, sb.high), bits};
    case Op::SMax: return {std::max(sa.low, sb.low), std::max(sa.high, sb.high), bits};
    case Op::UMin: return {std::min(ua.low, ub.low), std::min(ua.high, ub.high), bits};
    case Op::UMax: return {std::max(ua.low, ub.low), std::max(ua.high, ub.high), bits};
    default: return Range::any(bits);
  }
}

class RangeRunner {
 public:
  RangeRunner(const KernelPlan& plan, const ConcreteLaunch& launch, const Memory& memory,
              const Box& box)
      : plan_(plan),
        launch_(launch),
        memory_(memory),
        box_(box),
        values_(plan.registers),
        reached_(plan.blocks.size()) {
    for (const auto& [reg, value] : plan.constants) values_[reg] = Range::only(value);
  }

  BoxReach run(const Ways& closed) && {
    Ways ways(plan_.blocks.size());
    reached_[0] = true;
    for (size_t index = 0; index < plan_.blocks.size(); ++index) {
      const PlannedBlock& block = plan_.blocks[index];
      if (!reached_[index]) continue;
      if (block.heads_loop != kNone) {
        for (const Carried& carried : plan_.loops[block.heads_loop].carried)
          values_[carried.reg] = Range::any(64);
      }
      for (const Instruction& step : block.code) {
        if (step.dst != 0) values_[step.dst] = result_of(step);
      }
      const Range condition = block.not_taken.target == kNone
                                  ? Range::only(1)
                                  : values_[block.condition].as_unsigned(64);
      ways[index] = {condition.low == 0 && !closed[index][0],
                     condition.high != 0 && !closed[index][1]};
      if (ways[index][1]) follow(index, block.taken);
      if (ways[index][0]) follow(index, block.not_taken);
    }
    return {std::move(reached_), std::move(ways)};
  }

 private:
  void follow(size_t from, const Edge& edge) {
    if (edge.target <= static_cast<int>(from)) return;
    for (const auto& [dst, src] : edge.moves)
      values_[dst] = reached_[edge.target] ? hull(values_[dst], values_[src]) : values_[src];
    reached_[edge.target] = true;
  }

  Range special(int64_t which) const {
    const auto axis = static_cast<size_t>(which % 3);
    const auto kind = static_cast<SpecialRegister>(which);
    if (kind < SpecialRegister::BlockIdx) return {0, launch_.block[axis] - 1};
    if (kind < SpecialRegister::BlockDim) return {box_.first[axis], box_.last[axis]};
    if (kind < SpecialRegister::GridDim) return Range::only(launch_.block[axis]);
    if (kind < SpecialRegister::LaneId) return Range::only(launch_.grid[axis]);
    return kind <= SpecialRegister::WarpId ? Range{0, 31} : Range::any(32);
  }

  Range result_of(const Instruction& step) const {
    const Range& a = values_[step.a];
    const Range& b = values_[step.b];
    if (step.op == Op::Special) return special(step.imm);
    if (step.op == Op::Select) {
      const Range condition = a.as_unsigned(64);
      return condition.low != 0    ? b
             : condition.high == 0 ? values_[step.c]
                                   : hull(b, values_[step.c]);
    }
    if (step.op == Op::Offset) {
      const Range offset = product(b.as_signed(64), {step.imm, step.imm}, 64);
      return Range{a.low + offset.low, a.high + offset.high}.as_unsigned(64);
    }
    const auto address = static_cast<uint64_t>(a.low) + step.imm;
    if (step.op == Op::Read && a.is_one() && region_of(address) == kParameterRegion) {
      if (const auto argument = memory_.read_lane(address, (step.bits + 7) / 8, 0))
        return Range::only(argument->value & low_bits(step.bits));
    }
    return is_pure(step.op) ? compute(step, a, b) : Range::any(step.bits);
  }

  const KernelPlan& plan_;
  const ConcreteLaunch& launch_;
  const Memory& memory_;
  const Box& box_;
  std::vector<Range> values_;
  std::vector<bool> reached_;
};

}  // namespace

BoxReach may_reach(const KernelPlan& plan, const ConcreteLaunch& launch, const Memory& memory,
                   const Ways& closed, const Box& box) {
  return RangeRunner(plan, launch, memory, box).run(closed);
}

}  // namespace warpsight
