// What `compare` prints.
#pragma once

#include <string>

#include "server/render/style.h"
#include "server/workspace/compare/versions.h"

namespace warpsight {

std::string render_comparison_text(const VersionComparison& comparison, const Report& after,
                                   const TextStyle& style);
std::string render_comparison_markdown(const VersionComparison& comparison, const Report& after,
                                       const std::string& base_folder);

}  // namespace warpsight
