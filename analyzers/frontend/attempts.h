// Parses a file the cheap way, and again in dearer ways only while errors suggest that one helps.
#pragma once

#include "analyzers/frontend/frontend.h"
#include "analyzers/frontend/parse.h"

namespace warpsight {

[[nodiscard]] OrGap<std::unique_ptr<Parse>> best_parse(
    const UnitInput& input, const Target& gpu, const std::vector<std::string>& instantiations);

// Source that makes Clang declare each of these instantiations.
// Each is labelled with its name, or with `label` if there is one.
std::string instantiation_text(const std::vector<std::string>& names,
                               const std::string& label = {});

}  // namespace warpsight
