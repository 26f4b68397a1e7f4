#include "analyzers/frontend/error_causes.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Regex.h>

#include "analyzers/lexer/tokens.h"

namespace warpsight {
namespace {

namespace diag = clang::diag;

constexpr size_t kErrorsRead = 200;  // later ones nearly always follow from these

template <class Test>
bool any_error(const Parse& parse, Test test) {
  return llvm::any_of(llvm::ArrayRef(parse.errors).take_front(kErrorsRead), test);
}

bool is_missing_from_std(const CompileError& error) {
  const bool is_lookup = llvm::is_contained<unsigned>(
      {diag::err_undeclared_var_use, diag::err_no_member, diag::err_no_member_template,
       diag::err_typename_nested_not_found, diag::err_unknown_typename},
      error.id);
  return is_lookup && llvm::is_contained(error.names, "std");
}

bool is_new_in_cxx20(llvm::StringRef name) {
  return name.starts_with("bit_") || name.starts_with("remove_cvref") || name == "span" ||
         name == "ranges";
}

// C++17 takes these for names, and its errors about them have many ids.
bool has_cxx20_keyword(const Parse& parse, clang::SourceLocation place) {
  if (place.isInvalid()) return false;
  const auto [file, offset] = parse.sources().getDecomposedLoc(place);
  const llvm::StringRef text = parse.sources().getBufferData(file);
  const auto line = text.slice(text.take_front(offset).rfind('\n') + 1, text.find('\n', offset));
  return llvm::any_of(tokens_of(line), [](const SourceToken& token) {
    return llvm::is_contained({"concept", "requires", "consteval", "constinit"}, token.text);
  });
}

}  // namespace

bool lacks_standard_library(const Parse& parse) { return any_error(parse, is_missing_from_std); }

bool lacks_cxx20(const Parse& parse) {
  return any_error(parse, [&](const CompileError& error) {
    return error.id == diag::err_auto_not_allowed ||
           (is_missing_from_std(error) && llvm::any_of(error.names, is_new_in_cxx20)) ||
           has_cxx20_keyword(parse, error.location);
  });
}

bool may_lack_toolkit(const Parse& parse) {
  const llvm::Regex toolkit_name(
      "^(__|cu[A-Zbdrf]|CU|nv|NV|thrust|cooperative_groups|atomic|tex|surf|make_|h[a-z0-9]+$)");
  return llvm::any_of(parse.errors, [&](const CompileError& error) {
    return llvm::any_of(error.names, [&](const auto& name) { return toolkit_name.match(name); }) ||
           (error.location.isValid() && !parse.is_users(error.location));
  });
}

}  // namespace warpsight
