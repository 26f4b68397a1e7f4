#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {

void check_misaligned_access(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::Misaligned)) {
    const MemoryAccess& access = kernel.program.accesses[fault.access];
    findings.push_back(finding_for(
        kernel, fault.site, Severity::Error, true,
        {fmt::format("{} `{}` in {} of {} starts at byte {}, which is not a multiple of "
                     "{}, so the kernel will fault",
                     verb_of(access.kind), kernel.program.sites[fault.site].text,
                     thread_name(kernel, fault.thread), block_name(kernel, fault.thread),
                     fault.value, fault.limit),
         "align the offset, or use narrower accesses"}));
  }
}

}  // namespace warpsight
