// Inline PTX. What touches memory, synchronises or commonly feeds an address is modelled. A
// statement that only computes is counted, and gives a result that is not known. Any other is a
// gap.
#pragma once

#include "analyzers/frontend/lower/emitter.h"

namespace warpsight {

struct PtxOperand {
  Reg reg = 0;
  int bits = 32;
  ValueKind kind = ValueKind::Integer;
};

// `text` names operands as LLVM does: $0, $1. Those that it writes are updated.
void translate_ptx(std::string_view text, std::span<PtxOperand> operands, Emitter& emitter);

}  // namespace warpsight
