// Analyses the kernels of a parsed unit: program, launches, facts, findings, report.
#pragma once

#include "analyzers/frontend/frontend.h"
#include "analyzers/rules/kernel_facts.h"
#include "server/worker/memo.h"

namespace warpsight {

// Picks the kernels to report, by their definition.
using KernelFilter = std::function<bool(const KernelSource&)>;

struct Wanted {
  KernelFilter reports = [](const KernelSource&) { return true; };
  // If set, it is shown the report, and gives the symbols of the kernels whose runnables should go
  // with it. That spares them a parse of their own.
  std::function<std::vector<std::string>(const FileReport&)> runnables;
};

// Is shown each launch once it has been run, and the kernel's name.
using LaunchObserver = std::function<void(const KernelFacts&, const std::string&)>;

// Fixes are still candidates. `deliver` is called before the parse is torn down, which takes long
// and which a child that is about to exit can do without.
void analyze_unit(const UnitInput& input, const Wanted& wanted, Memo& memo,
                  const std::function<void(FileReport)>& deliver,
                  const LaunchObserver& observe = {});

}  // namespace warpsight
