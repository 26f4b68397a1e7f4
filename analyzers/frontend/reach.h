// Everything that a kernel reaches, and whether all of it is sound.
//
// Looking for invalid nodes is not enough: Clang silently drops an unknown call, a barrier say,
// and lays out an unknown field as an int. So no error may lie within anything reached.
#pragma once

#include "analyzers/frontend/parse.h"
#include "analyzers/model/result.h"

namespace warpsight {

struct Reach {
  std::vector<const clang::FunctionDecl*> functions;  // with bodies; the kernel comes first
  std::vector<const clang::FunctionDecl*> undefined;  // users' plain functions without bodies
  std::vector<const clang::VarDecl*> globals;
  std::vector<const clang::VarDecl*> locals;  // arrays and shared variables
};

// Instantiates what it reaches. The error says what is broken, and where.
[[nodiscard]] Result<Reach> reach_from(Parse& parse, const clang::FunctionDecl* kernel);

// "use of undeclared identifier 'x' (file.cu:5)"
std::string describe(const Parse& parse, const CompileError& error);

}  // namespace warpsight
