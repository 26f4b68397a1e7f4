#include "analyzers/timing/schedule.h"

#include <map>

namespace warpsight {
namespace {

// What nvcc and ptxas 13.0 are seen to do.
constexpr int kPartialCopies = 4;       // of a loop whose length is not known
constexpr size_t kLongestCopied = 200;  // steps in the body of such a loop
constexpr size_t kLongestPredicated = 12;
constexpr double kPrologue = 3;  // the stack pointer, the memory descriptor and the exit
constexpr double kDivision = 20;
constexpr double kDivisionByInvariant = 9;  // the reciprocal is taken before the loop
constexpr double kDivisionByConstant = 3;

class Scheduler {
 public:
  explicit Scheduler(const KernelProgram& program)
      : program_(program),
        schedule_{&program, find_dataflow(program)},
        facts_(schedule_.registers) {}

  Schedule make() && {
    for (const Loop& loop : program_.loops) schedule_.copies.push_back(copies_of(loop));
    merge_loads(schedule_);
    find_live();
    schedule_.rare.resize(program_.blocks.size());
    for (int index = 0; index < std::ssize(program_.blocks); ++index) {
      schedule_.blocks.push_back(issue(index));
      find_rare(index);
    }
    schedule_.blocks.front().push_back({.other = kPrologue});
    return std::move(schedule_);
  }

 private:
  int copies_of(const Loop& loop) const {
    if (loop.unrolled_turns > 0) return loop.unrolled_turns;
    size_t size = 0;
    for (int index = loop.header; index <= loop.latch; ++index) {
      const Block& block = program_.blocks[index];
      size += block.code.size();
      const bool exits = block.not_taken.target != kNone &&
                         !(holds(loop, block.taken.target) && holds(loop, block.not_taken.target));
      if (&program_.loops[block.loop] != &loop || (exits && !is_counted(block.condition)) ||
          std::ranges::count(block.code, Op::Barrier, &Instruction::op) > 0) {
        return 1;
      }
    }
    return loop.kept_rolled || size > kLongestCopied ? 1 : kPartialCopies;
  }

  // Whether it compares a counter with something that the loop leaves alone.
  bool is_counted(Reg condition) const {
    const Instruction* test = facts_[condition].definition;
    if (!test || !is_comparison(test->op)) return false;
    const int loop = program_.blocks[facts_[condition].block].loop;
    const auto is_steady = [&](Reg reg) {
      return !holds(program_.loops[loop], facts_[reg].block) ||
             facts_[reg].change < Change::Otherwise;
    };
    return loop != kNone && is_steady(test->a) && is_steady(test->b);
  }

  void mark(Reg root, std::vector<bool>& marks) const {
    for (std::vector<Reg> stack{root}; !stack.empty();) {
      const Reg reg = stack.back();
      stack.pop_back();
      if (marks[reg]) continue;
      marks[reg] = true;
      stack.insert(stack.end(), facts_[reg].sources.begin(), facts_[reg].sources.end());
      const Instruction* step = facts_[reg].definition;
      if (!step || step->op == Op::Read) continue;
      for (const Reg operand : operands(*step)) stack.push_back(operand);
    }
  }

  // An address that differs from an earlier one by a constant is that one with an offset.
  void find_live() {
    schedule_.live.resize(program_.registers);
    valued_.resize(program_.registers);
    std::map<Linear::Terms, int> bases;  // to the block that computed it
    for (int index = 0; index < std::ssize(program_.blocks); ++index) {
      const Block& block = program_.blocks[index];
      mark(block.condition, schedule_.live);
      for (const Instruction& step : block.code) {
        if (step.op < Op::Access || step.op == Op::Read) continue;
        for (const Reg reg : {step.b, step.c, step.d, step.e}) mark(reg, schedule_.live);
        if (step.op == Op::Access || step.op == Op::Write) mark(step.b, valued_);
        if (step.op == Op::Write || step.op == Op::Clobber) continue;
        Reg first = step.a;
        if (step.op == Op::Access) {
          const auto [base, added] = bases.try_emplace(facts_[first].form.terms, index);
          const int loop = program_.blocks[base->second].loop;
          if (schedule_.accesses[step.imm].share == 0 ||
              (!added && (loop == kNone || holds(program_.loops[loop], index)))) {
            continue;
          }
          base->second = index;
          const Instruction* top = facts_[first].definition;
          if (top && top->op == Op::Add && facts_[top->b].is_constant()) first = top->a;
        }
        mark(first, schedule_.live);
      }
    }
  }

  // Whether it takes in an operand's instruction, as IMAD, LEA, IADD3, LOP3 and ISETP can.
  bool absorbs(const Instruction& step) {
    for (Reg reg : {step.a, step.b}) {
      const Instruction* inner = facts_[reg].definition;
      if (!inner || facts_[reg].uses > 1 || facts_[reg].block != facts_[step.dst].block ||
          absorbing_[reg]) {
        continue;
      }
      const auto is_logic = [](Op op) { return op == Op::And || op == Op::Or || op == Op::Xor; };
      const auto is_sum = [](Op op) { return op == Op::Add || op == Op::Sub; };
      if ((is_sum(step.op) &&
           (is_sum(inner->op) || inner->op == Op::Mul || inner->op == Op::Shl)) ||
          (is_logic(step.op) && is_logic(inner->op))) {
        return absorbing_[step.dst] = true;
      }
    }
    return false;
  }

  double division_cost(const Instruction& step, int loop, Issued& issued) const {
    const RegisterFacts& divisor = facts_[step.b];
    const double rest = step.op == Op::URem || step.op == Op::SRem ? 1 : 0;
    if (divisor.is_constant()) {
      const bool shifts = std::has_single_bit(static_cast<uint64_t>(divisor.form.constant));
      return shifts && (step.op == Op::UDiv || step.op == Op::URem) ? 1
                                                                    : kDivisionByConstant + rest;
    }
    if (loop != kNone && !holds(program_.loops[loop], divisor.block)) return kDivisionByInvariant;
    issued.special += 3;  // to a float, its reciprocal, and back
    return kDivision - 3;
  }

  double integer_cost(const Instruction& step, int loop, Issued& issued) {
    if (step.op == Op::Copy || step.op == Op::SExt) return 0;
    if (step.op == Op::Special)
      return step.imm < static_cast<int>(SpecialRegister::BlockDim) ? 1 : 0;
    if (step.op == Op::Select) return step.bits == 1 ? 0 : step.bits > 32 ? 2 : 1;
    if (step.op == Op::Offset) return 1;
    if (!is_pure(step.op) || step.op >= Op::FAdd) return 0;
    if (step.bits == 1 && !is_comparison(step.op)) return 0;
    const double words = step.from_bits > 32 ? 2 : 1;
    if (step.op >= Op::UDiv && step.op <= Op::SRem)
      return words * division_cost(step, loop, issued);
    if (absorbs(step)) return 0;
    return step.op == Op::Mul ? 2 * words - 1 : words;
  }

  void issue_step(const Instruction& step, const Block& block, Issued& issued) {
    const double copies = block.loop == kNone ? 1 : schedule_.copies[block.loop];
    if (step.op == Op::Barrier || step.op == Op::Sync || step.op == Op::Exit) ++issued.other;
    if (step.op == Op::WarpSync && static_cast<Meeting>(step.imm % 4) != Meeting::Sync)
      ++issued.shuffles;
    if (step.dst == 0 || !schedule_.live[step.dst] || step.bookkeeping) return;
    if (step.op == Op::FloatToInt && step.from_bits == 32) {
      ++issued.special;
      --issued.fp32;
    }
    double cost = integer_cost(step, block.loop, issued);
    // Copies of a loop share its counters. Each has its own address if the stride is no constant.
    const Change change = facts_[step.dst].change;
    const bool shared = change == Change::ByConstant ||
                        (change == Change::ByInvariant && step.op != Op::Offset) ||
                        (step.dst == block.condition && is_exit(block));
    if (shared) cost /= copies;
    if (change == Change::None && block.loop != kNone) cost = 0;  // it moves out of the loop
    issued.integer += cost;
    if (valued_[step.dst] && !shared) issued.valued += cost;
  }

  bool is_exit(const Block& block) const {
    return block.loop != kNone && !(holds(program_.loops[block.loop], block.taken.target) &&
                                    holds(program_.loops[block.loop], block.not_taken.target));
  }

  double branch_cost(int index) const {
    const Block& block = program_.blocks[index];
    if (block.not_taken.target == kNone) return 0;
    if (is_exit(block)) return 1.0 / schedule_.copies[block.loop];
    size_t size = 0;
    for (int arm = index + 1; arm < block.join && size <= kLongestPredicated; ++arm)
      size += program_.blocks[arm].code.size();
    return size <= kLongestPredicated ? 0 : 2;  // with the instruction that reconverges
  }

  std::vector<Issued> issue(int index) {
    const Block& block = program_.blocks[index];
    absorbing_.resize(program_.registers);
    std::map<int, Issued> by_site;
    for (const Instruction& step : block.code) issue_step(step, block, by_site[step.site]);
    by_site[block.branch_site].other += branch_cost(index);
    for (const Work& work : block.work) {
      Issued& issued = by_site[work.site];
      switch (work.kind) {
        case InstructionClass::Fp32: issued.fp32 += work.instructions + work.helpers; break;
        case InstructionClass::Fp64: issued.fp64 += work.instructions + work.helpers; break;
        case InstructionClass::SpecialFunction:
          issued.special += work.instructions;
          issued.fp32 += work.helpers;
          break;
        case InstructionClass::Tensor:
          issued.tensor += work.instructions;
          issued.tensor_operations += work.tensor_operations;
          break;
        default: issued.integer += work.helpers; issued.valued += work.helpers;
      }
    }
    std::vector<Issued> list;
    for (auto& [site, issued] : by_site) {
      issued.site = site;
      issued.fp32 = std::max(issued.fp32, 0.0);
      if (issued.total() > 0) list.push_back(issued);
    }
    return list;
  }

  // The outcome of a test that needs loaded data to equal something, if there is one.
  std::optional<bool> rare_outcome(Reg condition, int depth = 0) const {
    const Instruction* test = facts_[condition].definition;
    if (!test || !facts_[condition].loaded || depth > 4) return std::nullopt;
    if (test->op == Op::Eq || test->op == Op::FEq || test->op == Op::Ne) {
      // Flags are as often set as not.
      const RegisterFacts& other = facts_[test->b];
      if (test->op != Op::FEq && other.is_constant() && other.form.constant <= 1)
        return std::nullopt;
      return test->op != Op::Ne;
    }
    std::optional<bool> outcome;
    for (const Reg reg : operands(*test)) {
      if (!facts_[reg].loaded) continue;
      const std::optional<bool> own = test->bits == 1 ? rare_outcome(reg, depth + 1) : std::nullopt;
      if (!own || own != outcome.value_or(*own)) return std::nullopt;
      outcome = own;
    }
    return outcome && test->op == Op::Xor ? !*outcome : outcome;
  }

  void find_rare(int index) {
    const Block& block = program_.blocks[index];
    const auto outcome = block.not_taken.target == kNone || is_exit(block)
                             ? std::nullopt
                             : rare_outcome(block.condition);
    if (!outcome) return;
    const int first = (*outcome ? block.taken : block.not_taken).target;
    const int other = (*outcome ? block.not_taken : block.taken).target;
    for (int arm = first; arm < (other > first ? other : block.join); ++arm)
      schedule_.rare[arm] = true;
  }

  const KernelProgram& program_;
  Schedule schedule_;
  const std::vector<RegisterFacts>& facts_;
  std::vector<bool> valued_;
  std::vector<bool> absorbing_;
};

}  // namespace

Schedule make_schedule(const KernelProgram& program) { return Scheduler(program).make(); }

}  // namespace warpsight
