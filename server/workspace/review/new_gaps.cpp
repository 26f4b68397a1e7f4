#include "server/workspace/review/new_gaps.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"

namespace warpsight {

const RuleInfo kNewGapRule{
    "new-gap", "A change leaves a kernel less understood than it was",
    "# new-gap\n\n"
    "At the merge base, this kernel's races, bounds and launches could be judged further than "
    "they\n"
    "can now. Findings that it had may still be there, unseen, and new ones would be missed.\n\n"
    "The message gives the gap and its remedy. If the change is meant, put\n"
    "`// warpsight: ignore[new-gap] reason` above the kernel.\n",
    true};

namespace {

// The gap that leaves open what was not open before.
const Gap* gap_gained(const KernelComparison& pair, const Report& now) {
  const KernelReport& before = *pair.before;
  if (!pair.after) {
    const auto gap = std::ranges::find_if(now.gaps, [&](const Gap& each) {
      return each.range.file == before.range.file && each.kind <= GapKind::FileFailed;
    });
    return gap == now.gaps.end() || is_skipped(before) ? nullptr : &*gap;
  }
  if (pair.after->status > before.status) return &pair.after->gaps.front();
  for (const Aspect aspect : {Aspect::Races, Aspect::Bounds, Aspect::Launches}) {
    const auto touches = [&](const Gap& gap) { return gap.touches(aspect); };
    const auto gap = std::ranges::find_if(pair.after->gaps, touches);
    if (gap != pair.after->gaps.end() && std::ranges::none_of(before.gaps, touches)) return &*gap;
  }
  return nullptr;
}

}  // namespace

std::vector<GroupedFinding> new_gaps(const std::vector<KernelComparison>& pairs, const Report& now,
                                     const Settings& settings, Sources& sources) {
  std::vector<KernelReport> kernels;
  for (const KernelComparison& pair : pairs) {
    const Gap* gap = pair.before ? gap_gained(pair, now) : nullptr;
    // Which instantiations stand for a large template says nothing of the change.
    if (!gap || gap->kind == GapKind::InstantiationLimit) continue;
    const KernelReport& kernel = pair.kernel();
    const SourceRange& range = pair.after ? kernel.range : gap->range;
    Finding finding{.rule = std::string(kNewGapRule.id),
                    .severity = Severity::Warning,
                    .range = range,
                    .kernel = kernel.name,
                    .message = fmt::format("`{}` is less understood than at the merge base: {}",
                                           kernel.name, describe(*gap)),
                    .evidence = Evidence::Unknown,
                    .remedy = gap->remedy};
    if (gap->range != range) finding.related.push_back({gap->range, "the gap"});
    kernels.push_back({.range = range,
                       .definition = pair.after ? kernel.definition : range,
                       .findings = {std::move(finding)}});
  }
  std::vector<Finding> none;
  apply_policy(settings, sources, kernels, none);
  return group_findings(kernels, {}, none);
}

}  // namespace warpsight
