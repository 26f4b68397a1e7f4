// Looks for a size that takes a launch's grid, block or shared memory past the GPU's limits.
#pragma once

#include "server/worker/search/prober.h"

namespace warpsight {

void find_invalid_launch(Prober& prober);

}  // namespace warpsight
