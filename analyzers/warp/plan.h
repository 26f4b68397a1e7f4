// The part of a kernel program that must be computed, and what is known of it before any launch.
// Work that feeds no address or branch is left out: the program's blocks still count it.
#pragma once

#include <vector>

#include "analyzers/model/program.h"

namespace warpsight {

struct PlannedBlock {
  std::vector<Instruction> code;
  Reg condition = 0;
  Edge taken;
  Edge not_taken;
  int heads_loop = kNone;
  bool leaves_loop = false;  // one of its two edges does
  bool only_exits = false;   // nothing observable happens from here on
  bool reaches_barrier = false;
  bool reaches_warp_sync = false;
  bool guards_counted = false;  // its branch decides how often something runs that others count
  // By whether the condition holds: that way goes straight past a barrier, on to more work.
  std::array<bool, 2> skips_barrier{};
  bool guards_bare_barrier = false;  // what it skips holds no access to shared memory
  bool ordered_test = false;         // its condition only asks which of two integers is larger
  // By whether the condition holds: if it goes that way anywhere in the grid and its loops, it does
  // so at one of their ends.
  std::array<bool, 2> shows_at_ends{};
};

struct Carried {
  Reg reg = 0;
  uint8_t bits = 64;
  bool additive = false;  // each iteration adds to it
};

struct PlannedLoop {
  std::vector<Carried> carried;
  std::vector<Instruction> exit_tests;  // the comparisons that its exits depend on
  int64_t weight = 0;                   // roughly, steps an iteration
  bool has_barrier = false;
  bool writes_shared = false;
  bool writes_local = false;
  bool writes_global = false;
  bool counted = false;    // other warps count its turns, so none may be skipped
  bool pipelined = false;  // its accesses outlast the turn that issues them
};

// How a kernel uses a parameter, which decides its stand-in.
struct FieldUse {
  bool needed = false;  // feeds an address or a branch
  bool extent = false;  // bounds or divides an index
  bool divides = false;
  std::optional<uint64_t> tested_against;
  uint64_t divisor = 1;   // the largest constant that it is divided by, rounding down
  bool has_tail = false;  // it is rounded up, or its remainder is looked at
};

struct KernelPlan {
  const KernelProgram* program = nullptr;
  std::vector<PlannedBlock> blocks;  // parallel to the program's, with registers renumbered
  std::vector<PlannedLoop> loops;
  std::vector<std::pair<Reg, uint64_t>> constants;
  Reg registers = 1;

  std::vector<FieldUse> fields;
  std::array<bool, 3> uses_thread_idx{};
  std::array<bool, 3> uses_block_idx{};
  bool tests_block = false;  // some comparison may come out differently from block to block
  bool has_barrier = false;
  bool uses_shared = false;
  bool carries_shared = false;  // values pass through it on their way to an address or a branch
  bool carries_local = false;
  int shared_granule_bytes = 16;  // no shared access is finer
  int global_granule_bytes = 0;   // no global store is; 0 if there is none
  bool has_counted = false;       // warps wait for each other at more than block barriers
  bool has_transfers = false;
  bool uses_cluster = false;
  bool uses_tensor_memory = false;
  bool has_unmodelled = false;  // something may synchronise in a way that is not known
  bool has_fence = false;       // or a grid barrier, so blocks may hand data to each other
  bool writes_unseen = false;   // code that was not understood may write anything
  int polling_site = kNone;     // of a loop that waits on shared memory
  bool all_stored_values = false;
  // By access: an argument is a factor or a term of its index, and not only a divisor.
  std::vector<bool> scaled;
  // By access: only loaded data tells one thread's address from another's.
  std::vector<bool> placed_by_data;
  std::vector<bool> knows_stored;  // by access: whether the value that it stores is computed
};

// With `all_stored_values`, it also computes whatever is stored. That tells whether two threads
// that write one place write the same, and what becomes of memory that nothing wrote.
KernelPlan make_plan(const KernelProgram& program, bool all_stored_values = false);

// Fills each block's `shows_at_ends`.
void find_monotone_tests(KernelPlan& plan);

inline bool has_effect(const Instruction& step) {
  return step.op == Op::Access || step.op == Op::WarpSync || step.op == Op::Barrier ||
         (step.op == Op::Sync && info_of(decoded(step.imm)).observable);
}

// Fills the flags that say what the kernel and each of its loops do to memory and to other warps.
void find_traits(KernelPlan& plan);

// Fills `fields`, `scaled`, `placed_by_data` and the `uses_` flags, given which registers are
// needed.
void find_field_uses(KernelPlan& plan, const std::vector<bool>& needed);

}  // namespace warpsight
