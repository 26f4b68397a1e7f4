// Where a warp's lanes are in a kernel program, and how sure that is.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "analyzers/warp/loop_sampler.h"

namespace warpsight {

// The lanes whose presence in a block rests on something that we do not know.
struct Doubts {
  LaneMask maybe = 0;      // on a branch on unknown data, both arms of which are run
  LaneMask scattered = 0;  // on such a branch that picks lanes one by one
  LaneMask assumed = 0;    // on a thread index being below a stand-in
  LaneMask guessed = 0;    // on any test of a stand-in

  static constexpr Doubts all(LaneMask lanes) { return {lanes, lanes, lanes, lanes}; }

  void add(const Doubts& other, LaneMask lanes) {
    maybe |= other.maybe & lanes;
    scattered |= other.scattered & lanes;
    assumed |= other.assumed & lanes;
    guessed |= other.guessed & lanes;
  }

  void remove(const Doubts& other) {
    maybe &= ~other.maybe;
    scattered &= ~other.scattered;
    assumed &= ~other.assumed;
    guessed &= ~other.guessed;
  }
};

struct BlockState {
  LaneMask waiting = 0;
  Doubts doubts;
  Doubts settled;       // raised by branches that join here
  uint32_t phase = 0;   // between which barriers the warp last ran this block
  uint32_t visits = 0;  // and how often
};

struct LoopState {
  LoopSampler sampler;
  int guesses = 0;  // iterations in which an exit depended on unknown data
  bool guessed = false;
  bool assumed_trips = false;
};

struct Warp {
  int index = 0;
  std::span<Value> registers;
  std::vector<BlockState> blocks;
  std::vector<LoopState> loops;
  std::vector<int> open_loops;  // outermost first

  int block = 0;
  size_t next_instruction = 0;
  LaneMask active = 0;  // 0 between blocks
  Doubts doubts;
  LaneMask perhaps_gone = 0;  // lanes that an Exit on unknown data may have ended
  double base_weight = 1;     // how many warps it stands for
  double weight = 1;          // and, within sampled loops, iterations
  int64_t skipped_barrier_iterations = 0;
  LaneMask lanes = 0;  // that exist
  bool finished = false;
  bool finished_earlier = false;  // than the last barrier

  int thread(LaneMask among) const { return index * 32 + std::countr_zero(among); }
};

}  // namespace warpsight
