#include "server/render/gap_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/model/units.h"
#include "server/render/style.h"

namespace warpsight {

std::string describe_group(const GapGroup& group) {
  constexpr int kMessageWidth = 200;
  const Gap& gap = *group.example;
  std::vector<std::string> counts;
  if (group.kernels > 0) counts.push_back(format_count(group.kernels, "kernel"));
  if (group.files > 0) counts.push_back(format_count(group.files, "file"));
  return fmt::format("in {}, {} (here: {}); {}", joined(counts, " and "), info_of(gap.kind).title,
                     shortened(printable(gap.message), kMessageWidth), printable(gap.remedy));
}

std::vector<GapGroup> gaps_beyond_reasons(const Report& report) {
  std::vector<GapGroup> groups = group_gaps(report);
  std::erase_if(groups, [](const GapGroup& group) { return group.is_each_reason; });
  // Each file that was lost is named.
  for (const std::string& file : lost_files(report)) {
    const auto is_in_file = [&](const GapGroup& group) {
      return group.example->range.file == file && group.example->kind <= GapKind::FileFailed;
    };
    if (std::ranges::any_of(groups, is_in_file)) continue;
    const auto gap =
        std::ranges::find(report.gaps, file, [](const Gap& each) { return each.range.file; });
    groups.push_back({.example = &*gap, .files = 1});
  }
  return groups;
}

}  // namespace warpsight
