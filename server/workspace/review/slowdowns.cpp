#include "server/workspace/review/slowdowns.h"

#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"

namespace warpsight {

const RuleInfo kSlowerKernelRule{
    "slower-kernel", "A change makes a kernel slower",
    "# slower-kernel\n\n"
    "The predicted time of this kernel has risen since the merge base, by more than `slower`\n"
    "under `[thresholds]`, which is 10 percent unless you set it. The message names the limit\n"
    "that grew most, and the finding points to the line that now takes most of the time.\n\n"
    "If the change is meant, put `// warpsight: ignore[slower-kernel] reason` above the kernel.\n"};

namespace {

std::string cause_of(const Prediction& before, const Prediction& after) {
  const auto earlier_ns = [&](const TimeLimit& limit) {
    const auto same = std::ranges::find(before.limits, limit.bottleneck, &TimeLimit::bottleneck);
    return same == before.limits.end() ? 0 : same->ns;
  };
  const TimeLimit grown = std::ranges::max(
      after.limits, {}, [&](const TimeLimit& limit) { return limit.ns - earlier_ns(limit); });
  return fmt::format(
      "{} now takes {}, and took {}", name_of(grown.bottleneck), format_duration(grown.ns),
      earlier_ns(grown) > 0 ? format_duration(earlier_ns(grown)) : "next to nothing");
}

}  // namespace

std::vector<GroupedFinding> slowdowns(const std::vector<KernelComparison>& pairs,
                                      const Settings& settings, Sources& sources) {
  std::vector<KernelReport> kernels;
  for (const KernelComparison& pair : pairs) {
    if (!pair.speedup || 1 / pair.speedup->value <= 1 + settings.thresholds.slower / 100.0)
      continue;
    const KernelReport& kernel = *pair.after;
    const Prediction& before = *longest_prediction(*pair.before);
    const Prediction& after = *longest_prediction(kernel);
    Finding finding{
        .rule = std::string(kSlowerKernelRule.id),
        .severity = Severity::Warning,
        .range = kernel.range,
        .kernel = kernel.name,
        .message = fmt::format(
            "`{}` is predicted to take {:.3g} times as long as at the merge base on the {}: {}",
            kernel.name, 1 / pair.speedup->value, after.gpu, cause_of(before, after)),
        .evidence = std::max(before.evidence, after.evidence),
        .saving_ns = std::max(after.ns - before.ns, 0.0)};
    if (!after.lines.empty()) {
      const auto& [file, line, share] = after.lines.front();
      finding.related.push_back(
          {{file, line, 1, line, 1}, fmt::format("{:.0f}% of the time goes here", 100 * share)});
    }
    kernels.push_back(
        {.range = kernel.range, .definition = kernel.definition, .findings = {std::move(finding)}});
  }
  std::vector<Finding> none;
  apply_policy(settings, sources, kernels, none);
  return group_findings(kernels, {}, none);
}

}  // namespace warpsight
