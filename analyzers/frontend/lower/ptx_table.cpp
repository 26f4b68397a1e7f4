#include "analyzers/frontend/lower/ptx_table.h"

#include <llvm/ADT/STLExtras.h>

namespace warpsight {
namespace {

// clang-format off
constexpr llvm::StringLiteral kComputing[] = {
    "abs", "activemask", "add", "addc", "and", "applypriority", "bfe", "bfi", "bfind", "bmsk",
    "brev", "brkpt", "clmad", "clz", "cnot", "copysign", "cos", "createpolicy", "cvt", "cvta", "div",
    "dp2a", "dp4a", "ex2", "fma", "fns", "getctarank", "isspacep", "istypep", "lg2", "lop3", "mad",
    "mad24", "madc", "max", "min", "mov", "mul", "mul24", "nanosleep", "neg", "not", "or", "pmevent",
    "popc", "prefetch", "prefetchu", "prmt", "rcp", "rem", "rsqrt", "sad", "selp", "set",
    "setmaxnreg", "setp", "shf", "shl", "shr", "sin", "slct", "sqrt", "sub", "subc", "suq", "szext",
    "tanh", "testp", "trap", "txq", "xor"};
// These also come in forms for two and four parts, such as vadd4.
constexpr llvm::StringLiteral kVideo[] = {
    "vabsdiff", "vadd", "vavrg", "vmad", "vmax", "vmin", "vset", "vshl", "vshr", "vsub"};
// clang-format on

struct Introduction {
  llvm::StringLiteral start;
  llvm::StringLiteral part;  // anywhere in the mnemonic
  int sm;
  bool specific = false;
};

// PTX ISA, each instruction's "Target ISA Notes". Only those newer than sm_80 are listed.
constexpr Introduction kIntroductions[] = {
    {"mma", "block_scale", 120, true},
    {"mma", "kind::f8f6f4", 120, true},
    {"tcgen05", "", 100, true},
    {"cvt", "e2m1", 100, true},
    {"wgmma", "", 90, true},
    {"setmaxnreg", "", 90, true},
    {"tensormap", "", 90, true},
    {"clusterlaunchcontrol", "", 100},
    {"cp.", "bulk", 90},
    {"barrier.cluster", "", 90},
    {"elect", "", 90},
    {"fence.proxy.async", "", 90},
    {"fence.mbarrier", "", 90},
    {"getctarank", "", 90},
    {"griddepcontrol", "", 90},
    {"mapa", "", 90},
    {"mbarrier", "try", 90},
    {"mbarrier", "tx", 90},
    {"multimem", "", 90},
    {"st.async", "", 90},
    {"stmatrix", "", 90},
    {"", "e4m3", 89},
    {"", "e5m2", 89},
};

}  // namespace

bool only_computes(llvm::StringRef name) {
  return llvm::is_contained(kComputing, name) || llvm::is_contained(kVideo, name.rtrim("24"));
}

void note_least_target(llvm::StringRef mnemonic, Emitter& emitter) {
  for (const auto& [start, part, sm, specific] : kIntroductions) {
    if (mnemonic.starts_with(start) && mnemonic.contains(part))
      return emitter.needs_target(sm, specific, mnemonic.split('.').first);
  }
}

}  // namespace warpsight
