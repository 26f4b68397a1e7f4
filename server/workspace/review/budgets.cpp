#include "server/workspace/review/budgets.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "protocol/spelling.h"
#include "server/workspace/check/gap_summary.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"
#include "server/workspace/compare/comparison.h"
#include "server/workspace/review/changed_results.h"
#include "server/workspace/review/new_gaps.h"
#include "server/workspace/review/slowdowns.h"

namespace warpsight {
namespace {

constexpr std::string_view kPage =
    "# Budgets\n\n"
    "A bound under `[budgets]` in `.warpsight.toml` is broken. That fails the run whatever\n"
    "`--fail-on`, `--since` and `--baseline` say.\n\n"
    "Mend the kernel, loosen the budget, or exempt one kernel with a comment above it, such as\n"
    "`// warpsight: ignore[budget-registers] reason`. `--compile` replaces estimated registers "
    "with\n"
    "nvcc's, and `warpsight doctor` says why kernels were not analysed.\n";

constexpr RuleInfo kRules[] = {
    {"budget-analyzed", "Fewer kernels were analysed than the settings ask for", kPage},
    {"budget-occupancy", "A kernel's occupancy is below the budget", kPage},
    {"budget-registers", "A kernel uses more registers than the budget allows", kPage},
    {"budget-spills", "A kernel spills registers, which the budget forbids", kPage},
    {"budget-time", "A kernel's predicted time is over the budget", kPage},
};

// A kernel's own budget takes the place of the general one.
std::optional<double> time_budget_us(const KernelReport& kernel, const Settings& settings) {
  for (const StatedLaunch& stated : settings.kernels) {
    if (stated.max_time_us && same_kernel(stated.kernel, kernel.name) &&
        stated.applies_in(kernel.range.file))
      return stated.max_time_us;
  }
  return settings.budgets.max_time_us;
}

std::vector<Finding> kernel_breaches(const KernelReport& kernel, const Settings& settings) {
  const Budgets& budgets = settings.budgets;
  std::vector<Finding> breaches;
  const auto add = [&](const char* rule, Evidence evidence, const std::string& message) {
    breaches.push_back({.rule = rule,
                        .severity = Severity::Error,
                        .range = kernel.range,
                        .kernel = kernel.name,
                        .message = fmt::format("`{}` {}", kernel.name, message),
                        .evidence = evidence});
  };
  const Figure occupancy = figure_of(kernel, Metric::Occupancy);
  if (budgets.min_occupancy && occupancy.value && *occupancy.value < *budgets.min_occupancy) {
    add("budget-occupancy", occupancy.evidence,
        fmt::format("has an occupancy of {}% ({}), and budgets.min_occupancy is {}",
                    format_number(*occupancy.value), protocol::spelling(occupancy.evidence),
                    *budgets.min_occupancy));
  }
  const Figure registers = figure_of(kernel, Metric::Registers);
  if (budgets.max_registers && registers.value && *registers.value > *budgets.max_registers) {
    add("budget-registers", registers.evidence,
        fmt::format("uses {} registers ({}), and budgets.max_registers is {}", *registers.value,
                    protocol::spelling(registers.evidence), *budgets.max_registers));
  }
  if (const auto budget_us = time_budget_us(kernel, settings)) {
    const Prediction* longest = longest_prediction(kernel);
    if (longest && longest->ns > 1000 * *budget_us) {
      add("budget-time", longest->evidence,
          fmt::format("is predicted to take {} on the {}, and max_time_us allows {}",
                      format_duration(longest->ns), longest->gpu,
                      format_duration(1000 * *budget_us)));
    } else if (!longest &&
               (kernel.gaps.empty() || kernel.gaps.front().kind != GapKind::InstantiationLimit)) {
      add("budget-time", Evidence::Unknown, "has no predicted time to hold against max_time_us");
    }
  }
  if (!budgets.no_spills) return breaches;
  for (const LaunchReport& launch : kernel.launches) {
    if (!launch.spill_bytes) {
      add("budget-spills", Evidence::Unknown,
          "may spill, which budgets.no_spills forbids: only nvcc can tell, so pass --compile, or "
          "a build log as --profile");
    } else if (*launch.spill_bytes > 0) {
      add("budget-spills", Evidence::Compiled,
          fmt::format("spills with {} of stores and loads, which budgets.no_spills forbids",
                      format_bytes(*launch.spill_bytes)));
    }
  }
  return breaches;
}

// A template counts once, and as analysed if one of its instantiations was. A file whose kernels
// are not even known counts as one.
std::vector<Finding> coverage_breach(const Report& report, const Settings& settings) {
  std::map<SourceRange, bool> definitions;
  for (const KernelReport& kernel : report.kernels) {
    definitions[kernel.range] |= kernel.status == KernelStatus::Analyzed;
  }
  for (const std::string& file : lost_files(report)) definitions[{file}] = false;
  const int64_t analysed =
      std::ranges::count(definitions, true, [](auto& entry) { return entry.second; });
  const int least = settings.budgets.min_analyzed.value_or(0);
  if (100 * analysed >= least * std::max<int64_t>(std::ssize(definitions), 1)) return {};
  return {
      {.rule = "budget-analyzed",
       .severity = Severity::Error,
       .range = {settings.file, 1, 1, 1, 1},
       .message = fmt::format("{} of {} could be analysed in full, and budgets.min_analyzed is "
                              "{}%; `warpsight doctor` says what is missing",
                              analysed, format_count(std::ssize(definitions), "kernel"), least)}};
}

}  // namespace

std::span<const RuleInfo> review_rules() {
  static const std::vector<RuleInfo> rules = [] {
    std::vector<RuleInfo> all(std::begin(kRules), std::end(kRules));
    all.push_back(kNewGapRule);
    all.push_back(kSlowerKernelRule);
    all.push_back(kChangedResultsRule);
    return all;
  }();
  return rules;
}

std::vector<GroupedFinding> broken_budgets(const Report& report, const Settings& settings,
                                           Sources& sources, bool whole) {
  std::vector<KernelReport> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) {
    kernels.push_back({.range = kernel.range,
                       .definition = kernel.definition,
                       .findings = kernel_breaches(kernel, settings)});
  }
  std::vector<Finding> none;
  apply_policy(settings, sources, kernels, none);
  return group_findings(kernels, {}, whole ? coverage_breach(report, settings) : none);
}

}  // namespace warpsight
