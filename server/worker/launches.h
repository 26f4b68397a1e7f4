// Decides which launches of a kernel to evaluate: the source's, as users and profiles amend them.
#pragma once

#include <set>

#include "analyzers/frontend/frontend.h"
#include "analyzers/warp/plan.h"

namespace warpsight {

struct UsageErrors {
  std::set<std::string> made;
  std::set<std::string> excused;  // as FileReport::excused_errors

  void write_to(FileReport& report) const;
};

// Never empty: a kernel that nothing launches gets an assumed launch. Every term is filled in.
// An argument that the kernel does not have is added to `usage_errors`.
std::vector<LaunchSite> choose_launches(const KernelSource& kernel, const KernelPlan& plan,
                                        std::span<const StatedLaunch* const> stated, Terms& terms,
                                        UsageErrors& usage_errors);

// How a stated launch names such an unknown: `x.size(0)` is `x.size[0]`.
std::string stated_name(std::string name);

}  // namespace warpsight
