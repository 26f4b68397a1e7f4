// Splits inline PTX into statements. They point into the text that they were parsed from.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <string>
#include <vector>

namespace warpsight {

int bits_of_type(llvm::StringRef word);  // such as 32 for "f16x2"

struct PtxStatement {
  llvm::SmallVector<llvm::StringRef> labels;
  llvm::StringRef mnemonic;
  llvm::StringRef guard;                     // "p" or "!p"
  llvm::SmallVector<llvm::StringRef> words;  // ld, global, v4, f32
  llvm::SmallVector<llvm::StringRef> operands;

  llvm::StringRef name() const { return words.front(); }
  llvm::StringRef operand(size_t i) const { return i < operands.size() ? operands[i] : "0"; }
  int type_bits() const { return bits_of_type(words.back()); }

  // These look at the words after the name.
  bool has(llvm::StringRef prefix) const;
  llvm::StringRef word(llvm::StringRef prefix) const;       // the first that starts so, if any
  int number(llvm::StringRef prefix, int otherwise) const;  // 4 for "x" in ".x4"
  std::array<int, 3> shape() const;                         // of ".m64n8k16"; else zeros
};

// The names in "{a, b}" or "a|b".
llvm::SmallVector<llvm::StringRef> elements(llvm::StringRef operand);

// An asm string as LLVM has it, without its comments and escapes. An operand that is part of a
// mnemonic, as in ".x$1", becomes the number that `constant` gives for it.
std::string plain_ptx(std::string_view text,
                      llvm::function_ref<std::optional<uint64_t>(size_t)> constant);
std::vector<PtxStatement> parse_ptx(llvm::StringRef plain);

}  // namespace warpsight
