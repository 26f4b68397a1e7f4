#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {

namespace {

// Shares of a block's lanes that no thread fills.
constexpr double kNegligibleIdle = 0.1;  // as in a block of 250 or 1,000
constexpr double kSevereIdle = 0.5;      // twice the threads would cost nothing more

}  // namespace

void check_partial_warp(const KernelFacts& kernel, Findings& findings) {
  const ConcreteLaunch& launch = kernel.launch;
  if (!launch.block_known || kernel.runs.empty() || kernel.blocks() == 1) return;
  const int64_t lanes = (kernel.threads() + kWarpSize - 1) / kWarpSize * kWarpSize;
  const double idle = 1 - static_cast<double>(kernel.threads()) / static_cast<double>(lanes);
  if (idle < kNegligibleIdle) return;
  // Behind a condition, it is often the smallest case of a dispatch, which is never that large.
  const bool fills_gpu = launch.grid_known && kernel.site.conditions.empty() &&
                         kernel.blocks() >= kernel.gpu.product.multiprocessors;
  Finding finding = finding_at_launch(
      kernel, idle >= kSevereIdle && fills_gpu ? Severity::Warning : Severity::Hint,
      {fmt::format("a block of {} fills {} of its {} lanes, so {:.0f}% are idle",
                   format_size(launch.block), kernel.threads(), lanes, 100 * idle),
       "use a multiple of 32 threads"});
  finding.waste = idle;
  findings.push_back(std::move(finding));
}

}  // namespace warpsight
