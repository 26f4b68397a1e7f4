// Makes a kernel ready to be run for its results.
#pragma once

#include "analyzers/frontend/frontend.h"
#include "analyzers/model/runnable.h"
#include "server/worker/launches.h"

namespace warpsight {

// Of unit.contents().kernels[kernel]. An argument that it does not have is added to `usage_errors`.
Runnable make_runnable(ParsedUnit& unit, size_t kernel, std::span<const StatedLaunch* const> stated,
                       UsageErrors& usage_errors);

}  // namespace warpsight
