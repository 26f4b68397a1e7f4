// Translation of what a program needs only to compute real values: floating point, the math
// library, atomics' results, matrices and printing.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/translator.h"

namespace warpsight {
namespace {

using llvm::dyn_cast;
using llvm::StringRef;
using Opcode = llvm::Instruction;

NumberType number_type(llvm::Type* type, bool is_signed = true) {
  type = type->getScalarType();
  if (type->isHalfTy()) return NumberType::F16;
  if (type->isBFloatTy()) return NumberType::BF16;
  if (type->isFloatTy()) return NumberType::F32;
  if (type->isDoubleTy()) return NumberType::F64;
  if (type->isPointerTy()) return NumberType::U64;
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64) return NumberType::Unknown;
  return integer_type(static_cast<int>(type->getIntegerBitWidth()),
                      is_signed && !type->isIntegerTy(1));
}

// nvcc fuses a product with the sum that is its only use.
const llvm::Instruction* fused_product(const llvm::Instruction& sum, unsigned operand) {
  const auto* product = dyn_cast<llvm::Instruction>(sum.getOperand(operand));
  const bool fuses = product && product->getOpcode() == Opcode::FMul && product->hasOneUse() &&
                     product->getParent() == sum.getParent() && product->hasAllowContract() &&
                     sum.hasAllowContract();
  return fuses ? product : nullptr;
}

// Our names for operations that LLVM's intrinsics and libdevice spell in several ways.
std::string plain_name(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("fmuladd", "fma")
      .Cases({"minnum", "fmin", "minimumnum"}, "min")
      .Cases({"maxnum", "fmax", "maximumnum"}, "max")
      .Case("fabs", "abs")
      .Cases({"nearbyint", "roundeven", "lrint", "llrint"}, "rint")
      .Cases({"lround", "llround"}, "round")
      .Cases({"fdivide", "fdiv"}, "div")
      .Cases({"fadd", "dadd"}, "add")
      .Cases({"fsub", "dsub"}, "sub")
      .Cases({"fmul", "dmul"}, "mul")
      .Cases({"frcp", "drcp"}, "rcp")
      .Cases({"fsqrt", "dsqrt"}, "sqrt")
      .Case("frsqrt", "rsqrt")
      .Case("ddiv", "div")
      .Cases({"scalbn", "scalbln"}, "ldexp")
      .Case("powi", "pow")
      .Case("isnand", "isnan")
      .Case("isinfd", "isinf")
      .Case("signbitd", "signbit")
      .Case("isfinited", "finite")
      .Default(name)
      .str();
}

}  // namespace

std::optional<Reg> Translator::real_scalar(const llvm::Instruction& step, size_t piece) {
  const unsigned opcode = step.getOpcode();
  const NumberType from = number_type(step.getOperand(0)->getType(), opcode != Opcode::UIToFP);
  const NumberType type = number_type(step.getType(), opcode != Opcode::FPToUI);
  if (llvm::isa<llvm::SelectInst>(step) || (!is_real(from) && !is_real(type))) return std::nullopt;
  const auto operand = [&](const llvm::Instruction& of, unsigned index) {
    return regs(of.getOperand(index))[piece];
  };
  const auto negated = [&](Reg value) {
    const int bits = format_of(type).bits;
    return out_.binary(Op::Xor, bits, value, out_.constant(uint64_t{1} << (bits - 1)));
  };
  const Reg a = operand(step, 0);
  if (opcode == Opcode::FNeg) return negated(a);
  if (step.isCast()) {
    return out_.evaluate({.task = Task::Convert,
                          .type = type,
                          .from = from,
                          .rounding = is_real(type) ? Rounding::Nearest : Rounding::Zero},
                         a);
  }
  const Reg b = operand(step, 1);
  if (const auto* comparison = dyn_cast<llvm::FCmpInst>(&step)) {
    return out_.evaluate({.task = Task::Compare,
                          .from = from,
                          .number = static_cast<int>(comparison->getPredicate())},
                         a, b);
  }
  for (const unsigned side : {0U, 1U}) {
    const bool subtracts = opcode == Opcode::FSub;
    const auto* product = subtracts || opcode == Opcode::FAdd ? fused_product(step, side) : nullptr;
    if (!product) continue;
    const Reg factor = operand(*product, 0);
    return out_.evaluate({.name = "fma", .type = type, .from = from},
                         subtracts && side == 1 ? negated(factor) : factor, operand(*product, 1),
                         side == 1   ? a
                         : subtracts ? negated(b)
                                     : b);
  }
  const StringRef name = opcode == Opcode::FRem ? "fmod" : step.getOpcodeName() + 1;
  return out_.evaluate({.name = name.str(), .type = type, .from = from}, a, b);
}

// `name` is that of an intrinsic or of a libdevice function, without its prefix.
Regs Translator::function_call(const llvm::CallBase& call, StringRef name) {
  if (call.arg_empty() || call.arg_size() > 3 || call.getType()->isAggregateType() ||
      call.getType()->isVoidTy()) {
    return opaque(call);
  }
  Routine routine{.type = number_type(call.getType()),
                  .from = number_type(call.getArgOperand(0)->getType())};
  // Integers among real arguments, as in ldexp, are converted first.
  for (const llvm::Value* argument : call.args()) {
    if (argument->getType()->isFPOrFPVectorTy()) routine.from = number_type(argument->getType());
  }
  name.consume_front("fast_");
  const auto [stem, mode] = name.rsplit('_');
  if (const auto rounding = rounding_named(mode))
    std::tie(name, routine.rounding) = std::pair(stem, *rounding);
  if (const auto [source, target] = name.split('2');
      !target.empty() && target != "f" && name.size() > 6) {
    // As in float2uint_rz.
    routine.task = Task::Convert;
    routine.type = number_type(call.getType(), !target.starts_with("u"));
    routine.from = number_type(call.getArgOperand(0)->getType(), !source.starts_with("u"));
  }
  if (routine.from == NumberType::F32 && !llvm::isa<llvm::IntrinsicInst>(call))
    name.consume_back("f");
  routine.name = plain_name(name);
  if (name.contains("_as_")) return regs(call.getArgOperand(0));
  if (name == "is") {
    routine.name = "fpclass";
    routine.number = static_cast<int>(out_.value_of(reg(call.getArgOperand(1))).value_or(0));
  }
  Regs results;
  for (size_t piece = 0; piece < pieces(call.getType()).size(); ++piece) {
    std::array<Reg, 3> inputs{};
    for (const auto [input, argument] : llvm::zip(inputs, call.args())) {
      const NumberType type = number_type(argument->getType());
      input = regs(argument)[std::min(piece, regs(argument).size() - 1)];
      if (is_real(routine.from) && type != routine.from)
        input = out_.evaluate({.task = Task::Convert, .type = routine.from, .from = type}, input);
    }
    results.push_back(out_.evaluate(routine, inputs[0], inputs[1], inputs[2]));
  }
  return results;
}

Regs Translator::real_atomic(const llvm::Instruction& at, const llvm::Value* pointer) {
  using Update = llvm::AtomicRMWInst;
  const auto* update = dyn_cast<Update>(&at);
  const auto* call = dyn_cast<llvm::CallBase>(&at);
  const bool stores = llvm::isa<llvm::StoreInst>(at);
  const bool loads = llvm::isa<llvm::LoadInst>(at);
  const llvm::Value* operand = loads ? &at : at.getOperand(stores ? 0 : 1);
  // An intrinsic is named as llvm.nvvm.atomic.add.gen.i.cta is.
  StringRef name =
      update   ? Update::getOperationName(update->getOperation())
      : call   ? call->getCalledFunction()->getName().split("atomic.").second.split('.').first
      : stores ? "exch"
      : loads  ? "keep"
               : "cas";
  const bool is_unsigned = name.consume_front("u");
  name.consume_front("f");
  name.consume_back("_wrap");
  const Routine routine{.task = Task::Update,
                        .name = name == "xchg" ? "exch" : name.str(),
                        .type = number_type(operand->getType(), !is_unsigned)};
  Regs old;
  for (const auto [index, piece] : llvm::enumerate(pieces(operand->getType()))) {
    old.push_back(out_.result_of(routine, {.a = out_.offset(reg(pointer), piece.offset),
                                           .b = loads ? 0 : regs(operand)[index],
                                           .d = name == "cas" ? reg(at.getOperand(2)) : 0}));
  }
  if (llvm::isa<llvm::AtomicCmpXchgInst>(at))
    old.push_back(out_.pure(Op::Eq, 1, 64, old.front(), reg(operand)));
  return old;
}

std::optional<Regs> Translator::real_marker_call(const llvm::CallBase& call, StringRef name) {
  const auto argument = [&](unsigned i) { return reg(call.getArgOperand(i)); };
  const auto number = [&](unsigned i) {
    return static_cast<int>(out_.value_of(argument(i)).value_or(0));
  };
  const auto type = [&](unsigned i) {
    return static_cast<NumberType>(std::clamp<int>(number(i), 0, std::size(kNumberFormats) - 1));
  };
  if (name == "put") return out_.put(number(0), std::array{argument(1)}), Regs{};
  if (name == "get") return Regs{out_.get(number(0))};
  if (name == "convert") {
    return Regs{out_.evaluate(
        {.task = Task::Convert, .type = type(1), .from = type(2), .finite = number(3) != 0},
        argument(0))};
  }
  if (name == "multiply") {
    out_.perform({.task = Task::Multiply,
                  .type = type(3),
                  .from = type(4),
                  .second = type(4),
                  .addend = type(5),
                  .shape = {number(0), number(1), number(2)}});
    return Regs{};
  }
  if (name == "fragment") {
    out_.perform({.task = number(6) != 0 ? Task::StoreFragment : Task::LoadFragment,
                  .type = type(4),
                  .shape = {number(2), number(3)},
                  .number = number(5)},
                 {.a = argument(0), .b = argument(1)});
    return Regs{};
  }
  if (name != "texture" && name != "surface_store" && name != "grid_barrier") return std::nullopt;
  out_.gap(GapKind::UnmodelledAccess, name == "grid_barrier"
                                          ? "a barrier across the grid cannot be run"
                                          : "textures and surfaces cannot be run");
  return Regs{};
}

std::optional<Regs> Translator::real_nvvm_call(const llvm::CallBase& call, StringRef name) {
  llvm::SmallVector<StringRef> words;
  name.split(words, '.');
  const auto argument = [&](unsigned i) { return reg(call.getArgOperand(i)); };
  if (name.starts_with("barrier.cta.red") && name.ends_with("all") && argument(0) == 0)
    return Regs{out_.voting_barrier(words[3], argument(1), Gathering::OnePlace)};
  const bool floats = call.getType()->isFPOrFPVectorTy();
  // These are as their instructions are, but for the order of their operands or their types' names.
  std::string ptx;
  if (words[0] == "redux") {
    const bool is_unsigned = words[2].consume_front("u");
    ptx = "redux.sync." + words[2].str() + (is_unsigned ? ".u32" : ".s32") + " $0, $1, $2";
  } else if (name.starts_with("match.all")) {
    ptx = "match.all.sync $0|$1, $3, $2";
  } else if (words[0] == "ldmatrix" && llvm::is_contained(words, "m8n8")) {
    const auto count = static_cast<int>(pieces(call.getType()).size());
    ptx = name.str() + " {$0";
    for (int i = 1; i < count; ++i) ptx += ", $" + std::to_string(i);
    ptx += "}, [$" + std::to_string(count) + "]";
  } else if (!floats && (words[0] == "fns" || words[0] == "prmt")) {
    ptx = words[0].str() + ".b32 $0, $1, $2, $3";
  } else if (words[0] == "wmma" || words[0] == "mma") {
    out_.gap(GapKind::UnknownInstruction, "the toolkit's own WMMA functions cannot be run");
    return Regs{};
  }
  if (!ptx.empty()) return ++out_.accounted, as_ptx(call, ptx);
  if (!floats || words[0] == "shfl" || !only_computes(words[0].ltrim("f"))) {
    if (words[0] != "fma" && words[0] != "saturate") return std::nullopt;
  }
  const bool rounds = words.size() > 1 && rounding_named(words[1]);
  return function_call(call, rounds ? words[0].str() + "_" + words[1].str() : words[0].str());
}

std::optional<Regs> Translator::real_call(const llvm::CallBase& call, StringRef name) {
  if (name == "vprintf") {
    out_.perform({.task = Task::Print},
                 {.a = reg(call.getArgOperand(0)), .b = reg(call.getArgOperand(1))});
    return Regs{};
  }
  if (name == "llvm.trap" || name == "__assertfail" || name == "__assert_fail") {
    out_.perform({.task = Task::Trap});
    return Regs{};
  }
  if (name.consume_front("__warpsight_")) return real_marker_call(call, name);
  if (name.consume_front("llvm.nvvm.")) return real_nvvm_call(call, name);
  const llvm::Function* callee = call.getCalledFunction();
  const bool is_library = name.starts_with("llvm.") ||
                          (name.starts_with("__nv") && !source_.undefined.contains(name.str()));
  if (is_library || !callee) return std::nullopt;
  out_.gap(GapKind::UnseenCall, "the call of " + llvm::demangle(name) + " cannot be run");
  return Regs{};
}

}  // namespace warpsight
