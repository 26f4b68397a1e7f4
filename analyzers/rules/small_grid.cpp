#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {
namespace {

// Below this a launch is over about as soon as it has started, however it is spread.
constexpr double kLongWarpInstructions = 1000;
// Of the multiprocessors. With more in use, spreading the work could not even halve the time.
constexpr double kSmallShare = 0.5;

}  // namespace

void check_small_grid(const KernelFacts& kernel, Findings& findings) {
  const Product& product = kernel.gpu.product;
  if (!kernel.launch.grid_known || kernel.runs.empty() ||
      kernel.blocks() > kSmallShare * product.multiprocessors)
    return;
  const LaunchFacts& run = kernel.runs.front();
  const double each = executed(kernel.program, run) / kernel.warps();
  // How long it runs must not be our own assumption.
  if (each < kLongWarpInstructions || !run.launch.assumptions.empty()) return;
  Finding finding =
      finding_at_launch(kernel, Severity::Hint,
                        {fmt::format("a grid of {} leaves {:.0f} of the {}'s {} multiprocessors "
                                     "idle while each warp runs about {:.0f} "
                                     "instructions",
                                     format_count(static_cast<int64_t>(kernel.blocks()), "block"),
                                     product.multiprocessors - kernel.blocks(), product.name,
                                     product.multiprocessors, each),
                         "spread the work over more blocks"});
  finding.evidence = Evidence::Estimated;
  finding.waste = 1 - kernel.blocks() / product.multiprocessors;
  findings.push_back(std::move(finding));
}

}  // namespace warpsight
