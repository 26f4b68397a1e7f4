// The rates and latencies that predictions rest on. None belongs to a kernel.
#pragma once

#include <boost/describe/class.hpp>

#include "analyzers/gpu/gpu.h"

namespace warpsight {

// What is published of a multiprocessor. Times are in its cycles.
struct Core {
  int first_sm = 0;             // the oldest architecture that it describes
  double request_cycles = 0;    // the least that a warp's load or store takes of the L1 pipe
  double wavefront_cycles = 0;  // 2 where that pipe moves 64 bytes a cycle
  double l1_bytes = 0;          // with shared memory
  double shared_latency = 0;
  double l1_latency = 0;
  double l2_latency = 0;
};

const Core& core_of(int sm);

// What is fitted to measured times, by tests/bench/calibrate.py. docs/time.md lists them.
struct Calibration {
  double launch_ns = 2200;
  double block_cycles = 370;   // from a block's end to the first instruction of the next
  double blocks_per_ns = 1.4;  // that the whole GPU can start
  double hbm_share = 0.9;      // of the peak bandwidth, which streaming attains
  double gddr_share = 0.9;
  double crowding = 0.02;  // what DRAM loses of that when every warp's place is taken
  double hbm_latency_ns = 450;
  double gddr_latency_ns = 350;
  double l2_bytes_a_cycle = 32;  // for each multiprocessor, when all are asking
  double l2_share = 0.5;         // of its capacity, which keeps data until its next use
  double atomic_ns = 2;          // between two updates of one sector
  double core_share = 0.95;      // of the peak rates at the boost clock, which kernels sustain
  double tensor_share = 0.9;
  double lone_warp_cycles = 2;  // between the instructions of a warp that nothing holds up
  double barrier_cycles = 30;
  double pipe_overlap = 3;    // exponents of the norms that join times: 1 adds them up, and
  double memory_overlap = 3;  // a large one takes the longest
  double latency_overlap = 4;
  double phased_share = 0.5;      // of a block's own work, which its barriers keep from overlapping
  double unphased_share = 0.2;    // the same, where it has no barrier
  double streaming_spread = 0.1;  // of the range, where DRAM is the limit
  double other_spread = 0.3;
};
BOOST_DESCRIBE_STRUCT(Calibration, (),
                      (launch_ns, block_cycles, blocks_per_ns, hbm_share, gddr_share, crowding,
                       hbm_latency_ns, gddr_latency_ns, l2_bytes_a_cycle, l2_share, atomic_ns,
                       core_share, tensor_share, lone_warp_cycles, barrier_cycles, pipe_overlap,
                       memory_overlap, latency_overlap, phased_share, unphased_share,
                       streaming_spread, other_spread))

}  // namespace warpsight
