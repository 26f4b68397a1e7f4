// How long a block's slowest warp waits on its own results, with a multiprocessor to itself.
#pragma once

#include "analyzers/timing/traffic.h"

namespace warpsight {

// The longest chain of dependent instructions, in cycles.
double critical_path(const Situation& at, const Traffic& traffic);

}  // namespace warpsight
