// Programs mostly fix sizes that are too large to run on a CPU. For such runs each constant that
// may be a size becomes a symbol, so that whatever the host derives from it follows a smaller one.
#pragma once

#include "analyzers/frontend/host/call_model.h"

namespace warpsight {

class LooseSizes : CallModel {
 public:
  explicit LooseSizes(const CallModel& base) : CallModel(base) {}

  Term loosen(Term value, const clang::VarDecl* variable);
  std::optional<Term> loosened_macro(const Expr* expression);

 private:
  Term loose_size(Term value, const void* origin, Symbol symbol);

  std::map<std::pair<const void*, Term>, Term> symbols_;  // by where they are written
};

}  // namespace warpsight
