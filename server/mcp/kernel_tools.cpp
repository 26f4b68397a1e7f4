// list_kernels, explain_kernel and occupancy.
#include <algorithm>

#include "analyzers/gpu/occupancy.h"
#include "analyzers/names/names.h"
#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/mcp/tools.h"
#include "server/mcp/unknowns.h"
#include "server/render/text.h"

namespace warpsight::mcp {
namespace {

Answer list_kernels(const Arguments& arguments, const Workbench& bench) {
  const Report report = bench.check(subject_of(arguments, bench));
  Entries kernels;
  for (const KernelReport* kernel : worst_first(report)) {
    add_finding_counts(kernels.emplace_back(kernel_brief(*kernel, bench)), *kernel);
  }
  return {Entry()
              .add("arch", report.arch)
              .add("coverage", describe_coverage(report))
              .add_if_any("notes", report.notes),
          {{"kernels", std::move(kernels), 8}, {"unknowns", unknowns_of(report, {}, bench)}}};
}

Answer explain_kernel(const Arguments& arguments, const Workbench& bench) {
  Subject subject = subject_of(arguments, bench);
  subject.request.verify_fixes = true;
  const std::string name = arguments.text("kernel");
  // Naming an instantiation makes it, where the source does not or the budget would skip it.
  if (has_template_arguments(name)) subject.request.launches.push_back({.kernel = name});
  const Report report = bench.check(subject);
  const std::vector<const KernelReport*> matches = or_throw(kernels_named(report, name));
  const KernelReport& kernel = *matches.front();
  const Measured* measured = measured_of(report, kernel);

  Entry summary = kernel_brief(kernel, bench);
  add_figures(summary, kernel)
      .add_if_any("left_out_of_score", kernel.score.left_out)
      .add_if_any("complexity", kernel.complexity)
      .add_if_any("bsgs", kernel.bsgs);
  if (measured) summary.add("measured", measured_entry(*measured));

  // The kernel's own findings have its own numbers; the grouped ones may have another's.
  std::vector<Finding> own = kernel.findings;
  std::ranges::stable_sort(own, {}, [](const Finding& f) {
    return std::tuple(f.severity, -f.saving_ns.value_or(0), -f.waste);
  });
  Sources sources = subject.sources();
  Entries findings;
  for (Finding& finding : own) {
    finding.kernel.clear();
    findings.push_back(finding_entry({finding}, sources, bench));
  }
  Entries launches;
  for (const LaunchReport& launch : kernel.launches)
    launches.push_back(launch_entry(launch, bench));
  Entries others;
  for (const KernelReport* other : std::span(matches).subspan(1)) {
    others.push_back(kernel_brief(*other, bench));
  }
  Answer answer{
      Entry().add("arch", report.arch).add("kernel", summary).add_if_any("notes", report.notes),
      {{"findings", std::move(findings), 2},
       {"launches", std::move(launches)},
       {"accesses", access_entries(kernel, bench), 3},
       {"unknowns", unknowns_of(report, std::span(matches).first(1), bench)}}};
  if (measured) answer.lists.push_back({"measured_lines", line_entries(*measured, bench)});
  if (!others.empty()) answer.lists.push_back({"other_matches", std::move(others)});
  return answer;
}

Answer compute_occupancy(const Arguments& arguments, const Workbench& bench) {
  Subject subject = bench.subject_at(bench.root());
  subject.request.arch = target_named(arguments.text(kComputeCapability.name), subject.settings);
  if (const std::optional<Error> error = drop_profiles(subject)) throw Error{error->message};
  std::string target = subject.request.arch.empty() ? subject.settings.arch : subject.request.arch;
  const Target gpu = or_throw(find_gpu(target.empty() ? kDefaultArch : target));

  BlockResources block{arguments.integer("blockSize"),
                       static_cast<int>(arguments.integer("registers")),
                       arguments.integer("sharedBytes")};
  const Occupancy fit = occupancy(gpu.arch, block);
  double best = 0;
  std::vector<int64_t> best_sizes;
  for (block.threads = kWarpSize; block.threads <= kMaxThreadsPerBlock;
       block.threads += kWarpSize) {
    const double percent = occupancy(gpu.arch, block).percent;
    if (percent > best) best_sizes.clear();
    best = std::max(best, percent);
    if (percent == best && percent > 0) best_sizes.push_back(block.threads);
  }
  std::vector<std::string> notes;
  if (fit.blocks_per_sm == 0) notes.emplace_back("such a block cannot be launched");
  if (block.registers == 0) notes.emplace_back("registers set no limit here; give `registers`");
  if (block.shared_bytes > kSharedBytesWithoutOptIn && fit.blocks_per_sm > 0) {
    notes.emplace_back("over 48 KiB, shared memory must be dynamic and needs cudaFuncSetAttribute");
  }
  return {Entry()
              .add("arch", arch_name(gpu))
              .add("percent", rounded(fit.percent))
              .add("blocks_per_sm", fit.blocks_per_sm)
              .add("limiters", fit.limiters)
              .add_if_any("cliff", fit.cliff)
              .add("evidence", block.registers == 0 ? Evidence::Assumed : Evidence::Exact)
              .add("best", Entry().add("percent", rounded(best)).add("block_sizes", best_sizes))
              .add_if_any("notes", notes)};
}

}  // namespace

Tool list_kernels_tool() {
  return {
      "list_kernels",
      "List CUDA kernels",
      "Lists the kernels of a file or folder, worst first: each template instantiation with its "
      "place, score and count of findings, or the reason that it was not analysed.",
      {kPath, kSource, kComputeCapability, kDefines, kIncludeDirs},
      {"kernels", "unknowns"},
      list_kernels};
}

Tool explain_kernel_tool() {
  return {"explain_kernel",
          "Explain one kernel",
          "All that is known of one kernel: findings with verified fixes as diffs; launches with "
          "occupancy, registers and roofline; and each memory access with its cost against the "
          "ideal, in sectors (global) or wavefronts (shared).",
          {{.name = "kernel",
            .description = "Its name, such as \"ns::gemm<float, 32>\". Of several matches the "
                           "worst is explained.",
            .required = true},
           kPath,
           kSource,
           kComputeCapability,
           kLaunches,
           kDefines,
           kIncludeDirs,
           kProfiles},
          {"findings", "launches", "accesses", "unknowns", "measured_lines", "other_matches"},
          explain_kernel};
}

Tool occupancy_tool() {
  return {"occupancy",
          "Calculate occupancy",
          "Theoretical occupancy from numbers, without source: what limits it, the nearest change "
          "that gains a block, and the best block sizes.",
          {{"blockSize", Kind::Integer, "Threads a block.", {}, 1, kMaxThreadsPerBlock, true},
           {"registers", Kind::Integer, "Registers a thread.", {}, 0, kMaxRegistersPerThread},
           {"sharedBytes", Kind::Integer, "Shared memory a block, static plus dynamic.", 0, 0,
            int64_t{1} << 30},
           kComputeCapability},
          {},
          compute_occupancy};
}

}  // namespace warpsight::mcp
