// The base of the parts that know what a library's calls do, without seeing their bodies.
#pragma once

#include "analyzers/frontend/host/values.h"

namespace warpsight {

// All that a model may ask of the interpreter. Each call runs the expression's side effects.
class HostExpressions {
 public:
  virtual ~HostExpressions() = default;

  virtual Term rvalue(const clang::Expr* expression) = 0;
  virtual Term lvalue(const clang::Expr* expression) = 0;  // its address
  virtual Term read(const clang::Expr* expression) = 0;    // the scalar at that address
  virtual void initialize(Term address, const clang::Expr* expression) = 0;
  virtual Term variable(const clang::ValueDecl* declaration) = 0;  // its address
  // As a 64-bit number, which is 0 if the call has no such argument.
  virtual Term size_argument(const clang::CallExpr* call, unsigned index) = 0;
};

class CallModel : protected HostPart {
 public:
  CallModel(HostRun& run, HostValues& values, HostExpressions& code)
      : HostPart(run), values_(values), code_(code) {}

 protected:
  HostValues& values_;
  HostExpressions& code_;
};

}  // namespace warpsight
