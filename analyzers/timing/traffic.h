// How far down the memory hierarchy each access goes.
#pragma once

#include "analyzers/timing/situation.h"

namespace warpsight {

// Totals over the launch.
struct AccessTraffic {
  double requests = 0;  // as issued
  double wavefronts = 0;
  double pipe_cycles = 0;  // of L1 and shared memory, which are one pipe
  double l2_bytes = 0;
  double dram_bytes = 0;
  double atomic_ns = 0;
  double latency = 0;  // of one request, in cycles
};

struct Traffic {
  std::vector<AccessTraffic> accesses;  // parallel to the program's
  double input_bytes = 0;               // distinct ones
  double output_bytes = 0;
  double needed_input_bytes = 0;  // those of them that some lane asks for
  double needed_output_bytes = 0;
  double written_back = 1;  // the share of the output that reaches DRAM before the kernel ends
};

Traffic find_traffic(const Situation& at);

}  // namespace warpsight
