// What is known of PTX instructions by name alone. NVVM's intrinsics are named after them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "analyzers/frontend/lower/emitter.h"

namespace warpsight {

// Whether the instruction `name`, such as "fma", only computes registers from registers, or is a
// hint that changes no value and orders nothing.
bool only_computes(llvm::StringRef name);

std::optional<Rounding> rounding_named(llvm::StringRef word);  // "rz", or libdevice's "rd"
NumberType type_named(llvm::StringRef word);                   // "bf16x2" is BF16; "b32" is U32

// Whether an instruction that we do not know could, by its name, make one thread wait for another.
bool may_order_threads(llvm::StringRef mnemonic);

// The PTX that an NVVM intrinsic, without its prefix, or a function that nvcc builds in stands for.
// Its operands are the results and then the arguments. Empty if there is none.
std::string ptx_for_call(llvm::StringRef name);

// Notes the architecture that `mnemonic`, such as "cp.async.bulk.tensor", was introduced with.
void note_least_target(llvm::StringRef mnemonic, Emitter& emitter);

}  // namespace warpsight
