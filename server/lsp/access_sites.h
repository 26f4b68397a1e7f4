// The accesses at one place in the source, over all launches and instantiations.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/workspace/check/report.h"

namespace warpsight {

struct AccessUse {
  size_t kernel = 0;  // its index in the report
  const LaunchReport* launch = nullptr;
  const AccessReport* access = nullptr;

  // Cost over ideal; 0 where that is unknown, or the access never runs.
  double excess() const;
};

// The places in `file`, each with its most wasteful use first. An access that lies in another file
// counts at the call in this one that inlines it.
std::map<SourceRange, std::vector<AccessUse>> access_sites(const Report& report,
                                                           const std::string& file);

// What a profile counted for accesses of this kind on the line of `site`; null if it has nothing,
// or the kernel has changed since.
const AccessCounters* counters_of(const Report& report, const AccessUse& use,
                                  const SourceRange& site);

}  // namespace warpsight
