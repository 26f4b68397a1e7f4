#include "analyzers/frontend/lower/ptx_table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace warpsight {
namespace {

// clang-format off
constexpr llvm::StringLiteral kComputing[] = {
    "abs", "activemask", "add", "addc", "and", "applypriority", "bfe", "bfi", "bfind", "bmsk",
    "brev", "brkpt", "clmad", "clz", "cnot", "copysign", "cos", "createpolicy", "cvt", "cvta", "div",
    "dp2a", "dp4a", "ex2", "fma", "fns", "getctarank", "isspacep", "istypep", "lg2", "lop3", "mad",
    "mad24", "madc", "mapa", "max", "min", "mov", "mul", "mul24", "nanosleep", "neg", "not", "or", "pmevent",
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

struct Equivalent {
  llvm::StringLiteral start;
  llvm::StringLiteral ptx;  // '*' stands for the rest of the name
};

// The first that fits.
constexpr Equivalent kEquivalents[] = {
    {"barrier.cta.sync.all", "barrier.sync $0"},
    {"barrier.cta.sync.aligned.all", "bar.sync $0"},
    {"barrier.cta.sync", "barrier.sync $0, $1"},
    {"barrier.cta.arrive", "barrier.arrive $0, $1"},
    {"barrier.cluster", "barrier.cluster*"},
    {"cp.async.commit.group", "cp.async.commit_group"},
    {"cp.async.wait.group", "cp.async.wait_group $0"},
    {"cp.async.wait.all", "cp.async.wait_all"},
    {"cp.async.mbarrier.arrive", "cp.async.mbarrier.arrive* [$0]"},
    {"cp.async.bulk.commit.group", "cp.async.bulk.commit_group"},
    {"cp.async.bulk.wait.group", "cp.async.bulk.wait_group $0"},
    {"elect.sync", "elect.sync $0|$1, $2"},
    {"fence", "fence*"},
    {"getctarank", "getctarank $0, $1"},
    {"griddepcontrol", "griddepcontrol"},
    {"isspacep", "isspacep* $0, $1"},
    {"ldmatrix.sync.aligned.m8n8.x1", "ldmatrix.x1 {$0}, [$1]"},
    {"ldmatrix.sync.aligned.m8n8.x2", "ldmatrix.x2 {$0, $1}, [$2]"},
    {"ldmatrix.sync.aligned.m8n8.x4", "ldmatrix.x4 {$0, $1, $2, $3}, [$4]"},
    {"mapa", "mapa.u64 $0, $1, $2"},
    {"match.any.sync", "match.any.sync $0, $2, $1"},
    {"membar", "membar*"},
    {"__nvvm_get_smem_pointer", "cvta.to.shared $0, $1"},
    {"__nv_cvta_generic_to_shared_impl", "cvta.to.shared $0, $1"},
    {"__nv_cvta_shared_to_generic_impl", "cvta.shared $0, $1"},
    {"__nv_cvta_", "mov $0, $1"},
    {"__nv_isShared_impl", "isspacep.shared $0, $1"},
    {"__nv_isClusterShared_impl", "isspacep.shared $0, $1"},
    {"__nv_isGlobal_impl", "isspacep.global $0, $1"},
    {"__nv_isLocal_impl", "isspacep.local $0, $1"},
    {"__nv_cluster_barrier_arrive_relaxed_impl", "barrier.cluster.arrive.relaxed"},
    {"__nv_cluster_barrier_arrive_impl", "barrier.cluster.arrive"},
    {"__nv_cluster_barrier_wait_impl", "barrier.cluster.wait"},
    {"__nv_cluster_map_shared_rank_impl", "mapa.u64 $0, $1, $2"},
    {"__nv_cluster_query_shared_rank_impl", "getctarank $0, $1"},
    {"__nv_clusterRelativeBlockRank_impl", "mov $0, %cluster_ctarank"},
    {"__nv_clusterSizeInBlocks_impl", "mov $0, %cluster_nctarank"},
    {"__nv_threadfence_cluster_impl", "fence.cluster"},
};

// Those of sm_80, with and without ".shared". The later forms have no builtin.
constexpr Equivalent kMbarrierEquivalents[] = {
    {"mbarrier.init", "mbarrier.init [$0], $1"},
    {"mbarrier.inval", "mbarrier.inval [$0]"},
    {"mbarrier.arrive", "mbarrier.arrive $0, [$1]"},
    {"mbarrier.arrive.noComplete", "mbarrier.arrive $0, [$1], $2"},
    {"mbarrier.arrive.drop", "mbarrier.arrive_drop $0, [$1]"},
    {"mbarrier.arrive.drop.noComplete", "mbarrier.arrive_drop $0, [$1], $2"},
    {"mbarrier.test.wait", "mbarrier.test_wait $0, [$1], $2"},
};

}  // namespace

bool only_computes(llvm::StringRef name) {
  return llvm::is_contained(kComputing, name) || llvm::is_contained(kVideo, name.rtrim("24"));
}

std::optional<Rounding> rounding_named(llvm::StringRef word) {
  return llvm::StringSwitch<std::optional<Rounding>>(word)
      .Cases({"rn", "rni"}, Rounding::Nearest)
      .Cases({"rz", "rzi"}, Rounding::Zero)
      .Cases({"rp", "rpi", "ru"}, Rounding::Up)
      .Cases({"rm", "rmi", "rd"}, Rounding::Down)
      .Case("rna", Rounding::Away)
      .Default(std::nullopt);
}

NumberType type_named(llvm::StringRef word) {
  word.consume_back("x2");
  if (int bits = 0; word.starts_with("b") && !word.drop_front().getAsInteger(10, bits))
    return bits >= 8 && bits <= 64 ? integer_type(bits, false) : NumberType::Unknown;
  for (const auto [index, format] : llvm::enumerate(kNumberFormats)) {
    if (format.ptx == std::string_view(word)) return static_cast<NumberType>(index);
  }
  return NumberType::Unknown;
}

bool may_order_threads(llvm::StringRef mnemonic) {
  return llvm::any_of(std::array{"bar", "wait", "sync", "commit", "call", "brx", "acq", "release"},
                      [&](const char* part) { return mnemonic.contains(part); });
}

std::string ptx_for_call(llvm::StringRef name) {
  for (const auto& [start, ptx] : kMbarrierEquivalents) {
    if (name == start || name == start.str() + ".shared") return ptx.str();
  }
  if (name.consume_front("cp.async.ca.shared.global.") ||
      name.consume_front("cp.async.cg.shared.global.")) {
    const auto [bytes, sized] = name.split('.');
    return "cp.async [$0], [$1], " + bytes.str() + (sized.empty() ? "" : ", $2");
  }
  for (const auto& [start, ptx] : kEquivalents) {
    if (!name.consume_front(start)) continue;
    const auto [before, after] = ptx.split('*');
    return before.size() == ptx.size() ? ptx.str() : before.str() + name.str() + after.str();
  }
  return {};
}

void note_least_target(llvm::StringRef mnemonic, Emitter& emitter) {
  for (const auto& [start, part, sm, specific] : kIntroductions) {
    if (mnemonic.starts_with(start) && mnemonic.contains(part))
      return emitter.needs_target(sm, specific, mnemonic.split('.').first);
  }
}

}  // namespace warpsight
