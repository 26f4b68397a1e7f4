// Happens-before among the threads of a cluster and their asynchronous accesses.
//
// Each access is stamped with a time. A clock says, for each agent, up to which time its accesses
// are known to have ended; synchronisation passes clocks on. So one schedule finds the races of
// all. Agents are nested, to keep clocks short: a block, a warp, and a lane only once it has acted
// alone. Block barriers and whole-warp meetings are plain numbers, so that a kernel with nothing
// else never makes a clock.
//
// One leniency is deliberate: when any lane releases, the loads that its warp has made go with it.
#pragma once

#include <deque>
#include <vector>

#include "analyzers/warp/warp_state.h"

namespace warpsight {

// One thread's part in an access.
struct Touch {
  uint32_t time = 0;  // 0: there was none. On the last two channels it counts groups or phases.
  int access = 0;
  uint16_t thread = 0;
  uint16_t agent = 0;  // on the last two channels
  uint16_t turn = 0;
  uint8_t rank : 4 = 0;
  Channel channel : 3 = Channel::Plain;
  bool maybe : 1 = false;
  uint8_t skips : 5 = 0;  // touches on either side of skipped iterations are never compared
  bool loads : 1 = false;
  bool atomic : 1 = false;
  bool observed : 1 = false;  // its warp had done something that may have been a wait

  int warp() const { return thread / kWarpSize; }
};

class Clock {
 public:
  uint32_t operator[](size_t agent) const { return agent < times_.size() ? times_[agent] : 0; }
  void raise(size_t agent, uint32_t time);
  void join(const Clock& other);

 private:
  std::vector<uint32_t> times_;
};

class Ordering {
 public:
  Ordering(int blocks, int threads);

  void start();

  // From here to the end of this run, what is ordered is not known, and nothing is judged.
  void lose() { lost_ = true; }
  bool is_lost() const { return lost_; }

  int warps_per_block() const { return warps_per_block_; }
  int warp_of(const Touch& touch) const { return touch.rank * warps_per_block_ + touch.warp(); }
  LaneMask live(int warp) const { return warps_[warp].live; }
  void leave(const Warp& warp, LaneMask lanes) { warps_[warp.id].live &= ~lanes; }

  uint32_t tick() { return now_++; }  // what has happened so far has at most this time
  uint16_t new_agent() { return agents_++; }
  Touch touch(const Warp& warp, int lane, Channel channel = Channel::Plain) const;

  // Whether `earlier` has ended by the time that the thread of `now` gets where it is.
  bool is_before(const Touch& earlier, const Touch& now) const {
    return is_past(earlier, now) ||
           (earlier.channel == Channel::Plain && earlier.rank == now.rank &&
            earlier.thread == now.thread) ||
           is_before_otherwise(earlier, now);
  }
  // Whether it has ended for every thread of that block.
  bool is_past(const Touch& earlier, const Touch& now) const {
    return earlier.time == 0 || (earlier.channel == Channel::Plain && earlier.rank == now.rank &&
                                 earlier.time <= barrier_times_[now.rank]);
  }
  bool covers(const Clock& clock, const Touch& touch) const;
  bool was_awaited(const Touch& touch) const;                            // by whoever issued it
  uint32_t known(const Warp& warp, LaneMask lanes, size_t agent) const;  // by any of them

  void release(int warp, LaneMask lanes, Clock& into, bool relaxed = false);
  void release_issued(int warp, LaneMask lanes, Channel channel, Clock& into);
  void acquire(int warp, LaneMask lanes, const Clock& clock);
  void fence(int warp) { warps_[warp].fenced = tick(); }

  void meet(int warp, LaneMask lanes);
  void exchange(int warp) { warps_[warp].loads_met = tick(); }  // a shuffle needs what was loaded
  void meet_block(int rank);
  void skip_iterations(int warp) { ++warps_[warp].skips; }

  void commit(const Warp& warp, LaneMask lanes, Channel channel);
  // False, with nothing done, while another warp of the warpgroup has yet to commit.
  bool wait_groups(const Warp& warp, LaneMask lanes, Channel channel, uint64_t pending);

 private:
  static constexpr size_t kThreadChannels = 4;  // those before Warpgroup
  static constexpr size_t kLoads = kThreadChannels;
  static constexpr int kWarpgroupWarps = 4;

  using LaneTimes = std::array<uint32_t, kWarpSize>;

  // What some lanes of a warp know.
  struct View {
    LaneMask lanes = kAllLanes;
    Clock clock;
  };

  struct Commit {
    LaneMask lanes = 0;
    uint32_t time = 0;
  };

  struct Queue {
    std::deque<Commit> commits;
    LaneTimes done{};    // up to when each lane has waited for its own accesses
    LaneMask fresh = 0;  // lanes whose `done` the rest of the warp has not learnt
  };

  struct WarpOrder {
    LaneMask live = 0;
    uint32_t met = 0;
    uint32_t loads_met = 0;
    uint32_t fenced = 0;
    uint32_t groups = 0;  // of wgmma, committed
    uint32_t groups_done = 0;
    uint8_t skips = 0;
    std::vector<View> views;            // none: its lanes know only what the numbers say
    std::vector<Queue> queues;          // by channel, once one is used
    std::vector<uint16_t> lane_agents;  // by channel and lane, once one is used; 0 is none
  };

  size_t warp_agent(int warp, size_t channel) const;
  size_t warpgroup_of(const Warp& warp) const;
  bool is_before_otherwise(const Touch& earlier, const Touch& now) const;
  void publish(int warp, LaneMask lanes, size_t channel, const LaneTimes& times, Clock& into);
  void publish_awaited(int warp, LaneMask lanes, Clock& into);
  bool wait_warpgroup(const Warp& warp, uint64_t pending);
  Queue& queue(int warp, Channel channel);

  int threads_;
  int warps_per_block_;
  std::vector<WarpOrder> warps_;
  std::vector<uint32_t> barrier_times_;  // by rank
  std::vector<Clock> warpgroups_;        // what their warps knew as they committed
  uint32_t now_ = 1;
  uint16_t agents_ = 0;
  bool lost_ = false;
};

}  // namespace warpsight
