#include "analyzers/frontend/host/loose_sizes.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace warpsight {
namespace {

constexpr int64_t kLeastLooseSize = 64;  // a lesser one is as likely a radius or a channel count

}  // namespace

Term LooseSizes::loose_size(Term value, const void* origin, Symbol symbol) {
  const int bits = terms_.bits(value);
  symbol.written_as = terms_.value(value);
  if (!symbol.written_as || bits < 32 || to_signed(*symbol.written_as, bits) < kLeastLooseSize ||
      region_of(*symbol.written_as) != 0) {
    return value;
  }
  symbol.is_input = true;
  Term& loose = symbols_[{origin, value}];
  if (loose == 0) loose = terms_.symbol(std::move(symbol), bits);
  return loose;
}

Term LooseSizes::loosen(Term value, const clang::VarDecl* variable) {
  const QualType type = variable->getType();
  if (purpose_ == HostPurpose::Check || !type->isIntegerType() || type->isEnumeralType() ||
      !parse_.is_users(variable->getLocation())) {
    return value;
  }
  return loose_size(value, variable,
                    {.name = variable->getNameAsString(),
                     .is_local = !variable->hasGlobalStorage(),
                     .is_constant = type.isConstQualified()});
}

std::optional<Term> LooseSizes::loosened_macro(const Expr* expression) {
  const clang::SourceManager& sources = parse_.sources();
  const clang::SourceLocation start = expression->getBeginLoc();
  if (!isa<clang::IntegerLiteral, clang::ParenExpr>(expression) || expression->isGLValue() ||
      !expression->getType()->isIntegerType() || !sources.isMacroBodyExpansion(start) ||
      !sources.isAtStartOfImmediateMacroExpansion(start) ||
      !parse_.is_users(sources.getSpellingLoc(start))) {
    return std::nullopt;
  }
  const auto* literal = dyn_cast<clang::IntegerLiteral>(expression);
  const Term value =
      literal ? number(literal->getValue().getLimitedValue(), values_.bits_of(literal->getType()))
              : code_.rvalue(cast<clang::ParenExpr>(expression)->getSubExpr());
  return loose_size(
      value, sources.getCharacterData(start),
      {.name = clang::Lexer::getImmediateMacroName(start, sources, context_.getLangOpts()).str()});
}

}  // namespace warpsight
