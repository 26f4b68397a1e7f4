#pragma once

#include <string>

#include "server/render/style.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// The first line of `range`, numbered, with the range underlined beneath it. Empty if the source
// has no such line.
std::string render_excerpt(const SourceText& source, const SourceRange& range, Ink ink,
                           const TextStyle& style);

}  // namespace warpsight
