#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

// Whether another fault at the same read is why nothing had been written.
bool has_other_cause(const KernelFacts& kernel, const Fault& read) {
  const KernelProgram& program = kernel.program;
  const auto is_the_read = [&](int access) {
    return access != kNone &&
           program.sites[program.accesses[access].site].range == program.sites[read.site].range;
  };
  return std::ranges::any_of(kernel.runs_with_faults().front().faults, [&](const Fault& other) {
    const bool explains = other.kind == FaultKind::Race || other.kind == FaultKind::GlobalRace ||
                          other.kind == FaultKind::OutOfBounds ||
                          other.kind == FaultKind::ExitBeforeBarrier;
    return explains && (is_the_read(other.access) || is_the_read(other.other_access));
  });
}

}  // namespace

void check_uninitialized_read(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::Unwritten)) {
    // Made-up sizes can spread a tile's rows further apart than its writes reach.
    const bool shifted =
        region_of(fault.address) == kSharedRegion &&
        (kernel.runs_with_faults().front().accesses[fault.access].taint & kStandIn) != 0;
    if (shifted || has_other_cause(kernel, fault)) continue;
    const MemoryAccess& access = kernel.program.accesses[fault.access];
    const auto buffer = kernel.site.buffers.find(region_of(fault.address));
    const bool global = buffer != kernel.site.buffers.end();
    const std::string use = fault.other_site == fault.site
                                ? ""
                                : fmt::format(", and the value reaches {} on {}",
                                              fault.cause == Cause::Stored    ? "a store"
                                              : fault.cause == Cause::Address ? "an address"
                                                                              : "a branch",
                                              line_name(kernel, fault.other_site, fault.site));
    Finding finding = story_at(
        kernel, fault.site, Severity::Warning,
        {fmt::format("in {}, {} reads {}, which nothing has written{}{}",
                     block_name(kernel, fault.thread), actor_name(kernel, fault.thread, fault.turn),
                     access.footprint == Footprint::Columns
                         ? "tensor memory"
                         : element_name(kernel, access, fault.address),
                     global ? " since it was allocated" : "", use),
         !global ? "write it first, or leave out the threads that would read it"
         // A tensor may be on either side of the bus.
         : buffer->second.residence == Residence::Unknown
             ? "make it with zeros, not empty, or do not read it"
             : "clear it with cudaMemset, or do not read it"});
    if (global) finding.related.push_back({buffer->second.allocation, "allocated here"});
    relate(kernel, fault.other_site, "used here", finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
