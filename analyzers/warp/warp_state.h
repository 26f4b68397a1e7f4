// Where a warp's lanes are in a kernel program, and how sure that is.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "analyzers/model/facts.h"
#include "analyzers/warp/loop_sampler.h"

namespace warpsight {

// The lanes whose presence in a block rests on something that we do not know.
struct UnsureLanes {
  LaneMask maybe = 0;      // on a branch on unknown data, both arms of which are run
  LaneMask scattered = 0;  // on such a branch that picks lanes one by one
  LaneMask assumed = 0;    // on a thread index being below a stand-in
  LaneMask guessed = 0;    // on any test of a stand-in
  LaneMask split = 0;      // as `maybe`, but not where the whole block either stays or leaves

  static constexpr UnsureLanes all(LaneMask lanes) { return {lanes, lanes, lanes, lanes, lanes}; }

  void add(const UnsureLanes& other, LaneMask lanes) {
    maybe |= other.maybe & lanes;
    scattered |= other.scattered & lanes;
    assumed |= other.assumed & lanes;
    guessed |= other.guessed & lanes;
    split |= other.split & lanes;
  }

  void remove(const UnsureLanes& other) {
    maybe &= ~other.maybe;
    scattered &= ~other.scattered;
    assumed &= ~other.assumed;
    guessed &= ~other.guessed;
    split &= ~other.split;
  }
};

struct BlockState {
  LaneMask waiting = 0;
  UnsureLanes unsure_lanes;
  UnsureLanes settled;  // raised by branches that join here
  uint32_t phase = 0;   // between which barriers the warp last ran this block
  uint32_t visits = 0;  // and how often
};

struct LoopState {
  LoopSampler sampler;
  int64_t turn = 0;  // from 1
  int guesses = 0;   // iterations in which an exit depended on unknown data
  bool guessed = false;
  bool assumed_trips = false;
};

// What one thread block did.
struct BlockWork {
  std::vector<AccessCounts> accesses;
  std::vector<BlockCounts> blocks;
  uint64_t signature = 0;  // equal for thread blocks whose control flow was the same

  explicit BlockWork(const KernelProgram& program)
      : accesses(program.accesses.size()), blocks(program.blocks.size()) {}
  void add(const BlockWork& other, double weight);
};

enum class Halt : uint8_t {
  None,
  AtBarrier,   // just after a block barrier
  AtWait,      // before an operation that cannot end yet
  AtWarpSync,  // before a meeting with lanes that run apart
  Finished,
};

// A warp, or those of its lanes that have had to go on apart from the rest.
struct Warp {
  int index = 0;  // in its block
  int rank = 0;   // of its block, in the cluster
  int id = 0;     // in the cluster
  std::span<Value> registers;
  std::vector<Value> own_registers;  // of lanes that run apart
  std::vector<BlockState> blocks;
  std::vector<LoopState> loops;
  std::vector<int> open_loops;  // outermost first
  BlockWork* work = nullptr;

  int block = 0;
  size_t next_instruction = 0;
  LaneMask active = 0;  // 0 between blocks
  UnsureLanes unsure_lanes;
  LaneMask perhaps_gone = 0;  // lanes that an Exit on unknown data may have ended
  double base_weight = 1;     // how many warps it stands for
  double weight = 1;          // and, within sampled loops, iterations
  int64_t skipped_barrier_iterations = 0;
  uint32_t phase = 0;  // rises with each block barrier

  LaneMask lanes = 0;  // that exist, and run here
  Halt halt = Halt::None;
  bool gives_up = false;          // its next wait ends at once
  bool finished_earlier = false;  // than the last barrier

  bool finished() const { return halt == Halt::Finished; }
  int thread(LaneMask among) const { return index * kWarpSize + std::countr_zero(among); }
  int turn() const {
    return open_loops.empty()
               ? 0
               : static_cast<int>(std::min<int64_t>(loops[open_loops.back()].turn, UINT16_MAX));
  }
};

// The active lanes for which a predicate may hold, and those of them for which that is not known.
struct SelectedLanes {
  LaneMask lanes = 0;
  LaneMask unsure = 0;
};

inline SelectedLanes select_lanes(const Warp& warp, Reg predicate) {
  if (predicate == 0) return {warp.active};
  const Value& value = warp.registers[predicate];
  const LaneMask unsure = warp.active & value.unsure();
  return {(warp.active & value.nonzero()) | unsure, unsure};
}

}  // namespace warpsight
