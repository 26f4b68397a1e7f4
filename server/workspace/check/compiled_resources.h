// --compile: registers and spills as the user's nvcc reports them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analyzers/compile/nvcc.h"

namespace warpsight {

struct Compiled {
  std::vector<StatedResources> resources;
  std::optional<Error> listing_failure;  // why they have no counts of instructions
};

// One result for each request, with up to `concurrency` compilers running at once. `on_progress`
// is called on the calling thread.
std::vector<Result<Compiled>> compiled_resources(
    const Toolkit& toolkit, std::span<const NvccRequest> requests, int concurrency,
    const std::function<void(size_t done)>& on_progress);

}  // namespace warpsight
