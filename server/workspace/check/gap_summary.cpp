#include "server/workspace/check/gap_summary.h"

#include <algorithm>
#include <map>
#include <set>

namespace warpsight {

std::vector<GapGroup> group_gaps(std::span<const KernelReport* const> kernels,
                                 std::span<const Gap> of_files) {
  struct KindCount {
    GapGroup group;
    std::map<std::string_view, std::pair<int, const Gap*>> remedies;
    int most = 0;

    void count(const Gap& gap) {
      auto& [times, first] = remedies.try_emplace(gap.remedy, 0, &gap).first->second;
      if (++times <= most) return;
      most = times;
      group.example = first;
    }
  };
  std::map<GapKind, KindCount> kinds;
  for (const KernelReport* kernel : kernels) {
    std::set<GapKind> seen;
    for (const Gap& gap : kernel->gaps) {
      if (!seen.insert(gap.kind).second) continue;
      KindCount& of_kind = kinds[gap.kind];
      of_kind.count(gap);
      ++of_kind.group.kernels;
      of_kind.group.is_each_reason &= kernel->reason && &gap == &kernel->gaps.front();
    }
  }
  for (const Gap& gap : of_files) {
    KindCount& of_kind = kinds[gap.kind];
    if (of_kind.group.kernels == 0) of_kind.count(gap);
    ++of_kind.group.files;
    of_kind.group.is_each_reason = false;
  }
  std::vector<GapGroup> groups;
  groups.reserve(kinds.size());
  for (const auto& [kind, of_kind] : kinds) groups.push_back(of_kind.group);
  return groups;
}

std::vector<GapGroup> group_gaps(const Report& report) {
  std::vector<const KernelReport*> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) kernels.push_back(&kernel);
  return group_gaps(kernels, report.gaps);
}

bool may_hide_faults(const Report& report) {
  return std::ranges::any_of(report.gaps, hides_faults) ||
         std::ranges::any_of(report.kernels, [](const KernelReport& kernel) {
           return std::ranges::any_of(kernel.gaps, hides_faults);
         });
}

std::vector<std::string> lost_files(const Report& report) {
  std::set<std::string> lost;
  for (const Gap& gap : report.gaps) {
    if (gap.kind <= GapKind::FileFailed) lost.insert(gap.range.file);
  }
  for (const KernelReport& kernel : report.kernels) lost.erase(kernel.range.file);
  return {lost.begin(), lost.end()};
}

}  // namespace warpsight
