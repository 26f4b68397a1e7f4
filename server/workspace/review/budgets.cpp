#include "server/workspace/review/budgets.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/workspace/check/gap_summary.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"
#include "server/workspace/compare/comparison.h"
#include "server/workspace/review/new_gaps.h"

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
};

std::vector<Finding> kernel_breaches(const KernelReport& kernel, const Budgets& budgets) {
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
                       .findings = kernel_breaches(kernel, settings.budgets)});
  }
  std::vector<Finding> none;
  apply_policy(settings, sources, kernels, none);
  return group_findings(kernels, {}, whole ? coverage_breach(report, settings) : none);
}

}  // namespace warpsight
