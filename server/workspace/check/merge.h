// Makes one report of many units' answers. The result depends only on their order.
#pragma once

#include <string>
#include <vector>

#include "server/workspace/check/answers.h"
#include "server/workspace/check/report.h"

namespace warpsight {

// Fills in files, kernels, device functions, memory operations and dependencies, and returns the
// findings in host code. `sources` are the requested files, sorted.
std::vector<Finding> merge_answers(std::vector<UnitAnswer> answers,
                                   const std::vector<std::string>& sources, Report& report);

// The findings of `kernels` and of host code, one for each rule and range, the most pressing
// first. `time_ns` is empty, or has each kernel's measured time.
std::vector<GroupedFinding> group_findings(const std::vector<KernelReport>& kernels,
                                           const std::vector<double>& time_ns,
                                           const std::vector<Finding>& host_findings);

}  // namespace warpsight
