#pragma once

#include <optional>
#include <string>

#include "server/workspace/check/report.h"

namespace warpsight {

struct HoverText {
  SourceRange range;
  std::string markdown;
};

// For the innermost access, kernel's name, launch or memory operation at the start of `place`.
// Nothing elsewhere: that is for the editor's C++ server.
std::optional<HoverText> hover_at(const Report& report, const SourceRange& place);

}  // namespace warpsight
