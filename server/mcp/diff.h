#pragma once

#include <string>
#include <vector>

#include "analyzers/model/finding.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight::mcp {

// One file's edits, which do not overlap, as `git apply` and `patch -p1` take them.
std::string unified_diff(const std::string& name, const SourceText& source,
                         std::vector<TextEdit> edits);

}  // namespace warpsight::mcp
