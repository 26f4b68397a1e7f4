// Parse's mapping from Clang's locations to ranges in users' files as they saved them.
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "analyzers/frontend/parse.h"

namespace warpsight {
namespace {

constexpr size_t kLongestText = 72;

clang::CharSourceRange file_range(const clang::ASTContext& context, clang::SourceRange tokens) {
  const clang::SourceManager& sources = context.getSourceManager();
  const auto exact = clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(tokens),
                                                     sources, context.getLangOpts());
  if (exact.isValid()) return exact;
  return clang::Lexer::getAsCharRange(sources.getExpansionRange(tokens), sources,
                                      context.getLangOpts());
}

}  // namespace

std::string normal_path(llvm::StringRef path) {
  llvm::SmallString<256> normal(path);
  llvm::sys::path::remove_dots(normal, true);
  return normal.str().str();
}

bool Parse::is_users(clang::SourceLocation location) const {
  if (location.isInvalid() || sources().isLoadedSourceLocation(location)) return false;
  const clang::SourceLocation in_file = sources().getExpansionLoc(location);
  return !sources().isInSystemHeader(in_file) &&
         sources().getFileEntryRefForID(sources().getFileID(in_file));
}

std::string Parse::file_of(clang::SourceLocation location) const {
  return normal_path(sources().getFilename(sources().getExpansionLoc(location)));
}

int Parse::original_column(const std::string& file, int line, int column) const {
  const auto insertions = settings_.insertions.find(file);
  if (insertions == settings_.insertions.end()) return column;
  for (const Insertion& insertion : insertions->second) {
    if (insertion.line != line || column <= insertion.column) continue;
    column = std::max(insertion.column, column - insertion.bytes);
  }
  return column;
}

SourceRange Parse::range_of(clang::SourceRange tokens) const {
  if (tokens.getBegin().isInvalid()) return {};
  if (tokens.getEnd().isInvalid()) tokens.setEnd(tokens.getBegin());
  const clang::CharSourceRange characters = file_range(context(), tokens);
  const auto [file, begin] = sources().getDecomposedLoc(characters.getBegin());
  const auto [end_file, end] = sources().getDecomposedLoc(characters.getEnd());
  SourceRange range{file_of(characters.getBegin())};
  const auto place = [&, file = file](unsigned offset, int& line, int& column) {
    line = static_cast<int>(sources().getLineNumber(file, offset));
    column = original_column(range.file, line,
                             static_cast<int>(sources().getColumnNumber(file, offset)));
    // Editors do not show a byte order mark.
    if (line == 1 && sources().getBufferData(file).starts_with("\xEF\xBB\xBF")) {
      column = std::max(1, column - 3);
    }
  };
  place(begin, range.line, range.column);
  place(end_file == file && end > begin ? end : begin, range.end_line, range.end_column);
  return range;
}

std::string Parse::text_of(clang::SourceRange tokens) const {
  if (tokens.isInvalid()) return {};
  std::string text;
  for (const char c : clang::Lexer::getSourceText(file_range(context(), tokens), sources(),
                                                  context().getLangOpts())) {
    const bool continues_character = (c & 0xC0) == 0x80;
    if (text.size() >= kLongestText && !continues_character) return text + "...";
    if (!llvm::isSpace(c) && c != '\\') {
      text += c;
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
  }
  return text;
}

const CompileError* Parse::error_within(clang::SourceRange tokens) const {
  if (errors.empty() || tokens.isInvalid()) return nullptr;
  const clang::SourceRange range = sources().getExpansionRange(tokens).getAsRange();
  for (const CompileError& error : errors) {
    // Within a file, locations compare as their offsets do.
    if (!error.instantiating && range.getBegin() <= error.location &&
        error.location <= range.getEnd()) {
      return &error;
    }
  }
  return nullptr;
}

}  // namespace warpsight
