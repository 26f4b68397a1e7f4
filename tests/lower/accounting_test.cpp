// Every instruction that touches memory or synchronises becomes an operation or a gap.
#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include "analyzers/frontend/lower/translate.h"

namespace warpsight {
namespace {

constexpr const char* kLayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64";

bool is_accounted_for(llvm::Function& kernel) {
  const SourceFacts source{.site_of = [](auto, auto) { return Site{}; },
                           .describe_object = [](auto&, auto&) {},
                           .parameter_addresses = {0, 8},
                           .stub_of = [](auto) { return std::string_view(); }};
  KernelProgram program;
  translate(kernel, source, program);
  return !program.gaps.empty() ||
         std::ranges::any_of(program.blocks[0].code, [](const Instruction& instruction) {
           return instruction.op == Op::Access || instruction.op >= Op::WarpSync;
         });
}

// By name, what LLVM keeps in order although it reads and writes nothing that a program can.
bool is_harmless(llvm::StringRef name) {
  return name.contains(".sreg.") || name.starts_with("mma.") ||
         (name.starts_with("wmma.") && name.contains(".mma.")) ||
         llvm::is_contained({"activemask", "applypriority", "nanosleep", "prefetch", "prefetchu",
                             "setmaxnreg", "suq", "txq"},
                            name.split('.').first);
}

TEST(Accounting, EveryIntrinsicOfTheTarget) {
  int tried = 0;
  std::vector<std::string> lost;
  llvm::LLVMContext context;
  for (llvm::Intrinsic::ID id = 1; id < llvm::Intrinsic::num_intrinsics; ++id) {
    llvm::StringRef name = llvm::Intrinsic::getBaseName(id);
    if (!name.consume_front("llvm.nvvm.") || llvm::Intrinsic::isOverloaded(id)) continue;
    llvm::Module module("", context);
    module.setDataLayout(kLayout);
    llvm::Function* intrinsic = llvm::Intrinsic::getOrInsertDeclaration(&module, id);
    if ((intrinsic->doesNotAccessMemory() && !intrinsic->isConvergent()) || is_harmless(name))
      continue;
    llvm::IRBuilder<> builder(context);
    auto* kernel = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                          llvm::Function::ExternalLinkage, "kernel", module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", kernel));
    std::vector<llvm::Value*> arguments;
    for (llvm::Type* type : intrinsic->getFunctionType()->params())
      arguments.push_back(llvm::Constant::getNullValue(type));
    builder.CreateCall(intrinsic, arguments);
    builder.CreateRetVoid();
    ++tried;
    if (!is_accounted_for(*kernel)) lost.push_back(name.str());
  }
  EXPECT_GT(tried, 500);
  EXPECT_THAT(lost, testing::IsEmpty());
}

TEST(Accounting, EveryKindOfInstruction) {
  for (const std::string body : {
           "%v = load i32, ptr %p",
           "store i8 0, ptr %p",
           "%v = load atomic i32, ptr %p acquire, align 4",
           "%v = atomicrmw add ptr %p, i32 1 monotonic",
           "%v = cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst",
           "fence seq_cst",
           "%v = va_arg ptr %p, i32",
           "call void @llvm.memset(ptr %p, i8 0, i64 100000, i1 false)",
           "call void @llvm.memcpy(ptr %p, ptr %p, i64 24, i1 false)",
           "%v = call <2 x i32> @llvm.masked.load(ptr %p, <2 x i1> <i1 1, i1 0>, <2 x i32> poison)",
           "%v = call <2 x i32> @llvm.masked.expandload(ptr %p, <2 x i1> poison, <2 x i32> poison)",
           "call void %p()",
           R"(call void asm "never_heard_of_it [$0];", "l"(ptr %p))",
       }) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic error;
    const auto module = llvm::parseAssemblyString(
        "define void @kernel(ptr %p) {\n" + body + "\nret void\n}", error, context);
    ASSERT_TRUE(module) << body << ": " << error.getMessage().str();
    module->setDataLayout(kLayout);
    EXPECT_TRUE(is_accounted_for(*module->getFunction("kernel"))) << body;
  }
}

}  // namespace
}  // namespace warpsight
