#include "server/workspace/compare/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "analyzers/rules/rules.h"
#include "protocol/spelling.h"

namespace warpsight {
namespace {

// What any figure that depends on the launch rests on.
Evidence launch_evidence(const LaunchReport& launch) {
  return launch.origin == LaunchOrigin::Assumed ? Evidence::Assumed : Evidence::Exact;
}

Figure occupancy_of(const LaunchReport& launch) {
  if (!launch.occupancy) return {};
  const auto is_number = [](const Size& size) { return std::holds_alternative<int64_t>(size); };
  const bool known = std::ranges::all_of(launch.block, is_number) && is_number(launch.shared_bytes);
  return {launch.occupancy->percent, std::max({launch.registers.evidence, launch_evidence(launch),
                                               known ? Evidence::Exact : Evidence::Assumed})};
}

Figure registers_of(const LaunchReport& launch) {
  if (launch.registers.evidence == Evidence::Unknown) return {};
  return {launch.registers.value, launch.registers.evidence};
}

Figure shared_bytes_of(const LaunchReport& launch) {
  const auto* bytes = std::get_if<int64_t>(&launch.shared_bytes);
  return bytes ? Figure{static_cast<double>(*bytes), Evidence::Exact} : Figure{};
}

template <class IsWorse>
Figure worst_launch(const KernelReport& kernel, Figure (*read)(const LaunchReport&),
                    IsWorse is_worse) {
  Figure worst;
  for (const LaunchReport& launch : kernel.launches) {
    const Figure own = read(launch);
    if (!own.value) return {};
    if (!worst.value || is_worse(*own.value, *worst.value)) worst = own;
  }
  return worst;
}

struct Traffic {
  double cost = 0;  // these two over the accesses whose cost is known
  double ideal = 0;
  bool complete = true;
  Evidence evidence = Evidence::Exact;

  Figure total() const {
    if (complete) return {cost, evidence};
    return {.at_least = cost > 0 ? std::optional(cost) : std::nullopt};
  }

  Figure excess() const {
    if (!complete) return {};
    return {ideal > 0 ? std::round(100 * cost / ideal) / 100 : 1, evidence};
  }
};

Traffic traffic_of(const KernelReport& kernel, MemorySpace space) {
  // Accesses that were never seen are in no total.
  Traffic traffic{.complete = std::ranges::none_of(
                      kernel.gaps, [](const Gap& gap) { return gap.kind <= GapKind::Stub; })};
  for (const LaunchReport& launch : kernel.launches) {
    for (const AccessReport& access : launch.accesses) {
      if (access.space != space) continue;
      if (!access.cost) {
        traffic.complete = false;
        continue;
      }
      traffic.cost += static_cast<double>(*access.cost);
      traffic.ideal += static_cast<double>(access.ideal.value_or(*access.cost));
      traffic.evidence = std::max({traffic.evidence, access.evidence, launch_evidence(launch)});
    }
  }
  return traffic;
}

// A score is a model of the other figures, and so never better than an estimate.
Figure score_of(const KernelReport& kernel) {
  if (!kernel.score.overall) return {};
  const bool assumed = std::ranges::any_of(kernel.launches, [](const LaunchReport& launch) {
    return launch.origin == LaunchOrigin::Assumed || !launch.assumptions.empty();
  });
  return {*kernel.score.overall, assumed ? Evidence::Assumed : Evidence::Estimated};
}

Figure time_of(const KernelReport& kernel) {
  const std::optional<double> ns = total_ns(kernel);
  if (!ns) return {};
  Evidence evidence = Evidence::Estimated;
  for (const LaunchReport& launch : kernel.launches)
    evidence = std::max({evidence, launch.predicted->evidence, launch_evidence(launch)});
  return {std::round(*ns), evidence};
}

Trend time_trend(const KernelComparison& pair) {
  const FigureChange& change = pair[Metric::Time];
  if (!pair.speedup) return change.trend < Trend::Changed ? Trend::Changed : change.trend;
  if (!pair.speedup->clear) return change.trend == Trend::Same ? Trend::Same : Trend::Changed;
  return pair.speedup->value < 1 ? Trend::Worse : pair.covers_less ? Trend::Changed : Trend::Better;
}

// An argument that only one side has a stand-in for says nothing of the problem's size.
bool same_stand_ins(const KernelReport& before, const KernelReport& after) {
  // With no launch in the source the grid is a stand-in too, which only the assumptions name.
  const auto is_assumed = [](const LaunchReport& launch) {
    return launch.origin == LaunchOrigin::Assumed;
  };
  if (std::ranges::any_of(before.launches, is_assumed) ||
      std::ranges::any_of(after.launches, is_assumed)) {
    const auto sizes = &LaunchReport::assumptions;
    return std::ranges::equal(before.launches, after.launches, {}, sizes, sizes);
  }
  const auto values_of = [](const KernelReport& kernel) {
    std::map<std::string, std::set<int64_t>> values;
    for (const LaunchReport& launch : kernel.launches) {
      for (const auto& [name, value] : launch.stand_ins) values[name].insert(value);
    }
    return values;
  };
  const auto later = values_of(after);
  return std::ranges::all_of(values_of(before), [&](const auto& earlier) {
    const auto found = later.find(earlier.first);
    return found == later.end() || found->second == earlier.second;
  });
}

Trend trend_of(const FigureChange& change, bool same_size) {
  if (!change.before.value || !change.after.value) return Trend::Unknown;
  if (*change.before.value == *change.after.value) return Trend::Same;
  const bool rose = *change.after.value > *change.before.value;
  switch (change.metric) {
    case Metric::Score:
    case Metric::Occupancy: return rose ? Trend::Better : Trend::Worse;
    // These matter through occupancy, which has its own figure.
    case Metric::Registers:
    case Metric::SharedBytes: return Trend::Changed;
    case Metric::Sectors:
    case Metric::Wavefronts:
      if (!same_size) return Trend::Changed;
      break;
    case Metric::SectorExcess:
    case Metric::WavefrontExcess:
    case Metric::Time: break;
  }
  return rose ? Trend::Worse : Trend::Better;
}

// The kernels of one report that have no partner yet.
struct Unpaired {
  Unpaired(const Report& report, std::string_view folder) : folder(folder) {
    for (const KernelReport& kernel : report.kernels) kernels.push_back(&kernel);
  }

  std::string file_of(const KernelReport& kernel) const {
    const std::string& file = kernel.range.file;
    return file.starts_with(folder) ? file.substr(folder.size()) : file;
  }

  std::string_view folder;
  std::vector<const KernelReport*> kernels;
};

struct PairingRound {
  std::string (*name_of)(const KernelReport&);
  bool same_file;
};

std::string symbol_of(const KernelReport& kernel) { return kernel.name + ' ' + kernel.symbol; }
std::string name_of(const KernelReport& kernel) { return kernel.name; }
std::string identifier_of(const KernelReport& kernel) { return kernel_identifier(kernel.name); }

constexpr PairingRound kRounds[] = {{symbol_of, true},
                                    {name_of, true},
                                    {symbol_of, false},
                                    {name_of, false},
                                    {identifier_of, true}};

// Pairs the kernels that alone, on both sides, have their key.
void pair_up(const PairingRound& round, Unpaired& before, Unpaired& after,
             std::vector<KernelComparison>& pairs) {
  std::map<std::pair<std::string, std::string>, std::array<std::vector<const KernelReport**>, 2>>
      groups;
  for (Unpaired* side : {&before, &after}) {
    for (const KernelReport*& kernel : side->kernels) {
      const std::string file = round.same_file ? side->file_of(*kernel) : "";
      groups[{file, round.name_of(*kernel)}][side == &after].push_back(&kernel);
    }
  }
  for (const auto& [key, sides] : groups) {
    if (sides[0].size() != 1 || sides[1].size() != 1) continue;
    pairs.push_back(compare_kernels(std::exchange(*sides[0][0], nullptr),
                                    std::exchange(*sides[1][0], nullptr)));
  }
  std::erase(before.kernels, nullptr);
  std::erase(after.kernels, nullptr);
}

auto urgency_of(const KernelComparison& pair) {
  const bool lost = pair.before && pair.after && pair.has_uneven_gaps() &&
                    pair.after->gaps.size() >= pair.before->gaps.size();
  const bool worse =
      pair.speedup ? pair[Metric::Time].trend == Trend::Worse : pair.has(Trend::Worse);
  const int group = lost || worse ? 0 : !pair.before ? 1 : !pair.after ? 2 : pair.differs() ? 3 : 4;
  const FigureChange& score = pair[Metric::Score];
  const double gain = score.after.value.value_or(0) - score.before.value.value_or(0);
  return std::tuple(group, gain, pair.kernel().range, pair.kernel().name);
}

// The question that a finding answers.
Aspect aspect_of(const Finding& finding) {
  const RuleInfo* rule = find_rule(finding.rule);
  if (!rule || !rule->correctness) return Aspect::Costs;
  if (rule->fix.starts_kernel) return Aspect::Launches;
  return rule->category == RuleCategory::Memory ? Aspect::Bounds : Aspect::Races;
}

std::string with_commas(double number) {
  std::string digits = fmt::format("{:.0f}", number);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

}  // namespace

Figure figure_of(const KernelReport& kernel, Metric metric) {
  if (is_skipped(kernel) || kernel.launches.empty()) return {};
  switch (metric) {
    case Metric::Score: return score_of(kernel);
    case Metric::Time: return time_of(kernel);
    case Metric::Occupancy: return worst_launch(kernel, occupancy_of, std::less());
    case Metric::Registers: return worst_launch(kernel, registers_of, std::greater());
    case Metric::SharedBytes: return worst_launch(kernel, shared_bytes_of, std::greater());
    case Metric::Sectors: return traffic_of(kernel, MemorySpace::Global).total();
    case Metric::SectorExcess: return traffic_of(kernel, MemorySpace::Global).excess();
    case Metric::Wavefronts: return traffic_of(kernel, MemorySpace::Shared).total();
    case Metric::WavefrontExcess: return traffic_of(kernel, MemorySpace::Shared).excess();
  }
  return {};
}

std::string describe_figure(const Figure& figure, Metric metric) {
  if (figure.at_least) return "at least " + with_commas(*figure.at_least);
  if (!figure.value) return "unknown";
  if (metric == Metric::Time) return format_duration(*figure.value);
  if (metric == Metric::Occupancy) return format_number(*figure.value) + "%";
  if (metric == Metric::SectorExcess || metric == Metric::WavefrontExcess) {
    return fmt::format("{}x", *figure.value);
  }
  return with_commas(*figure.value);
}

bool KernelComparison::has(Trend trend) const {
  return std::ranges::count(figures, trend, &FigureChange::trend) > 0;
}

void Verdict::add(Trend trend) {
  better |= trend == Trend::Better;
  worse |= trend == Trend::Worse;
  changed |= trend == Trend::Changed;
  unknown |= trend == Trend::Unknown;
}

// What became unknown may hide a loss, so it rules out "better". What always was unknown only rules
// out "same".
std::string_view Verdict::word() const {
  if (broken) return "worse";
  if (uneven) return "unknown";
  if (worse) return better && !unknown ? "mixed" : "worse";
  if (unknown) return "unknown";
  if (better) return "better";
  return blind ? "unknown" : changed ? "changed" : "same";
}

// Each instruction or call that is not understood may hide anything, so those are counted.
bool KernelComparison::has_uneven_gaps() const {
  const auto kinds_of = [](const KernelReport* kernel) {
    std::map<GapKind, int> kinds;
    for (const Gap& gap : kernel->gaps) {
      int& count = kinds[gap.kind];
      count = info_of(gap.kind).status == KernelStatus::Analyzed ? 1 : count + 1;
    }
    return kinds;
  };
  if (!before || !after) return after && std::ranges::any_of(after->gaps, forbids_grade);
  return kinds_of(before) != kinds_of(after);
}

void KernelComparison::add_to(Verdict& verdict) const {
  verdict.uneven |= has_uneven_gaps();
  verdict.broken |= results && results->state == ResultState::Different;
  if (!before || !after) return verdict.add(Trend::Changed);
  for (const FigureChange& change : figures) {
    if (change.before.value || change.after.value) {
      const bool explains =
          speedup && change.metric != Metric::Time && change.trend < Trend::Changed;
      verdict.add(explains ? Trend::Changed : change.trend);
    } else {
      verdict.blind = true;
    }
  }
}

bool is_hidden(const Finding& finding, const Report& after,
               const std::vector<KernelComparison>& pairs) {
  const Aspect aspect = aspect_of(finding);
  const auto open = [&](const KernelReport& kernel) {
    return std::ranges::count_if(kernel.gaps, [&](const Gap& gap) { return gap.touches(aspect); });
  };
  const auto is_lost = [&](const std::string& file) {
    return std::ranges::any_of(after.gaps, [&](const Gap& gap) {
      return gap.range.file == file && gap.kind <= GapKind::FileFailed;
    });
  };
  const auto is_same = [&](const Finding& own) {
    return own.rule == finding.rule && own.range == finding.range;
  };
  return is_lost(finding.range.file) ||
         std::ranges::any_of(pairs, [&](const KernelComparison& pair) {
           if (!pair.before || std::ranges::none_of(pair.before->findings, is_same)) return false;
           if (!pair.after) return is_lost(pair.before->range.file);
           const auto ran = [](const LaunchReport& launch) { return launch.roofline.has_value(); };
           return open(*pair.after) > open(*pair.before) ||
                  (open(*pair.after) > 0 && pair.after->status != KernelStatus::Analyzed) ||
                  (aspect != Aspect::Launches && std::ranges::none_of(pair.after->launches, ran));
         });
}

bool KernelComparison::differs() const {
  if (!before || !after || has_uneven_gaps() ||
      (results && results->state == ResultState::Different))
    return true;
  return std::ranges::any_of(figures, [](const FigureChange& change) {
    return change.before.value != change.after.value ||
           change.before.at_least != change.after.at_least;
  });
}

KernelComparison compare_kernels(const KernelReport* before, const KernelReport* after) {
  KernelComparison pair{.before = before,
                        .after = after,
                        .same_stand_ins = !before || !after || same_stand_ins(*before, *after)};
  for (const auto& [metric, name] : protocol::spellings<Metric>()) {
    FigureChange change{metric, before ? figure_of(*before, metric) : Figure{},
                        after ? figure_of(*after, metric) : Figure{}};
    change.trend = trend_of(change, pair.same_stand_ins);
    pair.figures.push_back(change);
  }
  // Traffic that moves between global and shared memory, as in tiling, is judged by the global.
  Trend& wavefronts = pair.figures[static_cast<int>(Metric::Wavefronts)].trend;
  const auto [first, second] = std::minmax({wavefronts, pair[Metric::Sectors].trend});
  if (first == Trend::Worse && second == Trend::Better) wavefronts = Trend::Changed;
  if (before && after && pair.same_stand_ins) {
    pair.speedup = speedup_of(*before, *after);
    pair.covers_less = pair.speedup && covers_less(coverage_of(*after), coverage_of(*before));
  }
  pair.figures[static_cast<int>(Metric::Time)].trend = time_trend(pair);
  return pair;
}

std::vector<KernelComparison> compare_reports(const Report& before, const Report& after,
                                              std::string_view before_folder,
                                              std::string_view after_folder) {
  Unpaired earlier(before, before_folder);
  Unpaired later(after, after_folder);
  std::vector<KernelComparison> pairs;
  for (const PairingRound& round : kRounds) pair_up(round, earlier, later, pairs);
  for (const KernelReport* gone : earlier.kernels) pairs.push_back(compare_kernels(gone, nullptr));
  for (const KernelReport* added : later.kernels) pairs.push_back(compare_kernels(nullptr, added));
  std::ranges::stable_sort(pairs, {}, urgency_of);
  return pairs;
}

}  // namespace warpsight
