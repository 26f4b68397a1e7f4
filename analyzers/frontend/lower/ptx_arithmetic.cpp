// The part of PtxTranslator for statements that only compute.
#include <llvm/ADT/StringSwitch.h>

#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {

using llvm::StringRef;

void PtxTranslator::compute(const PtxStatement& statement) {
  const StringRef name = statement.name();
  if (out_.computes()) return compute_values(statement);
  if (name == "mov" && pack(statement)) return;
  std::optional<Reg> result = address_arithmetic(statement);
  if (!result) result = arithmetic(statement);
  if (!result) return other(statement);
  write(statement.operand(0), *result);
  if (name != "mov" && name != "cvta") out_.count(InstructionClass::Integer);
}

// Between a 64-bit value and its two halves, as descriptors are built.
bool PtxTranslator::pack(const PtxStatement& statement) {
  const auto to = elements(statement.operand(0));
  const auto from = elements(statement.operand(1));
  if (statement.type_bits() != 64 || to.size() + from.size() != 3) return false;
  const Reg first = read(from[0]);
  if (to.size() == 2) {
    write(to[0], out_.pure(Op::Copy, 32, 64, first));
    write(to[1], out_.binary(Op::LShr, 64, first, out_.constant(32)));
  } else {
    write(to[0], out_.binary(Op::Or, 64, out_.binary(Op::Shl, 64, read(from[1]), out_.constant(32)),
                             out_.binary(Op::And, 64, first, out_.constant(low_bits(32)))));
  }
  return true;
}

std::optional<Reg> PtxTranslator::address_arithmetic(const PtxStatement& statement) {
  const StringRef name = statement.name();
  if (name != "cvta" && name != "mapa" && name != "getctarank" && name != "isspacep") return {};
  const Reg at = read(statement.operand(1));
  const int bits = std::min(statement.type_bits(), 64);
  if (name == "cvta") {
    if (!statement.has("shared")) return at;
    return statement.has("to") ? out_.pure(Op::Copy, 32, 64, out_.with_rank(at))
                               : out_.shared_address(at);
  }
  if (name == "mapa") {
    const Reg rank =
        out_.binary(Op::Shl, 32, read(statement.operand(2)), out_.constant(kRankShift));
    return out_.binary(Op::Or, bits, out_.binary(Op::And, bits, at, out_.constant(~kRankBits)),
                       out_.binary(Op::Or, 32, rank, out_.constant(kRankFlag)));
  }
  if (name == "getctarank") {
    return out_.binary(Op::And, 32,
                       out_.binary(Op::LShr, 64, out_.with_rank(at), out_.constant(kRankShift)),
                       out_.constant(15));
  }
  const Reg region = out_.emit({.op = Op::Region, .a = at});
  if (statement.has("global"))
    return out_.pure(Op::Ult, 1, 64, out_.constant(kParameterRegion), region);
  return out_.pure(Op::Eq, 1, 64, region,
                   out_.constant(statement.has("shared")  ? kSharedRegion
                                 : statement.has("local") ? kLocalRegion
                                                          : kParameterRegion));
}

std::optional<Reg> PtxTranslator::arithmetic(const PtxStatement& statement) {
  const StringRef name = statement.name();
  const int bits = std::min(statement.type_bits(), 64);
  const auto input = [&](size_t i) { return read(statement.operand(i)); };
  if (llvm::any_of(statement.operands, [](StringRef operand) { return operand.contains('{'); }))
    return {};
  if (name == "activemask") return out_.special("activemask");
  if (name == "mov") return input(1);
  if (statement.has("f") || statement.has("bf") || statement.has("tf") || statement.has("cc") ||
      statement.has("sat") || statement.has("e4") || statement.has("e5")) {
    return {};
  }
  const bool is_signed = statement.words.back().starts_with("s");
  if (name == "cvt") {
    const int to = statement.words.size() == 3 ? bits_of_type(statement.words[1]) : 128;
    if (to > 64) return {};
    return out_.pure(is_signed && to > bits ? Op::SExt : Op::Copy, to, bits,
                     out_.pure(Op::Copy, bits, 64, input(1)));
  }
  if (statement.words.back() == "pred" && name == "not") return out_.negate(input(1));
  if (name == "selp")
    return out_.emit({.op = Op::Select, .a = input(3), .b = input(1), .c = input(2)});
  if (name == "setp" && statement.operands.size() == 3 && !statement.operand(0).contains('|')) {
    const bool strict =
        statement.has("lt") || statement.has("gt") || statement.has("lo") || statement.has("hi");
    const bool swap =
        statement.has("gt") || statement.has("ge") || statement.has("hi") || statement.has("hs");
    const Op op = statement.has("eq")   ? Op::Eq
                  : statement.has("ne") ? Op::Ne
                  : strict              ? (is_signed ? Op::Slt : Op::Ult)
                                        : (is_signed ? Op::Sle : Op::Ule);
    const auto cut = [&](size_t i) { return out_.pure(Op::Copy, bits, 64, input(i)); };
    return out_.pure(op, 1, bits, cut(swap ? 2 : 1), cut(swap ? 1 : 2));
  }
  if (name == "bfe" && !is_signed) {
    const Reg mask = out_.binary(Op::Sub, 64, out_.binary(Op::Shl, 64, out_.constant(1), input(3)),
                                 out_.constant(1));
    return out_.binary(Op::And, bits, out_.binary(Op::LShr, bits, input(1), input(2)), mask);
  }
  if (name == "not") return out_.binary(Op::Xor, bits, input(1), out_.constant(low_bits(bits)));
  if (name == "mad" && statement.has("lo"))
    return out_.binary(Op::Add, bits, out_.binary(Op::Mul, bits, input(1), input(2)), input(3));
  const auto op = llvm::StringSwitch<std::optional<Op>>(name)
                      .Case("add", Op::Add)
                      .Case("sub", Op::Sub)
                      .Case("and", Op::And)
                      .Case("or", Op::Or)
                      .Case("xor", Op::Xor)
                      .Case("shl", Op::Shl)
                      .Case("min", is_signed ? Op::SMin : Op::UMin)
                      .Case("max", is_signed ? Op::SMax : Op::UMax)
                      .Case("div", is_signed ? Op::SDiv : Op::UDiv)
                      .Case("rem", is_signed ? Op::SRem : Op::URem)
                      .Case("shr", is_signed ? Op::AShr : Op::LShr)
                      .Case("mul", !statement.has("hi") ? Op::Mul
                                   : is_signed          ? Op::SMulHi
                                                        : Op::UMulHi)
                      .Default(std::nullopt);
  if (!op || statement.has("wide") || statement.has("relu") ||
      statement.words.back().ends_with("x2"))
    return {};
  return out_.binary(*op, bits, input(1), input(2));
}

// Counts it, and gives its results values that are not known.
void PtxTranslator::other(const PtxStatement& statement) {
  const StringRef name = statement.name();
  const bool tensor = name.ends_with("mma");
  const bool collective = tensor || name == "movmatrix" || name == "redux" || name == "match" ||
                          name == "vote" || name == "mbarrier" || name == "tcgen05";
  const bool real = statement.has("f") || statement.has("bf");
  if (tensor) {
    const std::vector<std::string_view> words(statement.words.begin(), statement.words.end());
    out_.count_multiply(words, statement.shape(), name == "wgmma" ? 4 : 1);
  } else if (statement.has("approx")) {
    out_.count(InstructionClass::SpecialFunction, 1, 1);
  } else if (name == "nanosleep" || name.contains("bar")) {
    out_.count(InstructionClass::Waiting);
  } else if (name != "mov") {
    const int operations =
        !real || name == "cvt"
            ? 0
            : (name == "fma" ? 2 : 1) * (statement.words.back().ends_with("x2") ? 2 : 1);
    out_.count(statement.has("f64") ? InstructionClass::Fp64
               : real               ? InstructionClass::Fp32
                                    : InstructionClass::Integer,
               1, operations, real ? 0 : 1);
  }
  if (out_.computes() && (tensor || name == "movmatrix")) {
    if (name == "movmatrix") return transpose_values(statement);
    return name == "wgmma" ? warpgroup_multiply_values(statement) : multiply_values(statement);
  }
  const bool has_result = name != "nanosleep" && name != "setmaxnreg" &&
                          (!name.starts_with("bar") || statement.has("red"));
  if (!has_result || statement.operands.empty() || statement.operand(0).starts_with("[")) return;
  std::vector<Reg> inputs;
  for (const StringRef operand : llvm::drop_begin(statement.operands)) {
    for (const StringRef element : elements(operand)) {
      if (numbered(element) || locals_.contains(element)) inputs.push_back(read(element));
    }
  }
  const Reg mixed = inputs.size() > 1 ? out_.opaque(inputs, 32, ValueKind::Integer)
                    : inputs.empty()  ? 0
                                      : inputs[0];
  write_each(statement.operand(0), [&](int bits, ValueKind kind, int) {
    return collective ? out_.unknown(bits, kind, mixed) : out_.opaque({&mixed, 1}, bits, kind);
  });
}

}  // namespace warpsight
