// Making the edits of fixes.
#pragma once

#include <string_view>

#include "analyzers/model/finding.h"

namespace warpsight {

TextEdit insert_before(SourceRange range, std::string text);
TextEdit insert_after(SourceRange range, std::string text);

// A name, a member or a number, which needs no parentheses.
bool is_atom(std::string_view expression);

}  // namespace warpsight
