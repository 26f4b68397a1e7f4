#include "analyzers/frontend/host/call_graph.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/host/runtime_api.h"

namespace warpsight {
namespace {

bool spells_launch(const Parse& parse, const clang::FunctionDecl* function) {
  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const clang::Stmt* body = (pattern ? pattern : function)->getBody();
  if (!body) return false;
  const clang::SourceManager& sources = parse.sources();
  const clang::SourceRange range = sources.getExpansionRange(body->getSourceRange()).getAsRange();
  const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
  return range.isValid() && sources.getBufferData(file)
                                .slice(begin, sources.getFileOffset(range.getEnd()))
                                .contains("<<<");
}

bool is_runtime_event(llvm::StringRef name) {
  using enum RuntimeRole;
  const RuntimeFunction* function = find_runtime_function(name);
  return function && llvm::is_contained({Allocate, Free, Copy, Set, OptIn}, function->role);
}

}  // namespace

bool runs_on_host(const clang::FunctionDecl* function) {
  return !is_kernel(function) &&
         (!function->hasAttr<clang::CUDADeviceAttr>() || function->hasAttr<clang::CUDAHostAttr>());
}

bool is_launch(const clang::CallExpr* call) {
  const RuntimeFunction* function = find_runtime_function(name_of(call->getDirectCallee()));
  return isa<clang::CUDAKernelCallExpr>(call) ||
         (function && function->role == RuntimeRole::Launch);
}

llvm::StringRef name_of(const clang::FunctionDecl* function) {
  if (!function || !function->getIdentifier()) return {};
  llvm::StringRef name = function->getName();
  name.consume_back("_v2");
  name.consume_front("__builtin_");
  return name;
}

CallGraph::CallGraph(Parse& parse, const std::vector<std::string>& wanted)
    : parse_(parse), wanted_(wanted) {
  llvm::DenseSet<const clang::FunctionDecl*> seen;
  const std::function<void(const clang::FunctionDecl*)> visit =
      [&](const clang::FunctionDecl* function) {
        if (!seen.insert(function).second) return;
        for (const clang::FunctionDecl* callee : summary(function).callees) visit(callee);
        functions_.push_back(function);
      };
  Summary all;
  for (const clang::FunctionDecl* function : user_functions(parse)) {
    if (!function->isThisDeclarationADefinition()) continue;
    add_callee(function, all);
    for (const clang::FunctionDecl* instance : instantiations_of(function)) {
      if (instance->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDefinition) {
        add_callee(instance, all);
      }
    }
  }
  std::ranges::for_each(all.callees, visit);
  std::ranges::reverse(functions_);
}

bool CallGraph::is_external(const clang::FunctionDecl* function) const {
  if (function->isDefined() || !parse_.is_users(function->getLocation())) return false;
  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  if (pattern && pattern->isDefined()) return false;
  if (!wanted_.empty()) return llvm::is_contained(wanted_, name_of(function));
  return !function->isNoReturn() && !function->isVariadic() && function->getNumParams() > 1;
}

void CallGraph::add_callee(const clang::FunctionDecl* function, Summary& summary) {
  if (function->isDependentContext() || !parse_.is_users(function->getLocation())) return;
  if (is_kernel(function)) summary.kernels.push_back(function);
  if (!runs_on_host(function) && !spells_launch(parse_, function)) return;
  if (const clang::FunctionDecl* definition = parse_.definition_of(function)) {
    summary.callees.push_back(definition);
  }
}

void CallGraph::scan(const clang::Stmt* statement, Summary& summary, bool only_read) {
  if (!statement) return;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(statement)) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(reference->getDecl()))
      add_callee(function, summary);
    const auto* variable = dyn_cast<clang::VarDecl>(reference->getDecl());
    if (variable && variable->hasGlobalStorage() && !only_read)
      assigned_.insert(variable->getCanonicalDecl());
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(statement)) {
    if (const auto* method = dyn_cast<clang::FunctionDecl>(member->getMemberDecl()))
      add_callee(method, summary);
  } else if (const auto* construct = dyn_cast<clang::CXXConstructExpr>(statement)) {
    add_callee(construct->getConstructor(), summary);
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement)) {
    add_callee(lambda->getCallOperator(), summary);
    for (const clang::Expr* capture : lambda->capture_inits()) scan(capture, summary, false);
    return;
  } else if (const auto* call = dyn_cast<clang::CallExpr>(statement)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee) called_.insert(callee->getCanonicalDecl());
    const bool launch = is_launch(call);
    const bool external = callee && is_external(callee);
    if (wanted_.empty() ? launch || is_runtime_event(name_of(callee)) ||
                              (external && callee->getReturnType()->isVoidType())
                        : external) {
      summary.events.push_back(call);
    }
    summary.launches |= launch || (external && !wanted_.empty());
  }
  summary.jumps |= isa<clang::BreakStmt, clang::ReturnStmt, clang::GotoStmt>(statement);
  const auto* unary = dyn_cast<clang::UnaryOperator>(statement);
  if (isa<clang::CallExpr, clang::ArraySubscriptExpr>(statement) ||
      (unary && unary->getOpcode() == clang::UO_Deref)) {
    summary.scalar_only = false;
  }
  // A read of a part, or through a const reference, only reads the whole.
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(statement);
  if (cast &&
      (cast->getCastKind() == clang::CK_LValueToRValue || cast->getType().isConstQualified())) {
    only_read = true;
  } else if (!cast &&
             !isa<clang::ParenExpr, clang::MemberExpr, clang::ArraySubscriptExpr>(statement)) {
    only_read = false;
  }
  for (const clang::Stmt* child : statement->children()) scan(child, summary, only_read);
}

const CallGraph::Summary& CallGraph::summary(const clang::Stmt* statement) {
  const auto [entry, added] = summaries_.try_emplace(statement);
  if (added) scan(statement, entry->second, false);
  return entry->second;
}

const CallGraph::Summary& CallGraph::summary(const clang::FunctionDecl* definition) {
  return summary(definition->getBody());
}

bool CallGraph::reaches(const Summary& from, bool launches_only) {
  const auto [entry, added] = reaches_.try_emplace({&from, launches_only}, false);
  if (added) {
    entry->second = (launches_only ? from.launches : !from.events.empty()) ||
                    llvm::any_of(from.callees, [&](const clang::FunctionDecl* callee) {
                      return reaches(summary(callee), launches_only);
                    });
  }
  return entry->second;
}

std::vector<const clang::FunctionDecl*> CallGraph::kernels_reached(const Summary& from) {
  std::vector<const Summary*> found{&from};
  llvm::DenseSet<const Summary*> seen{&from};
  std::vector<const clang::FunctionDecl*> kernels;
  for (size_t i = 0; i < found.size(); ++i) {
    llvm::append_range(kernels, found[i]->kernels);
    for (const clang::FunctionDecl* callee : found[i]->callees) {
      if (seen.insert(&summary(callee)).second) found.push_back(&summary(callee));
    }
  }
  return kernels;
}

bool CallGraph::is_only_named(const clang::FunctionDecl* function) const {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const bool has_name =
      !method || (!isa<clang::CXXConstructorDecl>(method) && !method->getParent()->isLambda());
  return has_name && !called_.contains(function->getCanonicalDecl());
}

bool CallGraph::has_events(const Summary& summary) { return reaches(summary, false); }
bool CallGraph::can_launch(const Summary& summary) { return reaches(summary, true); }

}  // namespace warpsight
