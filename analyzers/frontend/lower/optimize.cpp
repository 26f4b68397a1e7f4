#include "analyzers/frontend/lower/optimize.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

#include "analyzers/frontend/lower/ptx_table.h"

namespace warpsight {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// Sizes in IR instructions. Past the first, a call that only computes is inlined only if it
// computes little: inlining everything grows multi-limb arithmetic twenty-fold.
constexpr unsigned kInlineEverything = 8'000;
constexpr unsigned kAlwaysInline = 60;
constexpr unsigned kLargestFunction = 80'000;
// Calls nest this deeply only in recursive templates.
constexpr int kDeepestFlattened = 64;
// Of a loop once unrolled. nvcc unrolls small ones, and larger ones to free a private array.
constexpr unsigned kUnrollUnasked = 2'000;
constexpr unsigned kUnrollAsked = 3'000;
constexpr unsigned kUnrollForArray = 8'000;
constexpr unsigned kFewTrips = 64;  // with more, a loop must be half the size

// nvcc unrolls a loop that may end early up to this length, but not one that a loaded byte counts.
constexpr unsigned kMostPossibleTrips = 128;

constexpr llvm::StringLiteral kTouchesMemory = "warpsight-touches-memory";

// Followed by a type, this names a function that only keeps its argument from being deleted.
constexpr llvm::StringLiteral kUse = "__warpsight_use.";

bool is_private_or_constant(const llvm::Value* pointer, bool arguments_too) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return llvm::all_of(objects, [&](const llvm::Value* object) {
    const auto* global = dyn_cast<llvm::GlobalVariable>(object);
    const auto* argument = dyn_cast<llvm::Argument>(object);
    return isa<llvm::AllocaInst>(object) ||
           (argument && (arguments_too || argument->hasByValAttr())) ||
           (global && (global->isConstant() ||
                       global->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_CONST));
  });
}

bool stays_private(const llvm::CallBase& call, bool arguments_too) {
  const llvm::Function* callee = call.getCalledFunction();
  if (call.isInlineAsm()) {
    const llvm::StringRef text =
        llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getAsmString();
    return llvm::all_of(llvm::split(text, ';'), [](llvm::StringRef statement) {
      statement = statement.ltrim(" \t\r\n{}$()");
      const llvm::StringRef name = statement.take_while(llvm::isAlnum);
      return statement.empty() || statement.starts_with(".reg") || only_computes(name);
    });
  }
  if (!callee || callee->hasFnAttribute(kTouchesMemory)) return false;
  if (callee->getName().starts_with(kUse)) return true;
  if (callee->isIntrinsic() && callee->isConvergent()) return false;
  if (callee->isDeclaration() && !callee->isIntrinsic() && !callee->onlyAccessesArgMemory())
    return false;
  return llvm::all_of(call.args(), [&](const llvm::Value* argument) {
    return !argument->getType()->isPointerTy() || is_private_or_constant(argument, arguments_too);
  });
}

bool touches_memory(const llvm::Function& function) {
  return std::any_of(llvm::inst_begin(function), llvm::inst_end(function),
                     [](const llvm::Instruction& instruction) {
                       if (const auto* call = dyn_cast<llvm::CallBase>(&instruction))
                         return !stays_private(*call, true);
                       const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
                       return pointer ? !is_private_or_constant(pointer, true)
                                      : instruction.mayReadOrWriteMemory();
                     });
}

// A layout library's helpers are long too, but they only move small structs about, and vanish.
bool computes_much(const llvm::Function& function) {
  unsigned operations = 0;
  for (const llvm::Instruction& step : llvm::instructions(function)) {
    const auto* call = dyn_cast<llvm::CallBase>(&step);
    const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (callee && !callee->isDeclaration()) return true;
    operations += step.isBinaryOp() || isa<llvm::PHINode>(step) ||
                  (call && !isa<llvm::MemIntrinsic>(call) && !call->isLifetimeStartOrEnd());
  }
  return operations > kAlwaysInline / 2;
}

// The loads behind a value that is only printed or asserted are made all the same.
void keep_alive(llvm::Value* value, llvm::Instruction& before) {
  if (isa<llvm::Constant>(value)) return;
  std::string name = kUse.str();
  llvm::raw_string_ostream(name) << *value->getType();
  llvm::IRBuilder<> builder(&before);
  llvm::FunctionCallee use =
      before.getModule()->getOrInsertFunction(name, builder.getVoidTy(), value->getType());
  auto* function = llvm::cast<llvm::Function>(use.getCallee());
  function->setOnlyAccessesInaccessibleMemory();
  function->setWillReturn();
  function->setDoesNotThrow();
  builder.CreateCall(use, {value});
}

// printf's arguments reach it as stores to the fields of a private struct.
void remove_printf(llvm::CallInst& call) {
  auto* list = call.arg_size() == 2 ? dyn_cast<llvm::AllocaInst>(call.getArgOperand(1)) : nullptr;
  for (llvm::Instruction& step : *call.getParent()) {
    auto* store = dyn_cast<llvm::StoreInst>(&step);
    if (store && list && llvm::getUnderlyingObject(store->getPointerOperand()) == list &&
        !store->getValueOperand()->getType()->isPointerTy()) {
      keep_alive(store->getValueOperand(), step);
    }
  }
  call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
  call.eraseFromParent();
}

// Says what library functions can touch, so that they do not stand between accesses that merge.
void describe_library(llvm::Module& module, bool computes) {
  for (llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (!function.isDeclaration()) continue;
    if (name == "__warpsight_computes") {
      while (!function.use_empty()) {
        auto* call = llvm::cast<llvm::CallInst>(function.user_back());
        call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), computes));
        llvm::BasicBlock* block = call->getParent();
        call->eraseFromParent();
        llvm::ConstantFoldTerminator(block);
        llvm::removeUnreachableBlocks(*block->getParent());
      }
    } else if ((name == "vprintf" || name == "printf") && !computes) {
      for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
        if (auto* call = dyn_cast<llvm::CallInst>(user)) remove_printf(*call);
      }
    } else if (name == "__assertfail" || name == "__assert_fail") {
      function.setDoesNotReturn();
    } else if (name.starts_with("__nv_")) {
      function.setOnlyAccessesArgMemory();
      if (llvm::none_of(function.args(),
                        [](auto& argument) { return argument.getType()->isPointerTy(); })) {
        function.setDoesNotAccessMemory();
      }
      function.setWillReturn();
    } else if (name == "__warpsight_texture" || name == "__warpsight_unknown") {
      function.setOnlyAccessesInaccessibleMemory();
      function.setWillReturn();
    }
  }
}

// Kernels' pointer arguments are global, which tells them from shared arrays as nvcc can.
void mark_global_arguments(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (llvm::Argument& argument : kernel.args()) {
    if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) continue;
    llvm::Value* global = builder.CreateAddrSpaceCast(
        &argument, builder.getPtrTy(llvm::NVPTXAS::ADDRESS_SPACE_GLOBAL));
    argument.replaceUsesWithIf(builder.CreateAddrSpaceCast(global, argument.getType()),
                               [&](llvm::Use& use) { return use.getUser() != global; });
  }
}

// A thread that writes to a struct which was passed by value writes to a copy of its own.
void copy_written_parameters(llvm::Function& kernel) {
  llvm::SmallSetVector<llvm::Argument*, 2> written;
  for (llvm::Instruction& step : llvm::instructions(kernel)) {
    auto* store = dyn_cast<llvm::StoreInst>(&step);
    auto* fill = dyn_cast<llvm::MemIntrinsic>(&step);
    if (!store && !fill) continue;
    auto* argument = dyn_cast<llvm::Argument>(
        llvm::getUnderlyingObject(store ? store->getPointerOperand() : fill->getRawDest(), 0));
    if (argument && argument->hasByValAttr()) written.insert(argument);
  }
  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  for (llvm::Argument* argument : written) {
    llvm::AllocaInst* own = builder.CreateAlloca(argument->getParamByValType());
    argument->replaceAllUsesWith(own);
    builder.CreateMemCpy(own, own->getAlign(), argument, argument->getParamAlign(),
                         kernel.getDataLayout().getTypeAllocSize(own->getAllocatedType()));
  }
}

// Whether a block that ends the program first leaves something that others can see.
bool has_last_words(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& step) {
    if (const auto* store = dyn_cast<llvm::StoreInst>(&step))
      return !is_private_or_constant(store->getPointerOperand(), false);
    const auto* call = dyn_cast<llvm::CallBase>(&step);
    if (!call) return step.isAtomic();
    const llvm::Function* callee = call->getCalledFunction();
    if (callee && callee->getName() == "llvm.nvvm.exit") return true;
    return !(callee && callee->isDeclaration() && call->doesNotReturn()) &&
           !stays_private(*call, false);
  });
}

// Assertions are taken to hold, so that lanes reconverge after them.
void remove_traps(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    auto* branch = dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (!branch || branch->isUnconditional()) continue;
    for (const unsigned way : {0U, 1U}) {
      const llvm::BasicBlock& arm = *branch->getSuccessor(way);
      if (!isa<llvm::UnreachableInst>(arm.getTerminator()) || has_last_words(arm)) continue;
      if (arm.size() > 1) keep_alive(branch->getCondition(), *branch);
      branch->setCondition(llvm::ConstantInt::getBool(function.getContext(), way == 1));
    }
  }
}

// nvcc copies an aligned struct with whole vector accesses, whatever then becomes of its fields.
void vectorize_copies(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* copy = dyn_cast<llvm::MemCpyInst>(&instruction);
    const auto* length = copy ? dyn_cast<llvm::ConstantInt>(copy->getLength()) : nullptr;
    if (!length || copy->isVolatile()) continue;
    const auto is_memory = [](const llvm::Value* pointer) {
      return !is_private_or_constant(pointer, false);
    };
    const bool reads = is_memory(copy->getRawSource());
    const bool writes = is_memory(copy->getRawDest());
    const uint64_t bytes = length->getZExtValue();
    const llvm::Align from = copy->getSourceAlign().valueOrOne();
    const llvm::Align to = copy->getDestAlign().valueOrOne();
    if ((bytes != 8 && bytes != 16) || (!reads && !writes) || (reads && from < bytes) ||
        (writes && to < bytes))
      continue;
    llvm::IRBuilder<> builder(copy);
    llvm::Type* words = llvm::FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
    builder.CreateAlignedStore(builder.CreateAlignedLoad(words, copy->getRawSource(), from),
                               copy->getRawDest(), to);
    copy->eraseFromParent();
  }
}

// LLVM knows that a converted integer is finite, and so deletes its product with 0 and the load
// behind it. nvcc does not.
void hide_conversions(llvm::Function& function) {
  for (llvm::Instruction& product : llvm::instructions(function)) {
    if (product.getOpcode() != llvm::Instruction::FMul) continue;
    for (llvm::Use& factor : product.operands()) {
      if (isa<llvm::UIToFPInst, llvm::SIToFPInst>(factor))
        factor.set(llvm::IRBuilder<>(&product).CreateFreeze(factor));
    }
  }
}

void mark_stray_accesses(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    if (!pointer || instruction.hasMetadata(kStrayAccess)) continue;
    llvm::APInt offset(64, 0);
    const auto* array = dyn_cast<llvm::AllocaInst>(
        pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (!array || !array->getAllocatedType()->isAggregateType() || !array->isStaticAlloca())
      continue;
    const auto size = static_cast<int64_t>(layout.getTypeAllocSize(array->getAllocatedType()));
    const auto bytes =
        static_cast<int64_t>(layout.getTypeStoreSize(llvm::getLoadStoreType(&instruction)));
    if (!offset.isNegative() && offset.getSExtValue() + bytes <= size) continue;
    llvm::IRBuilder<> builder(&instruction);
    llvm::Type* number = builder.getInt64Ty();
    llvm::CallInst* marker =
        builder.CreateCall(function.getParent()->getOrInsertFunction(
                               (kStrayAccess + array->getName()).str(), builder.getVoidTy(), number,
                               number, number, number),
                           {builder.getInt(offset), builder.getInt64(size), builder.getInt64(bytes),
                            builder.getInt64(isa<llvm::StoreInst>(instruction))});
    marker->setOnlyAccessesInaccessibleMemory();
    instruction.setMetadata(kStrayAccess, llvm::MDNode::get(function.getContext(), {}));
  }
}

// Merging adjacent accesses takes time quadratic in the accesses of a block. Cutting one may part a
// few that would have merged, so only blocks far longer than unrolling makes are cut.
void split_long_blocks(llvm::Function& function) {
  constexpr size_t kLongBlock = 2048;
  constexpr size_t kPiece = 256;
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : function) {
    std::vector<llvm::Instruction*> accesses;
    for (llvm::Instruction& instruction : block) {
      if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) accesses.push_back(&instruction);
    }
    if (accesses.size() <= kLongBlock) continue;
    for (size_t i = kPiece; i < accesses.size(); i += kPiece) cuts.push_back(accesses[i]);
  }
  for (llvm::Instruction* cut : llvm::reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
}

// Whether unrolling would make an index into a private array constant.
bool indexes_private_array(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto follows_loop = [&](llvm::Value* root) {
    llvm::SmallVector<llvm::Value*> stack{root};
    for (int visits = 0; !stack.empty() && visits < 64; ++visits) {
      auto* step = dyn_cast<llvm::Instruction>(stack.pop_back_val());
      if (!step || !loop.contains(step) || isa<llvm::LoadInst, llvm::CallBase>(step)) continue;
      if (!isa<llvm::PHINode>(step)) {
        llvm::append_range(stack, step->operands());
      } else if (evolution.isSCEVable(step->getType())) {
        return true;
      }
    }
    return false;
  };
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      auto* index = dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (index && isa<llvm::AllocaInst>(llvm::getUnderlyingObject(index, 0)) &&
          follows_loop(index)) {
        return true;
      }
    }
  }
  return false;
}

llvm::TargetMachine& target_machine(int sm) {
  static std::map<int, std::unique_ptr<llvm::TargetMachine>> machines;
  std::unique_ptr<llvm::TargetMachine>& machine = machines[sm];
  if (!machine) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    const llvm::Triple triple("nvptx64-nvidia-cuda");
    std::string error;
    machine.reset(
        llvm::TargetRegistry::lookupTarget(triple, error)
            ->createTargetMachine(triple, "sm_" + std::to_string(sm), "+ptx90", {}, std::nullopt));
  }
  return *machine;
}

class Optimizer {
 public:
  Optimizer(int sm, bool computes) : builder_(&target_machine(sm)), computes_(computes) {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(components_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
  }

  bool optimize(llvm::Function& kernel) {
    describe_library(*kernel.getParent(), computes_);
    for (llvm::GlobalVariable& variable : kernel.getParent()->globals()) {
      // ptxas places shared arrays itself, and so can merge their accesses.
      if (variable.getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED &&
          variable.getValueType()->isAggregateType()) {
        variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(16)));
      }
    }
    mark_global_arguments(kernel);
    flatten(kernel);
    if (computes_) copy_written_parameters(kernel);
    run(kernel, "early-cse,sccp,simplifycfg,loop(loop-rotate),instsimplify");
    for (int round = 0; round < 8 && unroll(kernel); ++round) {
      run(kernel, "instsimplify,simplifycfg,instsimplify");
      promote(kernel);
    }
    run(kernel, "infer-address-spaces,early-cse<memssa>");
    hoist(kernel);
    run(kernel, "early-cse<memssa>,dse,adce,simplifycfg,infer-alignment");
    split_long_blocks(kernel);
    run(kernel,
        "load-store-vectorizer,dce,lower-switch,mergereturn,fix-irreducible,unreachableblockelim,"
        "loop-simplify,lcssa");
    return !left_rolled_;
  }

 private:
  // Our own edits between passes invalidate every analysis.
  void run(llvm::Function& function, llvm::StringRef passes) {
    const auto [pipeline, added] = pipelines_.try_emplace(passes);
    if (added) llvm::cantFail(builder_.parsePassPipeline(pipeline->second, passes));
    functions_.invalidate(function, llvm::PreservedAnalyses::none());
    pipeline->second.run(function, functions_);
  }

  void promote(llvm::Function& function) {
    // In a helper, it is not yet known which pointers lead to private variables.
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel) vectorize_copies(function);
    mark_stray_accesses(function);
    run(function, "sroa<modify-cfg>,instsimplify,simplifycfg");
  }

  // Callees first, so that each is simplified once. A recursive call stays a call.
  void flatten(llvm::Function& function, int depth = 0) {
    if (!flattened_.try_emplace(&function, 0).second) return;
    function.addFnAttr(kTouchesMemory);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    run(function, "mem2reg");
    hide_conversions(function);
    if (depth >= kDeepestFlattened) absorb_only_calls(function);
    // A function pointer that inlining makes constant gives new calls.
    for (int round = 0; round < 4; ++round) {
      const bool inlined = inline_calls(function, depth);
      if (!inlined && round > 0) break;
      if (function.size() > 1) run(function, "mem2reg,instsimplify,simplifycfg");
      if (!computes_) remove_traps(function);
      promote(function);
    }
    if (!touches_memory(function)) function.removeFnAttr(kTouchesMemory);
    flattened_[&function] = function.getInstructionCount();
  }

  // Callees first, each link of a long chain would be copied into every link above it. So callees
  // that nothing else calls are taken in from the top down, which copies each once.
  void absorb_only_calls(llvm::Function& function) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
    }
    for (unsigned size = function.getInstructionCount();
         !calls.empty() && size < kLargestFunction;) {
      llvm::CallBase* call = calls.back();
      calls.pop_back();
      llvm::Function* callee = call->getCalledFunction();
      if (!callee || callee->isDeclaration() || !callee->hasOneUse() || flattened_.contains(callee))
        continue;
      run(*callee, "mem2reg");
      hide_conversions(*callee);
      llvm::InlineFunctionInfo info;
      if (!llvm::InlineFunction(*call, info, false, nullptr, false).isSuccess()) continue;
      size += callee->getInstructionCount();
      functions_.clear(*callee, "");
      callee->deleteBody();
      llvm::append_range(calls, info.InlinedCallSites);
    }
  }

  bool inline_calls(llvm::Function& function, int depth) {
    std::vector<llvm::CallBase*> calls;
    unsigned size = function.getInstructionCount();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = dyn_cast<llvm::CallBase>(&instruction);
      llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isDeclaration()) continue;
      flatten(*callee, depth + 1);
      if (flattened_[callee] > 0) calls.push_back(call);
    }
    bool inlined = false;
    for (llvm::CallBase* call : calls) {
      const unsigned added = flattened_[call->getCalledFunction()];
      const bool optional = !computes_ && added > kAlwaysInline && stays_private(*call, false) &&
                            computes_much(*call->getCalledFunction());
      llvm::InlineFunctionInfo info;
      if (size + added <= (optional ? kInlineEverything : kLargestFunction) &&
          llvm::InlineFunction(*call, info, false, nullptr, false).isSuccess()) {
        size += added;
        inlined = true;
      }
    }
    return inlined;
  }

  // The trip count if the loop should be unrolled, else 0.
  unsigned unroll_count(llvm::Loop& loop, llvm::ScalarEvolution& evolution, unsigned room) {
    const llvm::TransformationMode mode = llvm::hasUnrollTransformation(&loop);
    const bool asked = mode == llvm::TM_ForcedByUser;
    const bool array = indexes_private_array(loop, evolution);
    unsigned trips = evolution.getSmallConstantTripCount(&loop);
    if (const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
        trips == 0 && (asked || (array && most <= kMostPossibleTrips))) {
      trips = most;
    }
    const auto count = llvm::getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
    if ((mode & llvm::TM_Disable) != 0 || trips == 0 || trips > 4096 ||
        (count && static_cast<unsigned>(*count) < trips)) {
      return 0;
    }
    uint64_t size = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) size += block->size() * uint64_t{trips};
    const unsigned unasked = trips <= kFewTrips ? kUnrollUnasked : kUnrollUnasked / 2;
    const unsigned limit = array   ? (asked ? room : kUnrollForArray)
                           : asked ? kUnrollAsked
                                   : unasked;
    if (size <= std::min(limit, room)) return trips;
    left_rolled_ |= array && (asked || trips <= kFewTrips);
    if (asked || (array && trips <= kFewTrips))
      llvm::addStringMetadataToLoop(&loop, std::string(kUnrolledTurns).c_str(), trips);
    return 0;
  }

  // Fully or not at all: a partly unrolled loop makes the same accesses.
  bool unroll(llvm::Function& function) {
    run(function, "loop-simplify,lcssa");
    auto& loops = functions_.getResult<llvm::LoopAnalysis>(function);
    auto& evolution = functions_.getResult<llvm::ScalarEvolutionAnalysis>(function);
    auto& dominators = functions_.getResult<llvm::DominatorTreeAnalysis>(function);
    auto& assumptions = functions_.getResult<llvm::AssumptionAnalysis>(function);
    auto& costs = functions_.getResult<llvm::TargetIRAnalysis>(function);
    llvm::OptimizationRemarkEmitter remarks(&function);
    left_rolled_ = false;
    bool changed = false;
    const auto outer_first = loops.getLoopsInPreorder();
    for (llvm::Loop* loop : llvm::reverse(outer_first)) {
      const unsigned room =
          kLargestFunction - std::min(function.getInstructionCount(), kLargestFunction);
      const unsigned count = loop->isLoopSimplifyForm() ? unroll_count(*loop, evolution, room) : 0;
      if (count == 0) continue;
      changed |= llvm::UnrollLoop(loop, {.Count = count, .Force = true}, &loops, &evolution,
                                  &dominators, &assumptions, &costs, &remarks,
                                  true) != llvm::LoopUnrollResult::Unmodified;
    }
    return changed;
  }

  // LLVM drops the line of what it moves out of a loop, which findings need.
  void hoist(llvm::Function& function) {
    std::vector<std::pair<llvm::WeakVH, llvm::DebugLoc>> lines;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.getDebugLoc()) lines.emplace_back(&instruction, instruction.getDebugLoc());
    }
    run(function, "loop-mssa(licm<no-allowspeculation>)");
    for (const auto& [value, line] : lines) {
      if (value) llvm::cast<llvm::Instruction>(value)->setDebugLoc(line);
    }
  }

  llvm::PassBuilder builder_;
  bool computes_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager components_;
  llvm::ModuleAnalysisManager modules_;
  std::map<llvm::StringRef, llvm::FunctionPassManager> pipelines_;
  std::map<const llvm::Function*, unsigned> flattened_;  // to its size; 0 while in progress
  bool left_rolled_ = false;
};

}  // namespace

bool is_self_contained(const llvm::CallBase& call) { return stays_private(call, false); }

bool optimize(llvm::Function& kernel, int sm, bool computes) {
  return Optimizer(sm, computes).optimize(kernel);
}

}  // namespace warpsight
