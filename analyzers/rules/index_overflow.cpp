#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/edits.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

// Widens the first operand, and the variable that the line declares, if it declares one.
// Unsafe: other uses of the value may rely on its type, or on its wrapping.
Fix widen(const KernelFacts& kernel, const SourceRange& range) {
  Fix fix{"Compute the index in 64 bits", false, {insert_before(range, "(long long)")}};
  const std::string_view before =
      kernel.text_of(range.file).line(range.line).substr(0, range.column - 1);
  const std::string_view declared = before.substr(0, before.find('='));
  for (const std::string_view type :
       {"unsigned int ", "uint32_t ", "int32_t ", "unsigned ", "uint ", "int "}) {
    const size_t at = declared.find(type);
    if (at == std::string_view::npos || declared.size() == before.size() ||
        (at > 0 && is_atom(declared.substr(at - 1, 1)))) {
      continue;
    }
    const int column = static_cast<int>(at) + 1;
    fix.edits.push_back(
        {{range.file, range.line, column, range.line, column + static_cast<int>(type.size())},
         "long long "});
    break;
  }
  return fix;
}

}  // namespace

void check_index_overflow(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::Overflow)) {
    const Site& site = kernel.program.sites[fault.site];
    const Site& use = kernel.program.sites[kernel.program.accesses[fault.access].site];
    Finding finding = finding_for(
        kernel, fault.site, Severity::Error, true,
        {fmt::format("`{}` is {} in {} of {}, which overflows 32 bits before `{}` uses it",
                     site.text, fault.value, thread_name(kernel, fault.thread),
                     block_name(kernel, fault.thread), use.text),
         "compute it in 64 bits"});
    finding.related.insert(finding.related.begin(), {use.range, "used here"});
    finding.fixes.push_back(widen(kernel, site.range));
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
