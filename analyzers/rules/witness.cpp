#include "analyzers/rules/witness.h"

#include <fmt/core.h>

namespace warpsight {
namespace {

std::string coordinates(const Dim3& at, const Dim3& size) {
  if (size[2] > 1) return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  return size[1] > 1 ? fmt::format("({}, {})", at[0], at[1]) : std::to_string(at[0]);
}

}  // namespace

std::vector<Fault> faults_of(const KernelFacts& kernel, FaultKind kind) {
  std::vector<Fault> faults;
  const std::vector<LaunchFacts>& runs = kernel.runs_with_faults();
  if (runs.empty()) return faults;
  for (const Fault& fault : runs.front().faults) {
    const auto shows = [&](const LaunchFacts& run) {
      return std::ranges::any_of(run.faults, [&](const Fault& other) {
        return other.kind == kind && other.site == fault.site;
      });
    };
    if (fault.kind == kind && std::ranges::all_of(runs, shows)) faults.push_back(fault);
  }
  return faults;
}

bool is_librarys_own(const KernelFacts& kernel, const Fault& fault) {
  if (fault.kind != FaultKind::Race) return false;
  const Site& here = kernel.program.sites[fault.site];
  const Site& there = kernel.program.sites[fault.other_site];
  return here.in_library && there.in_library && here.frames == there.frames && fault.same_warp;
}

Finding finding_for(const KernelFacts& kernel, int site, Severity severity, bool depends_on_block,
                    Words words) {
  const bool guessed =
      kernel.assumed_instantiation || (depends_on_block && !kernel.launch.block_known);
  Finding finding = finding_at(kernel, site, guessed ? Severity::Hint : severity, std::move(words));
  // A witness is no estimate, even if it was found among samples.
  finding.evidence = finding.assumptions.empty() ? Evidence::Exact : Evidence::Assumed;
  if (kernel.site.origin == LaunchOrigin::Source)
    finding.related.push_back({kernel.site.range, "launched here"});
  return finding;
}

std::string thread_name(const KernelFacts& kernel, const Thread& thread) {
  return "thread " + coordinates(thread.thread, kernel.launch.block);
}

std::string block_name(const KernelFacts& kernel, const Thread& thread) {
  return "block " + coordinates(thread.block, kernel.launch.grid);
}

std::string element_name(const KernelFacts& kernel, const MemoryAccess& access, uint64_t address) {
  if (access.object == kNone) return fmt::format("byte {}", offset_of(address));
  const MemoryObject& object = kernel.program.objects[access.object];
  const auto offset = static_cast<int64_t>(address - object.address);
  if (object.extents.empty()) {
    return object.bytes <= access.bytes ? fmt::format("`{}`", object.name)
                                        : fmt::format("byte {} of `{}`", offset, object.name);
  }
  int64_t element = offset / object.element_bytes;
  std::string subscripts;
  for (size_t i = object.extents.size(); i-- > 0;) {
    const bool outermost = i == 0 || object.extents[i] == 0;
    subscripts.insert(0, fmt::format("[{}]", outermost ? element : element % object.extents[i]));
    if (!outermost) element /= object.extents[i];
  }
  return fmt::format("`{}{}`", object.name, subscripts);
}

}  // namespace warpsight
