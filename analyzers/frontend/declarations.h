// The functions that users' files declare, and the scalars that a type is made of.
#pragma once

#include "analyzers/frontend/parse.h"
#include "analyzers/model/program.h"

namespace warpsight {

// In source order: templates as their patterns, members included, invalid ones too.
std::vector<const clang::FunctionDecl*> user_functions(const Parse& parse);

// The instantiations that exist so far of a function template, or of a class template's member.
std::vector<const clang::FunctionDecl*> instantiations_of(const clang::FunctionDecl* pattern);

bool is_kernel(const clang::FunctionDecl* function);

// Empty for a function that is invalid or still a template. The same in both passes.
std::string symbol_of(const clang::FunctionDecl* function);

struct Scalar {
  std::string path;  // ".size[2]"
  int64_t offset = 0;
  clang::QualType type;
  NumberType number = NumberType::Unknown;  // of the struct that it is the bits of, as in a __half
};

// At most a few hundred. Of a union, its largest member.
std::vector<Scalar> scalars_of(const clang::ASTContext& context, clang::QualType type);

ElementLayout layout_of(const clang::ASTContext& context, clang::QualType type);

// 0 where the type is incomplete or broken.
int64_t size_of(const clang::ASTContext& context, clang::QualType type);

int64_t offset_of(const clang::ASTContext& context, const clang::FieldDecl* field);

// Parameters lie one after another in the parameter region, each aligned to 16 bytes.
std::vector<ParameterField> fields_of(const clang::FunctionDecl* kernel);
int64_t parameter_address(const clang::FunctionDecl* kernel, unsigned parameter);

}  // namespace warpsight
