#include "analyzers/compile/kernel_scan.h"

#include <algorithm>
#include <cctype>

namespace warpsight {
namespace {

struct Token {
  std::string_view text;  // a word, or one other character
  int line = 0;
  int column = 0;
};

bool is_word_letter(unsigned char letter) {
  return std::isalnum(letter) || letter == '_' || letter > 127;
}

size_t end_of_literal(std::string_view line, size_t quote) {
  size_t at = quote + 1;
  while (at < line.size() && line[at] != line[quote]) at += line[at] == '\\' ? 2 : 1;
  return at + 1;
}

// Calls `visit` for each token outside comments and literals.
template <class Visit>
void for_each_token(const SourceText& source, Visit visit) {
  bool in_comment = false;
  for (int number = 1; number <= source.line_count(); ++number) {
    const std::string_view line = source.line(number);
    for (size_t at = 0; at < line.size();) {
      const std::string_view rest = line.substr(at);
      if (rest.starts_with(in_comment ? "*/" : "/*")) {
        in_comment = !in_comment;
        at += 2;
      } else if (in_comment || std::isspace(static_cast<unsigned char>(rest[0]))) {
        ++at;
      } else if (rest.starts_with("//")) {
        break;
      } else if (rest[0] == '"' || rest[0] == '\'') {
        at = end_of_literal(line, at);
      } else {
        const size_t length =
            std::max<size_t>(1, std::ranges::find_if_not(rest, is_word_letter) - rest.begin());
        visit(Token{rest.substr(0, length), number, static_cast<int>(at) + 1});
        at += length;
      }
    }
  }
}

}  // namespace

std::vector<ScannedKernel> scan_kernels(const std::string& file, const SourceText& source) {
  std::vector<ScannedKernel> kernels;
  bool in_declaration = false;
  int depth = 0;  // of parentheses and angle brackets
  Token word;
  Token name;  // the word before the last outermost bracket, which skips attributes
  for_each_token(source, [&](const Token& token) {
    const char first = token.text[0];
    if (token.text == "__global__") {
      in_declaration = true;
      depth = 0;
      word = name = {};
    } else if (!in_declaration) {
      return;
    } else if (first == '(' || first == '<') {
      if (depth++ == 0 && !(word.text.starts_with("__") && word.text.ends_with("__"))) {
        name = word;
      }
    } else if (first == ')' || first == '>') {
      depth = std::max(depth - 1, 0);
    } else if (first == ';' || first == '{') {
      in_declaration = false;
      if (first == ';' || name.text.empty()) return;
      const SourceRange range{file, name.line, name.column, name.line,
                              name.column + static_cast<int>(name.text.size())};
      kernels.push_back({std::string(name.text), range});
    } else if (depth == 0 && is_word_letter(first)) {
      word = token;
    }
  });
  return kernels;
}

}  // namespace warpsight
