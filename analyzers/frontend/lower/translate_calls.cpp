// Translation of intrinsics, library functions, inline PTX and the calls that were not inlined.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "analyzers/frontend/lower/optimize.h"
#include "analyzers/frontend/lower/ptx.h"
#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/translator.h"

namespace warpsight {
namespace {

using llvm::StringRef;

// By the name of an LLVM intrinsic or of a libdevice function, without its prefix and types.
std::optional<Op> op_named(StringRef name) {
  return llvm::StringSwitch<std::optional<Op>>(name)
      .Cases({"smin", "min", "llmin"}, Op::SMin)
      .Cases({"smax", "max", "llmax"}, Op::SMax)
      .Cases({"umin", "ullmin"}, Op::UMin)
      .Cases({"umax", "ullmax"}, Op::UMax)
      .Cases({"mul24", "umul24"}, Op::Mul)
      .Cases({"umulhi", "umul64hi"}, Op::UMulHi)
      .Cases({"mulhi", "mul64hi"}, Op::SMulHi)
      .Cases({"ctpop", "popc", "popcll"}, Op::Popcount)
      .Cases({"ctlz", "clz", "clzll"}, Op::Clz)
      .Case("cttz", Op::Ctz)
      .Cases({"bitreverse", "brev", "brevll"}, Op::BitReverse)
      .Cases({"minnum", "fmin", "fminf"}, Op::FMin)
      .Cases({"maxnum", "fmax", "fmaxf"}, Op::FMax)
      .Cases({"floor", "floorf"}, Op::FFloor)
      .Cases({"ceil", "ceilf"}, Op::FCeil)
      .Cases({"sqrt", "sqrtf"}, Op::FSqrt)
      .Cases({"log2", "log2f"}, Op::FLog2)
      .Cases({"fast_fdividef"}, Op::FDiv)
      .Cases({"float2int_rz", "float2uint_rz"}, Op::FloatToInt)
      .Cases({"float_as_int", "float_as_uint", "int_as_float", "uint_as_float"}, Op::Copy)
      .Default(std::nullopt);
}

bool is_one_instruction(StringRef name) {
  return name.contains("fma") || name.contains("fmuladd") || name.contains("abs") ||
         name.contains("min") || name.contains("max") || name.contains("_r") ||
         name.contains("saturate") || name.contains("copysign");
}

// The instructions on the usual path through a function of the math library, besides the one for
// the special-function unit; in FP64, those for that pipe. Counted in ptxas 13.0's code for sm_80.
int helpers_of(StringRef name, bool is_double) {
  if (is_one_instruction(name)) return 0;
  if (name.starts_with("fast_") || name.contains("approx")) return 1;
  if (!is_double && name != "erf" && name != "modf") name.consume_back("f");
  const auto [single, twice] =
      llvm::StringSwitch<std::pair<int, int>>(name)
          .Cases({"floor", "ceil", "trunc", "rint", "nearbyint", "isnan", "isnand", "isinf",
                  "isinfd", "finite", "isfinited", "signbit", "signbitd"},
                 {0, 0})
          .Cases({"rsqrt", "exp2", "round", "lround", "ldexp"}, {3, 6})
          .Cases({"sqrt", "fdivide"}, {8, 8})
          .Cases({"exp", "exp10"}, {7, 15})
          .Cases({"sin", "cos", "tanh", "sinpi", "cospi", "expm1"}, {19, 18})
          .Case("pow", {58, 75})
          .Default({25, 28});
  return is_double ? twice : single;
}

// Whether every lane's `value` goes on to be stored, with no test that could drop it.
bool is_surely_used(const llvm::Instruction& value, int depth = 0) {
  return depth < 8 &&
         llvm::any_of(
             value.users(),
             [&](const llvm::User* user) {
               const auto& step = *llvm::cast<llvm::Instruction>(user);
               if (step.getParent() != value.getParent()) return false;
               if (llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst>(step)) return true;
               return llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::MinMaxIntrinsic>(
                          step) &&
                      !step.isBitwiseLogicOp() && is_surely_used(step, depth + 1);
             });
}

}  // namespace

Regs Translator::unknown(const llvm::CallBase& call) {
  Regs results = opaque(call);
  for (const auto [piece, result] : llvm::zip(pieces(call.getType()), results)) {
    result = out_.unknown(piece.bits, piece.kind, result);
  }
  return results;
}

// For inline PTX, and for a call that stands for some.
Regs Translator::as_ptx(const llvm::CallBase& call, std::string_view text) {
  const auto* ptx = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  std::vector<PtxOperand> operands;
  for (const Piece& piece : pieces(call.getType())) operands.push_back({0, piece.bits, piece.kind});
  const size_t outputs = operands.size();
  for (const llvm::Value* argument : call.args()) {
    operands.push_back({regs(argument).empty() ? 0 : reg(argument)});
  }
  const auto constraints = ptx ? ptx->ParseConstraints() : llvm::InlineAsm::ConstraintInfoVector{};
  for (size_t i = 0; i < std::min(outputs, constraints.size()); ++i) {
    const auto tied = static_cast<size_t>(constraints[i].MatchingInput);
    if (tied < operands.size()) operands[i].reg = operands[tied].reg;
  }
  translate_ptx(text, operands, out_);
  Regs results;
  for (size_t i = 0; i < outputs; ++i) results.push_back(operands[i].reg);
  return results;
}

std::optional<Regs> Translator::arithmetic_call(const llvm::CallBase& call, StringRef name) {
  const auto results = pieces(call.getType());
  if (results.size() != 1 || call.arg_empty() || !results[0].computable) return std::nullopt;
  const auto inputs = pieces(call.getArgOperand(0)->getType());
  if (inputs.size() != 1 || !inputs[0].computable) return std::nullopt;
  const int bits = inputs[0].bits;
  const auto argument = [&](unsigned i) {
    return i < call.arg_size() ? reg(call.getArgOperand(i)) : 0;
  };
  const Reg a = argument(0);
  if (const auto op = op_named(name))
    return Regs{out_.pure(*op, results[0].bits, bits, a, argument(1))};
  if (name == "abs" || name == "llabs")
    return Regs{out_.binary(Op::SMax, bits, a, out_.binary(Op::Sub, bits, 0, a))};
  if (name == "ffs" || name == "ffsll") {
    const Reg position =
        out_.binary(Op::Add, 32, out_.binary(Op::Ctz, bits, a, 0), out_.constant(1));
    return Regs{out_.emit({.op = Op::Select, .bits = 32, .a = a, .b = position})};
  }
  if (name == "fmuladd" || name == "fma" || name == "fmaf") {
    return Regs{
        out_.binary(Op::FAdd, bits, out_.binary(Op::FMul, bits, a, argument(1)), argument(2))};
  }
  return std::nullopt;
}

std::optional<Regs> Translator::nvvm_call(const llvm::CallBase& call, StringRef name) {
  llvm::SmallVector<StringRef> words;
  name.split(words, '.');
  note_least_target(name, out_);
  const auto argument = [&](unsigned i) { return reg(call.getArgOperand(i)); };
  const bool masked = llvm::is_contained(words, "sync");
  const unsigned first = masked ? 1 : 0;
  const auto mask = [&] { return masked ? argument(0) : out_.special("activemask"); };
  if (name.consume_front("read.ptx.sreg.") || name == "activemask") return Regs{out_.special(name)};
  // This is what __syncthreads() and its kin become, and C++ wants every thread at the same one.
  if (name.starts_with("barrier.cta") && name.ends_with("aligned.all") && argument(0) == 0) {
    out_.barrier();
    return Regs{
        out_.opaque({}, words[2] == "red" && words[3] != "popc" ? 1 : 32, ValueKind::Integer)};
  }
  if (const std::string ptx = ptx_for_call(name); !ptx.empty()) {
    ++out_.accounted;
    return as_ptx(call, ptx);
  }
  if (words[0] == "shfl") {
    const Reg value = out_.shuffle(words[1 + first], mask(), argument(first), argument(first + 1),
                                   argument(first + 2), pieces(call.getType()).front().kind,
                                   is_surely_used(call) && !program_.sites[out_.site].frames.empty()
                                       ? Meeting::UsedShuffle
                                       : Meeting::Shuffle);
    if (out_.computes() && call.getType()->isStructTy())
      return Regs{value,
                  out_.source_is_valid(words[1 + first], argument(first + 1), argument(first + 2))};
    return Regs{value, out_.unknown(1, ValueKind::Integer)};
  }
  if (words[0] == "vote") return Regs{out_.vote(words[1], mask(), argument(first))};
  if (words[0] == "match" || words[0] == "redux") {
    out_.warp_sync(argument(words[0] == "redux" ? 1 : 0), true);
    if (words[0] == "match") return unknown(call);
    // The same in all of a warp's lanes, and different from warp to warp.
    return Regs{out_.emit({.op = Op::Shuffle,
                           .bits = 32,
                           .a = out_.unknown(32, ValueKind::Integer),
                           .c = out_.constant(31)})};
  }
  if (name == "bar.warp.sync") {
    out_.warp_sync(argument(0), false);
    return Regs{};
  }
  if (words[0] == "exit") {
    out_.exit(out_.constant(1));
    return Regs{};
  }
  if (words[0] == "atomic") {
    const size_t first_access = program_.accesses.size();
    Regs old = atomic(call, call.getArgOperand(0), call.getType());
    if (program_.accesses.size() > first_access && llvm::is_contained(words, "cta"))
      program_.accesses.back().scope = Scope::Block;
    return old;
  }
  if (words[0] == "ldu") {
    const auto bytes = static_cast<int>(layout_.getTypeStoreSize(call.getType()));
    return load(call, call.getArgOperand(0), call.getType(), bytes, false);
  }
  if (words[0] == "mulhi" || words[0] == "mul24") {
    const Op op = words[0] == "mul24"         ? Op::Mul
                  : words[1].starts_with("u") ? Op::UMulHi
                                              : Op::SMulHi;
    out_.count(InstructionClass::Integer);
    return Regs{out_.binary(op, pieces(call.getType()).front().bits, argument(0), argument(1))};
  }
  if (words[0] == "wmma" && (name.contains("load") || name.contains("store"))) {
    // An overloaded name ends with its pointer's type.
    if (words.back().starts_with("p")) words.pop_back();
    const std::optional<Tile> tile = tile_of({.words = words});
    if (!tile) return std::nullopt;
    tile_access(
        call, name.contains("load"), *tile,
        name.contains("stride") ? argument(call.arg_size() - 1) : out_.constant(tile->columns));
    return unknown(call);
  }
  if (words[0] == "mma" || words[0] == "wmma") {
    out_.count_multiply(std::vector<std::string_view>(words.begin(), words.end()),
                        PtxStatement{.words = words}.shape(), 1);
    return unknown(call);
  }
  return std::nullopt;
}

// The functions by which our headers, and our own passes, speak to us.
Regs Translator::marker_call(const llvm::CallBase& call, StringRef name) {
  const auto number = [&](unsigned i) {
    return static_cast<int64_t>(out_.value_of(reg(call.getArgOperand(i))).value_or(4));
  };
  if (name == "texture" || name == "surface_store") {
    out_.access({.kind = name == "texture" ? AccessKind::Load : AccessKind::Store,
                 .space = MemorySpace::Texture,
                 .bytes = static_cast<int>(number(call.arg_size() - 1)),
                 .opaque = true},
                0);
    return opaque(call);
  }
  if (name.starts_with("matrix")) {
    const auto size = [&](unsigned i) {
      return static_cast<int>(std::clamp<int64_t>(number(i), 1, 256));
    };
    tile_access(call, name == "matrix_load", {size(1), size(2), size(3)},
                reg(call.getArgOperand(4)));
  } else if (name == "grid_barrier") {
    out_.operate({.action = Action::GridBarrier}, {}, false);
    program_.grid_barrier_site = out_.site;
  } else if (name == "unmodelled_sync") {
    out_.unmodelled_sync("synchronisation other than a block's or a warp's");
  } else if (name.consume_front("stray.")) {
    const uint64_t start = region_start(kLocalRegion);
    const int object =
        add_object({.space = MemorySpace::Local, .address = start, .bytes = number(1)},
                   name.split('.').first.str());
    locate(call, number(3) != 0 ? SiteRole::Store : SiteRole::Load);
    out_.access({.kind = number(3) != 0 ? AccessKind::Store : AccessKind::Load,
                 .space = MemorySpace::Local,
                 .object = object,
                 .bytes = static_cast<int>(number(2)),
                 .bounds_only = true},
                out_.constant(start + number(0)));
  }
  return unknown(call);
}

// A call that was not inlined, of anything but an intrinsic or a mathematical function.
Regs Translator::unseen_call(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const StringRef name = callee ? callee->getName() : "";
  const bool users = source_.undefined.contains(name.str());
  if (call.doesNotReturn() && callee && callee->isDeclaration() && !users) return {};
  bool takes_pointer = false;
  for (const llvm::Value* argument : call.args()) {
    if (!argument->getType()->isPointerTy()) continue;
    takes_pointer = true;
    clobber(argument);
  }
  // Allocation and device-side launches make no accesses of the kernel's own.
  const bool declared = callee && callee->isDeclaration() && !users;
  const bool runtime = (callee && callee->getCallingConv() == llvm::CallingConv::PTX_Kernel) ||
                       (declared && (name == "malloc" || name == "free" ||
                                     name.starts_with("cuda") || name.starts_with("__cuda")));
  const bool pure = declared && !takes_pointer && !call.getType()->isVoidTy();
  if (runtime || pure || (!users && is_self_contained(call))) {
    const int size = static_cast<int>(callee->getInstructionCount()) + 1;
    out_.count(InstructionClass::Integer, size, 0, size);
  } else if (!callee) {
    out_.gap(GapKind::UnseenCall, "a call through a pointer was not followed");
  } else {
    out_.gap(GapKind::UnseenCall,
             "a call of " + llvm::demangle(name) +
                 (callee->isDeclaration() ? ", which this file does not define, was not followed"
                                          : " is recursive or too large to follow"));
  }
  if (!runtime && !pure && (users || !is_self_contained(call))) out_.may_synchronize();
  return pure && !runtime ? opaque(call) : unknown(call);
}

// Functions such as sincosf return further results through pointers, and normf reads an array.
void Translator::library_pointers(const llvm::CallBase& call, StringRef name) {
  for (const llvm::Value* argument : call.args()) {
    if (!argument->getType()->isPointerTy() || name.starts_with("nan")) continue;
    const bool reads = name.contains("norm");
    const int bytes = name.ends_with("f") || name == "frexp" || name == "remquo" ? 4 : 8;
    request({.kind = reads ? AccessKind::Load : AccessKind::Store,
             .bytes = bytes,
             .alignment = bytes,
             .opaque = reads},
            argument, reg(argument), reads ? 0 : out_.unknown(32, ValueKind::Integer));
    if (!reads) clobber(argument);
  }
}

Regs Translator::call(const llvm::CallBase& call) {
  if (const auto* ptx = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    return as_ptx(call, ptx->getAsmString());
  if (llvm::isa<llvm::MemIntrinsic>(call)) return fill_or_copy(call), Regs{};
  const llvm::Function* callee = call.getCalledFunction();
  StringRef name = callee ? callee->getName() : "";
  if (out_.computes()) {
    if (auto results = real_call(call, name)) return *results;
  }
  if (name.consume_front("__warpsight_")) return marker_call(call, name);
  if (const std::string ptx = name.starts_with("__nv") ? ptx_for_call(name) : ""; !ptx.empty())
    return as_ptx(call, ptx);
  if (name.starts_with("llvm.expect") || name.starts_with("llvm.nvvm.internal.addrspace")) {
    return regs(call.getArgOperand(0));
  }
  if (name.starts_with("llvm.masked.load") || name.starts_with("llvm.masked.store")) {
    if (auto results = masked_access(call)) return *results;
  }
  if (name.consume_front("llvm.nvvm.")) {
    if (auto results = nvvm_call(call, name)) return *results;
  } else if (name.consume_front("llvm.")) {
    name = name.split('.').first;
  } else if (!source_.undefined.contains(name.str()) && name.consume_front("__nv_")) {
    library_pointers(call, name);
  } else {
    return unseen_call(call);
  }
  if (call.getType()->isVoidTy() && llvm::isa<llvm::IntrinsicInst>(call)) return {};

  const auto is_type = [&](auto test) {
    return test(call.getType()) || llvm::any_of(call.args(), [&](const llvm::Value* argument) {
             return test(argument->getType());
           });
  };
  const int operations = name.contains("fma") && !name.contains("fmax") ? 2
                         : name == "fmuladd"                            ? 2
                                                                        : 1;
  const auto is_real = [](llvm::Type* type) { return type->isFPOrFPVectorTy(); };
  std::optional<Regs> results;
  if (!out_.computes() || !is_type(is_real)) results = arithmetic_call(call, name);
  if (!results && out_.computes()) results = function_call(call, name);
  if (is_type([](llvm::Type* type) { return type->isDoubleTy(); })) {
    out_.count(InstructionClass::Fp64, 1, operations, helpers_of(name, true));
  } else if (is_type(is_real)) {
    out_.count(
        is_one_instruction(name) ? InstructionClass::Fp32 : InstructionClass::SpecialFunction, 1,
        operations, helpers_of(name, false));
  } else {
    out_.count(InstructionClass::Integer, 1, 0, results ? 0 : 1);
  }
  return results ? *results : opaque(call);
}

}  // namespace warpsight
