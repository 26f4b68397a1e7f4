// The part of PtxTranslator that computes the real values of arithmetic. PTX ISA, "Integer
// Arithmetic Instructions" and the sections that follow it.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {
namespace {

using llvm::StringRef;

bool is(const PtxStatement& statement, StringRef word) {
  return llvm::is_contained(llvm::drop_begin(statement.words), word);
}

// Those of its words that name a type.
llvm::SmallVector<StringRef> type_words(const PtxStatement& statement) {
  return llvm::filter_to_vector(llvm::drop_begin(statement.words), [](StringRef word) {
    return type_named(word) != NumberType::Unknown;
  });
}

Routine with_modifiers(const PtxStatement& statement, Routine routine) {
  for (const StringRef word : statement.words) {
    if (const auto rounding = rounding_named(word)) {
      routine.rounding = *rounding;
      routine.whole = word.ends_with("i");
    }
  }
  routine.saturates = is(statement, "sat");
  routine.finite = is(statement, "satfinite");
  routine.relu = is(statement, "relu");
  routine.flushes = is(statement, "ftz");
  return routine;
}

int outcomes_of(StringRef test) {
  if (test == "num") return kLess | kEqual | kGreater;
  if (test == "nan") return kUnordered;
  const int unordered = test.size() == 3 && test.consume_back("u") ? kUnordered : 0;
  return unordered | llvm::StringSwitch<int>(test)
                         .Case("eq", kEqual)
                         .Case("ne", kLess | kGreater)
                         .Cases({"lt", "lo"}, kLess)
                         .Cases({"le", "ls"}, kLess | kEqual)
                         .Cases({"gt", "hi"}, kGreater)
                         .Default(kGreater | kEqual);
}

}  // namespace

std::vector<Reg> PtxTranslator::read_each(StringRef operand) {
  std::vector<Reg> values;
  for (const StringRef element : elements(operand)) values.push_back(read(element));
  return values;
}

void PtxTranslator::refuse(const PtxStatement& statement) {
  out_.gap(GapKind::UnknownPtx, "`" + statement.mnemonic.str() + "` cannot be computed");
}

void PtxTranslator::compute_values(const PtxStatement& statement) {
  const StringRef name = statement.name();
  if (name == "trap") return out_.perform({.task = Task::Trap}, {.c = predicate_});
  if (repack(statement) || test(statement)) return;
  // A cache policy changes no value.
  std::optional<Reg> result = name == "createpolicy" ? 0 : address_arithmetic(statement);
  for (const auto translate :
       {&PtxTranslator::convert, &PtxTranslator::real_arithmetic, &PtxTranslator::carry_arithmetic,
        &PtxTranslator::integer_function, &PtxTranslator::arithmetic}) {
    if (!result) result = (this->*translate)(statement);
  }
  if (!result) return other(statement);
  write(statement.operand(0), *result);
  if (name == "mov" || name == "cvta") return;
  const NumberType type = type_named(statement.words.back());
  out_.count(type == NumberType::F64 ? InstructionClass::Fp64
             : is_real(type)         ? InstructionClass::Fp32
                                     : InstructionClass::Integer);
}

bool PtxTranslator::repack(const PtxStatement& statement) {
  const auto to = elements(statement.operand(0));
  const auto from = elements(statement.operand(1));
  if (statement.name() != "mov" || statement.type_bits() > 64 || to.empty() || from.empty())
    return false;
  const int bits = statement.type_bits() / static_cast<int>(std::max(to.size(), from.size()));
  if (bits == 0) return false;
  Reg whole = 0;
  for (const auto [index, part] : llvm::enumerate(from)) {
    const Reg value = out_.field(read(part), 0, from.size() > 1 ? bits : statement.type_bits());
    whole = out_.binary(Op::Or, 64, out_.binary(Op::Shl, 64, value, out_.constant(index * bits)),
                        whole);
  }
  for (const auto [index, part] : llvm::enumerate(to))
    write(part, to.size() > 1 ? out_.field(whole, static_cast<int>(index) * bits, bits) : whole);
  return true;
}

// setp and set, which may combine their outcome with a predicate, and may work on pairs.
bool PtxTranslator::test(const PtxStatement& statement) {
  const auto types = type_words(statement);
  if ((statement.name() != "setp" && statement.name() != "set") || types.empty()) return false;
  const NumberType from = type_named(types.back());
  const int bits = format_of(from).bits;
  const bool paired = types.back().ends_with("x2");
  const auto combined = [&](Reg outcome) {
    if (statement.operands.size() < 4) return outcome;
    const Op op = is(statement, "and") ? Op::And : is(statement, "or") ? Op::Or : Op::Xor;
    return out_.binary(op, 1, outcome, read(statement.operand(3)));
  };
  const auto outcome = [&](int part) {
    return out_.evaluate(
        {.task = Task::Compare, .from = from, .number = outcomes_of(statement.words[1])},
        out_.field(read(statement.operand(1)), part * bits, bits),
        out_.field(read(statement.operand(2)), part * bits, bits));
  };
  const Reg first = outcome(0);
  const std::array results{combined(first), combined(paired ? outcome(1) : out_.negate(first))};
  out_.count(InstructionClass::Integer);
  if (statement.name() == "setp") {
    for (const auto [target, result] : llvm::zip(elements(statement.operand(0)), results))
      write(target, result);
    return true;
  }
  const NumberType type = type_named(types.front());
  const int width = paired ? bits : format_of(type).bits;
  const Reg truth =
      is_real(type) ? out_.evaluate({.task = Task::Convert, .type = type, .from = NumberType::U8},
                                    out_.constant(1))
                    : out_.constant(low_bits(width));
  const Reg high =
      paired ? out_.binary(Op::Shl, 32, out_.select(results[1], truth, 0), out_.constant(width))
             : 0;
  write(statement.operand(0), out_.binary(Op::Or, 64, out_.select(results[0], truth, 0), high));
  return true;
}

// A pair is made from two operands, the upper half first, or from another pair.
std::optional<Reg> PtxTranslator::convert(const PtxStatement& statement) {
  const auto types = type_words(statement);
  if (statement.name() != "cvt" || types.size() != 2 || is(statement, "pack") ||
      is(statement, "rs"))
    return std::nullopt;
  const Routine routine = with_modifiers(
      statement,
      {.task = Task::Convert, .type = type_named(types[0]), .from = type_named(types[1])});
  const int bits = format_of(routine.from).bits;
  const auto part = [&](size_t operand, int index) {
    return out_.evaluate(routine, out_.field(read(statement.operand(operand)), index * bits, bits));
  };
  if (!types[0].ends_with("x2")) {
    // A register that is wider than its signed type is filled with the sign.
    const int width = format_of(routine.type).bits;
    const PtxOperand* target = numbered(statement.operand(0));
    const bool widens = !is_real(routine.type) && format_of(routine.type).is_signed && target &&
                        target->bits > width;
    return widens ? out_.pure(Op::SExt, target->bits, width, part(1, 0)) : part(1, 0);
  }
  const bool packed = types[1].ends_with("x2");
  const Reg high = out_.binary(Op::Shl, 64, part(1, packed ? 1 : 0),
                               out_.constant(format_of(routine.type).bits));
  return out_.binary(Op::Or, 64, high, part(packed ? 1 : 2, 0));
}

std::optional<Reg> PtxTranslator::real_arithmetic(const PtxStatement& statement) {
  const auto types = type_words(statement);
  StringRef name = statement.name();
  if (types.size() != 1 || !is_real(type_named(types[0])) || name == "selp" || name == "testp" ||
      statement.has("xorsign") ||
      (statement.operands.size() > 3 && name.starts_with("m") && name != "mad")) {
    return std::nullopt;
  }
  const NumberType type = type_named(types[0]);
  if (name == "mad") name = "fma";
  if (is(statement, "NaN")) name = name == "min" ? "minimum" : "maximum";
  const Routine routine =
      with_modifiers(statement, {.name = name.str(), .type = type, .from = type});
  const int bits = format_of(type).bits;
  Reg result = 0;
  for (int part = 0; part < (types[0].ends_with("x2") ? 2 : 1); ++part) {
    std::array<Reg, 3> inputs{};
    for (size_t i = 0; i < inputs.size(); ++i) {
      const StringRef text = statement.operand(i + 1);
      double literal = 0;
      inputs[i] = text.contains('.') && !text.getAsDouble(literal)
                      ? out_.constant(from_real(literal, bits))
                      : out_.field(read(text), part * bits, bits);
    }
    // PTX takes the sign from its first operand, and C from its second.
    if (name == "copysign") std::swap(inputs[0], inputs[1]);
    const Reg value = out_.evaluate(routine, inputs[0], inputs[1], inputs[2]);
    result = out_.binary(Op::Or, 64, out_.binary(Op::Shl, 64, value, out_.constant(part * bits)),
                         result);
  }
  return result;
}

// Sums that take or leave a carry, which lasts from one asm statement to the next.
std::optional<Reg> PtxTranslator::carry_arithmetic(const PtxStatement& statement) {
  StringRef name = statement.name();
  const bool takes = name == "addc" || name == "subc" || name == "madc";
  if (!takes && !is(statement, "cc") && (name != "mad" || !is(statement, "hi")))
    return std::nullopt;
  const int bits = std::min(statement.type_bits(), 64);
  const auto input = [&](size_t i) { return out_.field(read(statement.operand(i)), 0, bits); };
  Reg a = input(1);
  Reg b = input(2);
  if (name.starts_with("mad")) {
    const Op high = statement.words.back().starts_with("s") ? Op::SMulHi : Op::UMulHi;
    a = out_.binary(is(statement, "hi") ? high : Op::Mul, bits, a, b);
    b = input(3);
  }
  const bool subtracts = name.starts_with("sub");
  const Reg old = takes || predicate_ != 0 ? out_.get(kCarrySlot) : 0;
  Reg carry = 0;
  for (const Reg term : {b, takes ? old : 0}) {
    const Reg sum = out_.binary(subtracts ? Op::Sub : Op::Add, bits, a, term);
    carry = out_.binary(Op::Or, 1, out_.pure(Op::Ult, 1, bits, subtracts ? a : sum, term), carry);
    a = sum;
  }
  if (is(statement, "cc"))
    out_.put(kCarrySlot, std::array{predicate_ == 0 ? carry : out_.select(predicate_, carry, old)});
  return a;
}

std::optional<Reg> PtxTranslator::integer_function(const PtxStatement& statement) {
  const StringRef name = statement.name();
  const auto types = type_words(statement);
  if (types.empty() || types.back().ends_with("x2") || is_real(type_named(types.back())))
    return std::nullopt;
  const NumberType type = type_named(types.front());
  const int bits = format_of(type).bits;
  const auto input = [&](size_t i) { return out_.field(read(statement.operand(i)), 0, bits); };
  if (name == "neg") return out_.binary(Op::Sub, bits, 0, input(1));
  if (name == "abs")
    return out_.binary(Op::SMax, bits, input(1), out_.binary(Op::Sub, bits, 0, input(1)));
  if (name == "cnot") return out_.pure(Op::Eq, 1, bits, input(1), 0);
  if (name == "popc") return out_.binary(Op::Popcount, bits, input(1), 0);
  if (name == "clz") return out_.binary(Op::Clz, bits, input(1), 0);
  if (name == "brev") return out_.binary(Op::BitReverse, bits, input(1), 0);
  if (is(statement, "wide") && bits <= 32) {
    const auto wide = [&](size_t i) {
      return out_.pure(format_of(type).is_signed ? Op::SExt : Op::Copy, 2 * bits, bits, input(i));
    };
    return out_.binary(Op::Add, 2 * bits, out_.binary(Op::Mul, 2 * bits, wide(1), wide(2)),
                       read(statement.operand(3)));
  }
  Routine routine{
      .name = name.str(), .type = type, .from = type, .second = type_named(types.back())};
  if (name == "bfi") {
    const Reg place =
        out_.binary(Op::Or, 32, out_.field(input(3), 0, 8),
                    out_.binary(Op::Shl, 32, out_.field(input(4), 0, 8), out_.constant(8)));
    return out_.evaluate(routine, input(1), input(2), place);
  }
  if (!llvm::is_contained({"bfe", "bfind", "dp2a", "dp4a", "fns", "lop3", "prmt", "sad", "shf"},
                          name))
    return std::nullopt;
  // Each mode is a function of its own, as in shf.l.wrap.
  for (const StringRef word : llvm::drop_begin(statement.words)) {
    if (type_named(word) == NumberType::Unknown) routine.name += "." + word.str();
  }
  if (name == "lop3")
    routine.number = static_cast<int>(out_.value_of(read(statement.operand(4))).value_or(0));
  return out_.evaluate(routine, input(1), input(2), input(3));
}

}  // namespace warpsight
