#include "analyzers/lexer/tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace warpsight {

std::vector<SourceToken> tokens_of(std::string_view text) {
  using Kind = SourceToken::Kind;
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  const std::string buffer(text);  // the lexer needs a NUL after it
  clang::Lexer lexer({}, language, buffer.data(), buffer.data(), buffer.data() + buffer.size());

  std::vector<SourceToken> tokens;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    llvm::StringRef spelling =
        text.substr(lexer.getCurrentBufferOffset() - token.getLength(), token.getLength());
    if (token.needsCleaning()) spelling = spelling.ltrim("\\ \t\r\n");
    if (token.is(clang::tok::raw_identifier) || token.isLiteral()) {
      tokens.push_back(
          {spelling, token.isLiteral() ? Kind::Literal : Kind::Word, token.isAtStartOfLine()});
    } else if (token.is(clang::tok::unknown)) {
      tokens.push_back({spelling, Kind::Literal, token.isAtStartOfLine()});  // an unclosed quote
    } else {
      for (size_t i = 0; i < spelling.size(); ++i)
        tokens.push_back({spelling.substr(i, 1), Kind::Mark, i == 0 && token.isAtStartOfLine()});
    }
  }
  return tokens;
}

}  // namespace warpsight
