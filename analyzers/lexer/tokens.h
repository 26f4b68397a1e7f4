// Splits C++ text into tokens with Clang's lexer, without preprocessing it. This header is free of
// Clang.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsight {

struct SourceToken {
  enum class Kind : uint8_t { Word, Literal, Mark };

  std::string_view text;  // a mark is one character, so `>>` is two of them
  Kind kind = Kind::Mark;
  bool starts_line = false;  // a line that a backslash continues is one with the line before

  bool is_word() const { return kind == Kind::Word; }
  bool starts_directive() const { return starts_line && text == "#"; }
};

// Comments are left out. The tokens point into `text`.
std::vector<SourceToken> tokens_of(std::string_view text);

}  // namespace warpsight
