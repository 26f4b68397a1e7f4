// Tells which of a block's global requests an L1 cache would serve.
//
// Warps run one after another here, but side by side on a GPU. So the time of a touch is how much
// its own warp had asked for by then, which is about the same for warps that keep in step.
#pragma once

#include "analyzers/warp/events.h"

namespace warpsight {

class ReuseTracker {
 public:
  void start_block();

  // Adds to `passes`, `fresh_bytes` and `far_bytes`. All of the request's addresses are known.
  void count(const RequestEvent& request, int sectors, AccessCounts& counts);

 private:
  struct Entry {
    uint64_t key = 0;
    uint32_t bytes = 0;  // a mask
    float time = 0;
  };

  // How an access moves from one turn of a loop to the next.
  struct Walk {
    int warp = kNone;
    uint64_t address = 0;
    uint64_t step = kSectorBytes;  // the least so far
  };

  std::vector<Entry> entries_;  // a sector has one place, and takes it from any other
  std::vector<Walk> walks_;     // by access
  std::vector<double> times_;   // by warp, in sectors
  uint64_t block_ = 0;
};

}  // namespace warpsight
