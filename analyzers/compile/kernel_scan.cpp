#include "analyzers/compile/kernel_scan.h"

#include <algorithm>
#include "analyzers/lexer/tokens.h"

namespace warpsight {

std::vector<ScannedKernel> scan_kernels(const std::string& file, const SourceText& source) {
  std::vector<ScannedKernel> kernels;
  bool in_declaration = false;
  int depth = 0;  // of parentheses and angle brackets
  std::string_view word;
  std::string_view name;  // the word before the last outermost bracket, which skips attributes
  for (const SourceToken& token : tokens_of(source.text())) {
    if (token.text == "__global__") {
      in_declaration = true;
      depth = 0;
      word = name = {};
    } else if (!in_declaration) {
      continue;
    } else if (token.text == "(" || token.text == "<") {
      if (depth++ == 0 && !(word.starts_with("__") && word.ends_with("__"))) name = word;
    } else if (token.text == ")" || token.text == ">") {
      depth = std::max(depth - 1, 0);
    } else if (token.text == ";" || token.text == "{") {
      in_declaration = false;
      if (token.text == ";" || name.empty()) continue;
      const size_t start = name.data() - source.text().data();
      kernels.push_back({std::string(name), source.range_of(file, start, start + name.size())});
    } else if (depth == 0 && token.is_word()) {
      word = token.text;
    }
  }
  return kernels;
}

}  // namespace warpsight
