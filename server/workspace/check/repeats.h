// One mistake often shows at several places: each step of an unrolled reduction, or each access
// that an odd size breaks. They are told as one finding.
#pragma once

#include "server/workspace/check/report.h"

namespace warpsight {

// Makes each repeat a related place of the first finding of its kind. The order is kept.
void fold_repeats(std::vector<GroupedFinding>& findings);

}  // namespace warpsight
