#include "server/mcp/report_entries.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "server/mcp/diff.h"
#include "server/render/kernel_text.h"
#include "server/render/pictures.h"
#include "server/render/style.h"

namespace warpsight::mcp {
namespace {

constexpr int kLanesShown = 4;
constexpr size_t kLinesShown = 3;

Entry traffic_entry(const KernelReport& kernel, Metric total, Metric excess) {
  return figure_entry(figure_of(kernel, total))
      .add_if_any("excess", figure_of(kernel, excess).value);
}

double each(int64_t total, int64_t requests) {
  return rounded(static_cast<double>(total) / static_cast<double>(std::max<int64_t>(requests, 1)));
}

// Enough of them to show the stride.
std::vector<int64_t> first_offsets(const LanePattern& lanes) {
  std::vector<int64_t> offsets;
  for (size_t lane = 0; lane < lanes.offsets.size() && offsets.size() < kLanesShown; ++lane) {
    if ((lanes.active >> lane & 1) != 0) offsets.push_back(lanes.offsets[lane]);
  }
  return offsets;
}

Entry access_entry(const AccessReport& access, const Workbench& bench) {
  Entry entry;
  add_place(entry, access.range, bench)
      .add("text", access.text)
      .add("space", access.space)
      .add("kind", access.kind)
      .add("bytes", access.bytes)
      .add("requests", access.requests)
      .add("cost", access.cost)
      .add("evidence", access.evidence)
      .add_if_any("reason", access.reason);
  if (!access.cost || !access.ideal) return entry;
  const double cost = each(*access.cost, access.requests);
  entry.add("ideal", access.ideal)
      .add("per_request", fmt::format("{} {}{}, ideal {}", cost, cost_unit(access.space),
                                      cost == 1 ? "" : "s", each(*access.ideal, access.requests)));
  if (access.lanes && access.cost > access.ideal) {
    entry.add("first_lane_offsets", first_offsets(*access.lanes));
  }
  return entry;
}

Entry fix_entry(const Fix& fix, Sources& sources, const Workbench& bench) {
  std::map<std::string, std::vector<TextEdit>> edits;
  for (const TextEdit& edit : fix.edits) edits[edit.range.file].push_back(edit);
  std::string diff;
  for (auto& [file, own] : edits) {
    diff += unified_diff(bench.display(file), sources[file], std::move(own));
  }
  return Entry()
      .add("title", fix.title)
      .add("safe", fix.safe)
      .add_if_any("effect", fix.effect)
      .add("diff", diff);
}

}  // namespace

double rounded(double number) { return std::round(number * 100) / 100; }

Entry& add_place(Entry& entry, const SourceRange& range, const Workbench& bench) {
  return entry.add("file", bench.display(range.file)).add("line", range.line);
}

Entry kernel_brief(const KernelReport& kernel, const Workbench& bench) {
  Entry entry;
  add_place(entry.add("name", kernel.name), kernel.range, bench)
      .add("status", kernel.status)
      .add_if_any("reason", kernel.reason)
      .add("score", kernel.score.overall)
      .add_if_any("grade", kernel.score.grade);
  if (kernel.score.low != kernel.score.high)
    entry.add("score_range", std::vector{kernel.score.low, kernel.score.high});
  return add_gap_kinds(entry, kernel);
}

Entry& add_gap_kinds(Entry& entry, const KernelReport& kernel) {
  std::vector<GapKind> kinds;
  for (const Gap& gap : kernel.gaps) {
    if (kinds.empty() || kinds.back() != gap.kind) kinds.push_back(gap.kind);
  }
  return entry.add_if_any("gaps", kinds);
}

Entry& add_figures(Entry& entry, const KernelReport& kernel) {
  if (is_skipped(kernel) || kernel.launches.empty()) return entry;
  const Prediction* longest = longest_prediction(kernel);
  entry.add("launch", describe_shape(kernel.launches.front()))
      .add_if_any("more_launches", kernel.launches.size() - 1)
      .add_if_any("time", longest ? describe_time(*longest) : "")
      .add("occupancy", figure_entry(figure_of(kernel, Metric::Occupancy)))
      .add("registers", figure_entry(figure_of(kernel, Metric::Registers)))
      .add("sectors", traffic_entry(kernel, Metric::Sectors, Metric::SectorExcess));
  if (const Figure shared = figure_of(kernel, Metric::SharedBytes); shared.value != 0) {
    entry.add("shared_bytes", shared.value)
        .add("wavefronts", traffic_entry(kernel, Metric::Wavefronts, Metric::WavefrontExcess));
  }
  return entry;
}

Entry& add_finding_counts(Entry& entry, const KernelReport& kernel) {
  for (const auto& [severity, name] : protocol::spellings<Severity>()) {
    entry.add_if_any(name + "s", std::ranges::count(kernel.findings, severity, &Finding::severity));
  }
  return entry;
}

Entry figure_entry(const Figure& figure) {
  return Entry()
      .add("value", figure.value ? std::optional(rounded(*figure.value)) : std::nullopt)
      .add_if_any("at_least", figure.at_least)
      .add("evidence", figure.evidence);
}

Entry timing_entry(const Timing& timing) {
  Entry entry = Entry().add("launches", timing.launches);
  if (!timing.percent) return entry;
  return entry.add("total_ns", timing.total_ns).add("percent", rounded(*timing.percent));
}

Entry measured_entry(const Measured& measured) {
  return timing_entry(measured)
      .add_if_any("stale", measured.stale)
      .add_if_any("against", measured.against)
      .add_if_any("bandwidth", measured.bandwidth);
}

Entry launch_entry(const LaunchReport& launch, const Workbench& bench) {
  Entry entry = Entry().add("shape", describe_shape(launch)).add("origin", launch.origin);
  if (launch.origin == LaunchOrigin::Source) add_place(entry, launch.range, bench);
  entry.add("shared_bytes", launch.shared_bytes).add("registers", launch.registers);
  if (std::optional<Occupancy> occupancy = launch.occupancy) {
    occupancy->percent = rounded(occupancy->percent);
    entry.add("occupancy", occupancy);
  }
  if (const auto& made = launch.predicted) {
    Entries lines;
    for (const LineTime& line :
         std::span(made->lines).first(std::min(made->lines.size(), kLinesShown)))
      add_place(lines.emplace_back(), {line.file, line.line}, bench)
          .add("share", rounded(line.share));
    entry.add("predicted", Entry()
                               .add("ns", std::llround(made->ns))
                               .add("low_ns", std::llround(made->low_ns))
                               .add("high_ns", std::llround(made->high_ns))
                               .add("bottleneck", made->bottleneck)
                               .add("evidence", made->evidence)
                               .add("lines", lines));
  }
  if (launch.roofline) entry.add("roofline", describe_roofline(*launch.roofline));
  return entry.add_if_any("spill_bytes", launch.spill_bytes)
      .add_if_any("assumptions", launch.assumptions);
}

Entries access_entries(const KernelReport& kernel, const Workbench& bench) {
  std::vector<std::pair<const AccessReport*, const LaunchReport*>> accesses;
  for (const LaunchReport& launch : kernel.launches) {
    for (const AccessReport& access : launch.accesses) accesses.emplace_back(&access, &launch);
  }
  // What is unknown ranks below any waste, and above none.
  std::ranges::stable_sort(accesses, std::greater(), [](const auto& pair) {
    const AccessReport& access = *pair.first;
    return std::tuple(access.cost.value_or(0) - access.ideal.value_or(0), !access.cost,
                      access.requests);
  });
  Entries entries;
  for (const auto& [access, launch] : accesses) {
    entries.push_back(access_entry(*access, bench));
    if (kernel.launches.size() > 1) entries.back().add("launch", launch - kernel.launches.data());
  }
  return entries;
}

Entries line_entries(const Measured& measured, const Workbench& bench) {
  std::vector<MeasuredLine> lines = measured.lines;
  std::ranges::stable_sort(lines, std::greater(), [](const MeasuredLine& line) {
    return std::tuple(line.samples, line.latency_cycles, line.instructions);
  });
  Entries entries;
  for (const MeasuredLine& line : lines) {
    add_place(entries.emplace_back(), {line.file, line.line}, bench)
        .add("instructions", line.instructions)
        .add_if_any("samples", line.samples)
        .add_if_any("latency_cycles", line.latency_cycles)
        .add_if_any("accesses", line.accesses);
  }
  return entries;
}

Entry finding_brief(const Finding& finding, const Workbench& bench) {
  Entry entry;
  entry.add("rule", finding.rule).add("severity", finding.severity);
  return add_place(entry, finding.range, bench)
      .add("column", finding.range.column)
      .add_if_any("kernel", finding.kernel)
      .add("message", finding.message)
      .add("evidence", finding.evidence);
}

Entry finding_entry(const GroupedFinding& finding, Sources& sources, const Workbench& bench) {
  Entries related;
  for (const RelatedLocation& place : finding.related) {
    add_place(related.emplace_back(), place.range, bench).add("message", place.message);
  }
  Entries fixes;
  for (const Fix& fix : finding.fixes) fixes.push_back(fix_entry(fix, sources, bench));
  return finding_brief(finding, bench)
      .add_if_any("remedy", fixes.empty() ? finding.remedy : "")
      .add_if_any("saving_ns", std::llround(finding.saving_ns.value_or(0)))
      .add_if_any("other_kernels", finding.also_in.size())
      .add_if_any("assumptions", finding.assumptions)
      .add_if_any("related", related)
      .add_if_any("fixes", fixes);
}

Entry results_entry(const Results& results, const Workbench& bench) {
  Entry entry = Entry().add("state", results.state).add_if_any("reason", results.reason);
  if (std::string remedy = results.remedy.value_or(""); !remedy.empty()) {
    for (const auto& [flag, argument] : {std::pair("--launch", "`launches`"),
                                         {"--buffer", "`buffers`:"},
                                         {"--kernel", "`kernel`"},
                                         {"--after-kernel", "`afterKernel`"}}) {
      if (const size_t at = remedy.find(flag); at != std::string::npos)
        remedy.replace(at, std::string_view(flag).size(), argument);
    }
    entry.add("remedy", remedy);
  }
  if (std::optional<Witness> witness = results.witness) {
    for (std::optional<SourceRange>* store : {&witness->before_store, &witness->after_store}) {
      if (*store) (*store)->file = bench.display((*store)->file);
    }
    entry.add("witness", *witness);
  }
  return entry.add_if_any("runs", results.tested.size()).add_if_any("left_out", results.left_out);
}

}  // namespace warpsight::mcp
