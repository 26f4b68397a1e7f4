// Finds the branches for which a sample that includes the ends of the grid and of each loop is as
// good as a whole run: those that compare values which only rise, or only fall.
#include "analyzers/warp/plan.h"

namespace warpsight {
namespace {

// How a value changes as its loop or its block index goes on.
enum class Trend : uint8_t { Fixed, Monotone, Any };

struct Knowledge {
  Trend trend = Trend::Fixed;
  std::array<bool, 2> shows_at_ends{true, true};
};

bool keeps_order(Op op) {
  switch (op) {
    case Op::Copy:
    case Op::SExt:
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::UDiv:
    case Op::SDiv:
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax:
    case Op::Offset: return true;
    default: return false;
  }
}

// Of `a && b` for `way` true, and of `a || b` for `way` false.
Knowledge both_go(bool way, const Knowledge& a, const Knowledge& b) {
  Knowledge result{Trend::Any};
  for (const bool holds : {false, true}) {
    result.shows_at_ends[holds] =
        a.shows_at_ends[holds] && b.shows_at_ends[holds] &&
        (holds != way || a.trend == Trend::Fixed || b.trend == Trend::Fixed);
  }
  return result;
}

Knowledge after(const Instruction& step, const std::vector<Knowledge>& known) {
  const Knowledge& a = known[step.a];
  const Knowledge& b = known[step.b];
  const Knowledge& c = known[step.c];
  const Trend trend = std::max({a.trend, b.trend, c.trend});
  const Op op = step.op;
  if (op == Op::Special) {
    const auto special = static_cast<SpecialRegister>(step.imm);
    const bool block = special >= SpecialRegister::BlockIdx && special < SpecialRegister::BlockDim;
    return block ? Knowledge{Trend::Monotone, {}} : Knowledge{};
  }
  if (trend == Trend::Fixed) return {};
  if (is_comparison(op) && trend == Trend::Monotone)
    return {Trend::Any, {op != Op::Ne, op != Op::Eq}};
  if (step.bits == 1) {
    if (op == Op::And || (op == Op::Select && step.c == 0)) return both_go(true, a, b);
    if (op == Op::Or) return both_go(false, a, b);
    if (op == Op::Select && b.trend == Trend::Fixed) return both_go(false, a, c);
    if (op == Op::Xor && b.trend == Trend::Fixed)
      return {Trend::Any, {a.shows_at_ends[1], a.shows_at_ends[0]}};
  }
  // An `or` whose operands share no bit is how the compiler writes some sums.
  const bool adds = op == Op::Or && b.trend == Trend::Fixed;
  return {keeps_order(op) || adds ? trend : Trend::Any, {}};
}

}  // namespace

void find_monotone_tests(KernelPlan& plan) {
  const KernelProgram& program = *plan.program;
  std::vector<Knowledge> known(program.registers);
  // The second pass sees what loops carry.
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t index = 0; index < program.blocks.size(); ++index) {
      const Block& block = program.blocks[index];
      for (const Instruction& step : block.code) {
        if (step.dst != 0) known[step.dst] = after(step, known);
      }
      plan.blocks[index].shows_at_ends = known[block.condition].shows_at_ends;
      for (const Edge* edge : {&block.taken, &block.not_taken}) {
        const bool repeats = edge->target <= static_cast<int>(index);
        for (const auto& [dst, src] : edge->moves) {
          const Trend trend = std::max(
              {known[dst].trend, known[src].trend, repeats ? Trend::Monotone : Trend::Fixed});
          if (trend != Trend::Fixed) known[dst] = {trend, {}};
        }
      }
    }
  }
}

}  // namespace warpsight
