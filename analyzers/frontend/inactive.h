// Work that the preprocessor left out, with nothing in its place. An #if that chooses between two
// ways of doing something is no gap, since the active one is what the target runs.
#pragma once

#include "analyzers/frontend/reach.h"
#include "analyzers/model/program.h"

namespace warpsight {

// Adds a gap for each such place in what the kernel reaches.
void find_inactive_code(const Parse& parse, const Reach& reach, KernelProgram& program);

struct InactiveKernel {
  std::string name;
  Gap gap;  // at its name
};

// The kernel definitions in skipped text, but not those under `#if 0` or for another compiler.
std::vector<InactiveKernel> find_inactive_kernels(const Parse& parse);

// Whether any skipped text has this identifier.
bool is_mentioned_while_inactive(const Parse& parse, llvm::StringRef name);

}  // namespace warpsight
