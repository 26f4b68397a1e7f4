#include <fmt/core.h>

#include "analyzers/rules/checks.h"
#include "analyzers/rules/edits.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

// Replaces the call's first argument, where that is a number. Unsafe: a vote then counts more
// lanes.
void propose_full_mask(const KernelFacts& kernel, SourceRange call, Finding& finding) {
  const std::string_view text = kernel.text_of(call.file).slice(call);
  const size_t begin = text.find_first_not_of(' ', text.find('(') + 1);
  const size_t end = text.find_first_of(",)\n", begin);
  if (end == std::string_view::npos || text[begin] < '0' || text[begin] > '9' ||
      !is_atom(text.substr(begin, end - begin)))
    return;
  call.end_line = call.line;
  call.end_column = call.column + static_cast<int>(end);
  call.column += static_cast<int>(begin);
  finding.fixes.push_back({"Name every lane in the mask", false, {{call, "0xffffffffu"}}});
}

}  // namespace

void check_warp_mask(const KernelFacts& kernel, Findings& findings) {
  for (const Fault& fault : faults_of(kernel, FaultKind::LaneNotInMask)) {
    const Site& site = kernel.program.sites[fault.site];
    Finding finding = finding_for(
        kernel, fault.site, Severity::Warning, true,
        {fmt::format(
             "{} of {} runs `{}`, but the mask {:#010x} leaves its lane out, which is undefined",
             thread_name(kernel, fault.thread), block_name(kernel, fault.thread), site.text,
             fault.value),
         "name every lane that takes part"});
    if (!site.frames.empty()) propose_full_mask(kernel, site.frames.front(), finding);
    findings.push_back(std::move(finding));
  }
  const auto report = [&](FaultKind kind, const char* remedy, auto problem) {
    for (const Fault& fault : faults_of(kernel, kind)) {
      findings.push_back(finding_for(
          kernel, fault.site, Severity::Warning, true,
          {fmt::format("in {}, {} runs `{}` with {}", block_name(kernel, fault.thread),
                       thread_name(kernel, fault.thread), kernel.program.sites[fault.site].text,
                       problem(fault, thread_name(kernel, fault.other))),
           remedy}));
    }
  };
  report(FaultKind::LaneAbsent,
         "take the mask from __ballot_sync before the branch, or move the call out of it",
         [](const Fault& fault, const std::string& other) {
           return fmt::format("the mask {:#010x}, which names {}, but that thread goes another way",
                              fault.value, other);
         });
  report(FaultKind::MasksDiffer, "give all the lanes that a mask names that same mask",
         [](const Fault& fault, const std::string& other) {
           return fmt::format("the mask {:#010x}, which names {}, whose own mask is {:#010x}",
                              fault.value, other, fault.limit);
         });
  report(
      FaultKind::SourceNotInMask, "let that lane take part, or do not use the result",
      [](const Fault& fault, const std::string& other) {
        return fmt::format(
            "the mask {:#010x} and reads from {}, which it leaves out, so the result is undefined",
            fault.value, other);
      });
  report(FaultKind::ShuffleWidth, "use a power of two up to 32",
         [](const Fault& fault, const std::string&) {
           return fmt::format("a width of {}, which is undefined", fault.value);
         });
}

}  // namespace warpsight
