#include "analyzers/frontend/lower/lower.h"

#include <clang/AST/ASTDiagnostic.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/DiagnosticFrontend.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/inactive.h"
#include "analyzers/frontend/lower/attributes.h"
#include "analyzers/frontend/lower/optimize.h"
#include "analyzers/frontend/lower/spellings.h"
#include "analyzers/frontend/lower/translate.h"
#include "analyzers/frontend/stubs.h"

namespace warpsight {
namespace {

class FirstError : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || !message.empty()) return;
    diagnostic.FormatDiagnostic(message);
    if (diagnostic.getID() != clang::diag::err_builtin_needs_feature) return;
    // The second argument lists the targets that have it, as in "(sm_90|sm_100),ptx78".
    const llvm::StringRef features =
        diagnostic.getArgKind(1) == clang::DiagnosticsEngine::ak_std_string
            ? llvm::StringRef(diagnostic.getArgStdStr(1))
            : "";
    target = features.substr(features.find("sm_")).take_until([](char c) {
      return c == '|' || c == ',' || c == ')';
    });
  }

  llvm::SmallString<128> message;
  std::string target;
};

}  // namespace

// Clang's usual code generator stops at the first error anywhere. This one has diagnostics of its
// own, and is fed only what one sound kernel reaches.
OrGap<KernelProgram> lower_kernel(Parse& parse, const clang::FunctionDecl* kernel, bool computes) {
  const SourceRange name = parse.range_of(kernel->getLocation());
  const Result<Reach> reach = reach_from(parse, kernel);
  if (!reach) return make_gap(GapKind::CompileError, name, reach.error().message);
  if (reach->functions.empty()) return make_gap(GapKind::CompileError, name, "it has no body");
  kernel = reach->functions.front();

  clang::CompilerInstance& compiler = parse.compiler();
  FirstError error;
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &error, false);
  diagnostics.setSourceManager(&compiler.getSourceManager());
  diagnostics.SetArgToStringFn(&clang::FormatASTNodeDiagnosticArgument, &parse.context());
  llvm::LLVMContext context;
  const auto generator = clang::CreateLLVMCodeGen(
      diagnostics, "kernel", compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
      compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context);
  generator->Initialize(parse.context());
  const auto feed = [&](const clang::Decl* declaration) {
    generator->HandleTopLevelDecl(clang::DeclGroupRef(const_cast<clang::Decl*>(declaration)));
  };
  std::map<std::string, const clang::VarDecl*> variables;
  for (const auto* list : {&reach->globals, &reach->locals}) {
    for (const clang::VarDecl* variable : *list) {
      variables.try_emplace(variable->hasGlobalStorage() ? generator->GetMangledName(variable).str()
                                                         : variable->getNameAsString(),
                            variable);
    }
  }
  std::set<std::string> undefined;
  for (const clang::FunctionDecl* function : reach->undefined) {
    undefined.insert(generator->GetMangledName(function).str());
  }
  std::ranges::for_each(reach->globals, feed);
  std::ranges::for_each(reach->functions, feed);
  const clang::GlobalDecl entry(kernel, clang::KernelReferenceKind::Kernel);
  const std::string symbol = generator->GetMangledName(entry).str();
  generator->GetAddrOfGlobal(entry, false);  // a use, without which a template's code is dropped
  generator->HandleTranslationUnit(parse.context());
  llvm::Function* function =
      generator->GetModule() ? generator->GetModule()->getFunction(symbol) : nullptr;
  if (!function || function->isDeclaration()) {
    Gap gap = make_gap(GapKind::CompileError, name,
                       "no code could be generated for it: " + error.message.str().str());
    gap.target = error.target;
    return gap;
  }

  KernelProgram program{.computes = computes};
  program.fields = fields_of(kernel);
  program.promotions = find_promotions(parse, *reach);
  read_attributes(kernel, program);
  const Spellings spellings(parse, *reach);
  SourceFacts source{
      [&](std::span<const Point> chain, SiteRole role) { return spellings.site_of(chain, role); },
      [&](const std::string& name, MemoryObject& object) {
        if (variables.contains(name)) describe_object(parse, variables.at(name), object);
      }};
  source.undefined = std::move(undefined);
  source.stub_of = stubbed_library;
  for (unsigned i = 0; i <= kernel->getNumParams(); ++i) {
    source.parameter_addresses.push_back(parameter_address(kernel, i));
  }
  program.left_rolled = !optimize(*function, parse.settings().sm, computes);
  translate(*function, source, program);
  find_inactive_code(parse, *reach, program);
  return program;
}

}  // namespace warpsight
