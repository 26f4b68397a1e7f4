#include "analyzers/frontend/instantiations.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <unordered_map>

#include "analyzers/frontend/attempts.h"
#include "analyzers/frontend/declarations.h"
#include "analyzers/names/names.h"

namespace warpsight {
namespace {

// Innermost first; an anonymous one has an empty name.
std::vector<std::string> scopes_of(const clang::Decl* declaration) {
  std::vector<std::string> scopes;
  for (const clang::DeclContext* scope = declaration->getDeclContext(); scope;
       scope = scope->getParent()) {
    if (const auto* named = llvm::dyn_cast<clang::NamedDecl>(scope))
      scopes.push_back(named->getNameAsString());
  }
  return scopes;
}

std::string qualified_name(const clang::NamedDecl* declaration) {
  std::string name = declaration->getNameAsString();
  for (const std::string& scope : scopes_of(declaration)) {
    if (!scope.empty()) name.insert(0, scope + "::");
  }
  return name;
}

void collect_asked(const Parse& parse, const clang::DeclContext* scope,
                   std::map<std::string, std::vector<std::string>>& asked) {
  for (const clang::Decl* declaration : scope->noload_decls()) {
    if (!parse.sources().isWrittenInMainFile(declaration->getLocation())) continue;
    if (const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(declaration))
      collect_asked(parse, inner, asked);
    const auto* check = llvm::dyn_cast<clang::StaticAssertDecl>(declaration);
    const auto* label =
        llvm::dyn_cast_if_present<clang::StringLiteral>(check ? check->getMessage() : nullptr);
    for (const clang::Stmt* part = label ? check->getAssertExpr() : nullptr; part;
         part = part->children().empty() ? nullptr : *part->child_begin()) {
      const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(part);
      const clang::FunctionDecl* function = use ? use->getDecl()->getAsFunction() : nullptr;
      if (function && is_kernel(function))
        asked[symbol_of(function)].push_back(label->getBytes().str());
    }
  }
}

// Empty if `name` lacks nothing that we could supply.
std::string completed(const clang::FunctionTemplateDecl* kernel, const std::string& name) {
  std::vector<std::string> arguments = template_arguments(name);
  bool changed = !name.starts_with(qualified_name(kernel) + "<");
  const clang::TemplateParameterList& parameters = *kernel->getTemplateParameters();
  for (size_t i = 0; i < std::min<size_t>(arguments.size(), parameters.size()); ++i) {
    const auto* value = llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(parameters.getParam(i));
    const clang::EnumDecl* enumeration = value ? value->getType()->getAsEnumDecl() : nullptr;
    const size_t number = arguments[i].find_last_not_of("-0123456789") + 1;
    if (enumeration && !arguments[i].starts_with("(") && !llvm::isDigit(arguments[i].front())) {
      // An enumerator needs no more of its scopes than the user cares to write.
      const std::string_view own =
          std::string_view(arguments[i]).substr(arguments[i].rfind(':') + 1);
      for (const clang::EnumConstantDecl* enumerator : enumeration->enumerators()) {
        if (enumerator->getName() != llvm::StringRef(own)) continue;
        arguments[i] = "::" + qualified_name(enumerator);
        changed = true;
        break;
      }
      if (arguments[i].starts_with("::")) continue;
    }
    if (!enumeration || number >= arguments[i].size() ||
        (number > 0 && arguments[i][number - 1] != ')'))
      continue;
    arguments[i] =
        fmt::format("(::{}){}", qualified_name(enumeration), arguments[i].substr(number));
    changed = true;
  }
  if (!changed) return {};
  // Within the kernel's namespaces, arguments that lost the same ones are found too.
  std::string text = instantiation_text(
      {fmt::format("{}<{}>", kernel->getNameAsString(), fmt::join(arguments, ", "))}, name);
  for (const std::string& scope : scopes_of(kernel))
    text = fmt::format("\nnamespace {} {{{}}}\n", scope, text);
  return text;
}

}  // namespace

std::map<std::string, std::vector<std::string>> instantiations_asked_for(const Parse& parse) {
  std::map<std::string, std::vector<std::string>> asked;
  collect_asked(parse, parse.context().getTranslationUnitDecl(), asked);
  return asked;
}

std::string completed_instantiations(const Parse& parse, const std::vector<std::string>& names) {
  if (names.empty()) return {};
  std::unordered_map<std::string, std::vector<const std::string*>> by_identifier;
  for (const std::string& name : names) by_identifier[kernel_identifier(name)].push_back(&name);

  std::string text;
  for (const clang::FunctionDecl* function : user_functions(parse)) {
    const clang::FunctionTemplateDecl* kernel = function->getDescribedFunctionTemplate();
    if (!kernel || !is_kernel(function) || !function->isThisDeclarationADefinition()) continue;
    const auto wanted = by_identifier.find(kernel->getNameAsString());
    if (wanted == by_identifier.end()) continue;
    std::vector<std::string> symbols;
    llvm::transform(instantiations_of(function), std::back_inserter(symbols), symbol_of);
    const KernelIndex existing(symbols);
    const KernelIndex pattern(std::array{qualified_name(kernel)});
    for (const std::string* name : wanted->second) {
      if (existing.match(*name).empty() && !pattern.match(*name).empty())
        text += completed(kernel, *name);
    }
  }
  return text;
}

}  // namespace warpsight
