// Launches as users state them.
#pragma once

#include <span>
#include <string_view>

#include "analyzers/model/job.h"
#include "analyzers/model/result.h"

namespace warpsight {

inline constexpr int64_t kMaxLaunchExtent = 0xFFFFFFFF;  // what a dim3 can hold

// A size that the hardware would refuse is accepted: judging it is a rule's job. The Error reads
// on from the size's name: "must have 1 to 3 extents".
[[nodiscard]] Result<Dim3> launch_size(std::span<const int64_t> extents);

// NAME<<<GRID, BLOCK[, SHARED_BYTES]>>>[(ARGUMENT=VALUE, ...)]
[[nodiscard]] Result<StatedLaunch> parse_launch(std::string_view text);

}  // namespace warpsight
