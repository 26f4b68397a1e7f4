#include "analyzers/model/symbolic.h"

#include <algorithm>
#include <bit>

#include "analyzers/model/units.h"

namespace warpsight {
namespace {

struct Spelling {
  const char* text;
  int precedence;  // 0: a function
};

Spelling spelling(Op op) {
  switch (op) {
    case Op::Mul:
    case Op::FMul: return {"*", 9};
    case Op::UDiv:
    case Op::SDiv:
    case Op::FDiv: return {"/", 9};
    case Op::URem:
    case Op::SRem: return {"%", 9};
    case Op::Add:
    case Op::FAdd: return {"+", 8};
    case Op::Sub:
    case Op::FSub: return {"-", 8};
    case Op::Shl: return {"<<", 7};
    case Op::LShr:
    case Op::AShr: return {">>", 7};
    case Op::Ult:
    case Op::Slt:
    case Op::FLt: return {"<", 6};
    case Op::Ule:
    case Op::Sle:
    case Op::FLe: return {"<=", 6};
    case Op::Eq:
    case Op::FEq: return {"==", 5};
    case Op::Ne: return {"!=", 5};
    case Op::And: return {"&", 4};
    case Op::Xor: return {"^", 3};
    case Op::Or: return {"|", 2};
    case Op::SMin:
    case Op::UMin:
    case Op::FMin: return {"min", 0};
    case Op::SMax:
    case Op::UMax:
    case Op::FMax: return {"max", 0};
    case Op::FFloor: return {"floor", 0};
    case Op::FCeil: return {"ceil", 0};
    case Op::FSqrt: return {"sqrt", 0};
    case Op::FLog2: return {"log2", 0};
    case Op::FPow: return {"pow", 0};
    default: return {nullptr, 0};  // a conversion, which reads best unwritten
  }
}

}  // namespace

Term& Terms::slot_of(const TermNode& node) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t hash = static_cast<uint64_t>(node.op) << 8 | node.bits;
  for (const uint64_t part : {uint64_t{node.a} << 32 | node.b, uint64_t{node.c}, node.value}) {
    hash = (hash ^ hash >> 32 ^ part) * kOdd;
  }
  for (size_t at = hash >> 32;; ++at) {
    Term& slot = index_[at & (index_.size() - 1)];
    if (slot == 0 || nodes_[slot] == node) return slot;
  }
}

Term Terms::intern(const TermNode& node) {
  if (2 * nodes_.size() > index_.size()) {
    index_.assign(std::max<size_t>(4 * index_.size(), 1024), 0);
    for (Term term = 1; term < nodes_.size(); ++term) slot_of(nodes_[term]) = term;
  }
  Term& slot = slot_of(node);
  if (slot == 0) {
    slot = static_cast<Term>(nodes_.size());
    nodes_.push_back(node);
  }
  return slot;
}

Term Terms::constant(uint64_t value, int bits) {
  return intern({.bits = static_cast<uint8_t>(bits), .value = value & low_bits(bits)});
}

Term Terms::symbol(Symbol symbol, int bits) {
  symbols_.push_back(std::move(symbol));
  return intern(
      {.op = Op::Symbol, .bits = static_cast<uint8_t>(bits), .value = symbols_.size() - 1});
}

std::optional<uint64_t> Terms::value(Term term) const {
  if (term == 0 || nodes_[term].op != Op::Constant) return std::nullopt;
  return nodes_[term].value;
}

std::optional<Term> Terms::simplify(Op op, int bits, Term a, Term b) {
  const TermNode left = nodes_[a];
  const auto x = value(a);
  const auto y = value(b);
  if (x && (y || b == 0)) return constant(apply(op, bits, left.bits, *x, y.value_or(0)), bits);
  switch (op) {
    case Op::Copy:
    case Op::SExt:
      if (bits == left.bits) return a;
      if ((left.op == Op::Copy || left.op == Op::SExt) && left.from_bits == bits &&
          bits < left.bits) {
        return left.a;
      }
      break;
    case Op::Add:
    case Op::Or:
    case Op::Xor:
      if (x == 0) return b;
      if (y == 0) return a;
      if (op == Op::Or && (x == low_bits(bits) || y == low_bits(bits)))
        return constant(~0ULL, bits);
      if (op == Op::Xor && y && left.op == Op::Xor && left.b == b) return left.a;
      break;
    case Op::Sub:
      if (y == 0) return a;
      if (a == b) return constant(0, bits);
      if (left.op == Op::Add && y && value(left.b) >= y) {
        return make(Op::Add, bits, left.a, constant(*value(left.b) - *y, bits));
      }
      break;
    case Op::Mul:
    case Op::And:
      if (x == 0 || y == 0) return constant(0, bits);
      if (x == (op == Op::Mul ? 1 : low_bits(bits))) return b;
      if (y == (op == Op::Mul ? 1 : low_bits(bits))) return a;
      break;
    case Op::UDiv:
    case Op::SDiv:
      if (y == 1) return a;
      break;
    case Op::Ne:
      if (y == 0 && left.bits == 1) return a;
      if (y == 0 && left.op == Op::Copy && left.from_bits == 1) return left.a;
      [[fallthrough]];
    case Op::Eq:
      if (a == b) return constant(op == Op::Eq, 1);
      break;
    default: break;
  }
  // A test of a choice between numbers is a test of the choice, which keeps later choices in step.
  if (is_comparison(op) && y && left.op == Op::Select && value(left.b) && value(left.c)) {
    return select(left.a, make(op, bits, left.b, b), make(op, bits, left.c, b));
  }
  return std::nullopt;
}

Term Terms::make(Op op, int bits, Term a, Term b) {
  if (const auto simpler = simplify(op, bits, a, b)) return *simpler;
  return intern({op, static_cast<uint8_t>(bits), nodes_[a].bits, a, b});
}

Term Terms::select(Term condition, Term a, Term b, bool choice) {
  if (const auto known = value(condition)) return *known != 0 ? a : b;
  if (nodes_[a].op == Op::Select && nodes_[a].a == condition) a = nodes_[a].b;
  if (nodes_[b].op == Op::Select && nodes_[b].a == condition) b = nodes_[b].c;
  if (a == b) return a;
  if (bits(a) == 1) {
    return make(Op::Or, 1, make(Op::And, 1, condition, a), make(Op::And, 1, negate(condition), b));
  }
  return intern({Op::Select, nodes_[a].bits, 1, condition, a, b, choice ? 0U : 1U});
}

std::vector<Term> Terms::closure(std::span<const Term> roots) const {
  if (roots.empty()) return {};
  if (roots.size() == 1 && value(roots[0])) return {roots[0]};
  // Operands have lower ids than their users, so one sweep downwards meets them all.
  std::vector<uint64_t> pending(std::ranges::max(roots) / 64 + 1);
  const auto add = [&](Term term) { pending[term / 64] |= uint64_t{term != 0} << term % 64; };
  for (const Term root : roots) add(root);
  std::vector<Term> found;
  for (size_t word = pending.size(); word-- > 0;) {
    while (pending[word] != 0) {
      const int bit = 63 - std::countl_zero(pending[word]);
      pending[word] ^= uint64_t{1} << bit;
      found.push_back(static_cast<Term>(64 * word + bit));
      const TermNode& node = nodes_[found.back()];
      for (const Term operand : {node.a, node.b, node.c}) add(operand);
    }
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<Term> Terms::symbols_in(std::span<const Term> roots) const {
  std::vector<Term> found = closure(roots);
  std::erase_if(found, [&](Term term) { return nodes_[term].op != Op::Symbol; });
  return found;
}

void Terms::substitute(std::span<Term> roots, std::unordered_map<Term, Term> replacements) {
  if (replacements.empty()) return;
  const auto current = [&](Term term) {
    const auto entry = replacements.find(term);
    return entry == replacements.end() ? term : entry->second;
  };
  for (const Term term : closure(roots)) {
    const TermNode node = nodes_[term];
    const Term a = current(node.a);
    const Term b = current(node.b);
    const Term c = current(node.c);
    if (replacements.contains(term) || (a == node.a && b == node.b && c == node.c)) continue;
    replacements[term] =
        node.op == Op::Select ? select(a, b, c, node.value == 0) : make(node.op, node.bits, a, b);
  }
  for (Term& root : roots) root = current(root);
}

std::string Terms::to_string(Term term) const { return print(term, 0, 0); }

std::string Terms::print(Term term, int outer_precedence, int depth) const {
  const TermNode& node = nodes_[term];
  if (node.op == Op::Symbol) return symbol_of(term).name;
  if (node.op == Op::Constant) {
    return std::to_string(node.bits == 1 ? int64_t{node.value != 0}
                                         : to_signed(node.value, node.bits));
  }
  if (depth > 6) return "...";
  const auto operand = [&](Term inner, int precedence) {
    const bool real = node.op >= Op::FAdd && node.op <= Op::FPow && value(inner);
    return real ? format_number(to_real(*value(inner), bits(inner)))
                : print(inner, precedence, depth + 1);
  };
  auto [name, precedence] = spelling(node.op);
  std::string text;
  if (node.op == Op::Select) {
    precedence = 1;
    text = operand(node.a, 2) + " ? " + operand(node.b, 2) + " : " + operand(node.c, 1);
  } else if (node.op == Op::Xor && node.bits == 1 && value(node.b)) {
    return "!" + operand(node.a, 10);
  } else if (name == nullptr) {
    return print(node.a, outer_precedence, depth);
  } else if (precedence == 0) {
    return name + ("(" + operand(node.a, 0)) + (node.b ? ", " + operand(node.b, 0) : "") + ")";
  } else {
    text = operand(node.a, precedence) + " " + name + " " + operand(node.b, precedence + 1);
  }
  return precedence < outer_precedence ? "(" + text + ")" : text;
}

}  // namespace warpsight
