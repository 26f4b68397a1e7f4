#include <fmt/core.h>

#include "analyzers/rules/barrier_fixes.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

// Sizes that we made up can make rows overlap, but then other sizes make other threads meet.
bool is_no_accident(const KernelFacts& kernel, const Fault& race) {
  if (!race.guessed) return true;
  const auto pair = [](const Fault& fault) {
    return std::tie(fault.kind, fault.site, fault.other_site, fault.thread.block,
                    fault.thread.thread, fault.other.block, fault.other.thread);
  };
  const std::vector<LaunchFacts>& runs = kernel.runs_with_faults();
  return runs.size() > 1 && std::ranges::all_of(runs, [&](const LaunchFacts& run) {
           return std::ranges::count(run.faults, pair(race), pair) > 0;
         });
}

Words tell(const KernelFacts& kernel, const Fault& race) {
  const MemoryAccess& access = kernel.program.accesses[race.access];
  const MemoryAccess& other = kernel.program.accesses[race.other_access];
  const bool apart = race.thread.block != race.other.block;
  const std::string start = fmt::format(
      "{} of {} {} {}, which {} of {} {} on {}", actor_name(kernel, race.thread, race.turn),
      block_name(kernel, race.thread), action_of(access.kind),
      race.address == 0 ? fmt::format("`{}`", kernel.program.sites[race.site].text)
                        : element_name(kernel, access, race.address),
      actor_name(kernel, race.other, race.other_turn),
      apart ? block_name(kernel, race.other) : "the same block", action_of(other.kind),
      line_name(kernel, race.other_site, race.site));
  if (race.cause == Cause::NarrowScope)
    return {start + ", but a scope that narrow is not atomic between blocks", "use device scope"};
  if (access.kind == AccessKind::Store && other.kind == AccessKind::Store) {
    return {start + ", with another value and nothing to order them",
            "let one thread write it, or use atomicAdd if a sum was meant"};
  }
  if (apart) {
    return {
        start + ", and nothing orders the two blocks",
        "use atomics, a second buffer or a second launch, or put __threadfence() before the flag"};
  }
  return {fmt::format("{}, with no {} between them", start,
                      race.same_warp ? "__syncwarp()" : "barrier"),
          "use an atomic if both update it, or else add the barrier"};
}

}  // namespace

void check_global_race(const KernelFacts& kernel, Findings& findings) {
  std::vector<std::pair<SourceRange, SourceRange>> reported;
  std::vector<Fault> races = faults_of(kernel, FaultKind::GlobalRace);
  std::ranges::stable_sort(races, {}, &Fault::same_warp);
  for (const Fault& race : races) {
    const std::pair<SourceRange, SourceRange> pair = std::minmax(
        kernel.program.sites[race.site].range, kernel.program.sites[race.other_site].range);
    if (!is_no_accident(kernel, race) || is_librarys_own(kernel, race) ||
        std::ranges::count(reported, pair) > 0) {
      continue;
    }
    reported.push_back(pair);
    const bool sure = kernel.launch.assumptions.empty() && !race.same_warp;
    Finding finding =
        story_at(kernel, race.site, sure ? Severity::Error : Severity::Warning, tell(kernel, race));
    // With no launch in sight, it may well be meant for one block.
    if (kernel.site.origin == LaunchOrigin::Assumed) finding.severity = Severity::Hint;
    relate(kernel, race.other_site, "the other access", finding);
    if (race.thread.block == race.other.block && pair.first.line != pair.second.line) {
      const std::string_view call = race.same_warp ? "__syncwarp()" : "__syncthreads()";
      propose_barrier(kernel, pair.second == finding.range ? race.site : race.other_site,
                      {call, {call}}, finding);
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
