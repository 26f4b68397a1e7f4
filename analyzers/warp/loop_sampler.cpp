#include "analyzers/warp/loop_sampler.h"

#include <limits>
#include <numeric>

namespace warpsight {
namespace {

constexpr int kLeastWatched = 3;
constexpr int kMostWatched = 9;  // twice the longest period, and one
constexpr int64_t kForever = std::numeric_limits<int64_t>::max();

// How many more times `gap < 0`, or `gap == 0`, keeps its present truth as `gap` moves by `step`.
int64_t unchanged_for(Op op, __int128_t gap, __int128_t step) {
  __int128_t count = kForever;
  if (step == 0) return kForever;
  if (op == Op::Eq || op == Op::Ne) {
    if (gap == 0) return 0;
    if (gap % step == 0 && -gap / step > 0) count = -gap / step - 1;
  } else {
    if (op == Op::Ule || op == Op::Sle) --gap;
    if (gap < 0 && step > 0) count = (-gap - 1) / step;
    if (gap >= 0 && step < 0) count = gap / -step;
  }
  return static_cast<int64_t>(std::min<__int128_t>(count, kForever));
}

}  // namespace

void LoopSampler::start() {
  history_.clear();
  watched_ = 0;
  declined_ = false;
  window_left_ = 0;
  turns_ = 0;
}

const Value& LoopSampler::seen(int iterations_ago, size_t index) const {
  return history_[history_.size() - (iterations_ago + 1) * width_ + index];
}

bool LoopSampler::is_steady(size_t index, int bits, LaneMask active) const {
  const Value& last = seen(0, index);
  bool steady = (active & ~last.known) == 0;
  for_each_lane(active, [&](int lane) {
    const uint64_t bend =
        last.lanes[lane] - 2 * seen(1, index).lanes[lane] + seen(2, index).lanes[lane];
    steady &= (bend & low_bits(bits)) == 0;
  });
  return steady;
}

// 0 if the value has not been seen to repeat.
int LoopSampler::period(size_t index, LaneMask active) const {
  const auto watched = static_cast<int>(history_.size() / width_);
  for (int length = 1; 2 * length < watched; ++length) {
    bool repeats = true;
    for (int ago = 0; ago + length < watched; ++ago) {
      for_each_lane(active, [&](int lane) {
        repeats &= seen(ago, index).lanes[lane] == seen(ago + length, index).lanes[lane];
      });
    }
    if (repeats) return length;
  }
  return 0;
}

// The iterations that every active lane is sure to finish without leaving.
int64_t LoopSampler::iterations_left(const PlannedLoop& loop, LaneMask active) const {
  int64_t left = kForever;
  size_t index = loop.carried.size();
  for (const Instruction& test : loop.exit_tests) {
    const size_t a = index++;
    const size_t b = index++;
    if ((active & ~(seen(0, a).known & seen(0, b).known)) != 0) continue;
    if (!is_steady(a, test.from_bits, active) || !is_steady(b, test.from_bits, active)) return 0;
    const bool is_signed = test.op != Op::Ult && test.op != Op::Ule;
    for_each_lane(active, [&](int lane) {
      const auto gap = [&](int ago) {
        const uint64_t x = seen(ago, a).lanes[lane];
        const uint64_t y = seen(ago, b).lanes[lane];
        return is_signed ? __int128_t{to_signed(x, test.from_bits)} - to_signed(y, test.from_bits)
                         : __int128_t{x} - y;
      };
      left = std::min(left, unchanged_for(test.op, gap(0), gap(0) - gap(1)));
    });
  }
  return left == kForever ? 0 : left;
}

int64_t LoopSampler::plan_jumps(const PlannedLoop& loop, const LoopSampling& sampling,
                                LaneMask active) {
  const int64_t left = iterations_left(loop, active) - (loop.pipelined ? sampling.margin : 0);
  declined_ = left < sampling.window + 2 || left <= sampling.steps_kept / loop.weight;
  if (declined_) return 0;

  int64_t unit = 1;
  progressions_.assign(loop.carried.size(), Progression::Lost);
  for (size_t i = 0; i < loop.carried.size(); ++i) {
    if ((active & seen(0, i).known) == 0) continue;
    if (loop.carried[i].additive && is_steady(i, loop.carried[i].bits, active)) {
      progressions_[i] = Progression::Steady;
    } else if (const int length = period(i, active)) {
      progressions_[i] = Progression::Repeats;
      unit = std::lcm(unit, length);
    } else if (history_.size() < (loop.pipelined ? 2 : 1) * kMostWatched * width_) {
      return 0;
    } else if (sampling.steps_kept > 0 && left <= 64) {
      declined_ = true;  // running it costs less than losing a value
      return 0;
    }
  }
  const int64_t units = (left - sampling.window) / unit;
  declined_ = units == 0;
  if (declined_) return 0;
  window_left_ = sampling.window;
  window_weight_ = 1 + static_cast<double>(units * unit) / sampling.window;
  second_jump_ = units / 2 * unit;
  return units * unit - second_jump_;
}

void LoopSampler::advance(const PlannedLoop& loop, std::span<Value> registers,
                          int64_t iterations) const {
  for (size_t i = 0; i < loop.carried.size(); ++i) {
    Value& value = registers[loop.carried[i].reg];
    if (progressions_[i] == Progression::Lost) value.known = 0;
    // That it goes on repeating is only likely.
    if (progressions_[i] == Progression::Repeats) value.taint |= kStandIn;
    if (progressions_[i] != Progression::Steady) continue;
    value.taint |= kSkipped;
    for (int lane = 0; lane < 32; ++lane) {
      const uint64_t step = seen(0, i).lanes[lane] - seen(1, i).lanes[lane];
      value.lanes[lane] = (value.lanes[lane] + step * iterations) & low_bits(loop.carried[i].bits);
    }
  }
}

int64_t LoopSampler::next_iteration(const PlannedLoop& loop, const LoopSampling& sampling,
                                    std::span<Value> registers, LaneMask active) {
  if (sampling.window == 0 || loop.exit_tests.empty() || loop.counted) return 0;
  if (window_left_ > 0) {
    if (--window_left_ > 0) return 0;
    advance(loop, registers, second_jump_);
    watched_ = 0;
    return second_jump_;
  }
  if (active != watched_) {
    start();
    watched_ = active;
  }
  if (declined_ || (loop.pipelined && ++turns_ <= sampling.margin - kLeastWatched)) return 0;

  width_ = loop.carried.size() + 2 * loop.exit_tests.size();
  for (const Carried& carried : loop.carried) history_.push_back(registers[carried.reg]);
  for (const Instruction& test : loop.exit_tests) {
    history_.push_back(registers[test.a]);
    history_.push_back(registers[test.b]);
  }
  if (history_.size() < kLeastWatched * width_) return 0;
  const int64_t jump = plan_jumps(loop, sampling, active);
  if (jump > 0) advance(loop, registers, jump);
  return jump;
}

}  // namespace warpsight
