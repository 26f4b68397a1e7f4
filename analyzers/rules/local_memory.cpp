#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {
namespace {

constexpr int64_t kAlwaysInRegisters = 16;  // bytes: a few selects cost less than memory

// nvcc 13.0 turns a lone read of up to so many elements into selects, and of no more.
constexpr int64_t kMostSelected = 64;

// Rarer accesses than this share of the kernel's work would not show in its time.
constexpr double kNotableShare = 0.01;
constexpr size_t kMostRelated = 6;  // places listed, since unrolling by hand makes dozens

// One read of an array that the same turn of the loop has filled is as good as one outside a loop.
bool is_lone_read(const KernelProgram& program, size_t index) {
  const MemoryAccess& read = program.accesses[index];
  const auto refills = [&](const MemoryAccess& other) {
    return other.object == read.object && other.kind == AccessKind::Store &&
           program.blocks[other.block].loop == program.blocks[read.block].loop;
  };
  return read.kind == AccessKind::Load && std::ranges::any_of(program.accesses, refills);
}

}  // namespace

// ptxas removes most stack arrays that are indexed once, so only one that is long or is indexed at
// run time within a loop is sure to stay, unless the compiler itself says that there is a stack
// frame.
void check_local_memory(const KernelFacts& kernel, Findings& findings) {
  const KernelProgram& program = kernel.program;
  const std::optional<int64_t> stack = kernel.compiled.stack_bytes;
  if (kernel.runs.empty() || stack == 0 || (program.left_rolled && !stack)) return;
  const LaunchFacts& run = kernel.runs.front();

  for (size_t object = 0; object < program.objects.size(); ++object) {
    const MemoryObject& array = program.objects[object];
    if (array.space != MemorySpace::Local || array.declaration.line == 0) continue;
    if (!stack && array.bytes <= kAlwaysInRegisters) continue;
    const bool stays =
        stack || (!array.extents.empty() && array.bytes > kMostSelected * array.element_bytes);
    double requests = 0;
    std::vector<size_t> culprits;
    for (size_t i = 0; i < program.accesses.size(); ++i) {
      const MemoryAccess& access = program.accesses[i];
      if (access.object != static_cast<int>(object) || run.accesses[i].counts.requests == 0)
        continue;
      requests += run.accesses[i].counts.requests;
      const bool in_loop = program.blocks[access.block].loop != kNone;
      if (access.dynamic_index && (in_loop || stays) && !program.sites[access.site].in_library)
        culprits.push_back(i);
    }
    if (culprits.empty() || (!stays && culprits.size() == 1 && is_lone_read(program, culprits[0])))
      continue;
    const size_t busiest =
        std::ranges::max(culprits, {}, [&](size_t i) { return run.accesses[i].counts.requests; });
    const int site = program.accesses[busiest].site;
    const double share = requests / executed(program, run);
    Finding finding =
        finding_at(kernel, site, share >= kNotableShare ? Severity::Warning : Severity::Hint,
                   {fmt::format("`{}` is indexed at run time, which keeps all {} of `{}` in local "
                                "memory, at {} requests a warp",
                                program.sites[site].text, format_bytes(array.bytes.value_or(0)),
                                array.name, format_number(requests / kernel.warps())),
                    "unroll so that the index is constant, or move it to shared memory"});
    finding.evidence = stack ? Evidence::Compiled : std::max(finding.evidence, Evidence::Estimated);
    finding.waste = share;
    finding.related.push_back({array.declaration, "declared here"});
    for (const size_t other : culprits) {
      const RelatedLocation also{program.sites[program.accesses[other].site].range,
                                 "also indexed at run time"};
      if (also.range != finding.range && finding.related.size() < kMostRelated &&
          std::ranges::count(finding.related, also) == 0) {
        finding.related.push_back(also);
      }
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
