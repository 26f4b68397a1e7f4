// A report's gaps by kind, which is how every view shows them.
#pragma once

#include "server/workspace/check/report.h"

namespace warpsight {

// Points into the report.
struct GapGroup {
  const Gap* example = nullptr;  // one with the commonest remedy
  int64_t kernels = 0;
  int64_t files = 0;           // that have such a gap of their own
  bool is_each_reason = true;  // it is the `reason` of all those kernels, and no file has it
};

// The gravest first.
std::vector<GapGroup> group_gaps(std::span<const KernelReport* const> kernels,
                                 std::span<const Gap> of_files = {});
std::vector<GapGroup> group_gaps(const Report& report);

// Whether some gap, of a kernel or a file, could hide a finding about correctness.
bool may_hide_faults(const Report& report);

// The files that gave no kernel because they were refused, or their analysis failed.
std::vector<std::string> lost_files(const Report& report);

}  // namespace warpsight
