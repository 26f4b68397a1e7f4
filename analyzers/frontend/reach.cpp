#include "analyzers/frontend/reach.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>
#include <llvm/Support/Path.h>

#include "analyzers/frontend/declarations.h"

namespace warpsight {
namespace {

constexpr size_t kDeepest = 1024;  // as Clang allows of nested instantiations

// Undoes the repair that got a __shared__ object with a constructor through the parser.
void restore_shared(clang::VarDecl* variable) {
  const auto* marker = variable->getAttr<clang::AnnotateAttr>();
  if (!marker || marker->getAnnotation() != llvm::StringRef(kSharedMarker)) return;
  variable->dropAttr<clang::AnnotateAttr>();
  variable->addAttr(clang::CUDASharedAttr::CreateImplicit(variable->getASTContext()));
  variable->setStorageClass(clang::SC_Static);
  variable->setInit(nullptr);
}

// nvcc takes `(float4*)&tile[i]` to be aligned as a float4 is. Clang sees through the cast to the
// array of floats, unless a unary plus stands in its way.
void trust_alignment(const clang::ASTContext& context, clang::ExplicitCastExpr* cast) {
  const auto unary = [&](clang::UnaryOperatorKind kind, clang::Expr* operand,
                         clang::QualType type) {
    return clang::UnaryOperator::Create(
        context, operand, kind, type,
        kind == clang::UO_Deref ? clang::VK_LValue : clang::VK_PRValue, clang::OK_Ordinary, {},
        false, {});
  };
  clang::Expr* source = cast->getSubExpr();
  const auto* done = dyn_cast<clang::UnaryOperator>(source);
  if (cast->getCastKind() == clang::CK_BitCast && source->getType()->isPointerType() &&
      !(done && done->getOpcode() == clang::UO_Plus)) {
    cast->setSubExpr(unary(clang::UO_Plus, source, source->getType()));
  } else if (cast->getCastKind() == clang::CK_LValueBitCast) {
    const clang::QualType pointer = context.getPointerType(cast->getType());
    clang::Expr* address = clang::ImplicitCastExpr::Create(
        context, pointer, clang::CK_BitCast,
        unary(clang::UO_AddrOf, source, context.getPointerType(source->getType())), nullptr,
        clang::VK_PRValue, {});
    cast->setSubExpr(
        unary(clang::UO_Deref, unary(clang::UO_Plus, address, pointer), cast->getType()));
    cast->setCastKind(clang::CK_NoOp);
  }
}

class Walker : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Walker(Parse& parse) : parse_(parse) { ShouldVisitImplicitCode = true; }

  Result<Reach> walk(const clang::FunctionDecl* kernel) {
    kernel_ = kernel->getCanonicalDecl();
    add(kernel);
    for (size_t next = 0, depth = 0; next < queue_.size() && problem_.empty(); ++depth) {
      if (depth == kDeepest) return Error{"what it reaches has no end; is a template runaway?"};
      for (const size_t end = queue_.size(); next < end && problem_.empty();)
        inspect(queue_[next++]);
    }
    if (!problem_.empty()) return Error{problem_};
    return std::move(reach_);
  }

  bool VisitExpr(clang::Expr* expression) override {
    if (expression->containsErrors()) fail_at(expression->getExprLoc());
    add_type(expression->getType());
    return problem_.empty();
  }
  bool VisitDeclRefExpr(clang::DeclRefExpr* reference) override {
    if (reference->isNonOdrUse() != clang::NOUR_Unevaluated) add(reference->getDecl());
    return true;
  }
  bool VisitMemberExpr(clang::MemberExpr* member) override { return add(member->getMemberDecl()); }
  bool VisitCXXConstructExpr(clang::CXXConstructExpr* construct) override {
    return add(construct->getConstructor());
  }
  bool VisitCXXInheritedCtorInitExpr(clang::CXXInheritedCtorInitExpr* construct) override {
    return add(construct->getConstructor());
  }
  bool VisitExplicitCastExpr(clang::ExplicitCastExpr* cast) override {
    trust_alignment(parse_.context(), cast);
    return true;
  }
  bool VisitCXXNewExpr(clang::CXXNewExpr* allocation) override {
    return add(allocation->getOperatorNew());
  }
  bool VisitVarDecl(clang::VarDecl* variable) override {
    if (variable->isInvalidDecl()) fail_at(variable->getLocation());
    restore_shared(variable);
    add_type(variable->getType());
    if (!variable->getType()->isScalarType() || variable->hasAttr<clang::CUDASharedAttr>()) {
      reach_.locals.push_back(variable);
    }
    return true;
  }
  // The variables that hold a tuple's parts, and the calls of `get` in them, are not its children.
  bool VisitDecompositionDecl(clang::DecompositionDecl* whole) override {
    for (clang::BindingDecl* part : whole->bindings()) {
      if (clang::VarDecl* holder = part->getHoldingVar()) TraverseStmt(holder->getInit());
    }
    return true;
  }
  // Only the captures: the body is reached through the calls of it, as instantiated.
  bool TraverseLambdaExpr(clang::LambdaExpr* lambda) override {
    for (clang::Expr* capture : lambda->capture_inits()) TraverseStmt(capture);
    return true;
  }
  bool TraverseDecl(clang::Decl* declaration) override {
    return !isa_and_present<clang::VarDecl>(declaration) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }
  bool TraverseTypeLoc(clang::TypeLoc, bool) override { return true; }

 private:
  bool add(const clang::Decl* declaration) {
    if (declaration && seen_.insert(declaration->getCanonicalDecl()).second) {
      queue_.push_back(declaration);
    }
    return true;
  }

  void add_type(clang::QualType type) {
    if (type.isNull() || !seen_.insert(type.getTypePtr()).second) return;
    if (const auto* alias = type->getAs<clang::TypedefType>()) {
      add(alias->getDecl());
      add_type(alias->desugar());
    }
    add(type->getAsTagDecl());
    add_type(type->getPointeeType());
    if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe())
      add_type(array->getElementType());
  }

  void fail(const CompileError& error) {
    if (problem_.empty()) problem_ = "it does not compile: " + describe(parse_, error);
  }

  // For what is broken by an error elsewhere: most likely the nearest before it.
  void fail_at(clang::SourceLocation location) {
    const CompileError unexplained{location, 0, "something that it uses is invalid"};
    const CompileError* nearest = &unexplained;
    for (const CompileError& error : parse_.errors) {
      if (nearest == &unexplained || error.location <= location) nearest = &error;
    }
    fail(*nearest);
  }

  void check(const clang::Decl* declaration, clang::SourceRange range) {
    if (const CompileError* error = parse_.error_within(range)) fail(*error);
    if (declaration->isInvalidDecl()) fail_at(range.getEnd());
  }

  void inspect_function(const clang::FunctionDecl* function) {
    // A kernel that this one launches is judged on its own.
    if (is_kernel(function) && function->getCanonicalDecl() != kernel_) return;
    const clang::FunctionDecl* definition = parse_.definition_of(function);
    for (const CompileError& error : parse_.errors) {
      if (error.instantiating == function->getCanonicalDecl()) fail(error);
    }
    const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const clang::FunctionDecl* written = pattern ? pattern : definition ? definition : function;
    check(function, written->getSourceRange());
    if (!definition && parse_.is_users(function->getLocation()) && !function->isImplicit() &&
        !function->isDependentContext() && !function->getBuiltinID() &&
        !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function)) {
      reach_.undefined.push_back(function);
    }
    if (!definition || !problem_.empty()) return;
    reach_.functions.push_back(definition);
    add_type(definition->getReturnType());
    for (const clang::ParmVarDecl* parameter : definition->parameters())
      add_type(parameter->getType());
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
      for (const clang::CXXCtorInitializer* member : constructor->inits())
        TraverseStmt(member->getInit());
    }
    TraverseStmt(definition->getBody());
  }

  // A broken method matters only if it is called, so a record is judged by its data.
  void inspect_record(const clang::CXXRecordDecl* record) {
    if (record->isInvalidDecl()) check(record, record->getSourceRange());
    for (const clang::CXXBaseSpecifier& base : record->bases()) add_type(base.getType());
    for (const clang::FieldDecl* field : record->fields()) {
      check(field, field->getSourceRange());
      add_type(field->getType());
    }
    const clang::CXXDestructorDecl* destructor = record->getDestructor();
    if (destructor && !destructor->isTrivial() && destructor->hasAttr<clang::CUDADeviceAttr>()) {
      add(destructor);
    }
  }

  void inspect(const clang::Decl* declaration) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      inspect_function(function);
    } else if (const auto* record = dyn_cast<clang::CXXRecordDecl>(declaration)) {
      if (record->hasDefinition()) inspect_record(record->getDefinition());
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
      if (variable->isLocalVarDeclOrParm()) return;
      const clang::VarDecl* definition = parse_.definition_of(variable);
      const clang::VarDecl* best = definition ? definition : variable;
      check(best, best->getSourceRange());
      add_type(best->getType());
      reach_.globals.push_back(best);
      TraverseStmt(const_cast<clang::Expr*>(best->getAnyInitializer()));
    } else if (!isa<clang::BindingDecl>(declaration)) {
      check(declaration, declaration->getSourceRange());
    }
  }

  Parse& parse_;
  const clang::FunctionDecl* kernel_ = nullptr;
  Reach reach_;
  std::vector<const clang::Decl*> queue_;
  llvm::DenseSet<const void*> seen_;
  std::string problem_;
};

}  // namespace

std::string describe(const Parse& parse, const CompileError& error) {
  if (error.location.isInvalid()) return error.message;
  const SourceRange at = parse.range_of(error.location);
  return fmt::format("{} ({}:{})", error.message, llvm::sys::path::filename(at.file).str(),
                     at.line);
}

Result<Reach> reach_from(Parse& parse, const clang::FunctionDecl* kernel) {
  return Walker(parse).walk(kernel);
}

}  // namespace warpsight
