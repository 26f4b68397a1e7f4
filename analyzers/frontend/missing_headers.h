// Which of a unit's missing headers its errors are most likely due to.
#pragma once

#include "analyzers/frontend/parse.h"

namespace warpsight {

// What to do about the header of the library that the errors name most often. There must be a
// missing header.
std::string missing_header_remedy(const Parse& parse);

}  // namespace warpsight
