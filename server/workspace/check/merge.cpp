#include "server/workspace/check/merge.h"

#include "server/workspace/check/repeats.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analyzers/rules/score.h"

namespace warpsight {
namespace {

// One unit's view of one instantiation.
struct Entry {
  KernelReport kernel;
  size_t unit = 0;
};

template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// Sorts by `key`, and keeps the first of each run of equal keys.
template <class T, class Key>
void sort_unique(std::vector<T>& items, Key key) {
  std::ranges::stable_sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

bool has_real_launch(const KernelReport& kernel) {
  return std::ranges::any_of(kernel.launches, [](const LaunchReport& launch) {
    return launch.origin != LaunchOrigin::Assumed;
  });
}

// Of the entries for one definition, drops those that say less than another unit's.
void drop_superseded(std::vector<Entry>& entries) {
  std::set<std::string> analysed_names;
  std::set<size_t> analysing_units;
  std::set<std::string> launched_names;
  std::set<size_t> launching_units;
  for (const auto& [kernel, unit] : entries) {
    if (is_skipped(kernel)) continue;
    analysed_names.insert(kernel.name);
    analysing_units.insert(unit);
    if (!has_real_launch(kernel)) continue;
    launched_names.insert(kernel.name);
    launching_units.insert(unit);
  }
  std::erase_if(entries, [&](const Entry& entry) {
    const KernelReport& kernel = entry.kernel;
    if (is_skipped(kernel)) {
      // One that has a symbol is an instantiation in its own right, and its loss must show.
      return analysed_names.contains(kernel.name) ||
             (kernel.symbol.empty() && !analysing_units.empty() &&
              !analysing_units.contains(entry.unit));
    }
    // A unit that launches one instantiation and reports another has that one for a reason.
    return !has_real_launch(kernel) && !launching_units.empty() &&
           (launched_names.contains(kernel.name) || !launching_units.contains(entry.unit));
  });
}

bool same_launch(const LaunchReport& a, const LaunchReport& b) {
  const auto identity = [](const LaunchReport& launch) {
    return std::tie(launch.origin, launch.range, launch.grid, launch.block, launch.shared_bytes,
                    launch.assumptions);
  };
  const auto cost = [](const AccessReport& access) {
    return std::tie(access.requests, access.cost);
  };
  return identity(a) == identity(b) && std::ranges::equal(a.accesses, b.accesses, {}, cost, cost);
}

void unite(KernelReport& kernel, KernelReport& other) {
  const std::ptrdiff_t known = std::ssize(kernel.launches);
  for (LaunchReport& launch : other.launches) {
    if (std::none_of(kernel.launches.begin(), kernel.launches.begin() + known,
                     [&](const LaunchReport& old) { return same_launch(old, launch); })) {
      kernel.launches.push_back(std::move(launch));
    }
  }
  if (std::ssize(kernel.launches) == known) return;
  move_to_end(other.findings, kernel.findings);
  move_to_end(other.gaps, kernel.gaps);
  for (std::string& precondition : other.preconditions) {
    if (std::ranges::count(kernel.preconditions, precondition) == 0)
      kernel.preconditions.push_back(std::move(precondition));
  }
  kernel.score = worse_score(kernel.score, other.score);
  derive_from_gaps(kernel);
  if (!kernel.bsgs) kernel.bsgs = std::move(other.bsgs);
}

void add_definition(std::vector<Entry>& entries, std::vector<KernelReport>& kernels) {
  drop_superseded(entries);
  std::map<std::string, KernelReport> by_name;
  for (Entry& entry : entries) {
    const auto [known, is_new] = by_name.try_emplace(entry.kernel.name);
    if (is_new) {
      known->second = std::move(entry.kernel);
    } else {
      unite(known->second, entry.kernel);
    }
  }
  for (auto& named : by_name) kernels.push_back(std::move(named.second));
}

// Leaves in a unit's answer only what the user asked about.
void keep_requested(FileReport& answer, const std::vector<std::string>& sources) {
  const auto outside = [&](const auto& item) {
    return !std::ranges::binary_search(sources, item.range.file);
  };
  std::erase_if(answer.kernels, [&](const KernelReport& kernel) {
    return outside(kernel) && std::ranges::all_of(kernel.launches, outside);
  });
  std::erase_if(answer.device_functions, outside);
  std::erase_if(answer.memory_operations, outside);
  std::erase_if(answer.host_findings, outside);
  // Without its own answer, the unit still says why the requested files have none.
  std::erase_if(answer.gaps,
                [&](const Gap& gap) { return outside(gap) && gap.kind > GapKind::FileFailed; });
}

// An included file's entry has only the errors that lie in it; a unit's has all of its own.
void add_files(const UnitAnswer& answer, std::vector<FileSummary>& units,
               std::vector<FileSummary>& included) {
  FileSummary summary{.file = answer.file,
                      .unit = answer.file,
                      .arch = answer.arch,
                      .used_toolkit = answer.report.used_toolkit,
                      .failure = answer.failure};
  std::set<std::string> files(answer.owned_headers.begin(), answer.owned_headers.end());
  if (answer.requested) files.clear();
  for (const KernelReport& kernel : answer.report.kernels) files.insert(kernel.range.file);
  for (const std::string& file : files) {
    FileSummary& entry = included.emplace_back(summary);
    entry.file = file;
    std::ranges::copy_if(answer.report.errors, std::back_inserter(entry.errors),
                         [&](const ParseError& error) { return error.range.file == file; });
  }
  summary.errors = answer.report.errors;
  summary.missing_includes = answer.report.missing_includes;
  units.push_back(std::move(summary));
}

}  // namespace

std::vector<Finding> merge_answers(std::vector<UnitAnswer> answers,
                                   const std::vector<std::string>& sources, Report& report) {
  std::map<std::tuple<std::string, int, int>, std::vector<Entry>> definitions;
  std::vector<FileSummary> included;
  std::vector<Finding> host_findings;
  std::set<std::string> dependencies(report.dependencies.begin(), report.dependencies.end());
  for (size_t unit = 0; unit < answers.size(); ++unit) {
    FileReport& answer = answers[unit].report;
    if (!answers[unit].requested) keep_requested(answer, sources);
    add_files(answers[unit], report.files, included);
    for (KernelReport& kernel : answer.kernels) {
      auto& entries = definitions[{kernel.range.file, kernel.range.line, kernel.range.column}];
      entries.push_back({std::move(kernel), unit});
    }
    move_to_end(answer.device_functions, report.device_functions);
    move_to_end(answer.memory_operations, report.memory_operations);
    move_to_end(answer.host_findings, host_findings);
    move_to_end(answer.gaps, report.gaps);
    dependencies.insert(answers[unit].file);
    dependencies.insert(answer.dependencies.begin(), answer.dependencies.end());
  }

  for (auto& definition : definitions) add_definition(definition.second, report.kernels);
  tidy_gaps(report.gaps);
  move_to_end(included, report.files);
  sort_unique(report.files, &FileSummary::file);
  sort_unique(report.device_functions, [](const DeviceFunction& function) {
    return std::tie(function.range, function.name);
  });
  sort_unique(report.memory_operations, [](const MemoryOperation& operation) {
    return std::tie(operation.range, operation.kind, operation.direction, operation.bytes);
  });
  report.dependencies.assign(dependencies.begin(), dependencies.end());
  return host_findings;
}

std::vector<GroupedFinding> group_findings(const std::vector<KernelReport>& kernels,
                                           const std::vector<double>& time_ns,
                                           const std::vector<Finding>& host_findings) {
  struct Group {
    const Finding* worst = nullptr;
    double time_ns = 0;
    std::set<std::string> kernels;
  };
  const auto mildness = [](const Finding& finding, double time) {
    return std::tuple(finding.severity, -time, -finding.waste, -finding.saving_ns.value_or(0),
                      finding.evidence, finding.fixes.empty());
  };
  std::map<std::pair<SourceRange, std::string>, Group> groups;
  const auto add = [&](const Finding& finding, double time) {
    Group& group = groups[{finding.range, finding.rule}];
    if (!group.worst || mildness(finding, time) < mildness(*group.worst, group.time_ns)) {
      group.worst = &finding;
      group.time_ns = time;
    }
    if (!finding.kernel.empty()) group.kernels.insert(finding.kernel);
  };
  for (size_t i = 0; i < kernels.size(); ++i) {
    for (const Finding& finding : kernels[i].findings) {
      add(finding, time_ns.empty() ? 0 : time_ns[i]);
    }
  }
  for (const Finding& finding : host_findings) add(finding, 0);

  std::vector<Group*> ranked;
  ranked.reserve(groups.size());
  for (auto& entry : groups) ranked.push_back(&entry.second);
  std::ranges::stable_sort(ranked, {}, [](const Group* group) {
    return std::tuple(group->worst->severity, -group->time_ns,
                      -group->worst->saving_ns.value_or(0));
  });
  std::vector<GroupedFinding> findings;
  findings.reserve(ranked.size());
  for (Group* group : ranked) {
    group->kernels.erase(group->worst->kernel);
    findings.push_back({*group->worst, {group->kernels.begin(), group->kernels.end()}});
  }
  fold_repeats(findings);
  return findings;
}

}  // namespace warpsight
