#include "server/workspace/check/answers.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/compile/files.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "analyzers/rules/score.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"
#include "server/workspace/profiles/profile_link.h"

namespace warpsight {
namespace {

// A launch of a kernel that was found but did not compile is no mistake of the user's.
bool names_a_kernel(const StatedLaunch& launch, const std::vector<KernelReport>& kernels) {
  const std::string& name = launch.kernel;
  return std::ranges::any_of(kernels, [&](const KernelReport& kernel) {
    if (!launch.applies_in(kernel.range.file)) return false;
    if (kernel.symbol.empty()) {
      return kernel_identifier(kernel.name) == kernel_identifier(name);
    }
    return !match_kernel(name, std::array{kernel.symbol, kernel.name}).empty();
  });
}

std::string no_such_kernel(const std::string& name, const std::vector<KernelReport>& kernels) {
  constexpr size_t kMaxListed = 8;
  std::string text = fmt::format("names '{}', which is no kernel in the checked files", name);
  for (size_t i = 0; i < std::min(kernels.size(), kMaxListed); ++i) {
    text += (i == 0 ? "; found: " : ", ") + kernels[i].name;
  }
  return kernels.size() > kMaxListed ? text + ", ..." : text;
}

void report_unmatched_launches(const CheckScope& scope, const Settings& settings,
                               const std::set<std::string>& resolved, Report& report) {
  for (const std::string& name : scope.launched) {
    if (resolved.contains(name) || names_a_kernel({name}, report.kernels)) continue;
    report.usage_errors.push_back("a stated launch " + no_such_kernel(name, report.kernels));
  }
  // In a part of the project, a table may well be for a kernel elsewhere.
  if (!scope.covers_settings) return;
  for (const StatedLaunch& launch : settings.kernels) {
    if (names_a_kernel(launch, report.kernels)) continue;
    report.notes.push_back(fmt::format(
        "{}:{}: a [[kernel]] table {}", kSettingsFileName, launch.line.value_or(1),
        launch.file
            ? fmt::format("names '{}', which is no kernel of {}", launch.kernel, *launch.file)
            : no_such_kernel(launch.kernel, report.kernels)));
  }
}

// Where each unit took the target that its code needs, the report's is that of most kernels.
void describe_default_targets(const Answers& answers, Report& report) {
  std::map<std::string, size_t> kernels;
  std::map<std::string, std::vector<const UnitAnswer*>> raised;
  for (const UnitAnswer& unit : answers.units) {
    kernels[unit.arch] += unit.report.kernels.size();
    if (!unit.report.needed_arch.empty()) raised[unit.arch].push_back(&unit);
  }
  for (const auto& [arch, units] : raised) {
    report.notes.push_back(fmt::format(
        "no target was given, so {} is the default for {}{}: {}", arch,
        files::name(units.front()->file),
        units.size() > 1 ? " and " + format_count(std::ssize(units) - 1, "other file") : "",
        units.front()->report.needed_for));
    if (kernels[arch] > kernels[report.arch]) report.arch = arch;
  }
  if (!raised.empty()) report.gpu = find_gpu(report.arch).value().product.name;
}

// Each kernel's measured time; nothing if none has one.
std::vector<double> times_of(const ProfileLinks& links) {
  std::vector<double> time_ns;
  time_ns.reserve(links.measured.size());
  for (const std::optional<Measured>& measured : links.measured) {
    time_ns.push_back(measured ? static_cast<double>(measured->total_ns) : 0);
  }
  if (std::ranges::count(time_ns, 0.0) == std::ssize(time_ns)) time_ns.clear();
  return time_ns;
}

}  // namespace

Report conclude(Answers answers, const Settings& settings, const Profiles& profiles,
                const UnsavedFiles& unsaved, const std::vector<std::string>& readable_roots) {
  Report report{.arch = answers.scope.arch,
                .gpu = answers.scope.gpu,
                .notes = std::move(answers.notes),
                .arch_is_default = answers.scope.arch_is_default,
                .dependencies = std::move(answers.searched)};
  describe_default_targets(answers, report);
  std::set<std::string> resolved;
  for (const UnitAnswer& unit : answers.units) {
    resolved.insert(unit.report.resolved_names.begin(), unit.report.resolved_names.end());
    std::ranges::copy(unit.notes, std::back_inserter(report.notes));
    std::ranges::copy(unit.report.usage_errors, std::back_inserter(report.usage_errors));
  }
  for (const UnitAnswer& unit : answers.units) {
    for (const std::string& error : unit.report.excused_errors)
      std::erase(report.usage_errors, error);
  }
  const bool whole = answers.is_whole();
  std::vector<Finding> host_findings =
      merge_answers(std::move(answers.units), answers.scope.sources, report);
  if (whole) report_unmatched_launches(answers.scope, settings, resolved, report);

  report.links =
      link_profiles(profiles, report.kernels,
                    source_reader(unsaved, settings.limits.source_bytes, readable_roots));
  const std::vector<double> time_ns = times_of(report.links);
  Sources sources(unsaved, settings.limits.source_bytes);
  report.suppressed = apply_policy(settings, sources, report.kernels, host_findings);
  report.findings = group_findings(report.kernels, time_ns, host_findings);
  report.score = project_score(report.kernels, time_ns);
  return report;
}

}  // namespace warpsight
