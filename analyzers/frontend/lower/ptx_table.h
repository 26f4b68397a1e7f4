// What is known of PTX instructions by name alone. NVVM's intrinsics are named after them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "analyzers/frontend/lower/emitter.h"

namespace warpsight {

// Whether the instruction `name`, such as "fma", only computes registers from registers, or is a
// hint that changes no value and orders nothing.
bool only_computes(llvm::StringRef name);

// Notes the architecture that `mnemonic`, such as "cp.async.bulk.tensor", was introduced with.
void note_least_target(llvm::StringRef mnemonic, Emitter& emitter);

}  // namespace warpsight
