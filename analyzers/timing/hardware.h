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
  double launch_ns = 2290;
  double block_cycles = 297;  // from a block's end to the first instruction of the next
  double blocks_per_ns = 1;   // that the whole GPU can start
  double hbm_share = 0.9;     // of the peak bandwidth, which streaming attains
  double gddr_share = 0.96;
  double crowding = 0.0124;  // what DRAM loses of that when every warp's place is taken
  double hbm_latency_ns = 433;
  double gddr_latency_ns = 250;
  double l2_bytes_a_cycle = 38.3;  // for each multiprocessor, when all are asking
  double l2_share = 0.98;          // of its capacity, which keeps data until its next use
  double dirty_share = 0.27;       // and which may hold what is not yet written back
  double atomic_ns = 0.74;         // between two updates of one sector
  double core_share = 0.95;        // of the peak rates at the boost clock, which kernels sustain
  double tensor_share = 1;
  double lone_warp_cycles = 2;  // between the instructions of a warp that nothing holds up
  double barrier_cycles = 24.5;
  double pipe_overlap = 1.72;    // exponents of the norms that join times: 1 adds them up, and
  double memory_overlap = 2.28;  // a large one takes the longest
  double latency_overlap = 4.5;
  double async_overlap = 9.38;    // for tensor cores, and for memory that a pipeline reads ahead
  double phased_share = 0.647;    // of a block's own work, which its barriers keep from overlapping
  double unphased_share = 0.393;  // the same, where it has no barrier
  double open_loop_turns = 10.9;  // where data ends a loop; its range is 1 to the square of this
  double nested_share = 0.7;  // of the warps that have passed one test of data, which pass the next
  double streaming_spread = 0.0561;  // of the range, where DRAM is the limit
  double other_spread = 0.361;
};
BOOST_DESCRIBE_STRUCT(Calibration, (),
                      (launch_ns, block_cycles, blocks_per_ns, hbm_share, gddr_share, crowding,
                       hbm_latency_ns, gddr_latency_ns, l2_bytes_a_cycle, l2_share, dirty_share,
                       atomic_ns, core_share, tensor_share, lone_warp_cycles, barrier_cycles,
                       pipe_overlap, memory_overlap, latency_overlap, async_overlap, phased_share,
                       unphased_share, open_loop_turns, nested_share, streaming_spread,
                       other_spread))

}  // namespace warpsight
