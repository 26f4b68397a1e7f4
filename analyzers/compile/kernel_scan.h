// Finds kernel definitions in text that is not parsed.
#pragma once

#include <string>
#include <vector>

#include "analyzers/model/source_text.h"

namespace warpsight {

struct ScannedKernel {
  std::string name;
  SourceRange range;
};

// It expands no macro and obeys no #if.
std::vector<ScannedKernel> scan_kernels(const std::string& file, const SourceText& source);

}  // namespace warpsight
