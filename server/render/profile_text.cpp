#include "server/render/profile_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "analyzers/profiles/counters.h"
#include "protocol/spelling.h"

namespace warpsight {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr int kNameWidth = 72;

// Past these, the rest waits for --verbose.
constexpr size_t kMaxRowsInCheck = 12;
constexpr size_t kMaxRowsInSummary = 40;

std::string name_cell(const std::string& name, const TextStyle& style) {
  return style.verbose ? printable(name) : shortened(printable(short_name(name)), kNameWidth);
}

std::string duration(int64_t total_ns, int64_t launches = 1) {
  return format_duration(static_cast<double>(total_ns) / static_cast<double>(launches));
}

std::string mean(const std::optional<Timing>& timing) {
  if (!timing || timing->launches == 0) return "";
  return timing->percent ? duration(timing->total_ns, timing->launches) : "not timed";
}

// Name, time, share, launches and mean.
std::vector<std::string> timing_row(const std::string& name, const Timing& timing,
                                    const TextStyle& style) {
  return {name_cell(name, style), timing.percent ? duration(timing.total_ns) : "",
          timing.percent ? describe_percent(*timing.percent) : "",
          timing.launches > 0 ? std::to_string(timing.launches) : "", mean(timing)};
}

std::string left_out(size_t total, size_t shown) {
  return total > shown
             ? fmt::format("... and {}; --verbose shows all\n",
                           format_count(static_cast<int64_t>(total - shown), "more kernel"))
             : "";
}

std::string describe_mix(InstructionMix mix) {
  double total = 0;
  for (const ClassCount& entry : mix) total += static_cast<double>(entry.count);
  std::ranges::sort(mix, std::greater(),
                    [](auto& entry) { return std::pair(entry.count, entry.kind); });
  std::vector<std::string> parts;
  for (const auto& [kind, count] : mix) {
    std::string name(protocol::spelling(kind));
    std::ranges::replace(name, '_', ' ');
    parts.push_back(name + " " + describe_percent(percent_of(static_cast<double>(count), total)));
  }
  return joined(parts);
}

// "shared load 32 (ideal 1)", for each request.
std::string describe_accesses(const std::vector<AccessCounters>& accesses) {
  std::vector<std::string> parts;
  for (const auto& [space, kind, requests, cost, ideal] : accesses) {
    const auto each = [&](int64_t total) {
      return format_number(static_cast<double>(total) /
                           static_cast<double>(std::max<int64_t>(requests, 1)));
    };
    parts.push_back(fmt::format("{} {} {} (ideal {})", protocol::spelling(space),
                                protocol::spelling(kind), each(cost), each(ideal)));
  }
  return joined(parts);
}

std::string optional_count(std::optional<int64_t> count) {
  return count ? std::to_string(*count) : "";
}

std::string indented(const std::string& text, std::string_view indent) {
  std::string out;
  for (const char c : text) {
    if (out.empty() || out.back() == '\n') out += indent;
    out += c;
  }
  return out;
}

std::string describe_size(const Dim3& size) {
  if (size[2] != 1) return fmt::format("({}, {}, {})", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("({}, {})", size[0], size[1]) : std::to_string(size[0]);
}

std::string describe_build(const CompiledResources& build) {
  std::vector<std::string> parts;
  if (build.registers) parts.push_back(format_count(*build.registers, "register"));
  for (const auto& [bytes, what] : {std::pair(build.static_shared_bytes, "shared"),
                                    {build.stack_bytes, "stack"},
                                    {build.spill_store_bytes, "spilled"}}) {
    if (bytes > 0) parts.push_back(fmt::format("{} {}", format_bytes(*bytes), what));
  }
  return (build.sm ? fmt::format("sm_{}: ", *build.sm) : "") + joined(parts);
}

std::string describe_source(const Profile& profile, const TextStyle& style) {
  std::vector<std::string> parts = {profile.format};
  if (!profile.device.name.empty()) parts.push_back(printable(profile.device.name));
  if (profile.device.sm && profile.kernels.front().launches > 0) {
    parts.push_back(fmt::format("sm_{}", *profile.device.sm));
  }
  return fmt::format("{}: {}\n", style.paint(Ink::Bold, style.path(profile.path)), joined(parts));
}

std::string summary_details(const KernelSummary& kernel, const TextStyle& style) {
  std::string out;
  if (!kernel.mix.empty()) out += fmt::format("instructions: {}\n", describe_mix(kernel.mix));
  Rows rows{{"line", "instructions", "samples", "cycles", "stalled", "cost a request"}};
  for (const auto& [frames, counters] : kernel.lines) {
    std::vector<std::string> chain;
    chain.reserve(frames.size());
    for (const auto& [file, line] : frames) {
      chain.push_back(
          fmt::format("{}:{}", printable(file.substr(file.find_last_of("/\\") + 1)), line));
    }
    rows.push_back({joined(chain, " in "), std::to_string(counters.instructions),
                    optional_count(counters.samples), optional_count(counters.latency_cycles),
                    optional_count(counters.stall_cycles), describe_accesses(counters.accesses)});
  }
  if (rows.size() > 1) out += render_table(rows, style);
  if (out.empty()) return out;
  return fmt::format("\n{}\n{}", style.paint(Ink::Bold, printable(kernel.name)),
                     indented(out, "  "));
}

}  // namespace

std::string render_measured_time(const Report& report, const TextStyle& style) {
  struct Entry {
    const std::string* name;
    const Timing* timing;
    const Measured* measured;  // null: unlinked
  };
  std::vector<Entry> entries;
  for (size_t i = 0; i < report.links.measured.size(); ++i) {
    const std::optional<Measured>& measured = report.links.measured[i];
    if (measured) entries.push_back({&report.kernels[i].name, &*measured, &*measured});
  }
  Timing unlinked;
  std::string ambiguous;
  for (const UnlinkedKernel& kernel : report.links.unlinked) {
    entries.push_back({&kernel.name, &kernel, nullptr});
    add(unlinked.launches, kernel.launches);
    add(unlinked.total_ns, kernel.total_ns);
    if (kernel.percent) unlinked.percent = unlinked.percent.value_or(0) + *kernel.percent;
    if (kernel.candidates.empty()) continue;
    std::vector<std::string> candidates;
    candidates.reserve(kernel.candidates.size());
    for (const auto& [name, range] : kernel.candidates) {
      candidates.push_back(fmt::format("{} ({})", name_cell(name, style), style.place(range)));
    }
    ambiguous += fmt::format("{} `{}` in the profile is ambiguous, and so unlinked: it may be {}\n",
                             style.paint(Ink::Cyan, "note:"), printable(kernel.name),
                             joined(candidates, " or "));
  }
  if (entries.empty()) return {};
  std::ranges::stable_sort(entries, std::greater(),
                           [](auto& entry) { return entry.timing->total_ns; });

  const size_t shown = style.verbose ? entries.size() : std::min(entries.size(), kMaxRowsInCheck);
  Rows rows{{"profiled kernel", "time", "share", "launches", "mean", "predicted",
             "of peak bandwidth", "note"}};
  for (const auto& [name, timing, measured] : std::span(entries).first(shown)) {
    std::vector<std::string>& row = rows.emplace_back(timing_row(*name, *timing, style));
    row.push_back(measured && measured->against ? format_duration(measured->against->predicted_ns)
                                                : "");
    row.push_back(measured && measured->bandwidth
                      ? fmt::format("{} ({})", describe_percent(measured->bandwidth->percent),
                                    protocol::spelling(measured->bandwidth->evidence))
                      : "");
    row.emplace_back(!measured ? "unlinked" : measured->stale ? "stale: the source is newer" : "");
  }
  std::string out = render_table(rows, style) + left_out(entries.size(), shown);
  if (!report.links.unlinked.empty()) {
    out += fmt::format("unlinked: {}, in {}\n", describe_timing(unlinked),
                       format_count(std::ssize(report.links.unlinked), "kernel"));
  }
  return out + ambiguous;
}

std::string render_counters(const KernelReport& kernel, const std::optional<Measured>& measured,
                            const TextStyle& style) {
  std::string out;
  if (const InstructionMix mix = predicted_mix(kernel); !mix.empty()) {
    out += fmt::format("instructions, predicted: {}\n", describe_mix(mix));
  }
  if (measured && !measured->mix.empty()) {
    out += fmt::format("instructions, measured:  {}\n", describe_mix(measured->mix));
  }
  if (!measured || measured->lines.empty()) return indented(out, "  ");

  Rows rows{{"line", "instructions", "samples", "cycles", "predicted cost a request", "measured"}};
  for (const MeasuredLine& line : measured->lines) {
    Counters predicted;
    for (const LaunchReport& launch : kernel.launches) {
      for (const AccessReport& access : launch.accesses) {
        if (access.range.line != line.line || access.range.file != line.file) continue;
        if (!access.cost || !access.ideal) continue;
        add(predicted, Counters{.accesses = {{access.space, access.kind, access.requests,
                                              *access.cost, *access.ideal}}});
      }
    }
    rows.push_back({fmt::format("{}:{}", style.path(line.file), line.line),
                    std::to_string(line.instructions), optional_count(line.samples),
                    optional_count(line.latency_cycles), describe_accesses(predicted.accesses),
                    describe_accesses(line.accesses)});
  }
  return indented(out + render_table(rows, style), "  ");
}

std::string render_summary(std::span<const Profile> profiles,
                           std::span<const KernelSummary> kernels, const TextStyle& style) {
  std::string out;
  for (const Profile& profile : profiles) out += describe_source(profile, style);
  const size_t shown = style.verbose ? kernels.size() : std::min(kernels.size(), kMaxRowsInSummary);
  Rows rows{{"kernel", "time", "share", "launches", "mean", "launch", "registers", "compiled"}};
  for (const KernelSummary& kernel : kernels.first(shown)) {
    std::vector<std::string>& row = rows.emplace_back(timing_row(kernel.name, kernel, style));
    const LaunchShape shape = kernel.shapes.empty() ? LaunchShape{} : kernel.shapes.front().shape;
    row.push_back(shape.grid && shape.block
                      ? fmt::format("<<<{}, {}>>>{}", describe_size(*shape.grid),
                                    describe_size(*shape.block),
                                    kernel.shapes.size() > 1 ? ", ..." : "")
                      : "");
    row.push_back(optional_count(shape.registers));
    std::vector<std::string> builds;
    std::ranges::transform(kernel.compiled, std::back_inserter(builds), describe_build);
    row.push_back(joined(builds, "; "));
  }
  out += "\n" + render_table(rows, style) + left_out(kernels.size(), shown);
  for (const KernelSummary& kernel : kernels) {
    if (style.verbose || kernels.size() == 1) out += summary_details(kernel, style);
  }
  return out;
}

std::string render_changes(std::span<const KernelChange> changes, std::optional<double> threshold,
                           const TextStyle& style) {
  Rows rows{{"kernel", "mean before", "mean after", "change", "note"}};
  int64_t compared = 0;
  int64_t slower = 0;
  for (const KernelChange& change : changes) {
    std::string note(change.status == Pairing::Matched ? "" : protocol::spelling(change.status));
    if (!change.candidates.empty()) note += ": " + printable(joined(change.candidates, " or "));
    if (is_slower(change, threshold)) note = "slower";
    compared += change.change_percent.has_value();
    slower += is_slower(change, threshold);
    rows.push_back({name_cell(change.name, style), mean(change.before), mean(change.after),
                    change.change_percent ? fmt::format("{:+.1f}%", *change.change_percent) : "",
                    note});
  }
  const std::string verdict =
      threshold ? fmt::format("; {} slower by more than {}%", slower, *threshold) : "";
  return fmt::format("{}\n{} compared, {} not{}\n", render_table(rows, style),
                     format_count(compared, "kernel"), std::ssize(changes) - compared, verdict);
}

std::string render_runs(std::span<const StoredRun> runs, const TextStyle& style) {
  if (runs.empty()) return "No run is stored; `warpsight profile import FILE` adds one.\n";
  Rows rows{{"run", "file", "format", "recorded", "kernels", "launches", "time"}};
  for (const StoredRun& run : runs) {
    rows.push_back({std::to_string(run.id), style.path(run.file), printable(run.format),
                    printable(run.recorded), std::to_string(run.kernels),
                    std::to_string(run.launches), run.total_ns > 0 ? duration(run.total_ns) : ""});
  }
  return render_table(rows, style);
}

}  // namespace warpsight
