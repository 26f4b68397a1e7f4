// Inline PTX, lowered for a check and for a run. What comes out must use only registers that exist.

#include <cstdint>
#include <cstdlib>

#include "analyzers/frontend/lower/ptx.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsight;
  for (const bool computes : {false, true}) {
    KernelProgram program{.blocks = {Block{}}, .sites = {Site{}}};
    program.computes = computes;
    Emitter out(program);
    std::array operands{PtxOperand{out.special("tid.x")},
                        PtxOperand{out.fresh(), 64},
                        PtxOperand{out.constant(4)},
                        PtxOperand{out.fresh(), 32, ValueKind::Float},
                        PtxOperand{out.constant(~uint64_t{0}), 64},
                        PtxOperand{out.fresh(), 16}};
    translate_ptx({reinterpret_cast<const char*>(data), size}, operands, out);
    for (const Instruction& step : program.blocks[0].code) {
      if (std::max({step.dst, step.a, step.b, step.c}) >= program.registers) std::abort();
    }
  }
  return 0;
}
