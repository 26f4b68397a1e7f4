// Gaps in words, the same in every view.
#pragma once

#include <string>

#include "server/workspace/check/gap_summary.h"

namespace warpsight {

// "in 3 kernels, synchronisation is not modelled: here, a named barrier is not modelled; REMEDY"
std::string describe_group(const GapGroup& group);

// The groups that a list of the kernels' reasons would not already show.
std::vector<GapGroup> gaps_beyond_reasons(const Report& report);

}  // namespace warpsight
