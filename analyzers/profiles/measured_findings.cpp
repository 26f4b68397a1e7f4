// A profile does not record a kernel's arguments, so totals differ from ours where the sizes do.
// What we compare is the cost against the ideal.

#include "analyzers/profiles/measured_findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "analyzers/model/units.h"
#include "analyzers/profiles/counters.h"

namespace warpsight {
namespace {

constexpr int kNearbyLines = 3;  // compilers disagree on the line within a long statement

// Cost over ideal. A shifted read takes five sectors for four, and is no finding.
constexpr double kCleanRatio = 1.25;
constexpr double kWastefulRatio = 2;
constexpr double kAgreement = 1.25;  // between the measured ratio and ours

// A line's waste, as a share of the kernel's cost in that memory.
constexpr double kHintShare = 0.02;
constexpr double kWarningShare = 0.2;

double ratio(int64_t a, int64_t b) {
  return static_cast<double>(a) / static_cast<double>(std::max<int64_t>(b, 1));
}

bool is_on(const SourceRange& range, const std::string& file, int line) {
  return range.line == line && range.file == file;
}

template <class Visit>
void for_each_access(const KernelReport& kernel, const AccessCounters& counters, Visit visit) {
  for (const LaunchReport& launch : kernel.launches) {
    for (const AccessReport& access : launch.accesses) {
      if (access.space == counters.space && access.kind == counters.kind) visit(access);
    }
  }
}

SourceLine site_of(const std::vector<SourceLine>& frames, const AccessCounters& counters,
                   const KernelReport& kernel) {
  SourceLine site = frames.front();
  std::pair<int, int> best = {0, -kNearbyLines - 1};
  for_each_access(kernel, counters, [&](const AccessReport& access) {
    int shared_frames = 0;
    int distance = kNearbyLines + 1;
    for (const SourceLine& frame : frames) {
      shared_frames += std::ranges::any_of(access.frames, [&](const SourceRange& own) {
        return is_on(own, frame.file, frame.line);
      });
      if (frame.file == access.range.file) {
        distance = std::min(distance, std::abs(frame.line - access.range.line));
      }
    }
    const std::pair rank(distance == 0 ? shared_frames + 1 : 0, -distance);
    if (rank <= best) return;
    best = rank;
    site = {access.range.file, access.range.line};
  });
  return site;
}

// What we predicted for one kind of access on one line.
struct Prediction {
  std::vector<SourceRange> ranges;
  const AccessReport* suspect = nullptr;  // the likeliest cause of any waste
  bool is_known = true;
  int64_t cost = 0;
  int64_t ideal = 0;
};

Prediction prediction_for(const MeasuredLine& line, const AccessCounters& counters,
                          const KernelReport& kernel) {
  Prediction prediction;
  const auto suspicion = [](const AccessReport& access) {
    return access.cost && access.ideal ? ratio(*access.cost, *access.ideal) : kWastefulRatio;
  };
  for_each_access(kernel, counters, [&](const AccessReport& access) {
    if (!is_on(access.range, line.file, line.line)) return;
    prediction.ranges.push_back(access.range);
    prediction.is_known &= access.cost && access.ideal;
    add(prediction.cost, access.cost.value_or(0));
    add(prediction.ideal, access.ideal.value_or(0));
    if (!prediction.suspect || suspicion(access) > suspicion(*prediction.suspect)) {
      prediction.suspect = &access;
    }
  });
  return prediction;
}

std::string describe(const AccessCounters& counters) {
  return fmt::format("{} {} a request where {} would do",
                     format_number(ratio(counters.cost, counters.requests)),
                     counters.space == MemorySpace::Shared ? "wavefronts" : "sectors",
                     format_number(ratio(counters.ideal, counters.requests)));
}

std::string_view rule_for(MemorySpace space) {
  return space == MemorySpace::Shared ? "bank-conflict" : "uncoalesced-access";
}

Finding new_finding(const MeasuredLine& line, const AccessCounters& counters,
                    const Prediction& prediction, double share) {
  const std::string_view verb = counters.kind == AccessKind::Load    ? "reading"
                                : counters.kind == AccessKind::Store ? "writing"
                                                                     : "updating";
  const bool shared = counters.space == MemorySpace::Shared;
  const bool is_one_access =
      prediction.suspect && std::ranges::count(prediction.ranges, prediction.suspect->range) ==
                                std::ssize(prediction.ranges);
  const std::string what = is_one_access ? fmt::format("`{}`", prediction.suspect->text)
                           : shared      ? "shared memory on this line"
                                         : "global memory on this line";
  const char* remedy =
      shared ? "pad or swizzle the array" : "let neighbouring threads use neighbouring elements";
  return {
      .rule = std::string(rule_for(counters.space)),
      .severity = share >= kWarningShare ? Severity::Warning : Severity::Hint,
      .range = prediction.suspect ? prediction.suspect->range
                                  : SourceRange{line.file, line.line, 1, line.line + 1, 1},
      .message = fmt::format("{} {} was measured at {}: {}", verb, what, describe(counters),
                             fmt::format("{}; {}",
                                         shared ? "threads of a warp meet in one bank"
                                                : "the threads of a warp reach far apart",
                                         remedy)),
      .evidence = Evidence::Measured,
      .waste = share,
      .remedy = remedy,
  };
}

void judge(const MeasuredLine& line, const AccessCounters& counters, int64_t kernel_cost,
           KernelReport& kernel) {
  const Prediction prediction = prediction_for(line, counters, kernel);
  const auto concerns = [&](const Finding& finding) {
    return finding.rule == rule_for(counters.space) &&
           std::ranges::count(prediction.ranges, finding.range) > 0;
  };
  const double measured = ratio(counters.cost, counters.ideal);
  const double predicted = ratio(prediction.cost, prediction.ideal);
  const bool foreseen = prediction.suspect && prediction.is_known &&
                        measured <= predicted * kAgreement && predicted <= measured * kAgreement;
  const double share = ratio(counters.cost - counters.ideal, kernel_cost);

  if (measured <= kCleanRatio && !foreseen) {
    std::erase_if(kernel.findings, concerns);
    return;
  }

  bool reported = false;
  for (Finding& finding : kernel.findings) {
    if (!concerns(finding)) continue;
    reported = true;
    if (finding.evidence == Evidence::Measured) continue;
    finding.message += fmt::format("; measured on this line: {}", describe(counters));
    finding.evidence = Evidence::Measured;
    finding.assumptions.clear();
    finding.arguments.clear();
    if (foreseen) continue;
    finding.waste = share;
    finding.severity =
        measured >= kWastefulRatio && share >= kWarningShare ? Severity::Warning : Severity::Hint;
  }
  // Where we foresaw the counts and said nothing, the rule had its reasons.
  if (!reported && !foreseen && measured >= kWastefulRatio && share >= kHintShare) {
    Finding finding = new_finding(line, counters, prediction, share);
    finding.kernel = kernel.name;
    kernel.findings.push_back(std::move(finding));
  }
}

}  // namespace

std::vector<MeasuredLine> place_counters(std::span<const LineCounters> lines,
                                         const KernelReport& kernel) {
  std::map<SourceLine, Counters> by_line;
  for (const LineCounters& line : lines) {
    Counters rest = line.counters;
    for (const AccessCounters& access : std::exchange(rest.accesses, {})) {
      add(by_line[site_of(line.frames, access, kernel)], Counters{.accesses = {access}});
    }
    add(by_line[line.frames.front()], rest);
  }
  std::vector<MeasuredLine> placed;
  placed.reserve(by_line.size());
  for (auto& [place, counters] : by_line) {
    placed.push_back({std::move(counters), place.file, place.line});
  }
  return placed;
}

void apply_counters(std::span<const MeasuredLine> lines, KernelReport& kernel) {
  std::map<MemorySpace, int64_t> kernel_cost;
  for (const MeasuredLine& line : lines) {
    for (const AccessCounters& access : line.accesses) add(kernel_cost[access.space], access.cost);
  }
  for (const MeasuredLine& line : lines) {
    for (const AccessCounters& access : line.accesses) {
      judge(line, access, kernel_cost[access.space], kernel);
    }
  }
}

}  // namespace warpsight
