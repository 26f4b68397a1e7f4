#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {

void check_failed_assertion(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::Trapped)) {
    findings.push_back(finding_for(
        kernel, fault.site, Severity::Error, true,
        {fmt::format("`{}` stops the kernel in {} of {}", kernel.program.sites[fault.site].text,
                     thread_name(kernel, fault.thread), block_name(kernel, fault.thread))}));
  }
}

}  // namespace warpsight
