#include "analyzers/warp/ordering.h"

namespace warpsight {
namespace {

constexpr size_t kMostCommitsKept = 256;  // far more than any wait leaves pending

}  // namespace

void Clock::raise(size_t agent, uint32_t time) {
  if (agent >= times_.size()) times_.resize(agent + 1);
  times_[agent] = std::max(times_[agent], time);
}

void Clock::join(const Clock& other) {
  if (times_.size() < other.times_.size()) times_.resize(other.times_.size());
  std::transform(other.times_.begin(), other.times_.end(), times_.begin(), times_.begin(),
                 [](uint32_t a, uint32_t b) { return std::max(a, b); });
}

Ordering::Ordering(int blocks, int threads)
    : threads_(threads),
      warps_per_block_((threads + kWarpSize - 1) / kWarpSize),
      warps_(static_cast<size_t>(blocks) * warps_per_block_),
      barrier_times_(blocks) {}

void Ordering::start() {
  for (size_t warp = 0; warp < warps_.size(); ++warp) {
    const int first = static_cast<int>(warp) % warps_per_block_ * kWarpSize;
    warps_[warp] = {static_cast<LaneMask>(low_bits(std::min(kWarpSize, threads_ - first)))};
  }
  std::ranges::fill(barrier_times_, 0);
  warpgroups_.clear();
  now_ = 1;
  agents_ = static_cast<uint16_t>(warp_agent(static_cast<int>(warps_.size()), 0));
  lost_ = false;
}

// Blocks come first. Each warp then has its thread channels, its loads and its warpgroup.
size_t Ordering::warp_agent(int warp, size_t channel) const {
  return barrier_times_.size() + warp * (kLoads + 2) + channel;
}

// As its first warp.
size_t Ordering::warpgroup_of(const Warp& warp) const {
  return warp.id - warp.index % kWarpgroupWarps;
}

Touch Ordering::touch(const Warp& warp, int lane, Channel channel) const {
  Touch touch{.time = now_,
              .thread = static_cast<uint16_t>(warp.index * kWarpSize + lane),
              .turn = static_cast<uint16_t>(warp.turn()),
              .rank = static_cast<uint8_t>(warp.rank),
              .channel = channel,
              .skips = warps_[warp.id].skips};
  if (channel == Channel::Warpgroup) {
    touch.time = warps_[warp.id].groups + 1;
    touch.agent =
        static_cast<uint16_t>(warp_agent(static_cast<int>(warpgroup_of(warp)), kLoads + 1));
  }
  return touch;
}

bool Ordering::covers(const Clock& clock, const Touch& touch) const {
  if (touch.channel >= Channel::Warpgroup) return clock[touch.agent] >= touch.time;
  const int warp = warp_of(touch);
  const auto channel = static_cast<size_t>(touch.channel);
  if (clock[warp_agent(warp, channel)] >= touch.time) return true;
  if (touch.channel == Channel::Plain &&
      (clock[touch.rank] >= touch.time ||
       (touch.loads && clock[warp_agent(warp, kLoads)] >= touch.time))) {
    return true;
  }
  const std::vector<uint16_t>& agents = warps_[warp].lane_agents;
  const size_t agent = agents.empty() ? 0 : agents[channel * kWarpSize + touch.thread % kWarpSize];
  return agent != 0 && clock[agent] >= touch.time;
}

bool Ordering::was_awaited(const Touch& touch) const {
  const WarpOrder& issuer = warps_[warp_of(touch)];
  if (touch.channel == Channel::Warpgroup) return issuer.groups_done >= touch.time;
  return touch.channel != Channel::Barrier && !issuer.queues.empty() &&
         issuer.queues[static_cast<size_t>(touch.channel)].done[touch.thread % kWarpSize] >=
             touch.time;
}

bool Ordering::is_before_otherwise(const Touch& earlier, const Touch& now) const {
  const WarpOrder& order = warps_[warp_of(now)];
  if (earlier.skips != now.skips) return true;
  if (earlier.rank == now.rank && earlier.warp() == now.warp()) {
    if (earlier.channel == Channel::Plain) {
      if (earlier.time <= (earlier.loads ? order.loads_met : order.met)) return true;
    } else if (earlier.thread == now.thread) {
      // The tensor core takes one thread's work in order.
      const bool queued = earlier.channel == Channel::TensorCore && now.channel == earlier.channel;
      if (queued || was_awaited(earlier)) return true;
    }
  }
  for (const View& view : order.views) {
    if ((view.lanes >> now.thread % kWarpSize & 1) != 0) return covers(view.clock, earlier);
  }
  return false;
}

uint32_t Ordering::known(const Warp& warp, LaneMask lanes, size_t agent) const {
  uint32_t most = 0;
  for (const View& view : warps_[warp.id].views) {
    if ((view.lanes & lanes) != 0) most = std::max(most, view.clock[agent]);
  }
  return most;
}

void Ordering::publish(int warp, LaneMask lanes, size_t channel, const LaneTimes& times,
                       Clock& into) {
  WarpOrder& order = warps_[warp];
  const uint32_t first = times[std::countr_zero(lanes)];
  bool as_one = (order.live & ~lanes) == 0;
  for_each_lane(as_one ? lanes : 0, [&](int lane) { as_one &= times[lane] == first; });
  if (as_one) return into.raise(warp_agent(warp, channel), first);
  order.lane_agents.resize(kThreadChannels * kWarpSize);
  for_each_lane(lanes, [&](int lane) {
    if (times[lane] == 0) return;
    uint16_t& agent = order.lane_agents[channel * kWarpSize + lane];
    if (agent == 0) agent = new_agent();
    into.raise(agent, times[lane]);
  });
}

void Ordering::publish_awaited(int warp, LaneMask lanes, Clock& into) {
  const std::vector<Queue>& queues = warps_[warp].queues;
  for (size_t channel = 0; channel < queues.size(); ++channel) {
    if ((queues[channel].fresh & lanes) != 0)
      publish(warp, lanes, channel, queues[channel].done, into);
  }
}

void Ordering::release(int warp, LaneMask lanes, Clock& into, bool relaxed) {
  const WarpOrder& order = warps_[warp];
  for (const View& view : order.views) {
    if ((view.lanes & lanes) != 0) into.join(view.clock);
  }
  const uint32_t time = tick();
  into.raise(warp / warps_per_block_, barrier_times_[warp / warps_per_block_]);
  into.raise(warp_agent(warp, 0), relaxed ? std::min(order.met, order.fenced) : order.met);
  into.raise(warp_agent(warp, kLoads), time);
  LaneTimes times;
  times.fill(relaxed ? order.fenced : time);
  publish(warp, lanes, 0, times, into);
  publish_awaited(warp, lanes, into);
}

void Ordering::release_issued(int warp, LaneMask lanes, Channel channel, Clock& into) {
  LaneTimes times;
  times.fill(tick());
  publish(warp, lanes, static_cast<size_t>(channel), times, into);
}

void Ordering::acquire(int warp, LaneMask lanes, const Clock& clock) {
  std::vector<View>& views = warps_[warp].views;
  if ((warps_[warp].live & ~lanes) == 0) lanes = kAllLanes;
  if (views.empty()) views.emplace_back();
  for (size_t i = 0, count = views.size(); i < count; ++i) {
    if ((views[i].lanes & lanes) == 0) continue;
    if ((views[i].lanes & ~lanes) != 0) {
      views.push_back({views[i].lanes & ~lanes, views[i].clock});
      views[i].lanes &= lanes;
    }
    views[i].clock.join(clock);
  }
}

void Ordering::meet(int warp, LaneMask lanes) {
  WarpOrder& order = warps_[warp];
  if ((order.live & ~lanes) != 0) {
    // Only these lanes' loads are ordered among them, so this is no plain release.
    Clock common;
    for (View& view : order.views) {
      if ((view.lanes & lanes) != 0) common.join(view.clock);
      view.lanes &= ~lanes;
    }
    LaneTimes times;
    times.fill(tick());
    publish(warp, lanes, 0, times, common);
    publish_awaited(warp, lanes, common);
    if (order.views.empty()) order.views.push_back({~lanes});
    std::erase_if(order.views, [](const View& view) { return view.lanes == 0; });
    order.views.push_back({lanes, std::move(common)});
    return;
  }
  order.met = order.loads_met = tick();
  if (order.views.empty() && order.queues.empty()) return;
  if (order.views.empty()) order.views.emplace_back();
  View& all = order.views.front();
  for (const View& view : std::span(order.views).subspan(1)) all.clock.join(view.clock);
  all.lanes = kAllLanes;
  publish_awaited(warp, order.live == 0 ? kAllLanes : order.live, all.clock);
  for (Queue& queue : order.queues) queue.fresh = 0;
  order.views.resize(1);
}

void Ordering::meet_block(int rank) {
  barrier_times_[rank] = tick();
  const int first = rank * warps_per_block_;
  const std::span<WarpOrder> warps = std::span(warps_).subspan(first, warps_per_block_);
  uint8_t skips = 0;
  bool clocked = false;
  for (const WarpOrder& order : warps) {
    skips = std::max(skips, order.skips);
    clocked |= !order.views.empty() || !order.queues.empty();
  }
  for (WarpOrder& order : warps) order.skips = skips;
  if (!clocked) return;
  Clock common;
  for (int warp = first; warp < first + warps_per_block_; ++warp) {
    meet(warp, kAllLanes);
    for (const View& view : warps_[warp].views) common.join(view.clock);
  }
  for (WarpOrder& order : warps) {
    order.views.resize(1);
    order.views.front().clock = common;
  }
}

Ordering::Queue& Ordering::queue(int warp, Channel channel) {
  warps_[warp].queues.resize(kThreadChannels);
  return warps_[warp].queues[static_cast<size_t>(channel)];
}

void Ordering::commit(const Warp& warp, LaneMask lanes, Channel channel) {
  if (channel == Channel::Warpgroup) {
    ++warps_[warp.id].groups;
    warpgroups_.resize(warps_.size());
    return release(warp.id, lanes, warpgroups_[warpgroup_of(warp)], true);
  }
  std::deque<Commit>& commits = queue(warp.id, channel).commits;
  commits.push_back({lanes, tick()});
  if (commits.size() > kMostCommitsKept) commits.pop_front();
}

bool Ordering::wait_groups(const Warp& warp, LaneMask lanes, Channel channel, uint64_t pending) {
  if (channel == Channel::Warpgroup) return wait_warpgroup(warp, pending);
  Queue& own = queue(warp.id, channel);
  std::array<uint64_t, kWarpSize> newer{};
  for (auto commit = own.commits.rbegin(); commit != own.commits.rend() && lanes != 0; ++commit) {
    for_each_lane(commit->lanes & lanes, [&](int lane) {
      if (newer[lane]++ < pending) return;
      own.done[lane] = std::max(own.done[lane], commit->time);
      own.fresh |= 1U << lane;
      lanes &= ~(1U << lane);
    });
  }
  return true;
}

// A wgmma is one operation of four warps, so a group ends only after each of them has issued it.
bool Ordering::wait_warpgroup(const Warp& warp, uint64_t pending) {
  WarpOrder& order = warps_[warp.id];
  if (order.groups > pending) {
    const auto wanted = static_cast<uint32_t>(order.groups - pending);
    const size_t first = warpgroup_of(warp);
    const size_t end =
        std::min(first + kWarpgroupWarps, static_cast<size_t>(warp.rank + 1) * warps_per_block_);
    for (size_t other = first; other < end; ++other) {
      if (warps_[other].groups < wanted && warps_[other].live != 0 && !lost_) return false;
    }
    order.groups_done = std::max(order.groups_done, wanted);
    Clock ended = warpgroups_[first];
    ended.raise(warp_agent(static_cast<int>(first), kLoads + 1), wanted);
    acquire(warp.id, kAllLanes, ended);
  }
  meet(warp.id, kAllLanes);
  return true;
}

}  // namespace warpsight
