#include "server/render/kernel_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "protocol/spelling.h"

namespace warpsight {
namespace {

constexpr int kNameWidth = 48;

std::string percent(std::optional<int> value) {
  return value ? fmt::format("{}%", *value) : "unknown";
}

std::string size_text(const Size& size) {
  const auto* number = std::get_if<int64_t>(&size);
  return number ? std::to_string(*number) : printable(std::get<std::string>(size));
}

std::string shape_text(const std::array<Size, 3>& shape) {
  size_t used = shape.size();
  while (used > 1 && shape[used - 1] == Size(int64_t{1})) --used;
  std::vector<std::string> extents;
  extents.reserve(used);
  for (size_t axis = 0; axis < used; ++axis) extents.push_back(size_text(shape[axis]));
  return used == 1 ? extents[0] : "(" + joined(extents) + ")";
}

// Of several launches, a row shows the lowest occupancy and the longest time.
std::vector<std::string> table_row(const KernelReport& kernel) {
  const Occupancy* lowest = nullptr;
  const Prediction* longest = longest_prediction(kernel);
  for (const LaunchReport& launch : kernel.launches) {
    if (launch.occupancy && (!lowest || launch.occupancy->percent < lowest->percent)) {
      lowest = &*launch.occupancy;
    }
  }
  std::string occupancy = lowest ? format_number(lowest->percent) + "%" : "unknown";
  if (lowest && lowest->percent < 100) occupancy += " (" + in_words(joined(lowest->limiters)) + ")";

  const bool assumed = std::ranges::all_of(kernel.launches, [](const LaunchReport& launch) {
    return launch.origin == LaunchOrigin::Assumed;
  });
  const bool stand_ins = std::ranges::any_of(
      kernel.launches, [](const LaunchReport& launch) { return !launch.assumptions.empty(); });
  return {shortened(printable(short_name(kernel.name)), kNameWidth),
          longest ? format_duration(longest->ns) : "unknown",
          longest ? std::string(name_of(longest->bottleneck)) : "",
          describe_score(kernel.score),
          occupancy,
          percent(kernel.score.coalescing),
          assumed     ? "launch"
          : stand_ins ? "sizes"
                      : ""};
}

std::string launch_details(const LaunchReport& launch, const TextStyle& style) {
  const bool in_source = launch.origin == LaunchOrigin::Source;
  std::string out = fmt::format(
      "  {} ({})\n    {}, {} of shared memory\n", describe_shape(launch),
      in_source ? style.place(launch.range) : std::string(protocol::spelling(launch.origin)),
      describe_registers(launch.registers), describe_shared(launch));
  if (const auto& predicted = launch.predicted) {
    out += fmt::format("    predicted {}\n", describe_prediction(*predicted));
    if (!predicted->lines.empty())
      out += fmt::format("    time by line: {}\n", describe_lines(*predicted, ""));
  }
  if (const auto& occupancy = launch.occupancy) {
    out += fmt::format("    occupancy {}{}\n", describe_occupancy(*occupancy),
                       occupancy->cliff ? "; " + printable(*occupancy->cliff) : "");
  }
  if (launch.roofline) out += fmt::format("    {}\n", describe_roofline(*launch.roofline));
  if (!launch.assumptions.empty()) {
    out += fmt::format("    assumed: {}\n", printable(joined(launch.assumptions, "; ")));
  }
  for (const std::string& unchecked : launch.unchecked) {
    out += fmt::format("    not checked: {}\n", printable(unchecked));
  }
  return out;
}

std::string kernel_heading(const KernelReport& kernel, const TextStyle& style) {
  return fmt::format("{} ({})", style.paint(Ink::Bold, printable(kernel.name)),
                     style.place(kernel.range));
}

}  // namespace

std::string render_kernel_table(const Report& report, const TextStyle& style) {
  std::vector<std::vector<std::string>> rows{{"kernel", "time on " + printable(report.gpu),
                                              "bound by", "score", "occupancy", "coalescing",
                                              "assumed"}};
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.status != KernelStatus::Skipped) rows.push_back(table_row(kernel));
  }
  return rows.size() > 1 ? render_table(rows, style) : "";
}

std::string render_kernel_details(const KernelReport& kernel, const TextStyle& style) {
  std::string out = kernel_heading(kernel, style) + "\n";
  if (const auto& complexity = kernel.complexity) {
    out += fmt::format("  {}, cyclomatic complexity {}, loop depth {}\n",
                       format_count(complexity->instructions, "instruction"),
                       complexity->cyclomatic, complexity->loop_depth);
  }
  if (!kernel.score.left_out.empty()) {
    out += fmt::format("  left out of the score: {}\n", printable(joined(kernel.score.left_out)));
  }
  for (const Gap& gap : kernel.gaps) {
    out += fmt::format("  gap at {}: {}\n", style.place(gap.range), printable(describe(gap)));
  }
  for (const LaunchReport& launch : kernel.launches) out += launch_details(launch, style);
  return out;
}

std::string render_bsgs(const Report& report, const TextStyle& style) {
  std::string out;
  for (const KernelReport& kernel : report.kernels) {
    if (!kernel.bsgs) continue;
    const BsgsReport& bsgs = *kernel.bsgs;
    out += fmt::format("  {}: {}, score {}\n", kernel_heading(kernel, style), in_words(bsgs.role),
                       bsgs.score);
    out += fmt::format("    table: {}, against {} of L2\n",
                       bsgs.table_bytes ? format_bytes(*bsgs.table_bytes) : "of unknown size",
                       format_bytes(bsgs.l2_bytes));
    out += fmt::format("    probes a step: {}\n",
                       bsgs.probes_per_step ? format_number(*bsgs.probes_per_step) : "unknown");
    out += fmt::format("    limbs in local memory: {}\n", format_bytes(bsgs.local_limb_bytes));
    out += fmt::format("    recognised by: {}\n", printable(joined(bsgs.evidence, "; ")));
    for (const std::string& advice : bsgs.advice) {
      out += fmt::format("    advice: {}\n", printable(advice));
    }
  }
  return out.empty() ? out
                     : style.paint(Ink::Bold, "Baby-step giant-step (BSGS) search") + "\n" + out;
}

std::string in_words(std::string identifier) {
  std::ranges::replace(identifier, '_', ' ');
  return printable(identifier);
}

const LaunchReport* measured_launch(const KernelReport& kernel) {
  const auto& launches = kernel.launches;
  if (std::ranges::count(launches, LaunchOrigin::Profile, &LaunchReport::origin) == 1) {
    return &*std::ranges::find(launches, LaunchOrigin::Profile, &LaunchReport::origin);
  }
  return launches.size() == 1 ? &launches.front() : nullptr;
}

std::string describe_shape(const LaunchReport& launch) {
  return fmt::format("<<<{}, {}>>>", shape_text(launch.grid), shape_text(launch.block));
}

std::string describe_shared(const LaunchReport& launch) {
  const auto* bytes = std::get_if<int64_t>(&launch.shared_bytes);
  return bytes ? format_bytes(*bytes) : size_text(launch.shared_bytes) + " bytes";
}

std::string describe_registers(const Registers& registers) {
  const std::string range = registers.low == registers.high
                                ? ""
                                : fmt::format(", {} to {}", registers.low, registers.high);
  return fmt::format("{} ({}{})", format_count(registers.value, "register"),
                     protocol::spelling(registers.evidence), range);
}

std::string describe_roofline(const Roofline& roofline) {
  const std::string intensity =
      roofline.intensity ? fmt::format(", {:.3g} a byte", *roofline.intensity) : "";
  return fmt::format("{} moved, {}{}; at least {} on {}, bound by {} ({})",
                     format_bytes(roofline.bytes_moved),
                     format_count(roofline.operations, "operation"), intensity,
                     format_duration(roofline.floor_ns), printable(roofline.gpu),
                     in_words(roofline.bottleneck), protocol::spelling(roofline.evidence));
}

std::string describe_time(const Prediction& predicted) {
  return fmt::format("{}, bound by {}", format_duration(predicted.ns),
                     name_of(predicted.bottleneck));
}

std::string describe_prediction(const Prediction& predicted) {
  return fmt::format(
      "{} ({} to {}) on {}, bound by {}{} ({})", format_duration(predicted.ns),
      format_duration(predicted.low_ns), format_duration(predicted.high_ns),
      printable(predicted.gpu), name_of(predicted.bottleneck),
      predicted.spill_bytes > 0 ? ", with " + format_bytes(predicted.spill_bytes) + " spilled" : "",
      protocol::spelling(predicted.evidence));
}

std::string describe_lines(const Prediction& predicted, const std::string& file) {
  constexpr size_t kMostLines = 4;
  std::vector<std::string> parts;
  for (const LineTime& line :
       std::span(predicted.lines).first(std::min(predicted.lines.size(), kMostLines))) {
    parts.push_back(fmt::format(
        "{}{} {:.0f}%",
        line.file == file ? "line " : printable(line.file.substr(line.file.rfind('/') + 1)) + ":",
        line.line, 100 * line.share));
  }
  return joined(parts);
}

std::string describe_against(const AgainstPrediction& against) {
  return fmt::format("{} measured and {} ({} to {}) predicted, on {}",
                     format_duration(against.measured_ns), format_duration(against.predicted_ns),
                     format_duration(against.low_ns), format_duration(against.high_ns),
                     printable(against.gpu));
}

std::string describe_saving(const Finding& finding) {
  return finding.saving_ns > 0 ? "about " + format_duration(*finding.saving_ns) + " a launch" : "";
}

std::string describe_occupancy(const Occupancy& occupancy) {
  return fmt::format("{}% ({} an SM, limited by {})", format_number(occupancy.percent),
                     format_count(occupancy.blocks_per_sm, "block"),
                     in_words(joined(occupancy.limiters, " and ")));
}

std::string describe_score(const Score& score) {
  if (!score.overall && score.low && score.high)
    return fmt::format("{} to {}{}", *score.low, *score.high,
                       score.grade ? " " + *score.grade : "");
  if (!score.overall) return "unknown";
  return fmt::format("{} {}", *score.overall, score.grade.value_or(""));
}

}  // namespace warpsight
