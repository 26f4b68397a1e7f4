#include "server/lsp/hover.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "protocol/spelling.h"
#include "server/lsp/access_sites.h"
#include "server/lsp/kernel_summary.h"
#include "server/lsp/lane_text.h"
#include "server/render/escape.h"
#include "server/render/kernel_text.h"
#include "server/render/pictures.h"
#include "server/workspace/check/gap_summary.h"
#include "server/workspace/check/queries.h"

namespace warpsight {
namespace {

using protocol::spelling;

constexpr size_t kMostLaunches = 3;
constexpr size_t kMostInstantiations = 8;
constexpr int kCodeWidth = 80;

std::string code(std::string_view text) {
  return markdown_code(shortened(printable(text), kCodeWidth));
}

std::string item(std::string_view name, std::string_view text) {
  return fmt::format("- {}: {}\n", name, markdown_message(text));
}

std::string items(std::string_view name, const std::vector<std::string>& texts) {
  return texts.empty() ? "" : item(name, joined(texts, "; "));
}

std::string and_more(size_t count, size_t shown) {
  return count > shown ? fmt::format("\nAnd {} more.\n", count - shown) : "";
}

std::string each_of(int64_t total, int64_t requests) {
  return format_number(static_cast<double>(total) / static_cast<double>(requests));
}

// `uses` are of one kind, the most wasteful first.
std::string describe_access(const Report& report, const SourceRange& site,
                            const std::vector<AccessUse>& uses) {
  const AccessUse& worst = uses.front();
  const AccessReport& access = *worst.access;
  std::string out =
      fmt::format("{} {} {} of {} a lane\n\n", code(access.text), spelling(access.space),
                  spelling(access.kind), format_bytes(access.bytes));
  const std::string_view unit = cost_unit(access.space);
  if (!access.cost || !access.ideal) {
    out += item("Cost", "unknown: " + access.reason.value_or("no reason given"));
  } else if (access.requests == 0) {
    out += item("Cost", "none: it never runs under this launch");
  } else {
    const std::string cost = each_of(*access.cost, access.requests);
    out += fmt::format("- Cost: **{} {}{}** a request, ideal {}; {} a launch\n", cost, unit,
                       cost == "1" ? "" : "s", each_of(*access.ideal, access.requests),
                       format_count(access.requests, "request"));
  }
  const AccessCounters* counted = counters_of(report, worst, site);
  if (counted) {
    out += item("Measured on this line",
                fmt::format("{} a request, ideal {}", each_of(counted->cost, counted->requests),
                            each_of(counted->ideal, counted->requests)));
  }
  if (access.lanes) out += item("Lanes", describe_lanes(access));
  out += fmt::format("- Evidence: {}, under {}\n",
                     spelling(counted ? Evidence::Measured : access.evidence),
                     code(describe_shape(*worst.launch)));
  if (!counted) out += items("Assumed", worst.launch->assumptions);
  if (uses.size() > 1) {
    out += fmt::format("- The worst of {} uses, in {}\n", uses.size(),
                       code(short_name(report.kernels[worst.kernel].name)));
  }
  const std::string table = access.lanes ? tabulate_lanes(access) : "";
  if (!table.empty()) out += "\n```text\n" + table + "```\n";
  return out;
}

std::string describe_accesses(const Report& report, const SourceRange& site,
                              const std::vector<AccessUse>& uses) {
  std::map<std::pair<AccessKind, MemorySpace>, std::vector<AccessUse>> kinds;
  for (const AccessUse& use : uses) kinds[{use.access->kind, use.access->space}].push_back(use);
  std::vector<std::string> sections;
  sections.reserve(kinds.size());
  for (const auto& kind : kinds) sections.push_back(describe_access(report, site, kind.second));
  return joined(sections, "\n");
}

std::string launch_items(const LaunchReport& launch) {
  std::string out;
  if (const auto& predicted = launch.predicted) {
    out += item("Time", describe_prediction(*predicted));
    if (!predicted->lines.empty())
      out += item("Time by line", describe_lines(*predicted, launch.range.file));
  }
  out +=
      item("Resources", fmt::format("{}, {} of shared memory", describe_registers(launch.registers),
                                    describe_shared(launch)));
  if (const auto& occupancy = launch.occupancy) {
    out += item("Occupancy", describe_occupancy(*occupancy) +
                                 (occupancy->cliff ? "; " + *occupancy->cliff : ""));
  }
  if (launch.roofline) out += item("Roofline", describe_roofline(*launch.roofline));
  return out + items("Assumed", launch.assumptions) + items("Not checked", launch.unchecked);
}

std::string measured_items(const Report& report, size_t index) {
  const Measured* measured = measured_of(report, index);
  if (!measured) return "";
  std::string out = item("Measured", summarize_time(report, std::array{index}));
  if (measured->total_ns > 0 && measured->launches > 0) {
    out += item("One launch",
                measured->against
                    ? describe_against(*measured->against)
                    : format_duration(1.0 * measured->total_ns / measured->launches) + " measured");
  }
  if (const auto& bandwidth = measured->bandwidth) {
    out += item("DRAM bandwidth",
                fmt::format("{} of the peak ({})", describe_percent(bandwidth->percent),
                            spelling(bandwidth->evidence)));
  }
  return out;
}

std::string origin_of(const LaunchReport& launch) {
  switch (launch.origin) {
    case LaunchOrigin::Source:
      return fmt::format("at {}:{}", markdown_text(files::name(launch.range.file)),
                         launch.range.line);
    case LaunchOrigin::Profile: return "from a profile";
    case LaunchOrigin::User: return "from the settings";
    case LaunchOrigin::Assumed: break;
  }
  return "assumed";
}

// The worst in full, and the others in a line each.
std::string describe_kernels(const Report& report, std::vector<size_t> kernels) {
  std::ranges::stable_sort(kernels, {},
                           [&](size_t index) { return rank_of(report, report.kernels[index]); });
  const KernelReport& kernel = report.kernels[kernels.front()];
  std::string out = fmt::format("Kernel {} on {}\n\n", code(kernel.name), report.arch);
  if (kernel.status != KernelStatus::Analyzed) {
    out += item(is_skipped(kernel) ? "Not analysed" : "Partly analysed", reason_of(kernel));
  }
  if (const Prediction* longest = longest_prediction(kernel))
    out += item("Predicted", describe_time(*longest));
  if (!is_skipped(kernel)) out += item("Score", describe_score(kernel.score));
  for (const GapGroup& group : group_gaps(std::array{&kernel})) {
    if (group.is_each_reason) continue;
    out += item(fmt::format("Gap on line {}", group.example->range.line), describe(*group.example));
  }
  out += items("Takes for granted that", kernel.preconditions);
  out += items("Left out of the score", kernel.score.left_out);
  out += measured_items(report, kernels.front());
  for (size_t i = 0; i < std::min(kernel.launches.size(), kMostLaunches); ++i) {
    const LaunchReport& launch = kernel.launches[i];
    out += fmt::format("\nLaunch {} {}\n\n{}", code(describe_shape(launch)), origin_of(launch),
                       launch_items(launch));
  }
  out += and_more(kernel.launches.size(), kMostLaunches);
  if (kernels.size() == 1) return out;

  out += fmt::format("\n{} instantiations\n\n", kernels.size());
  for (size_t i = 0; i < std::min(kernels.size(), kMostInstantiations); ++i) {
    out += item(code(short_name(report.kernels[kernels[i]].name)),
                summarize_kernels(report, std::array{kernels[i]}));
  }
  return out + and_more(kernels.size(), kMostInstantiations);
}

std::string describe_launches(const Report& report, const SourceRange& place) {
  std::string out;
  size_t count = 0;
  for (size_t index = 0; index < report.kernels.size(); ++index) {
    const KernelReport& kernel = report.kernels[index];
    for (const LaunchReport& launch : kernel.launches) {
      if (launch.range != place || ++count > kMostLaunches) continue;
      out += fmt::format("{}Launch {} on {}{}\n\n{}{}", out.empty() ? "" : "\n",
                         code(short_name(kernel.name) + describe_shape(launch)), report.arch,
                         launch.origin == LaunchOrigin::Source ? "" : ", " + origin_of(launch),
                         launch_items(launch),
                         &launch == measured_launch(kernel) ? measured_items(report, index) : "");
    }
  }
  return out + and_more(count, kMostLaunches);
}

std::string describe_operations(const Report& report, const SourceRange& place) {
  constexpr std::array kVerbs{"allocates", "frees", "copies", "sets"};
  std::vector<std::string> lines;
  for (const MemoryOperation& operation : report.memory_operations) {
    if (operation.range != place) continue;
    std::string line = fmt::format(
        "{} {} {}", code(operation.function), kVerbs[static_cast<size_t>(operation.kind)],
        operation.bytes ? "**" + format_bytes(*operation.bytes) + "**" : "memory of unknown size");
    if (operation.direction == CopyDirection::Default) {
      line += ", in the direction that its pointers give";
    } else if (operation.direction) {
      line += " from " + in_words(std::string(spelling(*operation.direction)));
    }
    lines.push_back(line + (operation.async ? ", asynchronously.\n" : ".\n"));
  }
  const size_t count = lines.size();
  lines.resize(std::min(count, kMostLaunches));
  return joined(lines, "\n") + and_more(count, kMostLaunches);
}

// Of the ranges that hold a place, finds the one that starts last, and then ends first.
class Innermost {
 public:
  explicit Innermost(const SourceRange& place) : place_(place) {}

  bool offer(const SourceRange& range) {
    const auto start = [](const SourceRange& of) { return std::pair(of.line, of.column); };
    const auto end = [](const SourceRange& of) { return std::pair(of.end_line, of.end_column); };
    if (range.file != place_.file || start(place_) < start(range) || start(place_) >= end(range) ||
        (best_ && std::pair(start(range), end(*best_)) <= std::pair(start(*best_), end(range)))) {
      return false;
    }
    best_ = &range;
    return true;
  }

  const SourceRange* best() const { return best_; }

 private:
  const SourceRange& place_;
  const SourceRange* best_ = nullptr;
};

}  // namespace

std::optional<HoverText> hover_at(const Report& report, const SourceRange& place) {
  enum class Subject { Kernel, Launch, Operation, Access };
  Innermost innermost(place);
  Subject subject = Subject::Kernel;
  // Kernels come first: an assumed launch has its kernel's range.
  for (const KernelReport& kernel : report.kernels) innermost.offer(kernel.range);
  for (const KernelReport& kernel : report.kernels) {
    for (const LaunchReport& launch : kernel.launches) {
      if (innermost.offer(launch.range)) subject = Subject::Launch;
    }
  }
  for (const MemoryOperation& operation : report.memory_operations) {
    if (innermost.offer(operation.range)) subject = Subject::Operation;
  }
  const auto sites = access_sites(report, place.file);
  for (const auto& site : sites) {
    if (innermost.offer(site.first)) subject = Subject::Access;
  }
  if (!innermost.best()) return std::nullopt;

  const SourceRange& range = *innermost.best();
  switch (subject) {
    case Subject::Access:
      return HoverText{range, describe_accesses(report, range, sites.at(range))};
    case Subject::Operation: return HoverText{range, describe_operations(report, range)};
    case Subject::Launch: return HoverText{range, describe_launches(report, range)};
    case Subject::Kernel: break;
  }
  std::vector<size_t> kernels;
  for (size_t index = 0; index < report.kernels.size(); ++index) {
    if (report.kernels[index].range == range) kernels.push_back(index);
  }
  return HoverText{range, describe_kernels(report, std::move(kernels))};
}

}  // namespace warpsight
