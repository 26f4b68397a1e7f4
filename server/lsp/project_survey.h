// The kernels of whole folders, for the tree. Unlike an open document's, they are not kept current.
#pragma once

#include <string>
#include <vector>

#include "server/lsp/extensions.h"
#include "server/workspace/check/checker.h"

namespace warpsight {

// Each of the request's paths is a folder, with its own settings. It uses one worker, which leaves
// the others to the typing.
[[nodiscard]] Result<std::vector<KernelEntry>> survey_kernels(JobRunner& runner,
                                                              const CheckRequest& request,
                                                              const CheckControl& control);

}  // namespace warpsight
