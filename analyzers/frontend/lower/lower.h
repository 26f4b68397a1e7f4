// From a kernel's declaration to its program.
#pragma once

#include "analyzers/frontend/parse.h"
#include "analyzers/model/program.h"

namespace warpsight {

[[nodiscard]] OrGap<KernelProgram> lower_kernel(Parse& parse, const clang::FunctionDecl* kernel,
                                                bool computes);

}  // namespace warpsight
