// Values of host code: numbers, named unknowns, and arithmetic over them.
//
// Terms are interned, so equal terms have equal ids, and an operand's id is always lower than
// its user's.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzers/model/arithmetic.h"

namespace warpsight {

using Term = uint32_t;  // 0 is no term

struct TermNode {
  Op op = Op::Constant;
  uint8_t bits = 64;
  uint8_t from_bits = 64;
  Term a = 0;
  Term b = 0;
  Term c = 0;
  uint64_t value = 0;  // of a constant; a symbol's index; 1 for a select that is no real choice

  bool operator==(const TermNode&) const = default;
};

struct Symbol {
  std::string name;
  bool is_float = false;
  std::string parameter_of;  // the host function that takes it, if it comes from callers unseen
  bool provisional = false;  // the name yields to that of the first variable to hold it
  bool is_input = false;     // a caller is free to choose it, as it is not a call's result
  // Where it stands for a size that the source fixes, so that a smaller one can be run: that size.
  std::optional<uint64_t> written_as;
  bool is_local = false;     // and the size is a function's own, which no kernel can have built in
  bool is_constant = false;  // unless, as a constant, it was given to the kernel's template
};

class Terms {
 public:
  struct Table {
    std::vector<TermNode> nodes;
    std::vector<Symbol> symbols;
    std::vector<Term> index;
  };

  Terms() : nodes_(1) {}
  explicit Terms(const Table& table)
      : nodes_(table.nodes), symbols_(table.symbols), index_(table.index) {}
  Table table() const { return {nodes_, symbols_, index_}; }

  Term constant(uint64_t value, int bits);
  Term symbol(Symbol symbol, int bits);
  Term make(Op op, int bits, Term a, Term b = 0);  // folds what it can
  Term select(Term condition, Term a, Term b, bool choice = true);
  Term negate(Term condition) { return make(Op::Xor, 1, condition, constant(1, 1)); }

  const TermNode& operator[](Term term) const { return nodes_[term]; }
  int bits(Term term) const { return nodes_[term].bits; }
  std::optional<uint64_t> value(Term term) const;
  const Symbol& symbol_of(Term term) const { return symbols_[nodes_[term].value]; }
  Symbol& symbol_of(Term term) { return symbols_[nodes_[term].value]; }

  // Everything that `roots` depend on, themselves included, operands first.
  std::vector<Term> closure(std::span<const Term> roots) const;
  std::vector<Term> symbols_in(std::span<const Term> roots) const;

  // Rewrites each of `roots` with the terms in `replacements` replaced.
  void substitute(std::span<Term> roots, std::unordered_map<Term, Term> replacements);

  std::string to_string(Term term) const;

 private:
  Term& slot_of(const TermNode& node);
  Term intern(const TermNode& node);
  std::optional<Term> simplify(Op op, int bits, Term a, Term b);
  std::string print(Term term, int outer_precedence, int depth) const;

  std::vector<TermNode> nodes_;
  std::vector<Symbol> symbols_;
  std::vector<Term> index_;  // a hash table with open addressing, at most half full
};

}  // namespace warpsight
