// What one launch of a kernel leaves open, as gaps with places in the source.
#pragma once

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

// Those that hold under any launch.
std::vector<Gap> program_gaps(const KernelProgram& program);

// Those of its runs, and one for each fault that `findings` do not report as a warning or an error.
std::vector<Gap> launch_gaps(const KernelFacts& kernel, std::span<const Finding> findings);

// A LaunchReport's `unchecked`.
std::vector<std::string> describe_open_races(std::span<const Gap> gaps);

}  // namespace warpsight
