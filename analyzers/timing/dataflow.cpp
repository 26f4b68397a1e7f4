#include "analyzers/timing/dataflow.h"

#include <map>

namespace warpsight {
namespace {

constexpr size_t kMostTerms = 12;

int64_t wrapping(uint64_t a, uint64_t b, uint64_t times) {
  return static_cast<int64_t>(a + b * times);
}

// a + b * times.
Linear combined(Linear a, const Linear& b, int64_t times) {
  a.constant = wrapping(a.constant, b.constant, times);
  for (const auto& [reg, factor] : b.terms) {
    auto at = std::ranges::lower_bound(a.terms, reg, {}, &Linear::Terms::value_type::first);
    if (at == a.terms.end() || at->first != reg) at = a.terms.insert(at, {reg, 0});
    at->second = wrapping(at->second, factor, times);
    if (at->second == 0) a.terms.erase(at);
  }
  return a;
}

class Finder {
 public:
  explicit Finder(const KernelProgram& program) : program_(program), facts_(program.registers) {}

  std::vector<RegisterFacts> find() && {
    for (Reg reg = 1; reg < program_.registers; ++reg) facts_[reg].form.terms = {{reg, 1}};
    for (const auto& [reg, value] : program_.constants)
      facts_[reg].form = {.constant = static_cast<int64_t>(value)};
    for (int block = 0; block < std::ssize(program_.blocks); ++block) define(block);
    std::ranges::for_each(program_.loops, [&](const Loop& loop) { find_counters(loop); });
    // The second pass sees what loops carry.
    for (int pass = 0; pass < 2; ++pass)
      std::ranges::for_each(program_.blocks, [&](const Block& block) { spread(block); });
    return std::move(facts_);
  }

 private:
  Linear operand(Reg reg, int bits) const {
    Linear form = facts_[reg].form;
    if (form.terms.empty()) form.constant = to_signed(form.constant, bits);
    return form;
  }

  std::optional<Linear> form_of(const Instruction& step) const {
    const auto a = [&] { return operand(step.a, step.from_bits); };
    const auto b = [&] { return operand(step.b, step.from_bits); };
    switch (step.op) {
      case Op::Copy:
      case Op::SExt:
        return step.bits >= 32 && step.from_bits >= 32 ? std::optional(a()) : std::nullopt;
      case Op::Add: return combined(a(), b(), 1);
      case Op::Sub: return combined(a(), b(), -1);
      case Op::Offset: return combined(a(), b(), step.imm);
      case Op::Mul:
        if (facts_[step.a].is_constant()) return combined({}, b(), a().constant);
        if (facts_[step.b].is_constant()) return combined({}, a(), b().constant);
        break;
      case Op::Shl:
        if (facts_[step.b].is_constant())
          return combined({}, a(), int64_t{1} << (b().constant & 31));
        break;
      default: break;
    }
    return std::nullopt;
  }

  // `(i + 1) * n` is `i * n + n`, and one register stands for all that have the same product.
  std::optional<Linear> product_of(const Instruction& step) {
    if (step.op != Op::Mul) return std::nullopt;
    const auto& [a, b] = std::minmax(facts_[step.a].form, facts_[step.b].form,
                                     [](auto& x, auto& y) { return x.terms < y.terms; });
    const auto [entry, added] =
        products_.try_emplace({a.terms, b.terms}, step.dst, a.constant, b.constant);
    const auto& [first, first_a, first_b] = entry->second;
    if (added || (a.constant != first_a && b.constant != first_b)) return std::nullopt;
    return combined(combined(facts_[first].form, b, a.constant - first_a), a, b.constant - first_b);
  }

  void define(int index) {
    const Block& block = program_.blocks[index];
    for (const Instruction& step : block.code) {
      // A Read or a Write only repeats the address of its Access.
      const bool repeats = step.op == Op::Read || step.op == Op::Write;
      for (const Reg reg : operands(step)) facts_[reg].uses += !repeats || reg != step.a;
      if (step.dst == 0) continue;
      RegisterFacts& made = facts_[step.dst];
      made.definition = &step;
      made.block = index;
      std::optional<Linear> form = form_of(step);
      if (!form) form = product_of(step);
      if (form && form->terms.size() <= kMostTerms) made.form = std::move(*form);
    }
    ++facts_[block.condition].uses;
    for (const Edge* edge : {&block.taken, &block.not_taken}) {
      for (const Move& move : edge->moves) {
        facts_[move.dst].sources.push_back(move.src);
        facts_[move.dst].block = edge->target;
        ++facts_[move.src].uses;
        if (program_.blocks[edge->target].loop != kNone)
          facts_[move.dst].change = Change::Otherwise;
      }
    }
  }

  void find_counters(const Loop& loop) {
    const Block& latch = program_.blocks[loop.latch];
    for (const Move& move :
         (latch.taken.target == loop.header ? latch.taken : latch.not_taken).moves) {
      RegisterFacts& counter = facts_[move.dst];
      const Linear step = combined(facts_[move.src].form, counter.form, -1);
      const auto varies = [&](const auto& term) { return holds(loop, facts_[term.first].block); };
      if (std::ranges::any_of(step.terms, varies)) continue;
      counter.change = step.terms.empty() ? Change::ByConstant : Change::ByInvariant;
      if (step.terms.empty()) counter.step = step.constant;
    }
  }

  Change change_of(const Instruction& step, const Loop& loop) const {
    const auto of = [&](Reg reg) {
      const RegisterFacts& facts = facts_[reg];
      if (!holds(loop, facts.block)) return Change::None;
      return &program_.loops[program_.blocks[facts.block].loop] == &loop ? facts.change
                                                                         : Change::Otherwise;
    };
    const auto [least, most] = std::minmax({of(step.a), of(step.b)});
    if (!is_pure(step.op) && step.op != Op::Offset) return Change::Otherwise;
    if (most == Change::None || form_of(step)) return most;
    if (step.op == Op::Mul && least == Change::None) return std::max(most, Change::ByInvariant);
    return Change::Otherwise;
  }

  void spread(const Block& block) {
    const auto inherit = [&](Reg to, Reg from) {
      facts_[to].block_axes |= facts_[from].block_axes;
      facts_[to].loaded |= facts_[from].loaded;
    };
    for (const Instruction& step : block.code) {
      if (step.dst == 0) continue;
      RegisterFacts& made = facts_[step.dst];
      for (const Reg reg : operands(step)) inherit(step.dst, reg);
      const int64_t axis = step.imm - static_cast<int>(SpecialRegister::BlockIdx);
      if (step.op == Op::Special && axis >= 0 && axis < 3) made.block_axes |= 1 << axis;
      made.loaded |= step.op == Op::Read && step.object == kGlobalMemory;
      if (block.loop != kNone) made.change = change_of(step, program_.loops[block.loop]);
    }
    for (const Edge* edge : {&block.taken, &block.not_taken}) {
      for (const Move& move : edge->moves) inherit(move.dst, move.src);
    }
  }

  const KernelProgram& program_;
  std::vector<RegisterFacts> facts_;
  std::map<std::pair<Linear::Terms, Linear::Terms>, std::tuple<Reg, int64_t, int64_t>> products_;
};

}  // namespace

std::vector<RegisterFacts> find_dataflow(const KernelProgram& program) {
  return Finder(program).find();
}

}  // namespace warpsight
