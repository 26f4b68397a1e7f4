// Tells from a parse's errors whether another way of parsing is worth a try. It goes by the ids of
// Clang's diagnostics and the names that they are about, and never by their wording.
#pragma once

#include "analyzers/frontend/parse.h"

namespace warpsight {

bool lacks_standard_library(const Parse& parse);  // the part that nvcc includes unasked
bool lacks_cxx20(const Parse& parse);
bool may_lack_toolkit(const Parse& parse);  // our own headers may be what is wrong

}  // namespace warpsight
