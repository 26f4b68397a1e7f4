#include "analyzers/rules/gaps.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/rules/rules.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

Gap placed(const KernelProgram& program, const SiteGap& unplaced) {
  const SourceRange& range = program.sites[unplaced.site].range;
  Gap gap = unplaced.kind == GapKind::StepLimit
                ? limit_gap(unplaced.kind, range, unplaced.message, "steps")
                : make_gap(unplaced.kind, range, unplaced.message);
  if (!unplaced.affects.empty()) gap.affects = unplaced.affects;
  if (gap.kind == GapKind::InactiveCode) gap.target = program.wanted_target;
  return gap;
}

void add_unknown_costs(const KernelFacts& kernel, std::vector<Gap>& gaps) {
  const KernelProgram& program = kernel.program;
  const LaunchFacts& run = kernel.runs.front();
  for (size_t i = 0; i < program.accesses.size(); ++i) {
    const AccessCounts& counts = run.accesses[i].counts;
    if (counts.costed >= counts.requests) continue;
    const Site& site = program.sites[program.accesses[i].site];
    gaps.push_back(program.accesses[i].opaque || program.accesses[i].footprint != Footprint::Lanes
                       ? make_gap(GapKind::UnmodelledAccess, site.range,
                                  fmt::format("the cost of `{}` is not modelled", site.text))
                       : make_gap(GapKind::DataDependent, site.range,
                                  fmt::format("the address of `{}` depends on data", site.text)));
  }
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    if (run.blocks[i].guessed == 0) continue;
    gaps.push_back(make_gap(GapKind::DataDependent,
                            program.sites[program.blocks[i].branch_site].range,
                            "how long this loop runs depends on data"));
    gaps.back().affects = {Aspect::Time};
  }
}

// Code that ran under one set of stand-ins, or in one of its unrolled copies, has been seen.
void add_unreached(const KernelFacts& kernel, std::vector<Gap>& gaps) {
  const KernelProgram& program = kernel.program;
  std::set<SourceRange> seen;
  for (const LaunchFacts& run : kernel.runs) {
    for (size_t i = 0; i < program.blocks.size(); ++i) {
      for (const Instruction& step : program.blocks[i].code) {
        const bool meets = step.op == Op::Barrier || step.op == Op::WarpSync || step.op == Op::Sync;
        if (step.op == Op::Access ? run.accesses[step.imm].ran : meets && run.blocks[i].runs > 0)
          seen.insert(program.sites[step.site].range);
      }
    }
  }
  for (const LaunchFacts& run : kernel.runs) {
    for (const int index : run.unreached_by_guess) {
      const Site& site = program.sites[index];
      if (!seen.insert(site.range).second) continue;
      gaps.push_back(
          make_gap(GapKind::UnreachedCode, site.range,
                   fmt::format("`{}` does not run with the assumed arguments", site.text)));
    }
  }
}

void add_unconfirmed(const KernelFacts& kernel, std::span<const Finding> findings,
                     std::vector<Gap>& gaps) {
  std::set<SourceRange> reported;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::Hint || !find_rule(finding.rule)->correctness) continue;
    reported.insert(finding.range);
    for (const RelatedLocation& related : finding.related) reported.insert(related.range);
  }
  for (const LaunchFacts& run : kernel.runs_with_faults()) {
    for (const Fault& fault : run.faults) {
      const Site& site = kernel.program.sites[fault.site];
      const bool only_hints = fault.kind == FaultKind::NoProxyFence ||
                              fault.kind == FaultKind::Overtaken ||
                              fault.kind == FaultKind::UnsettledPhase;
      if (reported.contains(site.range) || reported.contains(home_of(kernel, fault.site)) ||
          is_librarys_own(kernel, fault) || only_hints || fault.guessed) {
        continue;
      }
      const bool address = fault.kind == FaultKind::OutOfBounds ||
                           fault.kind == FaultKind::Misaligned || fault.kind == FaultKind::Overflow;
      const std::string_view what =
          address ? "reaches a wrong address"
          : fault.kind == FaultKind::Race || fault.kind == FaultKind::GlobalRace ? "races"
          : fault.kind == FaultKind::Unwritten ? "reads what nothing has written"
          : fault.kind == FaultKind::Deadlock  ? "waits for ever"
                                               : "is not reached by the right threads";
      gaps.push_back(
          make_gap(GapKind::UnconfirmedFault, site.range,
                   fmt::format("`{}` {} with some of the assumed sizes", site.text, what)));
      gaps.back().affects = {address ? Aspect::Bounds : Aspect::Races};
    }
  }
}

}  // namespace

std::vector<Gap> program_gaps(const KernelProgram& program) {
  std::vector<Gap> gaps;
  gaps.reserve(program.gaps.size());
  for (const SiteGap& gap : program.gaps) gaps.push_back(placed(program, gap));
  return gaps;
}

std::vector<Gap> launch_gaps(const KernelFacts& kernel, std::span<const Finding> findings) {
  std::vector<Gap> gaps;
  for (const LaunchFacts& run : kernel.runs_with_faults()) {
    for (const SiteGap& gap : run.gaps) gaps.push_back(placed(kernel.program, gap));
  }
  add_unconfirmed(kernel, findings, gaps);
  if (kernel.runs.empty()) return gaps;
  add_unreached(kernel, gaps);
  add_unknown_costs(kernel, gaps);
  return gaps;
}

std::vector<std::string> describe_open_races(std::span<const Gap> gaps) {
  std::vector<std::string> lines;
  std::set<GapKind> kinds;
  for (const Gap& gap : gaps) {
    if (!gap.touches(Aspect::Races) || !kinds.insert(gap.kind).second) continue;
    lines.push_back(fmt::format("races and barriers: {} (line {})", gap.message, gap.range.line));
  }
  return lines;
}

}  // namespace warpsight
