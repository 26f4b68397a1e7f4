#include "analyzers/model/report.h"

#include <algorithm>

namespace warpsight {

void derive_from_gaps(KernelReport& kernel) {
  tidy_gaps(kernel.gaps);
  kernel.status = KernelStatus::Analyzed;
  for (const Gap& gap : kernel.gaps)
    kernel.status = std::max(kernel.status, info_of(gap.kind).status);
  kernel.reason.reset();
  if (kernel.status != KernelStatus::Analyzed) kernel.reason = describe(kernel.gaps.front());

  Score& score = kernel.score;
  for (const Gap& gap : kernel.gaps) {
    if (!forbids_grade(gap)) continue;
    score.overall = score.low = score.high = std::nullopt;
    score.grade.reset();
    const std::string title(info_of(gap.kind).title);
    if (std::ranges::count(score.left_out, title) == 0) score.left_out.push_back(title);
  }
}

std::string_view name_of(Bottleneck bottleneck) {
  static constexpr std::string_view kNames[] = {
      "DRAM traffic",    "L2 traffic",        "L1 traffic",         "shared memory",
      "atomics",         "instruction issue", "integer arithmetic", "FP32 arithmetic",
      "FP64 arithmetic", "special functions", "tensor cores",       "latency",
      "launch overhead"};
  return kNames[static_cast<size_t>(bottleneck)];
}

const Prediction* longest_prediction(const KernelReport& kernel) {
  const Prediction* longest = nullptr;
  for (const LaunchReport& launch : kernel.launches) {
    if (launch.predicted && (!longest || launch.predicted->ns > longest->ns))
      longest = &*launch.predicted;
  }
  return longest;
}

}  // namespace warpsight
