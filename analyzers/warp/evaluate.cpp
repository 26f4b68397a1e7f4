#include "analyzers/warp/evaluate.h"

#include <map>

#include "analyzers/warp/unreached.h"

namespace warpsight {
namespace {

// Steps worth spending on more thread blocks once the first has run.
constexpr int64_t kSampleSteps = 40'000;
constexpr int64_t kBisectSteps = 400'000;
constexpr int64_t kMostBlocks = 256;
constexpr int64_t kNeighbourSteps = 10'000;  // a block that takes no more has its neighbours run

constexpr double kSureOverlap = 2;  // the span comes from a sample, and may be too short
constexpr int kScatteredBlocks = 96;

struct OutOfSteps {};

// Chooses thread blocks to run, and scales their tallies up to the grid.
class GridSampler {
 public:
  GridSampler(const KernelPlan& plan, const RunDetail& detail, LaunchFacts& facts,
              int64_t step_limit)
      : plan_(plan),
        program_(*plan.program),
        facts_(facts),
        runner_(plan, detail, facts),
        grid_(facts.launch.grid),
        step_limit_(step_limit) {
    // Blocks along an axis that the kernel never asks about all do the same.
    for (int axis = 0; axis < 3; ++axis) {
      if (!plan.uses_block_idx[axis]) copies_ *= static_cast<double>(std::exchange(grid_[axis], 1));
    }
  }

  BlockWork every_block() {
    BlockWork total(program_);
    for (int64_t z = 0; z < grid_[2]; ++z) {
      for (int64_t y = 0; y < grid_[1]; ++y) {
        for (int64_t x = 0; x < grid_[0]; ++x) run({x, y, z}, total);
      }
    }
    return scaled(total, copies_);
  }

  // Throws only if the first block does not fit in `first_block_limit`.
  BlockWork sample(int64_t first_block_limit) {
    const int64_t start = facts_.steps;
    const int64_t limit = std::exchange(step_limit_, first_block_limit);
    const BlockWork first = one({0, 0, 0});
    step_limit_ = limit;
    const int64_t cost = std::max<int64_t>(facts_.steps - start, 1);
    is_cheap_ = cost <= kNeighbourSteps;
    const double blocks = static_cast<double>(grid_[0]) * static_cast<double>(grid_[1] * grid_[2]);
    const bool known = facts_.launch.grid_known;
    // No turn of a pipeline can be skipped, so a long one leaves steps for few blocks.
    if (plan_.has_counted && blocks > 1 && cost > limit / 4) {
      facts_.sampled = true;
      taken_.every_block = taken_.every_corner = false;
      return scaled(first, blocks * copies_);
    }
    try {
      const auto affordable = static_cast<double>(std::min(kSampleSteps / cost, kMostBlocks));
      if (blocks <= 3 || (known && blocks <= affordable)) {
        return blocks == 1 ? scaled(first, copies_) : every_block();
      }
      facts_.sampled = true;
      taken_.every_block = false;
      int64_t corners = 1;
      for (const int64_t size : grid_) corners *= std::min<int64_t>(size, 3);
      if (known && corners * cost <= kBisectSteps) {
        bisect_until_ = facts_.steps + std::min(kBisectSteps, kMostBlocks * cost) + corners * cost;
        return scaled(along(2, {}), copies_);
      }
      taken_.every_corner = std::ranges::count(grid_, 1) >= 2;
      return scaled(diagonal(first, blocks, cost <= kBisectSteps), copies_);
    } catch (const OutOfSteps&) {
      facts_.sampled = true;
      taken_.every_block = taken_.every_corner = false;
      FaultLog(facts_).gap(GapKind::StepLimit, 0,
                           "evaluation ran out of steps after the first block");
    }
    return scaled(first, blocks * copies_);
  }

  // Sizes break a kernel in its last block, or from its second on.
  BlockWork probe(int64_t first_block_limit) {
    const int64_t limit = std::exchange(step_limit_, first_block_limit);
    const int64_t start = facts_.steps;
    BlockWork total = one({grid_[0] - 1, grid_[1] - 1, grid_[2] - 1});
    step_limit_ = limit;
    const int64_t cost = facts_.steps - start;
    if (grid_ != Dim3{1, 1, 1}) run({0, 0, 0}, total);
    for (int axis = 0; axis < 3 && cost <= kNeighbourSteps; ++axis) {
      Dim3 block{};
      block[axis] = 1;
      if (grid_[axis] > 2) run(block, total);
    }
    return total;
  }

  // Runs the blocks that rare branches need, and mixes them into `total`.
  void complete(BlockWork& total) {
    taken_.grid = grid_;
    const double blocks = static_cast<double>(grid_[0]) * static_cast<double>(grid_[1] * grid_[2]);
    const auto run_block = [&](const Dim3& block, double share) {
      const std::vector<Visits> before = runner_.visits();
      BlockWork work(program_);
      if (!runner_.run(block, step_limit_, work)) return false;
      if (std::ranges::equal(before, runner_.visits(), {}, &Visits::ran, &Visits::ran)) return true;
      share = std::clamp(share, 1 / blocks, 1 - 1 / blocks);
      total = scaled(total, 1 - share);
      total.add(work, share * blocks * copies_);
      return true;
    };
    account_for_unreached(plan_, runner_, taken_, run_block, facts_);
    if (!is_cheap_) return;
    run_neighbours();
    if (!taken_.every_block && stores_overlap(total)) run_scattered();
  }

  const BlockRunner& runner() const { return runner_; }

 private:
  BlockWork scaled(const BlockWork& work, double weight) const {
    BlockWork total(program_);
    total.add(work, weight);
    return total;
  }

  void run(const Dim3& block, BlockWork& work) {
    if (!runner_.run(block, step_limit_, work)) throw OutOfSteps{};
  }

  BlockWork one(const Dim3& block) {
    BlockWork work(program_);
    run(block, work);
    return work;
  }

  // Blocks that race for global memory are most often next to each other.
  void run_neighbours() {
    const ConcreteLaunch& launch = facts_.launch;
    BlockWork unused(program_);
    for (int axis = 0; axis < 3; ++axis) {
      Dim3 block{};
      block[axis] = launch.cluster[axis];
      if (block[axis] < (launch.grid_known || axis == 0 ? launch.grid : grid_)[axis] &&
          runner_.would_watch(block))
        std::ignore = runner_.run(block, step_limit_, unused);
    }
  }

  // Whether some store writes more bytes in all than the span of its addresses holds.
  bool stores_overlap(const BlockWork& total) const {
    for (size_t i = 0; i < program_.accesses.size(); ++i) {
      const AccessFacts& store = facts_.accesses[i];
      const AccessCounts& counts = total.accesses[i];
      // Sizes that we made up can make rows overlap.
      if ((store.taint & kStandIn) != 0 && plan_.scaled[i]) continue;
      if (program_.accesses[i].kind == AccessKind::Store && store.space == MemorySpace::Global &&
          store.highest != 0 && (store.taint & (kBlockIdx | kData)) == kBlockIdx &&
          std::min(counts.lanes * program_.accesses[i].bytes, counts.fresh_bytes) >
              kSureOverlap * static_cast<double>(store.highest - store.lowest)) {
        return true;
      }
    }
    return false;
  }

  // Two of these are likely to meet, as two people in a room share a birthday.
  void run_scattered() {
    const auto found = [&] {
      return std::ranges::count(facts_.faults, FaultKind::GlobalRace, &Fault::kind) > 0;
    };
    BlockWork unused(program_);
    for (int i = 0; i < kScatteredBlocks && !found(); ++i) {
      Dim3 block{};
      for (int axis = 0; axis < 3; ++axis)
        block[axis] = static_cast<int64_t>(scramble(3 * i + axis + 1) % grid_[axis]);
      if (runner_.would_watch(block) && !runner_.run(block, step_limit_, unused)) return;
    }
  }

  BlockWork diagonal(const BlockWork& first, double blocks, bool with_middle) {
    BlockWork total = one({grid_[0] - 1, grid_[1] - 1, grid_[2] - 1});
    total.add(first, 1);
    total.add(with_middle ? one({grid_[0] / 2, grid_[1] / 2, grid_[2] / 2}) : first, blocks - 2);
    return total;
  }

  // The sum along `axis` and the axes below it, with those above it as in `block`. Bisects
  // between samples whose control flow differs: the faulty block is often the last busy one.
  BlockWork along(int axis, Dim3 block) {
    if (axis < 0) return one(block);
    const int64_t size = grid_[axis];
    std::map<int64_t, BlockWork> samples;
    const auto take = [&](int64_t at) {
      block[axis] = at;
      if (!samples.contains(at)) samples.emplace(at, along(axis - 1, block));
    };
    for (const int64_t at : {size - 1, size / 2, int64_t{0}}) take(at);

    BlockWork total = samples.at(size - 1);
    for (int64_t high = size - 1; high > 0;) {
      const auto& [low, below] = *std::prev(samples.find(high));
      const BlockWork& above = samples.at(high);
      const int64_t between = high - low - 1;
      if (between > 0 && below.signature != above.signature && facts_.steps < bisect_until_) {
        // Most often only the block at the edge is different.
        take(high == size - 1 ? high - 1 : low == 0 ? 1 : low + (high - low) / 2);
        continue;
      }
      const double share_below = high == size - 1 ? 1 : low == 0 ? 0 : 0.5;
      total.add(below, 1 + share_below * static_cast<double>(between));
      total.add(above, (1 - share_below) * static_cast<double>(between));
      high = low;
    }
    return total;
  }

  const KernelPlan& plan_;
  const KernelProgram& program_;
  LaunchFacts& facts_;
  BlockRunner runner_;
  Dim3 grid_;
  double copies_ = 1;
  int64_t step_limit_;
  int64_t bisect_until_ = 0;
  Sample taken_;
  bool is_cheap_ = true;
};

struct Attempt {
  RunDetail detail;
  int64_t first_block_limit;
};

constexpr LoopSampling kFine{.steps_kept = 1000, .window = 8, .margin = 12};
constexpr LoopSampling kCoarse{.steps_kept = 0, .window = 2, .margin = 8};
constexpr LoopSampling kCoarsest{.steps_kept = 0, .window = 1};

// Starts the counts again, but keeps the faults, since a witness stays one.
void reset(const KernelPlan& plan, LaunchFacts& facts) {
  facts.accesses.clear();
  for (const MemoryAccess& access : plan.program->accesses)
    facts.accesses.push_back({.space = access.space.value_or(MemorySpace::Global)});
  facts.blocks.assign(plan.blocks.size(), {});
  facts.gaps.clear();
  facts.sampled = false;
}

// Each warp of the first block runs for a while between barriers, and no longer.
bool look_for_early_races(const KernelPlan& plan, int64_t steps, LaunchFacts& facts) {
  const int64_t warps = (volume(facts.launch.block) + 31) / 32;
  BlockRunner runner(plan, {.loops = kCoarse, .warp_steps = std::max<int64_t>(steps / warps, 1)},
                     facts);
  BlockWork unused(*plan.program);
  std::ignore = runner.run({0, 0, 0}, facts.steps + steps, unused);
  return runner.wants_values();
}

// A grid that is rounded up has spare threads. If no test tells the last block from the others,
// they use elements past those that were asked for, even where no allocation says how many there
// are.
void find_unguarded_tail(const KernelPlan& plan, LaunchFacts& facts) {
  const ConcreteLaunch& launch = facts.launch;
  if (plan.tests_block || plan.writes_unseen || launch.items >= launch.launched_items) return;
  for (const AccessKind kind : {AccessKind::Store, AccessKind::Load}) {
    for (size_t i = 0; i < facts.accesses.size(); ++i) {
      const AccessFacts& used = facts.accesses[i];
      const MemoryAccess& access = plan.program->accesses[i];
      const auto reach = static_cast<int64_t>(used.highest - used.lowest);
      if (access.kind != kind || access.object != kNone || used.highest == 0 ||
          (used.taint & (kThreadIdx | kBlockIdx | kData | kFree)) != (kThreadIdx | kBlockIdx) ||
          launch.buffer_bytes.contains(region_of(used.highest)) ||
          reach < launch.launched_items * access.bytes) {
        continue;
      }
      return FaultLog(facts).add({.kind = FaultKind::OutOfBounds,
                                  .site = access.site,
                                  .access = static_cast<int>(i),
                                  .value = launch.launched_items,
                                  .limit = launch.items,
                                  .cause = Cause::UnguardedTail});
    }
  }
}

// Returns whether a fault hangs on values that the plan does not compute.
bool run_attempts(const KernelPlan& plan, const Effort& effort, LaunchFacts& facts) {
  // Each is coarser than the one before, for a kernel whose first block proved too long.
  const std::vector<Attempt> attempts =
      effort.exhaustive  ? std::vector<Attempt>{{{}, effort.steps}}
      : plan.has_counted ? std::vector<Attempt>{{{kFine}, effort.steps}}
                         : std::vector<Attempt>{{{kFine}, effort.steps / 32},
                                                {{kCoarse}, effort.steps / 2},
                                                {{kCoarsest, false}, effort.steps}};
  bool every_warp = false;
  bool wants_values = false;
  facts.finished = false;
  for (const auto& [detail, first_block_limit] : attempts) {
    reset(plan, facts);
    try {
      GridSampler sampler(plan, detail, facts, effort.steps);
      every_warp = sampler.runner().runs_every_warp();
      facts.sampled = !detail.every_warp;
      BlockWork total = effort.exhaustive ? sampler.every_block()
                        : effort.probe    ? sampler.probe(first_block_limit)
                                          : sampler.sample(first_block_limit);
      if (!effort.probe) sampler.complete(total);
      for (size_t i = 0; i < total.accesses.size(); ++i)
        facts.accesses[i].counts = total.accesses[i];
      facts.blocks = total.blocks;
      for (size_t i = 0; i < plan.blocks.size(); ++i) {
        if (plan.blocks[i].leaves_loop && (sampler.runner().visits()[i].taint & kThreadIdx) != 0)
          facts.uneven_loops.push_back(plan.program->blocks[i].loop);
      }
      wants_values = sampler.runner().wants_values();
      facts.finished = true;
      find_unguarded_tail(plan, facts);
      break;
    } catch (const OutOfSteps&) {
      every_warp = false;
    }
  }
  if (every_warp || effort.probe || plan.has_counted || (!plan.uses_shared && !plan.has_barrier))
    return wants_values;
  FaultLog(facts).gap(GapKind::RaceCheck, 0,
                      "the kernel is so long that races were sought only near its start");
  return look_for_early_races(plan, effort.steps / 8, facts);
}

}  // namespace

LaunchFacts evaluate(const KernelPlan& plan, const ConcreteLaunch& launch, const Effort& effort) {
  LaunchFacts facts{.launch = launch};
  settle_cluster(plan, facts.launch);
  // The blocks of a cluster cannot be run one at a time.
  const Effort whole{effort.exhaustive, effort.steps * volume(facts.launch.cluster), effort.probe};
  if (!run_attempts(plan, whole, facts)) return facts;

  LaunchFacts with_values{.launch = facts.launch};
  run_attempts(make_plan(*plan.program, true), whole, with_values);
  FaultLog log(facts);
  for (const Fault& fault : with_values.faults) {
    if (fault.kind == FaultKind::Race || fault.kind == FaultKind::GlobalRace ||
        fault.kind == FaultKind::Unwritten) {
      log.add(fault);
    }
  }
  for (const SiteGap& gap : with_values.gaps) {
    if (gap.kind == GapKind::RaceCheck || gap.kind == GapKind::StepLimit)
      log.gap(GapKind::RaceCheck, gap.site, gap.message);
  }
  facts.steps += with_values.steps;
  return facts;
}

}  // namespace warpsight
