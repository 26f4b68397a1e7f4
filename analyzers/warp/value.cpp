#include "analyzers/warp/value.h"

#include "analyzers/gpu/vectorised.h"

namespace warpsight {
namespace {

template <Op op>
[[gnu::always_inline]] inline void each_lane(int bits, int from, const uint64_t* __restrict a,
                                             const uint64_t* __restrict b,
                                             uint64_t* __restrict out) {
  const uint64_t mask = low_bits(bits);
  for (int lane = 0; lane < 32; ++lane) {
    out[lane] = apply_uncut(op, bits, from, a[lane], b[lane]) & mask;
  }
}

// Lanes whose result a known operand settles alone, as 0 does in a product.
LaneMask settled_by(Op op, int bits, const Value& operand) {
  if ((operand.taint & kData) != 0) return 0;
  if (op == Op::And || op == Op::Mul) return operand.known & ~operand.nonzero();
  return op == Op::Or && bits == 1 ? operand.known & operand.nonzero() : 0;
}

// Only lanes that are sure to depend on what was never written go on doing so.
void spread_unwritten(const Instruction& step, const Value& a, const Value& b, const Value& c,
                      Value& out) {
  out.unwritten = a.unwritten | b.unwritten | c.unwritten;
  if (step.op == Op::Select) {
    const LaneMask first = a.nonzero();
    out.unwritten = a.unwritten | (b.unwritten & c.unwritten) |
                    (~a.unsure() & ((first & b.unwritten) | (~first & c.unwritten)));
  } else if (step.op == Op::And || step.op == Op::Or || step.op == Op::Mul) {
    const auto lets_through = [&](const Value& other) {
      return other.unwritten | (~other.unsure() & ~settled_by(step.op, step.bits, other));
    };
    out.unwritten = (a.unwritten & lets_through(b)) | (b.unwritten & lets_through(a));
  }
  out.origin = (a.unwritten & out.unwritten) != 0   ? a.origin
               : (b.unwritten & out.unwritten) != 0 ? b.origin
                                                    : c.origin;
}

bool keeps_overflow(Op op) { return op <= Op::Mul || op == Op::Shl || op == Op::Offset; }

}  // namespace

WARPSIGHT_VECTORISED LaneMask find_outside(const uint64_t* lanes, uint64_t start, uint64_t last) {
  uint64_t mask = 0;
#pragma clang loop vectorize(enable) unroll(disable)
  for (uint64_t lane = 0; lane < 32; ++lane) mask |= uint64_t{lanes[lane] - start > last} << lane;
  return static_cast<LaneMask>(mask);
}

WARPSIGHT_VECTORISED uint64_t unite_bits(const uint64_t* lanes) {
  uint64_t bits = 0;
  for (int lane = 0; lane < 32; ++lane) bits |= lanes[lane];
  return bits;
}

WARPSIGHT_VECTORISED void compute_lanes(const Instruction& instruction,
                                        const uint64_t* __restrict a, const uint64_t* __restrict b,
                                        const uint64_t* __restrict c, uint64_t* __restrict out) {
  const int bits = instruction.bits;
  switch (instruction.op) {
#define WARPSIGHT_CASE(name) \
  case Op::name: return each_lane<Op::name>(bits, instruction.from_bits, a, b, out);
    WARPSIGHT_PURE_OPS(WARPSIGHT_CASE)
#undef WARPSIGHT_CASE
    case Op::Offset: {
      const uint64_t scale = instruction.imm;
      for (int lane = 0; lane < 32; ++lane) out[lane] = a[lane] + b[lane] * scale;
      return;
    }
    case Op::Select:
      for (int lane = 0; lane < 32; ++lane) out[lane] = a[lane] != 0 ? b[lane] : c[lane];
      return;
    // Most functions of two values that we do not compute, such as sums of halves, commute.
    default:
      for (int lane = 0; lane < 32; ++lane) {
        out[lane] = unknown_lane(scramble(a[lane]) + scramble(b[lane]) + c[lane] * 7,
                                 instruction.kind, bits);
      }
  }
}

LaneMask lanes_outside(const Lanes& lanes, uint64_t start, uint64_t last) {
  return find_outside(lanes.data(), start, last);
}

uint64_t bits_in_any(const Lanes& lanes) { return unite_bits(lanes.data()); }

void compute(const Instruction& instruction, const Value& a, const Value& b, const Value& c,
             Value& out) {
  const Op op = instruction.op;
  compute_lanes(instruction, a.lanes.data(), b.lanes.data(), c.lanes.data(), out.lanes.data());
  out.reset(op == Op::Opaque ? 0 : a.known & b.known & c.known, a.taint | b.taint | c.taint);
  if ((a.unwritten | b.unwritten | c.unwritten) != 0) spread_unwritten(instruction, a, b, c, out);
  if (op == Op::Select) {
    if (out.known == kAllLanes) return;
    const LaneMask first = a.nonzero();
    out.known = a.known & ((first & b.known) | (~first & c.known));
    for_each_lane(~a.known & b.known & c.known, [&](int lane) {
      if (b.lanes[lane] == c.lanes[lane]) out.known |= LaneMask{1} << lane;
    });
    return;
  }
  if (out.known != kAllLanes) {
    out.known |= settled_by(op, instruction.bits, a) | settled_by(op, instruction.bits, b);
  }
  if ((a.wrapped | a.top_bit | b.wrapped | b.top_bit) != 0 && keeps_overflow(op)) {
    out.overflow = (a.wrapped | a.top_bit) != 0 ? a.overflow : b.overflow;
    out.wrapped = a.wrapped | b.wrapped | (op == Op::SExt ? a.top_bit : 0);
    if (instruction.bits == 32) out.top_bit = a.top_bit | b.top_bit;
  }
}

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
  to.unwritten = (to.unwritten & ~lanes) | (from.unwritten & lanes & (to.unwritten | ~both));
  if ((from.unwritten & lanes) != 0) to.origin = from.origin;
}

// PTX ISA, shfl.sync: the third operand packs a segment mask and a last lane.
int shuffle_source(ShuffleMode mode, int lane, uint64_t source, uint64_t clamp) {
  const auto delta = static_cast<int>(source & 31);
  const auto segment = static_cast<int>(clamp >> 8 & 31);
  const int limit = (lane & segment) | (static_cast<int>(clamp & 31) & ~segment);
  int from = (lane & segment) | (delta & ~segment);
  if (mode == ShuffleMode::Up) from = lane - delta;
  if (mode == ShuffleMode::Down) from = lane + delta;
  if (mode == ShuffleMode::Butterfly) from = lane ^ delta;
  return (mode == ShuffleMode::Up ? from < limit : from > limit) ? lane : from;
}

void shuffle(ShuffleMode mode, const Value& value, const Value& source, const Value& clamp,
             LaneMask active, Value& out) {
  out.reset(0, value.taint | source.taint);
  out.origin = value.origin;
  for (int lane = 0; lane < 32; ++lane) {
    const int from = shuffle_source(mode, lane, source.lanes[lane], clamp.lanes[lane]);
    out.lanes[lane] = value.lanes[from];
    out.unwritten |= ((value.unwritten & active & source.known) >> from & 1) << lane;
    out.known |= ((value.known & active) >> from & (source.known & clamp.known) >> lane & 1)
                 << lane;
  }
}

}  // namespace warpsight
