#include "analyzers/frontend/parse.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateDeduction.h>

#include "analyzers/frontend/files.h"
#include "analyzers/frontend/stubs.h"

namespace warpsight {
namespace {

constexpr size_t kMostErrors = 5000;

class Watcher : public clang::PPCallbacks {
 public:
  Watcher(Parse& parse, const clang::SourceManager& sources) : parse_(parse), sources_(sources) {}

  // A missing include would otherwise be fatal, and end template instantiation.
  bool FileNotFound(llvm::StringRef name) override {
    parse_.missing_includes.insert(name.str());
    return true;
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID,
                        clang::SourceLocation) override {
    if (const auto entry = sources_.getFileEntryRefForID(file)) {
      const std::string_view library = stubbed_library(entry->getName());
      if (!library.empty()) parse_.stubs_read.insert(library);
    }
    if (reason == LexedFileChangeReason::EnterFile && kind == clang::SrcMgr::C_User &&
        sources_.getFileEntryRefForID(file)) {
      parse_.user_files.push_back(file);
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (name.getIdentifierInfo()->isStr("__global__")) {
      parse_.kernel_keywords.push_back(name.getLocation());
    } else if (name.getIdentifierInfo()->isStr("__LINE__")) {
      const clang::SourceLocation place = sources_.getExpansionLoc(name.getLocation());
      parse_.counting_macros.emplace_back(place, sources_.getSpellingLineNumber(place));
    } else if (name.getIdentifierInfo()->isStr("__COUNTER__")) {
      parse_.counting_macros.emplace_back(sources_.getExpansionLoc(name.getLocation()), counter_++);
    }
  }

  // An arm that reaches the #endif is reported as skipped only after that.
  void Endif(clang::SourceLocation end, clang::SourceLocation start) override {
    if (sources_.isInSystemHeader(start)) return;
    last_ = {start, end};
    Conditional conditional{last_};
    for (; !open_arms_.empty() && lies_in_last(open_arms_.back().getEnd()); open_arms_.pop_back())
      conditional.skipped.push_back(open_arms_.back());
    if (!conditional.skipped.empty()) parse_.conditionals.push_back(std::move(conditional));
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last_directive) override {
    if (sources_.isInSystemHeader(range.getBegin())) return;
    if (last_directive != last_.getEnd()) {
      open_arms_.push_back(range);
    } else {
      std::vector<Conditional>& known = parse_.conditionals;
      if (known.empty() || known.back().whole != last_) known.push_back({last_});
      known.back().skipped.push_back(range);
    }
    const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
    const llvm::StringRef text = sources_.getBufferData(file);
    const llvm::StringRef skipped = text.slice(begin, sources_.getFileOffset(range.getEnd()));
    if (!skipped.contains("<<<") && !skipped.contains("cudaLaunch")) return;
    // The condition is on the first skipped line, or on the #if that this #else belongs to.
    const size_t opening = skipped.starts_with("#el") ? text.take_front(begin).rfind("#if") : begin;
    parse_.hides_launch |= text.substr(opening).split('\n').first.contains("__CUDA_ARCH__");
  }

 private:
  bool lies_in_last(clang::SourceLocation place) const {
    return last_.getBegin() < place && place < last_.getEnd();
  }

  Parse& parse_;
  const clang::SourceManager& sources_;
  clang::SourceRange last_;                    // the #if that ended last
  std::vector<clang::SourceRange> open_arms_;  // skipped ones of #ifs that have not ended
  unsigned counter_ = 0;
};

class BodySkipper : public clang::ASTConsumer {
 public:
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    return function && !function->hasAttr<clang::CUDADeviceAttr>() &&
           !function->hasAttr<clang::CUDAGlobalAttr>() &&
           function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
  }
};

// nvcc accepts these, and Clang recovers from them just as nvcc reads them.
bool is_dialect(unsigned id) {
  return id == clang::diag::err_typename_missing ||
         id == clang::diag::err_requires_positive_value ||
         id == clang::diag::err_pragma_loop_precedes_nonloop;
}

std::vector<std::string> names_in(const clang::Diagnostic& diagnostic) {
  using Engine = clang::DiagnosticsEngine;
  std::vector<std::string> names;
  for (unsigned i = 0; i < diagnostic.getNumArgs(); ++i) {
    const clang::NamedDecl* named = nullptr;
    // Clang keeps these arguments as integers.
    // NOLINTBEGIN(performance-no-int-to-ptr)
    switch (diagnostic.getArgKind(i)) {
      case Engine::ak_std_string: names.push_back(diagnostic.getArgStdStr(i)); break;
      case Engine::ak_identifierinfo:
        if (const auto* name = diagnostic.getArgIdentifier(i))
          names.push_back(name->getName().str());
        break;
      case Engine::ak_declarationname:
        names.push_back(
            clang::DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(i)).getAsString());
        break;
      case Engine::ak_nameddecl:
        named = reinterpret_cast<const clang::NamedDecl*>(diagnostic.getRawArg(i));
        break;
      case Engine::ak_declcontext:
        named = dyn_cast_if_present<clang::NamedDecl>(
            reinterpret_cast<const clang::DeclContext*>(diagnostic.getRawArg(i)));
        break;
      case Engine::ak_qualtype: {
        const auto type =
            clang::QualType::getFromOpaquePtr(reinterpret_cast<void*>(diagnostic.getRawArg(i)));
        if (const auto* name = type.isNull() ? nullptr : type.getBaseTypeIdentifier())
          names.push_back(name->getName().str());
        break;
      }
      default: break;
    }
    // NOLINTEND(performance-no-int-to-ptr)
    if (named) names.push_back(named->getQualifiedNameAsString());
  }
  return names;
}

}  // namespace

class Parse::ErrorCollector : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(Parse& parse) : parse_(parse) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || is_dialect(diagnostic.getID())) return;
    clang::SourceLocation location = diagnostic.getLocation();
    if (location.isValid()) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      location = sources.getFileLoc(location);
      if (sources.isWrittenInMainFile(location) &&
          sources.getFileOffset(location) > parse_.settings_.own_bytes) {
        return;
      }
    }
    CompileError& error = parse_.errors.emplace_back(
        CompileError{location, diagnostic.getID(), "", parse_.instantiating_});
    if (parse_.errors.size() > kMostErrors) return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    error.message = message.str();
    error.names = names_in(diagnostic);
  }

 private:
  Parse& parse_;
};

class Parse::Action : public clang::ASTFrontendAction {
 public:
  explicit Action(Parse& parse) : parse_(parse) {}

  // Clang leaves a prefix's templates uninstantiated, and most of them we never need.
  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<Watcher>(parse_, compiler.getSourceManager()));
    return std::make_unique<BodySkipper>();
  }

  // Instantiation expects the file's scope to be open still, and only a parser can open one.
  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    clang::Sema& sema = getCompilerInstance().getSema();
    scope_holder_ = std::make_unique<clang::Parser>(sema.getPreprocessor(), sema, true);
    scope_holder_->EnterScope(clang::Scope::DeclScope);
    sema.TUScope = sema.getCurScope();
    sema.TUScope->setEntity(sema.getASTContext().getTranslationUnitDecl());
  }

  void EndSourceFile() override {
    scope_holder_.reset();
    ASTFrontendAction::EndSourceFile();
  }

 private:
  Parse& parse_;
  std::unique_ptr<clang::Parser> scope_holder_;
};

Parse::Parse(const Job& job, JobFiles& files, ParseSettings settings)
    : settings_(std::move(settings)),
      compiler_(std::make_unique<clang::CompilerInstance>()),
      action_(std::make_unique<Action>(*this)) {
  const std::vector<std::string> flags = clang_flags(job, files, settings_);
  std::vector<const char*> arguments;
  arguments.reserve(flags.size());
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine flag_errors(clang::DiagnosticIDs::create(), options,
                                       new ErrorCollector(*this));
  clang::CompilerInvocation::CreateFromArgs(compiler_->getInvocation(), arguments, flag_errors);
  compiler_->getFrontendOpts().SkipFunctionBodies = true;
  compiler_->getFrontendOpts().DisableFree = false;
  compiler_->getPreprocessorOpts().DisablePragmaDebugCrash = true;
  files_ = new ParseFiles(files, settings_.texts);
  compiler_->setVirtualFileSystem(files_);
  compiler_->createDiagnostics(new ErrorCollector(*this));
  compiler_->getDiagnostics().setFatalsAsError(true);
  if (!compiler_->createTarget() ||
      !action_->BeginSourceFile(*compiler_, compiler_->getFrontendOpts().Inputs.front())) {
    throw std::runtime_error(errors.empty() ? "Clang could not start" : errors.front().message);
  }
}

void Parse::run() { llvm::consumeError(action_->Execute()); }

void Parse::rebind(JobFiles& files, ParseSettings settings) {
  earlier_texts_ = std::move(settings_.texts);
  settings_ = std::move(settings);
  files_->rebind(files, settings_.texts);
}

Parse::~Parse() { action_->EndSourceFile(); }

clang::ASTContext& Parse::context() const { return compiler_->getASTContext(); }

const clang::FunctionDecl* Parse::definition_of(const clang::FunctionDecl* function) {
  if (!function->isDefined() && function->getTemplateInstantiationPattern() &&
      !function->isDependentContext() && !function->isInvalidDecl()) {
    auto* instance = const_cast<clang::FunctionDecl*>(function);
    // `extern template` only says that another file has the code, which we want all the same.
    if (instance->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration &&
        is_users(instance->getLocation())) {
      instance->setTemplateSpecializationKind(clang::TSK_ImplicitInstantiation);
    }
    instantiating_ = function->getCanonicalDecl();
    compiler_->getSema().InstantiateFunctionDefinition(function->getLocation(), instance);
    instantiating_ = nullptr;
  }
  const clang::FunctionDecl* definition = nullptr;
  return function->getBody(definition) ? definition : nullptr;
}

const clang::VarDecl* Parse::definition_of(const clang::VarDecl* variable) {
  if (!variable->getDefinition() && !variable->isInvalidDecl() && !variable->isLocalVarDecl() &&
      variable->getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation) {
    compiler_->getSema().InstantiateVariableDefinition(variable->getLocation(),
                                                       const_cast<clang::VarDecl*>(variable));
  }
  return variable->getDefinition();
}

const clang::FunctionDecl* Parse::assume_instantiation(const clang::FunctionTemplateDecl* pattern,
                                                       clang::QualType type, int number) {
  clang::Sema& sema = compiler_->getSema();
  const clang::SourceLocation location = pattern->getLocation();
  const clang::TemplateParameterList& parameters = *pattern->getTemplateParameters();
  clang::TemplateArgumentListInfo arguments(location, location);
  for (unsigned i = 0; i < parameters.getMinRequiredArguments(); ++i) {
    clang::TemplateArgument argument(type);
    if (const auto* value = dyn_cast<clang::NonTypeTemplateParmDecl>(parameters.getParam(i))) {
      const clang::QualType declared = value->getType().getUnqualifiedType();
      const clang::QualType kind = declared->isDependentType() ? context().IntTy : declared;
      if (!kind->isIntegralOrEnumerationType()) return nullptr;
      const bool counts = !kind->isBooleanType() && !kind->isEnumeralType();
      argument = {context(), context().MakeIntValue(counts ? number : 0, kind), kind};
    }
    arguments.addArgument(sema.getTrivialTemplateArgumentLoc(argument, {}, location));
  }
  clang::FunctionDecl* instance = nullptr;
  clang::sema::TemplateDeductionInfo deduction(location);
  const auto result = sema.DeduceTemplateArguments(
      const_cast<clang::FunctionTemplateDecl*>(pattern), &arguments, instance, deduction);
  return result == clang::TemplateDeductionResult::Success ? instance : nullptr;
}

}  // namespace warpsight
