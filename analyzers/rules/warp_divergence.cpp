#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {
namespace {

// Of the kernel's lane slots. Guards at edges and the tails of reductions stay below it.
constexpr double kNotableIdle = 0.2;

// The lane slots left idle between a branch and its join, as a share of the whole kernel's.
double idle_share(const KernelProgram& program, const LaunchFacts& run, int branch) {
  const BlockCounts& counts = run.blocks[branch];
  double idle = 0;
  for (int block = branch + 1; block < program.blocks[branch].join; ++block) {
    for (const Work& work : program.blocks[block].work) {
      idle +=
          work.instructions * std::max(0.0, run.blocks[block].runs * counts.lanes / counts.runs -
                                                run.blocks[block].lanes);
    }
  }
  return idle / (kWarpSize * executed(program, run));
}

}  // namespace

// Only branches that interleave lanes: a warp that is split at one point is the edge of some data.
void check_warp_divergence(const KernelFacts& kernel, Findings& findings) {
  if (kernel.runs.empty()) return;
  const KernelProgram& program = kernel.program;
  const LaunchFacts& run = kernel.runs.front();
  struct Branch {
    int site = 0;
    double runs = 0;
    double divergent = 0;
    double idle = 0;
  };
  std::map<SourceRange, Branch> branches;
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    const int site = program.blocks[block].branch_site;
    const auto interleaves = [&](const LaunchFacts& each) {
      return each.blocks[block].interleaved > 0;
    };
    if (!std::ranges::all_of(kernel.runs, interleaves) || program.sites[site].in_library) continue;
    Branch& branch = branches[program.sites[site].range];
    branch = {site, branch.runs + run.blocks[block].runs,
              branch.divergent + run.blocks[block].divergent,
              branch.idle + idle_share(program, run, static_cast<int>(block))};
  }
  for (const auto& [range, branch] : branches) {
    if (branch.idle < kNotableIdle) continue;
    Finding finding =
        finding_at(kernel, branch.site, Severity::Hint,
                   {fmt::format("`{}` splits the warp in {:.0f}% of its runs, which idles {:.0f}% "
                                "of the kernel's lane slots",
                                program.sites[branch.site].text,
                                100 * branch.divergent / branch.runs, 100 * branch.idle),
                    "let neighbouring threads take the same way"});
    finding.evidence = std::max(finding.evidence, Evidence::Estimated);
    finding.waste = branch.idle;
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
