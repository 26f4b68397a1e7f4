// What a rule is given: one kernel under one launch. Rules never see the AST.
#pragma once

#include <functional>
#include <span>

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/facts.h"
#include "analyzers/model/job.h"
#include "analyzers/model/report.h"
#include "analyzers/model/source_text.h"

namespace warpsight {

struct KernelFacts {
  const KernelProgram& program;
  const LaunchSite& site;
  const Terms& terms;
  const Target& gpu;
  Thresholds thresholds;
  SourceRange range;  // the kernel's name
  bool assumed_instantiation = false;
  std::function<const SourceText&(const std::string& file)> text_of;

  ConcreteLaunch launch;  // under the first set of stand-ins
  // One for each set of stand-ins that could matter; none if the launch is invalid or the budget
  // ran out. Reports quote the first.
  std::vector<LaunchFacts> runs;
  std::vector<LaunchFacts> cut_runs;  // in their place if the budget ran out; only faults count
  Registers registers;
  StatedResources compiled;
  int64_t static_shared_bytes = 0;

  const std::vector<LaunchFacts>& runs_with_faults() const {
    return runs.empty() ? cut_runs : runs;
  }
  int64_t threads() const { return volume(launch.block); }
  double blocks() const {
    return static_cast<double>(launch.grid[0]) * static_cast<double>(launch.grid[1]) *
           static_cast<double>(launch.grid[2]);
  }
  double warps() const { return blocks() * std::ceil(static_cast<double>(threads()) / kWarpSize); }
  int64_t shared_bytes() const {
    return static_shared_bytes + (launch.shared_known ? launch.dynamic_shared_bytes : 0);
  }
};

// The copies of one access in the source, after inlining and unrolling, summed over a run.
struct AccessGroup {
  std::vector<int> members;  // indices into the program's accesses
  AccessFacts facts;
  int worst = 0;  // the member that made facts.worst

  // The cost is quoted only if nearly every request had one.
  bool has_cost() const { return facts.counts.costed >= 0.9 * facts.counts.requests; }
};

// Indices of accesses that share a place and a memory space; with `by_form`, also a kind, a width
// and an inlining chain.
std::vector<std::vector<int>> group_accesses(const KernelProgram& program, const LaunchFacts& run,
                                             bool by_form);
AccessGroup sum_accesses(const LaunchFacts& run, std::span<const int> members);

// Warp instructions over the launch, of one class or of all.
double executed(const KernelProgram& program, const LaunchFacts& run,
                std::optional<InstructionClass> kind = std::nullopt);

// How much a run's totals can be trusted, and what they assume.
Evidence evidence_of(const KernelFacts& kernel, const LaunchFacts& run);
Evidence evidence_of(const KernelFacts& kernel, const LaunchFacts& run, const AccessFacts& access);
std::vector<std::string> assumptions_of(const KernelFacts& kernel, const ConcreteLaunch& launch);

// What is wrong, and what to do. Where rules are run, the remedy is added to the message.
struct Words {
  std::string problem;
  std::string remedy;
};

// A finding at `site`, with the other frames of its inlining chain as related locations.
Finding finding_at(const KernelFacts& kernel, int site, Severity severity, Words words);
// A finding at the launch, or at the kernel where there is none.
Finding finding_at_launch(const KernelFacts& kernel, Severity severity, Words words);

std::string_view verb_of(AccessKind kind);  // "reading"
std::string format_size(const Dim3& size);  // "256", "32 x 8"

}  // namespace warpsight
