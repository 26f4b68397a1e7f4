#include "analyzers/frontend/lower/translate.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/CodeGen/Analysis.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/Path.h>

#include "analyzers/frontend/lower/optimize.h"
#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/translator.h"

namespace warpsight {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using Opcode = llvm::Instruction;

std::optional<Op> op_of(unsigned opcode) {
  switch (opcode) {
    case Opcode::Add: return Op::Add;
    case Opcode::Sub: return Op::Sub;
    case Opcode::Mul: return Op::Mul;
    case Opcode::UDiv: return Op::UDiv;
    case Opcode::SDiv: return Op::SDiv;
    case Opcode::URem: return Op::URem;
    case Opcode::SRem: return Op::SRem;
    case Opcode::Shl: return Op::Shl;
    case Opcode::LShr: return Op::LShr;
    case Opcode::AShr: return Op::AShr;
    case Opcode::And: return Op::And;
    case Opcode::Or: return Op::Or;
    case Opcode::Xor: return Op::Xor;
    case Opcode::FAdd: return Op::FAdd;
    case Opcode::FSub: return Op::FSub;
    case Opcode::FMul: return Op::FMul;
    case Opcode::FDiv: return Op::FDiv;
    case Opcode::SExt: return Op::SExt;
    case Opcode::Trunc:
    case Opcode::ZExt:
    case Opcode::PtrToInt:
    case Opcode::IntToPtr: return Op::Copy;
    case Opcode::FPExt:
    case Opcode::FPTrunc: return Op::FConvert;
    case Opcode::SIToFP: return Op::SIntToFloat;
    case Opcode::UIToFP: return Op::UIntToFloat;
    case Opcode::FPToSI:
    case Opcode::FPToUI: return Op::FloatToInt;
    default: return std::nullopt;
  }
}

void collect_pieces(const llvm::DataLayout& layout, llvm::Type* type, int64_t offset,
                    llvm::SmallVector<Piece>& found) {
  if (auto* record = dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i) {
      const auto start = static_cast<int64_t>(layout.getStructLayout(record)->getElementOffset(i));
      collect_pieces(layout, record->getElementType(i), offset + start, found);
    }
  } else if (type->isArrayTy() || type->isVectorTy()) {
    llvm::Type* element = type->getContainedType(0);
    const uint64_t count = type->isArrayTy()
                               ? type->getArrayNumElements()
                               : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
    for (uint64_t i = 0; i < count; ++i) {
      collect_pieces(layout, element,
                     offset + static_cast<int64_t>(i * layout.getTypeAllocSize(element)), found);
    }
  } else if (type->isSized()) {
    const auto bits = static_cast<int>(layout.getTypeSizeInBits(type));
    const ValueKind kind = type->isPointerTy()         ? ValueKind::Pointer
                           : type->isFloatingPointTy() ? ValueKind::Float
                                                       : ValueKind::Integer;
    found.push_back(
        {offset, std::min(bits, 64), kind, bits <= 64 && (kind != ValueKind::Float || bits >= 32)});
  }
}

// Optimisation leaves some instructions without a line; their address or value usually has it.
const llvm::DILocation* line_of(const llvm::Instruction& instruction, int depth = 0) {
  const llvm::DILocation* own = instruction.getDebugLoc();
  if ((own && own->getLine() != 0) || depth == 3) return own;
  for (const llvm::Value* operand : llvm::reverse(instruction.operands())) {
    const auto* source = dyn_cast<llvm::Instruction>(operand);
    const llvm::DILocation* line = source ? line_of(*source, depth + 1) : nullptr;
    if (line && line->getLine() != 0) return line;
  }
  return own;
}

// Whether it must become an operation or a gap. Other calls account for themselves.
bool has_effect(const llvm::Instruction& step) {
  if (!isa<llvm::CallBase>(step)) return step.mayReadOrWriteMemory();
  const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&step);
  if (!intrinsic || intrinsic->isAssumeLikeIntrinsic()) return false;
  llvm::StringRef name = intrinsic->getCalledFunction()->getName().drop_front(5);
  if (name.consume_front("nvvm.")) {
    // A matrix multiply only computes, though a whole warp does so.
    const bool multiplies =
        name.starts_with("mma.") || (name.starts_with("wmma.") && name.contains(".mma."));
    if (multiplies || name.starts_with("read.ptx.sreg.") || only_computes(name.split('.').first))
      return false;
  }
  for (const llvm::StringRef harmless : {"trap", "debugtrap", "stacksave", "stackrestore",
                                         "prefetch", "readcyclecounter", "is.constant"}) {
    if (name.starts_with(harmless)) return false;
  }
  return intrinsic->mayReadOrWriteMemory() || intrinsic->isConvergent();
}

// Whether it names another block of its cluster, or asks for its own place there.
bool involves_cluster(const llvm::Instruction& step) {
  const auto* call = dyn_cast<llvm::CallBase>(&step);
  if (!call) return false;
  const auto* ptx = dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
  const llvm::StringRef text = ptx ? ptx->getAsmString() : call->getCalledOperand()->getName();
  return llvm::any_of(std::array{"barrier.cluster", "cta_group::2", "getctarank", "_cluster_"},
                      [&](const char* part) { return text.contains(part); });
}

bool is_window_offset(const llvm::User& user) {
  return llvm::Operator::getOpcode(&user) == Opcode::PtrToInt &&
         user.getOperand(0)->getType()->getPointerAddressSpace() ==
             llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
}

}  // namespace

void translate(llvm::Function& kernel, const SourceFacts& source, KernelProgram& program) {
  Translator(kernel, source, program).run();
}

Translator::Translator(llvm::Function& kernel, const SourceFacts& source, KernelProgram& program)
    : kernel_(kernel),
      layout_(kernel.getDataLayout()),
      source_(source),
      program_(program),
      out_(program) {
  program.sites.push_back(source.site_of({}, SiteRole::Whole));
}

llvm::SmallVector<Piece> Translator::pieces(llvm::Type* type) const {
  llvm::SmallVector<Piece> found;
  collect_pieces(layout_, type, 0, found);
  return found;
}

void Translator::locate(const llvm::Instruction& instruction, SiteRole role) {
  const llvm::DILocation* location = line_of(instruction);
  if (!location) return;
  const auto [entry, added] =
      sites_.try_emplace({location, role}, static_cast<int>(program_.sites.size()));
  out_.site = entry->second;
  if (!added) return;
  program_.sites.push_back(source_.site_of(chain_of(*location), role));
}

// Its own point, and then those of the calls that it was inlined through. The turns of a recursion
// count once, or a deep one would give each of its many sites a long chain.
const std::vector<Point>& Translator::chain_of(const llvm::DILocation& location) {
  const auto [entry, added] = chains_.try_emplace(&location);
  std::vector<Point>& chain = entry->second;
  if (!added) return chain;
  llvm::SmallString<256> path(location.getFilename());
  llvm::sys::path::make_absolute(location.getDirectory(), path);
  llvm::sys::path::remove_dots(path, true);
  chain = {{path.str().str(), location.getLine(), location.getColumn()}};
  if (!location.getInlinedAt()) return chain;
  const std::vector<Point>& callers = chain_of(*location.getInlinedAt());
  const auto again = std::ranges::find(callers, chain.front());
  chain.insert(chain.end(), again == callers.end() ? callers.begin() : again + 1, callers.end());
  return chain;
}

Regs Translator::constant_regs(const llvm::Constant* constant) {
  llvm::Type* type = constant->getType();
  if (isa<llvm::UndefValue>(constant) || constant->isNullValue()) return Regs(pieces(type).size());
  if (type->isAggregateType() || type->isVectorTy()) {
    Regs all;
    for (unsigned i = 0; const llvm::Constant* element = constant->getAggregateElement(i); ++i) {
      llvm::append_range(all, regs(element));
    }
    all.resize(pieces(type).size());
    return all;
  }
  if (const auto* number = dyn_cast<llvm::ConstantInt>(constant)) {
    return {out_.constant(number->getValue().getLoBits(64).getZExtValue())};
  }
  if (const auto* real = dyn_cast<llvm::ConstantFP>(constant)) {
    return {out_.constant(real->getValue().bitcastToAPInt().getLimitedValue())};
  }
  if (isa<llvm::GlobalVariable>(constant)) {
    return {out_.constant(program_.objects[object_of(constant)].address)};
  }
  if (const auto* element = dyn_cast<llvm::GEPOperator>(constant)) return {address_of(*element)};
  if (const auto* expression = dyn_cast<llvm::ConstantExpr>(constant)) {
    // Its register is kept for every block that uses it, so any code for it goes in the first.
    const int block = std::exchange(out_.block, 0);
    Reg a = reg(expression->getOperand(0));
    if (is_window_offset(*expression)) a = out_.with_rank(a);
    const Reg b = expression->getNumOperands() > 1 ? reg(expression->getOperand(1)) : 0;
    const Reg value = out_.pure(op_of(expression->getOpcode()).value_or(Op::Copy),
                                pieces(type).front().bits, 64, a, b);
    out_.block = block;
    return {value};
  }
  return {out_.constant(region_start(next_variable_region_++))};  // a function's address
}

// Only a phi is used before it is translated, and its registers are made here.
const Regs& Translator::regs(const llvm::Value* value) {
  if (const auto known = values_.find(value); known != values_.end()) return known->second;
  Regs made;
  if (const auto* constant = dyn_cast<llvm::Constant>(value)) {
    made = constant_regs(constant);
  } else {
    made.resize(pieces(value->getType()).size());
    for (Reg& piece : made) piece = out_.fresh();
  }
  return values_[value] = made;
}

// Reverse post-order alone may run a loop's exit before its body has finished.
void Translator::order_blocks() {
  const llvm::DominatorTree dominators(kernel_);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const llvm::Loop*, std::vector<const llvm::BasicBlock*>> members;
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel_)) {
    const llvm::Loop* loop = loops.getLoopFor(block);
    members[loop].push_back(block);
    if (loops.isLoopHeader(block)) members[loop->getParentLoop()].push_back(block);
  }
  const std::function<void(const llvm::Loop*, int)> place = [&](const llvm::Loop* loop, int index) {
    for (const llvm::BasicBlock* block : members.at(loop)) {
      if (loops.getLoopFor(block) == loop) {
        blocks_[block] = static_cast<int>(order_.size());
        order_.push_back(block);
        program_.blocks.push_back({.loop = index});
        continue;
      }
      const auto inner = static_cast<int>(program_.loops.size());
      const llvm::Loop* source = loops.getLoopFor(block);
      program_.loops.push_back(
          {.header = static_cast<int>(order_.size()),
           .parent = index,
           .unrolled_turns = llvm::getIntLoopAttribute(source, kUnrolledTurns, 0),
           .kept_rolled = llvm::getBooleanLoopAttribute(source, "llvm.loop.unroll.disable")});
      place(loops.getLoopFor(block), inner);
      program_.loops[inner].latch = static_cast<int>(order_.size()) - 1;
    }
  };
  place(nullptr, kNone);

  const llvm::PostDominatorTree joins(kernel_);
  for (const llvm::BasicBlock* block : order_) {
    const llvm::DomTreeNode* join = joins.getNode(block)->getIDom();
    if (join && join->getBlock()) program_.blocks[blocks_[block]].join = blocks_[join->getBlock()];
  }
}

Edge Translator::edge(const llvm::BasicBlock& from, const llvm::BasicBlock* to) {
  Edge edge{blocks_[to]};
  for (const llvm::PHINode& phi : to->phis()) {
    for (const auto [dst, src] : llvm::zip(regs(&phi), regs(phi.getIncomingValueForBlock(&from)))) {
      edge.moves.push_back({dst, src});
    }
  }
  return edge;
}

void Translator::run() {
  order_blocks();
  place_objects();
  out_.clustered = llvm::any_of(llvm::instructions(kernel_), involves_cluster);
  for (const llvm::Argument& argument : kernel_.args()) {
    const int object = object_of(&argument);
    const Reg address = out_.constant(program_.objects[object].address);
    Regs& value = values_[&argument];
    if (argument.hasByValAttr()) {
      value = {address};
      continue;
    }
    for (const Piece& piece : pieces(argument.getType())) {
      value.push_back(out_.emit({.op = Op::Read,
                                 .bits = static_cast<uint8_t>(piece.bits),
                                 .kind = piece.kind,
                                 .a = address,
                                 .object = object,
                                 .imm = piece.offset}));
    }
  }
  for (const llvm::BasicBlock* source : order_) {
    out_.block = blocks_[source];
    for (const llvm::Instruction& step : *source) {
      if (!isa<llvm::PHINode, llvm::BranchInst, llvm::ReturnInst, llvm::UnreachableInst>(step))
        translate_step(step);
    }
    const auto* branch = dyn_cast<llvm::BranchInst>(source->getTerminator());
    if (!branch) continue;
    Block& block = program_.blocks[out_.block];
    block.taken = edge(*source, branch->getSuccessor(0));
    if (branch->isUnconditional()) continue;
    const auto* test = dyn_cast<llvm::Instruction>(branch->getCondition());
    locate(test ? *test : *branch, SiteRole::Whole);
    out_.count(InstructionClass::Control);
    block.branch_site = out_.site;
    block.condition = reg(branch->getCondition());
    block.not_taken = edge(*source, branch->getSuccessor(1));
  }
}

// A gap is the default: only an instruction that left an operation behind is understood.
void Translator::translate_step(const llvm::Instruction& step) {
  if (!isa<llvm::LoadInst, llvm::StoreInst>(step)) locate(step, SiteRole::Whole);
  const int64_t before = out_.accounted;
  const size_t accesses = program_.accesses.size();
  Regs result = step.isTerminator() ? Regs{} : instruction(step);
  result.resize(pieces(step.getType()).size());
  values_[&step] = std::move(result);
  if (out_.accounted != before) return note_library(step, accesses);
  if (!step.isTerminator() && !has_effect(step)) return;
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&step);
  const llvm::StringRef name = call ? call->getCalledFunction()->getName() : step.getOpcodeName();
  out_.gap(GapKind::UnknownInstruction, "`" + name.str() + "` is not modelled");
  if (may_order_threads(name)) out_.may_synchronize();
}

// What follows from the library function that an operation was inlined from.
void Translator::note_library(const llvm::Instruction& step, size_t accesses_before) {
  const bool atomic = program_.accesses.size() > accesses_before &&
                      program_.accesses.back().kind == AccessKind::Atomic;
  for (const llvm::DILocation* at = step.getDebugLoc(); at; at = at->getInlinedAt()) {
    const std::string_view library = source_.stub_of(at->getFilename());
    if (!library.empty()) {
      return out_.gap(GapKind::Stub,
                      "a stub was analysed in place of the code of " + std::string(library));
    }
    const llvm::StringRef function = at->getScope()->getSubprogram()->getName();
    if (atomic && function.starts_with("atomic") && function.split('<').first.ends_with("_block"))
      program_.accesses.back().scope = Scope::Block;
    if (atomic && at->getFilename().ends_with("cooperative_groups/details/sync.h") &&
        function.starts_with("sync_grids")) {
      program_.grid_barrier_site = out_.site;
      return out_.operate({.action = Action::GridBarrier}, {}, false);
    }
  }
}

Regs Translator::instruction(const llvm::Instruction& step) {
  switch (step.getOpcode()) {
    case Opcode::Alloca: return {out_.constant(program_.objects[object_of(&step)].address)};
    case Opcode::GetElementPtr: return {address_of(llvm::cast<llvm::GEPOperator>(step))};
    case Opcode::Load: {
      const auto& read = llvm::cast<llvm::LoadInst>(step);
      if (read.isAtomic()) return atomic(step, read.getPointerOperand(), read.getType());
      return load(step, read.getPointerOperand(), read.getType(),
                  static_cast<int>(read.getAlign().value()), read.isVolatile());
    }
    case Opcode::Store: {
      const auto& write = llvm::cast<llvm::StoreInst>(step);
      if (write.isAtomic())
        return atomic(step, write.getPointerOperand(), write.getValueOperand()->getType());
      store(step, write.getPointerOperand(), write.getValueOperand(),
            static_cast<int>(write.getAlign().value()), write.isVolatile());
      return {};
    }
    case Opcode::AtomicRMW:
    case Opcode::AtomicCmpXchg:
      return atomic(step, step.getOperand(0), step.getOperand(1)->getType());
    case Opcode::Fence: out_.operate({.action = Action::Fence, .scope = Scope::Device}); return {};
    case Opcode::Call: return call(llvm::cast<llvm::CallBase>(step));
    case Opcode::AddrSpaceCast:
    case Opcode::Freeze: return regs(step.getOperand(0));
    case Opcode::BitCast: return reinterpret(step.getOperand(0), step.getType());
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
    case Opcode::ShuffleVector:
    case Opcode::ExtractValue:
    case Opcode::InsertValue: return rearrange(step);
    default: count(step); return elementwise(step);
  }
}

// Casts between integers are free, and a product that only feeds a sum fuses with it.
void Translator::count(const llvm::Instruction& step) {
  const auto lanes = static_cast<int>(pieces(step.getType()).size());
  llvm::Type* input = step.getOperand(0)->getType()->getScalarType();
  llvm::Type* result = step.getType()->getScalarType();
  if (isa<llvm::SelectInst>(step) ||
      (!input->isFloatingPointTy() && !result->isFloatingPointTy())) {
    if (!step.isCast()) out_.count(InstructionClass::Integer, lanes);
    return;
  }
  const bool fused = step.getOpcode() == Opcode::FMul && step.hasOneUse() &&
                     (step.user_back()->getOpcode() == Opcode::FAdd ||
                      step.user_back()->getOpcode() == Opcode::FSub);
  const InstructionClass kind = input->isDoubleTy() || result->isDoubleTy() ? InstructionClass::Fp64
                                : step.getOpcode() == Opcode::FDiv
                                    ? InstructionClass::SpecialFunction
                                    : InstructionClass::Fp32;
  // A correctly rounded quotient is a reciprocal, refined by Newton's method and checked.
  constexpr int kDivisionHelpers = 9;
  out_.count(kind, fused || step.isUnaryOp() ? 0 : lanes, step.isBinaryOp() ? lanes : 0,
             step.getOpcode() == Opcode::FDiv ? kDivisionHelpers * lanes : 0);
}

Regs Translator::elementwise(const llvm::Instruction& step) {
  const auto operand = [&](unsigned index, size_t piece) -> Reg {
    if (index >= step.getNumOperands()) return 0;
    const Regs& all = regs(step.getOperand(index));
    return all.empty() ? 0 : all[std::min(piece, all.size() - 1)];
  };
  const auto inputs = pieces(step.getOperand(0)->getType());
  Regs results;
  for (const Piece& result : pieces(step.getType())) {
    const size_t i = results.size();
    if (const std::optional<Reg> real = out_.computes() ? real_scalar(step, i) : std::nullopt) {
      results.push_back(*real);
      continue;
    }
    results.push_back(isa<llvm::SelectInst>(step)
                          ? out_.emit({.op = Op::Select,
                                       .bits = static_cast<uint8_t>(result.bits),
                                       .a = operand(0, i),
                                       .b = operand(1, i),
                                       .c = operand(2, i)})
                          : scalar(step, result, inputs.front(), operand(0, i), operand(1, i)));
  }
  return results;
}

Reg Translator::scalar(const llvm::Instruction& step, const Piece& result, const Piece& input,
                       Reg a, Reg b) {
  if (result.computable && input.computable) {
    if (const auto* comparison = dyn_cast<llvm::CmpInst>(&step))
      return compare(*comparison, input.bits, a, b);
    if (step.getOpcode() == Opcode::FNeg) return out_.binary(Op::FSub, result.bits, 0, a);
    if (step.getOpcode() == Opcode::IntToPtr &&
        step.getType()->getPointerAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED) {
      return out_.shared_address(a);
    }
    if (is_window_offset(step)) a = out_.with_rank(a);
    if (const auto op = op_of(step.getOpcode())) {
      std::vector<Instruction>& code = program_.blocks[out_.block].code;
      const size_t before = code.size();
      const Reg value = out_.pure(*op, result.bits, input.bits, a, b);
      if (code.size() > before && isa<llvm::OverflowingBinaryOperator>(step)) {
        code.back().no_signed_wrap = step.hasNoSignedWrap();
      }
      return value;
    }
  }
  return out_.opaque(std::array{a, b}, result.bits, result.kind);
}

Reg Translator::compare(const llvm::CmpInst& comparison, int bits, Reg a, Reg b) {
  using Cmp = llvm::CmpInst;
  Cmp::Predicate predicate = comparison.getPredicate();
  if (comparison.isFPPredicate()) predicate = Cmp::getOrderedPredicate(predicate);
  const auto test = [&](Op op) { return out_.pure(op, 1, bits, a, b); };
  const auto reversed = [&](Op op) { return out_.pure(op, 1, bits, b, a); };
  switch (predicate) {
    case Cmp::ICMP_EQ: return test(Op::Eq);
    case Cmp::ICMP_NE: return test(Op::Ne);
    case Cmp::ICMP_ULT: return test(Op::Ult);
    case Cmp::ICMP_ULE: return test(Op::Ule);
    case Cmp::ICMP_UGT: return reversed(Op::Ult);
    case Cmp::ICMP_UGE: return reversed(Op::Ule);
    case Cmp::ICMP_SLT: return test(Op::Slt);
    case Cmp::ICMP_SLE: return test(Op::Sle);
    case Cmp::ICMP_SGT: return reversed(Op::Slt);
    case Cmp::ICMP_SGE: return reversed(Op::Sle);
    case Cmp::FCMP_OEQ: return test(Op::FEq);
    case Cmp::FCMP_ONE: return out_.negate(test(Op::FEq));
    case Cmp::FCMP_OLT: return test(Op::FLt);
    case Cmp::FCMP_OLE: return test(Op::FLe);
    case Cmp::FCMP_OGT: return reversed(Op::FLt);
    case Cmp::FCMP_OGE: return reversed(Op::FLe);
    default: return out_.opaque(std::array{a, b}, 1, ValueKind::Integer);
  }
}

Regs Translator::reinterpret(const llvm::Value* value, llvm::Type* type) {
  const auto from = pieces(value->getType());
  const Regs& inputs = regs(value);
  out_.bookkeeping = true;
  Regs results;
  for (const Piece& to : pieces(type)) {
    Reg result = 0;
    for (const auto [piece, input] : llvm::zip(from, inputs)) {
      const int64_t shift =
          value->getType()->isIntOrIntVectorTy(1) ? piece.offset : 8 * (piece.offset - to.offset);
      if (shift >= to.bits || -shift >= piece.bits) continue;
      const Reg part = shift == 0 && piece.bits <= to.bits
                           ? input
                           : out_.pure(shift > 0 ? Op::Shl : Op::LShr, to.bits, 64, input,
                                       out_.constant(std::abs(shift)));
      result = out_.binary(Op::Or, to.bits, part, result);
    }
    results.push_back(result);
  }
  out_.bookkeeping = false;
  return results;
}

Regs Translator::rearrange(const llvm::Instruction& step) {
  Regs whole = regs(step.getOperand(0));
  if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&step)) {
    llvm::append_range(whole, regs(step.getOperand(1)));
    Regs results;
    for (const int index : shuffle->getShuffleMask())
      results.push_back(index < 0 ? 0 : whole[index]);
    return results;
  }
  llvm::Type* type = step.getOperand(0)->getType();
  size_t first = 0;
  if (const auto* extract = dyn_cast<llvm::ExtractValueInst>(&step)) {
    first = llvm::ComputeLinearIndex(type, extract->getIndices());
  } else if (const auto* insert = dyn_cast<llvm::InsertValueInst>(&step)) {
    first = llvm::ComputeLinearIndex(type, insert->getIndices());
  } else if (const auto* index =
                 dyn_cast<llvm::ConstantInt>(step.getOperand(step.getNumOperands() - 1))) {
    first = index->getLimitedValue(whole.size());
  } else if (out_.computes()) {
    const bool extracts = isa<llvm::ExtractElementInst>(step);
    Reg chosen = 0;
    for (const auto [i, part] : llvm::enumerate(whole)) {
      const Reg meant =
          out_.pure(Op::Eq, 1, 64, reg(step.getOperand(extracts ? 1 : 2)), out_.constant(i));
      chosen = extracts ? out_.select(meant, part, chosen)
                        : part = out_.select(meant, reg(step.getOperand(1)), part);
    }
    return extracts ? Regs{chosen} : whole;
  } else {
    return opaque(step);
  }
  if (isa<llvm::ExtractValueInst, llvm::ExtractElementInst>(step)) {
    return Regs(whole.begin() + std::min(first, whole.size()), whole.end());  // the caller cuts it
  }
  for (const Reg part : regs(step.getOperand(1))) {
    if (first < whole.size()) whole[first++] = part;
  }
  return whole;
}

Regs Translator::opaque(const llvm::User& user) {
  std::vector<Reg> inputs;
  for (const llvm::Value* operand : user.operands()) {
    if (!isa<llvm::Constant, llvm::MetadataAsValue>(operand))
      llvm::append_range(inputs, regs(operand));
  }
  Regs results;
  for (const Piece& piece : pieces(user.getType()))
    results.push_back(out_.opaque(inputs, piece.bits, piece.kind));
  return results;
}

}  // namespace warpsight
