#include "server/workspace/check/queries.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzers/names/names.h"

namespace warpsight {
namespace {

constexpr size_t kMaxNamesListed = 12;

}  // namespace

Result<std::vector<const KernelReport*>> kernels_named(const Report& report,
                                                       const std::string& name) {
  const std::vector<const KernelReport*> all = worst_first(report);
  std::vector<std::string> symbols;
  std::vector<std::string> names;
  for (const KernelReport* kernel : all) {
    symbols.push_back(kernel->symbol.empty() ? kernel->name : kernel->symbol);
    if (names.size() < kMaxNamesListed) names.push_back(kernel->name);
  }
  std::vector<const KernelReport*> found;
  for (const size_t index : match_kernel(name, symbols)) found.push_back(all[index]);
  if (!found.empty()) return found;
  return Error{fmt::format("there is no kernel '{}'; found: {}{}", name,
                           names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")),
                           all.size() > names.size() ? " and more" : "")};
}

Rank rank_of(const Report& report, const KernelReport& kernel) {
  Severity worst = Severity::Hint;
  for (const Finding& finding : kernel.findings) worst = std::min(worst, finding.severity);
  const Measured* measured = measured_of(report, kernel);
  const bool is_spare =
      std::ranges::count(kernel.gaps, GapKind::InstantiationLimit, &Gap::kind) > 0;
  return {worst != Severity::Error, is_spare,        measured ? -measured->total_ns : 0, worst,
          !is_skipped(kernel),      kernel.score.low};
}

std::vector<const KernelReport*> worst_first(const Report& report) {
  std::vector<const KernelReport*> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) kernels.push_back(&kernel);
  std::ranges::stable_sort(kernels, {},
                           [&](const KernelReport* kernel) { return rank_of(report, *kernel); });
  return kernels;
}

const Measured* measured_of(const Report& report, const KernelReport& kernel) {
  const auto& measured = report.links.measured;
  const size_t index = &kernel - report.kernels.data();
  return index < measured.size() && measured[index] ? &*measured[index] : nullptr;
}

std::optional<Dim3> known_size(const std::array<Size, 3>& size) {
  Dim3 numbers{};
  for (size_t axis = 0; axis < size.size(); ++axis) {
    if (!std::holds_alternative<int64_t>(size[axis])) return std::nullopt;
    numbers[axis] = std::get<int64_t>(size[axis]);
  }
  return numbers;
}

bool concerns(const Finding& finding, const KernelReport& kernel) {
  return std::ranges::any_of(kernel.findings, [&](const Finding& own) {
    return own.rule == finding.rule && own.range == finding.range;
  });
}

}  // namespace warpsight
