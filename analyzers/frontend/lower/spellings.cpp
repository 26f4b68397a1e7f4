#include "analyzers/frontend/lower/spellings.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/inactive.h"

namespace warpsight {
namespace {

constexpr size_t kThinStatements = 4;

bool chooses_lanes(const clang::Stmt* statement) {
  if (!statement) return false;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(statement)) {
    const clang::IdentifierInfo* name = reference->getDecl()->getIdentifier();
    return name && name->isStr("threadIdx");
  }
  if (const auto* pseudo = dyn_cast<clang::PseudoObjectExpr>(statement)) {
    return chooses_lanes(pseudo->getSyntacticForm());
  }
  if (const auto* opaque = dyn_cast<clang::OpaqueValueExpr>(statement)) {
    return chooses_lanes(opaque->getSourceExpr());
  }
  return llvm::any_of(statement->children(), chooses_lanes);
}

bool is_thin_helper(const clang::FunctionDecl* function) {
  const auto* body = dyn_cast<clang::CompoundStmt>(function->getBody());
  return !is_kernel(function) && body && body->size() <= kThinStatements && !chooses_lanes(body);
}

const clang::Stmt* part_of(const clang::Stmt* statement, SiteRole role) {
  if (role == SiteRole::Whole) return statement;
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(statement)) {
    if (!binary->isAssignmentOp()) return statement;
    const bool source = role == SiteRole::Load && !binary->isCompoundAssignmentOp();
    return source ? binary->getRHS() : binary->getLHS();
  }
  if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(statement)) {
    if (!call->isAssignmentOp()) return statement;
    return call->getArg(role == SiteRole::Load && call->getOperator() == clang::OO_Equal ? 1 : 0);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(statement);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : statement;
}

// False if `array` is used other than to read or assign one element, with plain indices.
bool collect_subscripts(const Parse& parse, const clang::Stmt* statement,
                        const clang::VarDecl* array, std::vector<Subscript>& found) {
  if (!statement) return true;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(statement))
    return reference->getDecl() != array;
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(statement);
  const auto* store = dyn_cast<clang::BinaryOperator>(statement);
  const clang::Expr* element = load && load->getCastKind() == clang::CK_LValueToRValue
                                   ? load->getSubExpr()
                               : store && store->isAssignmentOp() ? store->getLHS()
                                                                  : nullptr;
  std::vector<const clang::Expr*> indices;  // innermost first
  while (const auto* subscript = dyn_cast_if_present<clang::ArraySubscriptExpr>(
             element ? element->IgnoreParenImpCasts() : nullptr)) {
    indices.push_back(subscript->getIdx());
    element = subscript->getBase();
  }
  const auto* base =
      indices.size() < 2 ? nullptr : dyn_cast<clang::DeclRefExpr>(element->IgnoreParenImpCasts());
  const auto recurse = [&](const clang::Stmt* child) {
    return collect_subscripts(parse, child, array, found);
  };
  if (!base || base->getDecl() != array) return llvm::all_of(statement->children(), recurse);
  // `tile[0][i]` may well run on through all the rows.
  if (!base->getLocation().isFileID() ||
      isa<clang::IntegerLiteral>(indices[1]->IgnoreParenImpCasts()))
    return false;
  found.push_back(
      {parse.range_of(indices[1]->getSourceRange()), parse.range_of(indices[0]->getSourceRange())});
  return llvm::all_of(indices, recurse) && (!store || recurse(store->getRHS()));
}

// How often the text of a function has the identifier `name`. That counts the uses which an
// instantiation's tree lacks, such as those in a discarded `if constexpr` arm.
size_t mentions(const Parse& parse, const clang::FunctionDecl* function, llvm::StringRef name) {
  const clang::SourceManager& sources = parse.sources();
  const clang::SourceRange body =
      sources.getExpansionRange(function->getBody()->getSourceRange()).getAsRange();
  const auto [file, begin] = sources.getDecomposedLoc(body.getBegin());
  const llvm::StringRef text = sources.getBufferData(file);
  clang::Lexer lexer({}, parse.context().getLangOpts(), text.begin(), text.begin() + begin,
                     text.end());
  size_t count = 0;
  for (clang::Token token; lexer.getCurrentBufferOffset() < sources.getFileOffset(body.getEnd());) {
    if (lexer.LexFromRawLexer(token)) break;
    count += token.is(clang::tok::raw_identifier) && token.getRawIdentifier() == name;
  }
  return count;
}

}  // namespace

Spellings::Spellings(const Parse& parse, const Reach& reach)
    : parse_(parse), kernel_(parse.range_of(reach.functions.front()->getLocation())) {
  for (const clang::FunctionDecl* function : reach.functions) {
    if (!parse.is_users(function->getLocation()) || function->isImplicit()) continue;
    const bool thin = is_thin_helper(function);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
      for (const clang::CXXCtorInitializer* member : constructor->inits())
        add(member->getInit(), thin);
    }
    add(function->getBody(), thin);
  }
}

void Spellings::add_at(clang::SourceLocation location, const Spelling& spelling) {
  if (location.isInvalid()) return;
  const clang::SourceManager& sources = parse_.sources();
  // Within a macro's argument, line tables name either the argument or the macro.
  for (const clang::SourceLocation in_file :
       {sources.getFileLoc(location), sources.getExpansionLoc(location)}) {
    // A template's instantiations share their places, and the first to come keeps each.
    if (!seen_.insert(in_file).second) continue;
    const clang::PresumedLoc presumed = sources.getPresumedLoc(in_file);
    if (presumed.isInvalid()) return;
    spellings_.try_emplace(
        {normal_path(presumed.getFilename()), presumed.getLine(), presumed.getColumn()}, spelling);
    if (location.isFileID()) return;
  }
}

// Outer expressions come first, so `tile[x][y]` wins over `tile[x]`, which starts at the same
// point.
void Spellings::add(const clang::Stmt* statement, bool thin) {
  if (!statement) return;
  const auto* expression = dyn_cast<clang::Expr>(statement);
  if (expression && !isa<clang::ImplicitCastExpr, clang::ParenExpr, clang::FullExpr>(expression) &&
      !isa<clang::ConditionalOperator>(expression)) {
    add_at(expression->getExprLoc(), {statement, thin});
  }
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable && variable->getInit())
        add_at(variable->getLocation(), {variable->getInit(), thin});
    }
  }
  if (isa<clang::LambdaExpr>(statement)) return;
  for (const clang::Stmt* child : statement->children()) add(child, thin);
  add_at(statement->getBeginLoc(), {statement, thin});
  if (isa<clang::CompoundStmt>(statement)) add_at(statement->getEndLoc(), {statement, thin});
}

Site Spellings::site_of(std::span<const Point> chain, SiteRole role) const {
  Site site;
  bool settled = false;
  for (const Point& point : chain) {
    // A point that starts no expression belongs to the one before it on its line.
    const auto entry = std::make_reverse_iterator(spellings_.upper_bound(point));
    const bool found = entry != spellings_.rend() && entry->first.line == point.line &&
                       entry->first.file == point.file;
    if (!found) {
      site.in_library |= site.frames.empty();
      continue;
    }
    const clang::Stmt* statement = part_of(entry->second.statement, role);
    const bool simple = isa<clang::Expr, clang::AsmStmt>(statement);
    const clang::SourceRange tokens =
        simple ? statement->getSourceRange() : statement->getBeginLoc();
    site.frames.push_back(parse_.range_of(tokens));
    if (settled) continue;
    site.range = site.frames.back();
    site.text = parse_.text_of(tokens);
    settled = !entry->second.in_thin_helper;
  }
  if (site.frames.empty()) site.range = kernel_;
  return site;
}

void describe_object(const Parse& parse, const clang::VarDecl* variable, MemoryObject& object) {
  const clang::ASTContext& context = parse.context();
  object.name = variable->getNameAsString();
  if (parse.is_users(variable->getLocation()))
    object.declaration = parse.range_of(variable->getLocation());
  clang::QualType type = variable->getType();
  while (const clang::ArrayType* array = context.getAsArrayType(type)) {
    const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
    object.extents.push_back(sized ? sized->getSExtSize() : 0);
    type = array->getElementType();
  }
  object.element_bytes = std::max<int64_t>(size_of(context, type), 1);
  if (variable->hasGlobalStorage()) object.layout = layout_of(context, type);
  if (const auto* owner = dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
      owner && object.extents.size() > 1) {
    // Under another target or macro, text that is skipped now may rely on the layout.
    if (!collect_subscripts(parse, owner->getBody(), variable, object.subscripts.emplace()) ||
        is_mentioned_while_inactive(parse, object.name) ||
        mentions(parse, owner, object.name) != object.subscripts->size() + 1)
      object.subscripts.reset();
  }
  if (!variable->getTypeSourceInfo()) return;
  size_t depth = 0;
  clang::TypeLoc written = variable->getTypeSourceInfo()->getTypeLoc();
  while (const auto array = written.getAsAdjusted<clang::ArrayTypeLoc>()) {
    if (++depth == object.extents.size() && array.getSizeExpr() &&
        array.getLBracketLoc().isFileID()) {
      object.row_length = parse.range_of(array.getSizeExpr()->getSourceRange());
    }
    written = array.getElementLoc();
  }
}

}  // namespace warpsight
