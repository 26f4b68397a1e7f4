// What a kernel's attributes say of its launches and registers.
#pragma once

#include "analyzers/frontend/parse.h"
#include "analyzers/model/program.h"

namespace warpsight {

// __launch_bounds__, __maxnreg__, __cluster_dims__ and __block_size__.
void read_attributes(const clang::FunctionDecl* kernel, KernelProgram& program);

}  // namespace warpsight
