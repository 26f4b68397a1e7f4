// NumPy's .npy files, as numpy.lib.format describes them.
#pragma once

#include <string>
#include <string_view>

#include "analyzers/model/numbers.h"
#include "analyzers/model/result.h"

namespace warpsight {

// Little-endian, with the last index running fastest.
struct Array {
  std::string kind;  // as NumPy spells it without a byte order: "f4", "u1", "V2"
  std::vector<int64_t> shape;
  std::vector<uint8_t> bytes;

  NumberType type() const;  // of a complex number, its parts'; Unknown for raw bytes
};

std::string kind_for(NumberType type);  // empty if NumPy has no such type

// An Error completes "the file ...".
[[nodiscard]] Result<Array> parse_npy(std::string_view file);
std::string write_npy(const Array& array);

}  // namespace warpsight
