#include "server/lsp/kernel_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzers/model/units.h"
#include "server/render/kernel_text.h"
#include "server/workspace/check/gap_summary.h"

namespace warpsight {
namespace {

constexpr int kReasonWidth = 140;

template <class T>
void keep_lowest(std::optional<T>& lowest, const std::optional<T>& value) {
  if (value && (!lowest || *value < *lowest)) lowest = value;
}

std::string occupancy_of(const std::vector<const LaunchReport*>& launches) {
  const LaunchReport* lowest = nullptr;
  for (const LaunchReport* launch : launches) {
    if (launch->occupancy && (!lowest || launch->occupancy->percent < lowest->occupancy->percent)) {
      lowest = launch;
    }
  }
  if (!lowest) return "occupancy unknown";
  const std::vector<std::string>& limiters = lowest->occupancy->limiters;
  // An estimate of registers matters only where it decides.
  const bool estimated = limiters == std::vector<std::string>{"registers"} &&
                         lowest->registers.evidence == Evidence::Estimated;
  return fmt::format("occupancy {}% (limit: {}{})", format_number(lowest->occupancy->percent),
                     estimated ? "estimated " : "", in_words(joined(limiters)));
}

std::string longest_of(const std::vector<const LaunchReport*>& launches) {
  const Prediction* longest = nullptr;
  for (const LaunchReport* launch : launches) {
    if (launch->predicted && (!longest || launch->predicted->ns > longest->ns))
      longest = &*launch->predicted;
  }
  return longest ? "≈" + describe_time(*longest) : "";
}

std::string coalescing_text(std::optional<int> percent) {
  return percent ? fmt::format("coalescing {}%", *percent) : "coalescing unknown";
}

// The share of the launch's sectors that it needs, if most of its requests have a known cost.
std::optional<int> coalescing_of(const LaunchReport& launch) {
  double cost = 0;
  double ideal = 0;
  double known_less_unknown = 0;
  for (const AccessReport& access : launch.accesses) {
    if (access.space != MemorySpace::Global) continue;
    cost += static_cast<double>(access.cost.value_or(0));
    ideal += static_cast<double>(access.ideal.value_or(0));
    known_less_unknown += static_cast<double>(access.cost ? access.requests : -access.requests);
  }
  if (cost == 0 || known_less_unknown < 0) return std::nullopt;
  return static_cast<int>(std::lround(100 * std::min(ideal / cost, 1.0)));
}

std::string assumed_in(const std::vector<const LaunchReport*>& launches) {
  const auto any = [&](auto holds) { return std::ranges::any_of(launches, holds); };
  if (any([](auto* launch) { return launch->origin == LaunchOrigin::Assumed; })) {
    return "launch assumed";
  }
  return any([](auto* launch) { return !launch->assumptions.empty(); }) ? "with assumptions" : "";
}

std::string why(std::string_view verdict, const KernelReport& kernel) {
  return fmt::format("{}: {}", verdict, shortened(printable(reason_of(kernel)), kReasonWidth));
}

std::string in_a_line(std::vector<std::string> parts) {
  std::erase(parts, "");
  return joined(parts, " · ");
}

}  // namespace

const Measured* measured_of(const Report& report, size_t index) {
  const auto& measured = report.links.measured;
  return index < measured.size() && measured[index] ? &*measured[index] : nullptr;
}

std::string reason_of(const KernelReport& kernel) {
  return kernel.reason.value_or("no reason given");
}

std::string summarize_time(const Report& report, std::span<const size_t> kernels) {
  std::optional<Timing> sum;
  bool stale = false;
  for (const size_t index : kernels) {
    const Measured* measured = measured_of(report, index);
    if (!measured) continue;
    if (!sum) sum.emplace();
    sum->launches += measured->launches;
    sum->total_ns += measured->total_ns;
    if (measured->percent) sum->percent = sum->percent.value_or(0) + *measured->percent;
    stale |= measured->stale;
  }
  return sum ? describe_timing(*sum) + (stale ? " before an edit" : "") : "";
}

std::string summarize_kernels(const Report& report, std::span<const size_t> kernels) {
  std::vector<const LaunchReport*> launches;
  std::optional<int> coalescing;
  const Score* lowest = nullptr;
  std::vector<const KernelReport*> analysed;
  const KernelReport* least_analysed = &report.kernels[kernels.front()];
  size_t skipped = 0;
  for (const size_t index : kernels) {
    const KernelReport& kernel = report.kernels[index];
    if (kernel.status > least_analysed->status) least_analysed = &kernel;
    skipped += is_skipped(kernel);
    for (const LaunchReport& launch : kernel.launches) launches.push_back(&launch);
    keep_lowest(coalescing, kernel.score.coalescing);
    if (is_skipped(kernel)) continue;
    analysed.push_back(&kernel);
    // No score is the lowest, since it may be anything.
    if (!lowest || kernel.score.low < lowest->low) lowest = &kernel.score;
  }
  const std::string time = summarize_time(report, kernels);
  if (skipped == kernels.size()) return in_a_line({time, why("not analysed", *least_analysed)});

  std::vector<std::string> parts{
      time,
      longest_of(launches),
      "score " + describe_score(lowest ? *lowest : Score()),
      occupancy_of(launches),
      coalescing_text(coalescing),
      assumed_in(launches),
      kernels.size() > 1 ? fmt::format("worst of {}", kernels.size()) : ""};
  if (least_analysed->status != KernelStatus::Analyzed) {
    parts.push_back(why(skipped > 0 ? fmt::format("{} not analysed", skipped) : "partly analysed",
                        *least_analysed));
  }
  for (const GapGroup& group : group_gaps(analysed)) {
    if (!group.is_each_reason)
      parts.push_back("gap: " + std::string(info_of(group.example->kind).title));
  }
  return in_a_line(std::move(parts));
}

std::string summarize_launches(const Report& report, std::span<const size_t> kernels,
                               const SourceRange& place) {
  std::vector<const LaunchReport*> launches;
  std::optional<int> coalescing;
  bool launched_elsewhere = false;
  for (const size_t index : kernels) {
    const KernelReport& kernel = report.kernels[index];
    for (const LaunchReport& launch : kernel.launches) {
      if (launch.range != place) {
        launched_elsewhere = true;
        continue;
      }
      launches.push_back(&launch);
      keep_lowest(coalescing,
                  kernel.launches.size() == 1 ? kernel.score.coalescing : coalescing_of(launch));
    }
  }
  // A profile cannot tell one place's launches from another's.
  std::string time = summarize_time(report, kernels);
  if (launched_elsewhere && !time.empty()) time += " with its other launches";
  return in_a_line({time, longest_of(launches), occupancy_of(launches), coalescing_text(coalescing),
                    assumed_in(launches),
                    launches.size() > 1 ? fmt::format("worst of {}", launches.size()) : ""});
}

}  // namespace warpsight
