#include "server/render/sweep_text.h"

#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/comparison_text.h"
#include "server/render/kernel_text.h"

namespace warpsight {
namespace {

// Past these, the rest waits for --verbose.
constexpr size_t kMostRanked = 15;
constexpr size_t kMostDropped = 5;

std::vector<std::string> row_of(const RankedVariant& each) {
  const KernelReport& kernel = *each.kernel;
  const Prediction& longest = *longest_prediction(kernel);
  return {std::to_string(each.rank),
          printable(each.variant.label()),
          describe_shape(kernel.launches.front()),
          format_duration(*total_ns(kernel)),
          each.speedup ? fmt::format("{}x", each.speedup->value) : "",
          std::string(name_of(longest.bottleneck)),
          describe_score(kernel.score),
          each.results ? std::string(protocol::spelling(each.results->state)) : "",
          kernel.gaps.empty() ? "" : std::string(info_of(kernel.gaps.front().kind).title)};
}

}  // namespace

std::string render_sweep_text(const Sweep& sweep, const TextStyle& style) {
  std::vector<std::vector<std::string>> rows{{"rank", "variant", "launch",
                                              "time on " + printable(sweep.report.gpu), "speed-up",
                                              "bound by", "score", "results", "gap"}};
  std::string remarks;
  size_t ranked = 0;
  size_t dropped = 0;
  size_t close = 0;
  for (const RankedVariant& each : sweep.variants) {
    if (!each.dropped.empty()) {
      if (++dropped <= kMostDropped || style.verbose)
        remarks += fmt::format("dropped {}: {}\n", printable(each.variant.label()),
                               printable(each.dropped));
      continue;
    }
    if (++ranked <= kMostRanked || style.verbose) rows.push_back(row_of(each));
    if (ranked == 1 && each.results && each.results->state == ResultState::Unknown)
      remarks +=
          "results of the best: " + describe_results(*each.results, style.base_folder).front() +
          "\n";
    const auto lead = speedup_of(*each.kernel, *sweep.variants.front().kernel);
    close += lead && !lead->clear;
  }
  for (const auto& [name, size] : sweep.assumed_sizes)
    remarks += fmt::format("assumed: {} = {}\n", printable(name), size);
  for (const std::string& note : sweep.report.notes) remarks += "note: " + printable(note) + "\n";
  return fmt::format(
      "{}{}{} of {} ranked, {} dropped{}{}\n", ranked > 0 ? render_table(rows, style) + "\n" : "",
      remarks, format_count(static_cast<int64_t>(ranked), "variant"),
      printable(sweep.current->name), dropped,
      close > 1 ? fmt::format("; the best {} are too close to tell apart, so time them", close)
                : "",
      !style.verbose && (ranked > kMostRanked || dropped > kMostDropped) ? "; --verbose shows all"
                                                                         : "");
}

}  // namespace warpsight
