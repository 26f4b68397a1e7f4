// The parts of a report, as answers give them. A member that `check --format json` also has keeps
// the name that it has there.
#pragma once

#include "analyzers/results/results.h"
#include "server/mcp/entry.h"
#include "server/mcp/workbench.h"
#include "server/workspace/compare/comparison.h"

namespace warpsight::mcp {

double rounded(double number);  // to two decimals

// Adds `file` and `line`.
Entry& add_place(Entry& entry, const SourceRange& range, const Workbench& bench);

// Name, place, status, score and the kinds of its gaps.
Entry kernel_brief(const KernelReport& kernel, const Workbench& bench);

Entry& add_gap_kinds(Entry& entry, const KernelReport& kernel);

// Adds its launch, occupancy, registers and traffic, each with its evidence.
Entry& add_figures(Entry& entry, const KernelReport& kernel);

// Adds `errors`, `warnings` and `hints`, where it has any.
Entry& add_finding_counts(Entry& entry, const KernelReport& kernel);

Entry figure_entry(const Figure& figure);
Entry timing_entry(const Timing& timing);
Entry measured_entry(const Measured& measured);
Entry launch_entry(const LaunchReport& launch, const Workbench& bench);

// Of all its launches, the most wasteful first.
Entries access_entries(const KernelReport& kernel, const Workbench& bench);

// What a profile counted on each line, the busiest first.
Entries line_entries(const Measured& measured, const Workbench& bench);

Entry finding_brief(const Finding& finding, const Workbench& bench);

// With its assumptions, related places, and fixes as diffs.
Entry finding_entry(const GroupedFinding& finding, Sources& sources, const Workbench& bench);

Entry results_entry(const Results& results, const Workbench& bench);

}  // namespace warpsight::mcp
