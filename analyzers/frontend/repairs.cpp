#include "analyzers/frontend/repairs.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "analyzers/frontend/declarations.h"

namespace warpsight {
namespace {

struct Patch {
  std::string text;
  bool inserts = false;  // else it overwrites as many bytes
};
using Patches = std::map<clang::FileID, std::map<unsigned, Patch>>;

// `k << <grid, block >> > (x)`, as editors' formatters leave it.
void join_chevrons(const Parse& parse, clang::FileID file, Patches& patches) {
  const clang::SourceManager& sources = parse.sources();
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, parse.context().getLangOpts());
  std::vector<clang::Token> run;  // of angle brackets that point the same way
  bool in_launch = false;
  for (bool done = false; !done;) {
    clang::Token token;
    lexer.LexFromRawLexer(token);
    done = token.is(clang::tok::eof);
    const char first = done ? ' ' : *sources.getCharacterData(token.getLocation());
    const char way = run.empty() ? first : *sources.getCharacterData(run[0].getLocation());
    if (!run.empty() && first != way) {
      unsigned brackets = 0;
      for (const clang::Token& part : run) brackets += part.getLength();
      const unsigned begin = sources.getFileOffset(run[0].getLocation());
      std::string text = sources.getBufferData(file)
                             .slice(begin, sources.getFileOffset(run.back().getEndLoc()))
                             .str();
      const bool closes = way == '>' && in_launch && token.is(clang::tok::l_paren);
      if (brackets == 3 && (way == '<' || closes) &&
          text.find_first_of("=/") == std::string::npos) {
        in_launch = !closes;
        std::ranges::stable_partition(text, [&](char c) { return c == way; });
        if (run.size() > 1) patches[file][begin] = {text};
      }
      run.clear();
    }
    const bool after_operator =
        token.is(clang::tok::raw_identifier) && token.getRawIdentifier() == "operator";
    if (after_operator) lexer.LexFromRawLexer(token);
    if (first == '<' || first == '>') run.push_back(token);
  }
}

// nvcc runs no constructor for a __shared__ object. Lowering makes the marked variable shared.
void unshare(const Parse& parse, clang::SourceLocation variable, Patches& patches) {
  const auto [file, offset] = parse.sources().getDecomposedLoc(variable);
  const llvm::StringRef before = parse.sources().getBufferData(file).take_front(offset);
  const size_t start = before.find_last_of(";{}") + 1;
  if (const size_t at = before.rfind("__shared__"); at != llvm::StringRef::npos && at >= start) {
    patches[file][at] = {std::string(kSharedMarker)};
  }
  if (const size_t at = before.rfind("static "); at != llvm::StringRef::npos && at >= start) {
    patches[file][at] = {"      "};
  }
}

// nvcc looks into an asm statement only if it emits it. One that it would refuse becomes a marker,
// which is a gap wherever it is reached.
void disarm_asm(const Parse& parse, clang::SourceLocation inside, Patches& patches) {
  const auto [file, offset] = parse.sources().getDecomposedLoc(inside);
  const llvm::StringRef text = parse.sources().getBufferData(file);
  const size_t keyword = text.take_front(offset).rfind("asm");
  const size_t open = text.find('(', keyword);
  if (keyword != llvm::StringRef::npos && open < offset)
    patches[file][open] = {" __WS_BAD_ASM", true};
}

std::string execution_space(const clang::FunctionDecl* function) {
  std::string text;
  const auto add = [&](const clang::Attr* attribute, const char* keyword) {
    if (attribute && !attribute->isImplicit()) text += keyword;
  };
  add(function->getAttr<clang::CUDAGlobalAttr>(), "__global__ ");
  add(function->getAttr<clang::CUDAHostAttr>(), "__host__ ");
  add(function->getAttr<clang::CUDADeviceAttr>(), "__device__ ");
  return text;
}

// nvcc carries a declaration's execution space over to a definition that has none.
void carry_execution_space(const Parse& parse, const clang::FunctionDecl* definition,
                           Patches& patches) {
  if (!definition->isThisDeclarationADefinition() || !execution_space(definition).empty()) return;
  for (const clang::NamedDecl* other :
       definition->getDeclContext()->getRedeclContext()->lookup(definition->getDeclName())) {
    const clang::FunctionDecl* declaration = other->getAsFunction();
    if (!declaration || declaration->isDefined() || !parse.is_users(declaration->getLocation()) ||
        !parse.context().hasSameType(declaration->getType(), definition->getType())) {
      continue;
    }
    const std::string space = execution_space(declaration);
    const clang::SourceLocation start =
        parse.sources().getExpansionLoc(definition->getInnerLocStart());
    const auto [file, offset] = parse.sources().getDecomposedLoc(start);
    if (!space.empty() && space != "__host__ ") patches[file][offset] = {space, true};
  }
}

}  // namespace

bool repair(const Parse& parse, ParseSettings& settings) {
  const clang::SourceManager& sources = parse.sources();
  Patches patches;
  std::set<clang::FileID> broken;
  for (const CompileError& error : parse.errors) {
    if (!parse.is_users(error.location)) continue;
    broken.insert(sources.getFileID(error.location));
    if (error.id == clang::diag::err_shared_var_init) unshare(parse, error.location, patches);
    const auto [file, offset] = sources.getDecomposedLoc(error.location);
    if (error.id == clang::diag::err_missing_dependent_template_keyword ||
        error.id == clang::diag::err_template_kw_missing) {
      patches[file][offset] = {"template ", true};
    }
    // nvcc takes `%clock` in an asm statement as it does `%%clock`.
    const size_t percent = sources.getBufferData(file).take_front(offset).rfind('%');
    if (error.id == clang::diag::err_asm_invalid_escape && percent < offset &&
        offset - percent <= 2) {
      patches[file][percent] = {"%", true};
    }
    if (error.id == clang::diag::err_asm_invalid_operand_number)
      disarm_asm(parse, error.location, patches);
  }
  // A launch in a macro fails where the macro is used, which may be another file.
  for (const clang::FileID file : parse.user_files) {
    const llvm::StringRef text = sources.getBufferData(file);
    if (!broken.empty() && (broken.contains(file) || text.contains("<< <"))) {
      join_chevrons(parse, file, patches);
    }
  }
  for (const clang::FunctionDecl* function : user_functions(parse)) {
    carry_execution_space(parse, function, patches);
  }

  for (const auto& [file, list] : patches) {
    const std::string path = parse.file_of(sources.getLocForStartOfFile(file));
    std::string text = sources.getBufferData(file).str();
    std::vector<Insertion>& insertions = settings.insertions[path];
    for (auto entry = list.rbegin(); entry != list.rend(); ++entry) {
      const auto& [offset, patch] = *entry;
      text.replace(offset, patch.inserts ? 0 : patch.text.size(), patch.text);
      if (!patch.inserts) continue;
      const SourceRange at = parse.range_of(sources.getComposedLoc(file, offset));
      insertions.push_back({at.line, at.column, static_cast<int>(patch.text.size())});
      if (file == sources.getMainFileID()) settings.own_bytes += patch.text.size();
    }
    std::ranges::sort(insertions, {}, &Insertion::column);
    settings.texts[path] = std::move(text);
  }
  settings.repairs += patches.empty() ? 0 : 1;
  return !patches.empty();
}

}  // namespace warpsight
