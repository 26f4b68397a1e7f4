#include "analyzers/rules/kernel_facts.h"

#include <fmt/core.h>

#include <map>

namespace warpsight {

std::vector<std::vector<int>> group_accesses(const KernelProgram& program, const LaunchFacts& run,
                                             bool by_form) {
  std::map<std::tuple<SourceRange, MemorySpace, AccessKind, int, std::vector<SourceRange>>,
           std::vector<int>>
      groups;
  for (size_t i = 0; i < program.accesses.size(); ++i) {
    const MemoryAccess& access = program.accesses[i];
    const Site& site = program.sites[access.site];
    if (access.bounds_only) continue;
    groups[{site.range, run.accesses[i].space, by_form ? access.kind : AccessKind::Load,
            by_form ? access.bytes : 0, by_form ? site.frames : std::vector<SourceRange>{}}]
        .push_back(static_cast<int>(i));
  }
  std::vector<std::vector<int>> lists;
  lists.reserve(groups.size());
  for (auto& [key, members] : groups) lists.push_back(std::move(members));
  return lists;
}

AccessGroup sum_accesses(const LaunchFacts& run, std::span<const int> members) {
  AccessGroup group{
      {members.begin(), members.end()}, run.accesses[members.front()], members.front()};
  AccessFacts& total = group.facts;
  for (const int member : members.subspan(1)) {
    const AccessFacts& access = run.accesses[member];
    total.counts.add(access.counts, 1);
    total.taint |= access.taint;
    total.fetched_bytes += access.fetched_bytes;
    total.used_bytes += access.used_bytes;
    if (total.worst.active == 0 ||
        access.worst.cost - access.worst.ideal > total.worst.cost - total.worst.ideal) {
      total.worst = access.worst;
      group.worst = member;
    }
  }
  return group;
}

double executed(const KernelProgram& program, const LaunchFacts& run,
                std::optional<InstructionClass> kind) {
  double total = 0;
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    for (const Work& work : program.blocks[block].work) {
      if (!kind || work.kind == kind) total += run.blocks[block].runs * work.instructions;
    }
  }
  return total;
}

Evidence evidence_of(const KernelFacts& kernel, const LaunchFacts& run) {
  if (!run.launch.assumptions.empty() || kernel.assumed_instantiation) return Evidence::Assumed;
  return run.sampled ? Evidence::Estimated : Evidence::Exact;
}

Evidence evidence_of(const KernelFacts& kernel, const LaunchFacts& run, const AccessFacts& access) {
  if (access.counts.maybe > 0 || (access.taint & kData) != 0) return Evidence::Assumed;
  return std::max(evidence_of(kernel, run), access.counts.costed < access.counts.requests
                                                ? Evidence::Estimated
                                                : Evidence::Exact);
}

std::vector<std::string> assumptions_of(const KernelFacts& kernel, const ConcreteLaunch& launch) {
  std::vector<std::string> assumptions = launch.assumptions;
  if (kernel.assumed_instantiation)
    assumptions.emplace_back("these template arguments, as nothing instantiates it");
  return assumptions;
}

Finding finding_at(const KernelFacts& kernel, int site, Severity severity, Words words) {
  const Site& place = kernel.program.sites[site];
  Finding finding{.severity = severity,
                  .range = place.range,
                  .message = std::move(words.problem),
                  .remedy = std::move(words.remedy)};
  bool inside = true;
  for (const SourceRange& frame : place.frames) {
    if (frame == place.range) {
      inside = false;
    } else {
      finding.related.push_back({frame, inside ? "in this helper" : "called from here"});
    }
  }
  if (!kernel.runs.empty()) finding.evidence = evidence_of(kernel, kernel.runs.front());
  finding.assumptions = assumptions_of(kernel, kernel.launch);
  return finding;
}

Finding finding_at_launch(const KernelFacts& kernel, Severity severity, Words words) {
  Finding finding{.severity = severity,
                  .range = kernel.site.range,
                  .message = std::move(words.problem),
                  .remedy = std::move(words.remedy)};
  for (const SourceRange& caller : kernel.site.callers) {
    if (finding.related.size() < 3) finding.related.push_back({caller, "called from here"});
  }
  return finding;
}

std::string_view verb_of(AccessKind kind) {
  return kind == AccessKind::Load ? "reading" : kind == AccessKind::Store ? "writing" : "updating";
}

std::string format_size(const Dim3& size) {
  if (size[2] != 1) return fmt::format("{} x {} x {}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{} x {}", size[0], size[1]) : std::to_string(size[0]);
}

}  // namespace warpsight
