// --compile: registers and spills as the user's nvcc reports them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analyzers/compile/nvcc.h"

namespace warpsight {

// One result for each request, with up to `concurrency` compilers running at once. `on_progress`
// is called on the calling thread.
std::vector<Result<std::vector<StatedResources>>> compiled_resources(
    const Toolkit& toolkit, std::span<const NvccRequest> requests, int concurrency,
    const std::function<void(size_t done)>& on_progress);

}  // namespace warpsight
