#pragma once

#include <string>
#include <vector>

#include "analyzers/model/report.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// Lists the kernel definitions in a file's text as skipped, for when its worker gave no answer.
// It expands no macro and obeys no #if.
std::vector<KernelReport> skipped_kernels(const std::string& file, const SourceText& source,
                                          const std::string& reason);

}  // namespace warpsight
