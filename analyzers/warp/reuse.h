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
    uint32_t block = 0;
    double time = 0;
  };

  // In sectors. The turns that stand for many are neighbours, so the time of those that they stand
  // for passes only when they end.
  class Clock {
   public:
    double advance(int sectors, double turns);

   private:
    struct Window {
      double turns = 1;  // that each stands for, with those of the windows around it
      double start = 0;
    };
    std::vector<Window> windows_;  // outermost first
    double now_ = 0;
  };

  Entry& entry_for(uint64_t key);

  // How an access moves from one turn of a loop to the next.
  struct Walk {
    int warp = kNone;
    uint64_t address = 0;
    uint64_t step = kSectorBytes;  // the least so far
  };

  std::vector<Entry> entries_;  // a sector has a few places, and takes the one longest unused
  std::vector<Walk> walks_;     // by access
  std::vector<Clock> clocks_;   // by warp
  uint32_t block_ = 0;
};

}  // namespace warpsight
