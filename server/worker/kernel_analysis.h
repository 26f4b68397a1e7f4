// Analyses the kernels of a parsed unit: program, launches, facts, findings, report.
#pragma once

#include "analyzers/frontend/frontend.h"
#include "analyzers/rules/kernel_facts.h"
#include "server/worker/memo.h"

namespace warpsight {

// Picks the kernels to report, by their definition.
using KernelFilter = std::function<bool(const KernelSource&)>;

// Is shown each launch once it has been run, and the kernel's name.
using LaunchObserver = std::function<void(const KernelFacts&, const std::string&)>;

// Fixes are still candidates. `deliver` is called before the parse is torn down, which takes long
// and which a child that is about to exit can do without.
void analyze_unit(const UnitInput& input, const KernelFilter& wanted, Memo& memo,
                  const std::function<void(FileReport)>& deliver,
                  const LaunchObserver& observe = {});

}  // namespace warpsight
