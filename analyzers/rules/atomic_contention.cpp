#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {
namespace {

// At one address, on average. They take turns, and a queue shorter than this hides in the latency.
constexpr double kContendedLanes = 8;
// Over the launch. Fewer take about as long as launching does, even one after another.
constexpr double kManyUpdates = 1 << 12;

}  // namespace

void check_atomic_contention(const KernelFacts& kernel, Findings& findings) {
  if (kernel.runs.empty()) return;
  const LaunchFacts& run = kernel.runs.front();
  for (const std::vector<int>& members : group_accesses(kernel.program, run, true)) {
    const MemoryAccess& access = kernel.program.accesses[members.front()];
    const auto queue_length = [&](const LaunchFacts& each) {
      const AccessCounts counts = sum_accesses(each, members).facts.counts;
      return counts.colliding == 0 ? 1 : counts.lanes / (counts.lanes - counts.colliding);
    };
    const auto contended = [&](const LaunchFacts& each) {
      return queue_length(each) >= kContendedLanes;
    };
    if (access.kind != AccessKind::Atomic || !std::ranges::all_of(kernel.runs, contended)) continue;
    const AccessFacts facts = sum_accesses(run, members).facts;
    // Where data picks the lanes, as for a flag or a queue, few may come.
    if (facts.counts.scattered > 0 ||
        (kernel.launch.grid_known && facts.counts.lanes < kManyUpdates))
      continue;

    // nvcc combines a warp's integer additions by itself, but may not reorder those of floats.
    const bool serial = access.value == ValueKind::Float && facts.space == MemorySpace::Global;
    Finding finding = finding_at(
        kernel, access.site, serial ? Severity::Warning : Severity::Hint,
        {fmt::format("in `{}`, {} lanes of a warp update one address",
                     kernel.program.sites[access.site].text, format_number(queue_length(run))),
         "combine their values with shuffles first, and let one lane update it"});
    finding.waste =
        facts.counts.colliding / (facts.counts.colliding + executed(kernel.program, run));
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
