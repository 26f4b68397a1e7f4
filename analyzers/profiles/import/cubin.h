// The instructions and line table of a cubin, which is a 64-bit ELF file with DWARF 2 lines.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/profiles/profile.h"

namespace warpsight::profiles {

// Refers to the bytes that it was made from. Throws BadProfile if they are corrupt.
class Cubin {
 public:
  explicit Cubin(std::string_view bytes);

  // `offset` counts from the start of `function`, which is mangled.
  std::optional<uint16_t> opcode(std::string_view function, uint64_t offset) const;

  // Innermost first; empty without -lineinfo.
  std::vector<SourceLine> frames(std::string_view function, uint64_t offset) const;

  struct Row {
    uint64_t offset = 0;
    size_t file = SIZE_MAX;  // in `files`; none for the row that ends a sequence
    int64_t line = 0;
    size_t caller = 0;  // the row, from 1 within its sequence, that this one is inlined at
  };

  struct LineTable {
    std::vector<std::string> files;
    std::map<std::string_view, std::vector<Row>> sequences;  // by function
  };

 private:
  std::map<std::string_view, std::string_view> code_;  // by function
  LineTable lines_;
};

}  // namespace warpsight::profiles
