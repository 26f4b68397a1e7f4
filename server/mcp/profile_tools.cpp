// import_profile and hotspots.
#include <algorithm>

#include "analyzers/profiles/summary.h"
#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/render/text.h"
#include "server/workspace/profiles/profile_link.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kShownPerKernel = 2;  // findings, and lines

Answer import_profile(const Arguments& arguments, const Workbench& bench) {
  const std::string path = bench.resolve(arguments.text("path"), "path");
  std::array profiles{or_throw(read_profile(path))};
  Profile& profile = profiles.front();
  const ProfileStore store(bench.workspace());
  const Subject workspace = bench.subject_at(bench.root());
  const std::vector<std::string> sources = bench.sources_of(workspace);
  keep_sources(profile, sources, workspace.settings.limits.source_bytes);
  const ImportedRun imported = or_throw(store.add(profiles)).front();

  Entries kernels;
  for (const KernelSummary& kernel : summarize(profiles)) {
    kernels.push_back(Entry().add("name", kernel.name));
    if (kernel.launches > 0) kernels.back().add("measured", timing_entry(kernel));
    kernels.back().add_if_any("compiled", kernel.compiled);
  }
  return {Entry()
              .add("run", imported.run.id)
              .add("already_stored", !imported.is_new)
              .add("linked", count_linked(profile, sources))
              .add("format", profile.format)
              .add_if_any("device", profile.device.name)
              .add("store", bench.display(store.path())),
          {{"kernels", std::move(kernels)}}};
}

Entry hotspot_entry(const Report& report, const KernelReport& kernel, const Workbench& bench) {
  Entry entry = kernel_brief(kernel, bench);
  add_finding_counts(entry, kernel);
  Entries findings;
  for (const GroupedFinding& finding : report.findings) {
    if (findings.size() == kShownPerKernel) break;
    if (concerns(finding, kernel)) findings.push_back(finding_brief(finding, bench));
  }
  if (const Measured* measured = measured_of(report, kernel)) {
    Entries lines = line_entries(*measured, bench);
    lines.resize(std::min(lines.size(), kShownPerKernel));
    entry.add("measured", measured_entry(*measured)).add_if_any("busiest_lines", lines);
  }
  return entry.add_if_any("worst_findings", findings);
}

Entry unlinked_entry(const UnlinkedKernel& kernel, const Workbench& bench) {
  Entries candidates;
  for (const Candidate& candidate : kernel.candidates) {
    add_place(candidates.emplace_back().add("name", candidate.name), candidate.range, bench);
  }
  return Entry()
      .add("name", kernel.name)
      .add("measured", timing_entry(kernel))
      .add_if_any("candidates", candidates);
}

Answer hotspots(const Arguments& arguments, const Workbench& bench) {
  const Report report =
      bench.check(subject_of(arguments, bench, {.path = kPath.name, .defaults_to_root = true}));
  const auto time_of = [&](const KernelReport* kernel) {
    const Measured* measured = measured_of(report, *kernel);
    return measured ? measured->total_ns : 0;
  };
  std::vector<const KernelReport*> ranked = worst_first(report);
  std::ranges::stable_sort(ranked, std::greater(), time_of);
  const bool timed = !ranked.empty() && time_of(ranked.front()) > 0;

  Entries kernels;
  for (const KernelReport* kernel : ranked)
    kernels.push_back(hotspot_entry(report, *kernel, bench));
  Entries unlinked;
  for (const UnlinkedKernel& kernel : report.links.unlinked) {
    unlinked.push_back(unlinked_entry(kernel, bench));
  }
  Entries unknowns = unknowns_of(report, {}, bench);
  if (!timed) {
    unknowns.insert(unknowns.begin(), Entry()
                                          .add("what", "no profile has a time for these kernels")
                                          .add("settle", profiling_advice(nullptr)));
  }
  return {Entry()
              .add("arch", report.arch)
              .add("ranked_by", timed ? "measured time" : "findings and score")
              .add("coverage", describe_coverage(report))
              .add_if_any("notes", report.notes),
          {{"kernels", std::move(kernels), 2},
           {"unlinked", std::move(unlinked)},
           {"unknowns", std::move(unknowns)}}};
}

}  // namespace

Tool import_profile_tool() {
  return {.name = "import_profile",
          .title = "Import a profile",
          .description =
              "Keeps a profile in .warpsight/ under the root, so that later calls use its times, "
              "launches, registers and counters. Reads Nsight Compute, Nsight Systems, "
              "torch.profiler, nvprof, rocprof, and logs of ptxas or cuobjdump.",
          .parameters = {{.name = "path", .description = "The profile's file.", .required = true}},
          .lists = {"kernels"},
          .run = import_profile,
          .read_only = false};
}

Tool hotspots_tool() {
  return {"hotspots",
          "Find where the time goes",
          "Ranks kernels by their measured GPU time, each with its worst findings and busiest "
          "lines, and lists the time that belongs to no source here. Without a profile it ranks by "
          "findings and score. Without path it takes the whole root.",
          {kPath, kProfiles, kComputeCapability, kDefines, kIncludeDirs},
          {"kernels", "unlinked", "unknowns"},
          hotspots};
}

}  // namespace warpsight::mcp
