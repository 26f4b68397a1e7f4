#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {

void check_divergent_barrier(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::SkippedBarrier)) {
    Finding finding = finding_for(
        kernel, fault.site, Severity::Warning, true,
        {fmt::format("in {}, {} waits at this barrier while {} {}",
                     block_name(kernel, fault.thread), thread_name(kernel, fault.thread),
                     thread_name(kernel, fault.other),
                     fault.other_site == kNone ? "goes past it" : "waits at another"),
         "all threads of a block must reach the same barrier, so move it out of the branch or "
         "loop"});
    if (fault.other_site != kNone) {
      finding.related.insert(finding.related.begin(),
                             {kernel.program.sites[fault.other_site].range, "the other barrier"});
    }
    findings.push_back(std::move(finding));
  }
  for (const Fault& fault : faults_of(kernel, FaultKind::ExitBeforeBarrier)) {
    const MemoryAccess& read = kernel.program.accesses[fault.access];
    Finding finding = finding_for(
        kernel, fault.site, Severity::Warning, true,
        {fmt::format("in {}, {} returns before this barrier, and {} then reads {}, which nothing "
                     "has written",
                     block_name(kernel, fault.thread), thread_name(kernel, fault.other),
                     thread_name(kernel, fault.thread), element_name(kernel, read, fault.address)),
         "let every thread fill its part, and return after the barrier"});
    finding.related.insert(finding.related.begin(),
                           {kernel.program.sites[read.site].range, "read here"});
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
