// Nsight Compute drops namespaces from a kernel's name and prints enumerators as bare numbers, so
// its names need not compile. A first parse shows what they lack.
#pragma once

#include <string>
#include <vector>

#include "analyzers/frontend/parse.h"

namespace warpsight {

// Text to append that instantiates those of `names` which `parse` lacks for such a reason.
std::string completed_instantiations(const Parse& parse, const std::vector<std::string>& names);

// By a kernel's symbol, the names that appended text asked for it by.
std::map<std::string, std::vector<std::string>> instantiations_asked_for(const Parse& parse);

}  // namespace warpsight
