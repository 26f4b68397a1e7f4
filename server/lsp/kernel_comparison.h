// Compares the kernel at a place in an open document with its saved or its committed version.
#pragma once

#include "server/lsp/extensions.h"
#include "server/workspace/check/checker.h"

namespace warpsight {

struct ComparisonRequest {
  CheckRequest check;  // its one path is the document's
  UnsavedFiles texts;
  int line = 0;  // from 1
  bool committed = false;
  std::string folder;  // that paths are shown relative to
};

[[nodiscard]] Result<ComparisonPage> compare_kernel_at(const ComparisonRequest& request,
                                                       JobRunner& runner, std::stop_token stop);

}  // namespace warpsight
