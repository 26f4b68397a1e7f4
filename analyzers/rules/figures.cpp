#include "analyzers/rules/figures.h"

#include <map>

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/gpu/occupancy.h"

namespace warpsight {
namespace {

int64_t whole(double count) { return std::llround(std::min(count, 9e18)); }

Size size_of(const Terms& terms, Term term) {
  if (const auto known = terms.value(term)) return static_cast<int64_t>(*known);
  return terms.to_string(term);
}

std::optional<LanePattern> lane_pattern(const Request& request) {
  if (request.active == 0) return std::nullopt;
  const auto is_active = [&](int lane) { return (request.active >> lane & 1) != 0; };
  uint64_t base = ~uint64_t{0};
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (is_active(lane)) base = std::min(base, request.addresses[lane] & ~uint64_t{127});
  }
  LanePattern pattern{.active = request.active, .cost = request.cost, .ideal = request.ideal};
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (is_active(lane))
      pattern.offsets[lane] = static_cast<int64_t>(request.addresses[lane] - base);
  }
  return pattern;
}

std::vector<AccessReport> report_accesses(const KernelFacts& kernel, const LaunchFacts& run,
                                          const std::string& why_unknown) {
  std::vector<AccessReport> reports;
  for (const std::vector<int>& members : group_accesses(kernel.program, run, true)) {
    const AccessGroup group = sum_accesses(run, members);
    const AccessCounts& counts = group.facts.counts;
    const MemoryAccess& access = kernel.program.accesses[members.front()];
    const Site& site = kernel.program.sites[access.site];
    AccessReport report{site.range,
                        site.text,
                        group.facts.space,
                        access.kind,
                        access.bytes,
                        static_cast<int>(members.size()),
                        whole(counts.requests)};
    report.frames = site.frames;
    report.evidence = Evidence::Unknown;
    if (kernel.runs.empty()) {
      report.reason = why_unknown;
    } else if (!group.has_cost()) {
      report.reason = access.opaque || access.footprint != Footprint::Lanes
                          ? "the cost of this kind of access is not modelled"
                          : "its address depends on data";
    } else {
      const double scale = counts.costed == 0 ? 0 : counts.requests / counts.costed;
      report.cost = whole(counts.cost * scale);
      report.ideal = whole(counts.ideal * scale);
      report.evidence = evidence_of(kernel, run, group.facts);
      report.lanes = lane_pattern(group.facts.worst);
    }
    reports.push_back(std::move(report));
  }
  return reports;
}

std::vector<MixEntry> report_mix(const KernelProgram& program, const LaunchFacts& run) {
  std::map<std::tuple<std::string_view, int, InstructionClass>, double> counts;
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    for (const Work& work : program.blocks[block].work) {
      const SourceRange& range = program.sites[work.site].range;
      counts[{range.file, range.line, work.kind}] += run.blocks[block].runs * work.instructions;
    }
  }
  std::vector<MixEntry> mix;
  for (const auto& [key, count] : counts) {
    const auto& [file, line, kind] = key;
    if (count > 0) mix.push_back({std::string(file), line, kind, whole(count)});
  }
  return mix;
}

// DRAM must supply each byte of a buffer that is used once, however often it is asked for.
double unavoidable_bytes(const KernelProgram& program, const LaunchFacts& run) {
  struct Use {
    uint64_t lowest = ~uint64_t{0};
    uint64_t highest = 0;
    double bytes = 0;
  };
  std::map<std::pair<uint64_t, bool>, Use> uses;
  for (size_t i = 0; i < run.accesses.size(); ++i) {
    const AccessFacts& access = run.accesses[i];
    if (access.space != MemorySpace::Global || access.highest == 0) continue;
    Use& use = uses[{region_of(access.highest), program.accesses[i].kind == AccessKind::Load}];
    use = {std::min(use.lowest, access.lowest), std::max(use.highest, access.highest),
           use.bytes + access.counts.cost * kSectorBytes};
  }
  double total = 0;
  for (const auto& [key, use] : uses)
    total += std::min(use.bytes, static_cast<double>(use.highest - use.lowest));
  return total;
}

Roofline report_roofline(const KernelFacts& kernel, const LaunchFacts& run) {
  const KernelProgram& program = kernel.program;
  const Product& product = kernel.gpu.product;
  double fp32 = 0;
  double fp64 = 0;
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    for (const Work& work : program.blocks[block].work) {
      (work.kind == InstructionClass::Fp64 ? fp64 : fp32) +=
          run.blocks[block].lanes * work.operations;
    }
  }
  double requested = 0;
  for (const AccessFacts& access : run.accesses) {
    if (access.space == MemorySpace::Global) requested += access.counts.cost * kSectorBytes;
  }
  const double moved = unavoidable_bytes(program, run);
  const auto [floor_ns, bottleneck] =
      std::max({std::pair(moved / product.bytes_per_ns, std::string_view("memory")),
                std::pair(fp32 / product.fp32_per_ns, std::string_view("fp32")),
                std::pair(fp64 / product.fp64_per_ns, std::string_view("fp64"))});
  return {.gpu = std::string(product.name),
          .bytes_requested = whole(requested),
          .bytes_moved = whole(moved),
          .operations = whole(fp32 + fp64),
          .intensity = moved > 0 ? std::optional((fp32 + fp64) / moved) : std::nullopt,
          .floor_ns = floor_ns,
          .bottleneck = std::string(bottleneck),
          .peak_bytes_per_ns = product.bytes_per_ns,
          .peak_operations_per_ns = fp64 / product.fp64_per_ns > fp32 / product.fp32_per_ns
                                        ? product.fp64_per_ns
                                        : product.fp32_per_ns,
          .evidence = std::max(evidence_of(kernel, run), Evidence::Estimated)};
}

}  // namespace

LaunchReport report_launch(const KernelFacts& kernel, const std::string& why_unknown) {
  const LaunchSite& site = kernel.site;
  LaunchReport report{.origin = site.origin,
                      .range = site.range,
                      .assumptions = assumptions_of(kernel, kernel.launch),
                      .registers = kernel.registers,
                      .stand_ins = kernel.launch.stand_ins};
  if (const auto stores = kernel.compiled.spill_store_bytes) {
    report.spill_bytes = *stores + kernel.compiled.spill_load_bytes.value_or(0);
  }
  for (int axis = 0; axis < 3; ++axis) {
    report.grid[axis] = size_of(kernel.terms, site.grid[axis]);
    report.block[axis] = size_of(kernel.terms, site.block[axis]);
    // With no launch there is no expression to quote, only our assumption.
    if (site.origin == LaunchOrigin::Assumed) report.block[axis] = kernel.launch.block[axis];
  }
  report.shared_bytes = kernel.shared_bytes();
  if (!kernel.launch.shared_known) {
    const std::string fixed =
        kernel.static_shared_bytes == 0 ? "" : std::to_string(kernel.static_shared_bytes) + " + ";
    report.shared_bytes = fixed + kernel.terms.to_string(site.dynamic_shared_bytes);
    report.assumptions.emplace_back(
        "occupancy leaves out dynamic shared memory, whose size is unknown");
  }
  const bool countable = std::ranges::max(kernel.launch.block) <= kMaxThreadsPerBlock;
  report.occupancy = occupancy(kernel.gpu.arch, {countable ? kernel.threads() : 0,
                                                 kernel.registers.value, kernel.shared_bytes()});
  if (kernel.runs.empty()) {
    LaunchFacts none;
    for (const MemoryAccess& access : kernel.program.accesses)
      none.accesses.push_back({.space = access.space.value_or(MemorySpace::Global)});
    report.accesses = report_accesses(kernel, none, why_unknown);
    return report;
  }
  const LaunchFacts& run = kernel.runs.front();
  report.accesses = report_accesses(kernel, run, why_unknown);
  const auto guesses = [](const AccessFacts& access) {
    return access.counts.maybe > 0 || (access.taint & kData) != 0;
  };
  if (std::ranges::any_of(run.accesses, guesses)) {
    report.assumptions.emplace_back(
        "branches on loaded data go both ways, and loaded data that all lanes share is 1");
  }
  report.mix = report_mix(kernel.program, run);
  report.roofline = report_roofline(kernel, run);
  return report;
}

Complexity complexity_of(const KernelProgram& program) {
  Complexity complexity{.cyclomatic = 1};
  for (const Block& block : program.blocks) {
    for (const Work& work : block.work) complexity.instructions += work.instructions;
    complexity.cyclomatic += block.not_taken.target != kNone;
    int depth = 0;
    for (int loop = block.loop; loop != kNone; loop = program.loops[loop].parent) ++depth;
    complexity.loop_depth = std::max(complexity.loop_depth, depth);
  }
  return complexity;
}

}  // namespace warpsight
