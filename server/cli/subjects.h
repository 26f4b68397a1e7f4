// From what was typed to one checked version of some source.
#pragma once

#include "server/workspace/check/subject.h"

namespace warpsight {

// With the settings that apply to `path`, and without profiles or fixes.
[[nodiscard]] Result<Subject> subject_at(const std::string& path, CheckRequest request,
                                         std::span<const std::string> launches);

}  // namespace warpsight
