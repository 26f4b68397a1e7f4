// What `compare` prints.
#pragma once

#include <string>

#include "server/render/style.h"
#include "server/workspace/compare/versions.h"

namespace warpsight {

// Lines of plain text. The first starts with the state.
std::vector<std::string> describe_results(const Results& results, const std::string& base_folder);

std::string render_comparison_text(const VersionComparison& comparison, const Report& after,
                                   const TextStyle& style);
std::string render_comparison_markdown(const VersionComparison& comparison, const Report& after,
                                       const std::string& base_folder);

}  // namespace warpsight
