// Programs mostly fix sizes that are too large to run on a CPU. For such runs each constant that
// may be a size becomes a symbol, so that whatever the host derives from it follows a smaller one.
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "analyzers/frontend/host/machine.h"

namespace warpsight {
namespace {

constexpr int64_t kLeastLooseSize = 64;  // a lesser one is as likely a radius or a channel count

}  // namespace

Term Machine::loose_size(Term value, const void* origin, Symbol symbol) {
  const int bits = terms_.bits(value);
  symbol.written_as = terms_.value(value);
  if (!symbol.written_as || bits < 32 || to_signed(*symbol.written_as, bits) < kLeastLooseSize ||
      region_of(*symbol.written_as) != 0) {
    return value;
  }
  symbol.is_input = true;
  Term& loose = loose_sizes_[{origin, value}];
  if (loose == 0) loose = terms_.symbol(std::move(symbol), bits);
  return loose;
}

Term Machine::loosen(Term value, const clang::VarDecl* variable) {
  const QualType type = variable->getType();
  if (purpose_ == HostPurpose::Check || !type->isIntegerType() || type->isEnumeralType() ||
      !parse_.is_users(variable->getLocation())) {
    return value;
  }
  return loose_size(value, variable,
                    {.name = variable->getNameAsString(),
                     .is_local = !variable->hasGlobalStorage() && !type.isConstQualified()});
}

std::optional<Term> Machine::loosened_macro(const Expr* expression) {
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
      literal ? number(literal->getValue().getLimitedValue(), bits_of(literal->getType()))
              : rvalue(cast<clang::ParenExpr>(expression)->getSubExpr());
  return loose_size(
      value, sources.getCharacterData(start),
      {.name = clang::Lexer::getImmediateMacroName(start, sources, context_.getLangOpts()).str()});
}

}  // namespace warpsight
