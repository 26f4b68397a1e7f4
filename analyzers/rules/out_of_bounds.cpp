#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {

void check_out_of_bounds(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::OutOfBounds)) {
    const MemoryAccess& access = kernel.program.accesses[fault.access];
    const bool by_thread =
        (kernel.runs_with_faults().front().accesses[fault.access].taint & kThreadIdx) != 0;
    if (by_thread && !kernel.launch.block_known) continue;
    if (fault.cause == Cause::UnguardedTail) {
      findings.push_back(finding_for(
          kernel, fault.site, Severity::Warning, true,
          {fmt::format("the grid is rounded up from {} items to {}, and nothing keeps the spare "
                       "threads from {} `{}`",
                       fault.limit, fault.value, verb_of(access.kind),
                       kernel.program.sites[fault.site].text),
           "guard the index"}));
      continue;
    }

    std::string place = element_name(kernel, access, fault.address);
    std::string extent = "the block has " + format_count(fault.limit, "byte") + " of shared memory";
    std::optional<RelatedLocation> origin;
    std::string remedy;
    if (access.object != kNone) {
      const MemoryObject& object = kernel.program.objects[access.object];
      extent = !object.bytes
                   ? fmt::format("the launch gives it {}", format_count(fault.limit, "byte"))
               : object.extents.empty()
                   ? "it has " + format_count(fault.limit, "byte")
                   : "it has " + format_count(fault.limit / object.element_bytes, "element");
      if (!object.bytes) remedy = "pass its size as the launch's third argument";
      if (object.declaration.line != 0) origin = {object.declaration, "declared here"};
    } else if (const auto buffer = kernel.site.buffers.find(region_of(fault.address));
               buffer != kernel.site.buffers.end()) {
      place = fmt::format("index {} of `{}`", fault.value / access.bytes, buffer->second.name);
      remedy = "guard the index";
      extent = fmt::format("it has {} of that size",
                           format_count(fault.limit / access.bytes, "element"));
      if (buffer->second.allocation.line != 0)
        origin = {buffer->second.allocation, "allocated here"};
    }
    Finding finding = finding_for(
        kernel, fault.site, Severity::Error, by_thread,
        {fmt::format("{} `{}` in {} of {} reaches {}, but {}", verb_of(access.kind),
                     kernel.program.sites[fault.site].text, thread_name(kernel, fault.thread),
                     block_name(kernel, fault.thread), place, extent),
         remedy});
    if (origin) finding.related.push_back(*origin);
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
