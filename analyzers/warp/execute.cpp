#include "analyzers/warp/execute.h"

#include "analyzers/warp/block_runner.h"

namespace warpsight {
namespace {

constexpr int64_t kBlocksForForecast = 4;
constexpr int64_t kShareForForecast = 200;  // of the steps, which are spent first
constexpr double kForecastMargin = 4;

void run_clusters(const ExecutionOptions& options, LaunchFacts& facts, BlockWork& work,
                  const std::function<BlockRunner&(bool checked)>& runner_for) {
  const ConcreteLaunch& launch = facts.launch;
  Dim3 clusters{};
  for (int axis = 0; axis < 3; ++axis) clusters[axis] = launch.grid[axis] / launch.cluster[axis];
  const int64_t count = std::min(volume(clusters), options.most_clusters);
  for (int64_t turn = 0; turn < count; ++turn) {
    if (options.cancel.stop_requested()) throw Stop{Stop::Kind::Cancelled};
    const int64_t index = options.backwards ? count - 1 - turn : turn;
    const Dim3 first{index % clusters[0] * launch.cluster[0],
                     index / clusters[0] % clusters[1] * launch.cluster[1],
                     index / (clusters[0] * clusters[1]) * launch.cluster[2]};
    BlockRunner& runner = runner_for(turn < options.checked_clusters);
    const int64_t limit = std::min(options.steps, facts.steps + options.block_steps);
    const bool whole = runner.run(first, limit, work);
    if (std::ranges::count(facts.faults, FaultKind::Deadlock, &Fault::kind) > 0)
      throw Stop{Stop::Kind::Deadlock};
    if (options.stops_at_stray && runner.values()->storage().stray())
      throw Stop{Stop::Kind::Faulted};
    // There is no need to use up the steps to see that they will run out.
    const double share = static_cast<double>(turn + 1) / static_cast<double>(count);
    if (whole && turn + 1 >= kBlocksForForecast &&
        facts.steps > options.steps / kShareForForecast &&
        static_cast<double>(facts.steps) >
            kForecastMargin * share * static_cast<double>(options.steps)) {
      throw Stop{Stop::Kind::Steps};
    }
    if (!whole)
      throw Stop{limit == options.steps ? Stop::Kind::Steps : Stop::Kind::BlockSteps,
                 runner.running_site()};
  }
}

}  // namespace

Execution execute(const KernelPlan& plan, const ConcreteLaunch& launch, DataBuffers& buffers,
                  const ExecutionOptions& options) {
  Execution result{.facts = {.launch = launch}};
  LaunchFacts& facts = result.facts;
  settle_cluster(plan, facts.launch);
  for (const auto& [region, buffer] : buffers) facts.launch.buffer_bytes[region] = buffer.limit;
  for (const MemoryAccess& access : plan.program->accesses)
    facts.accesses.push_back({.space = access.space.value_or(MemorySpace::Global)});
  Computation computation{buffers, options.jitter};
  BlockWork work(*plan.program);
  std::array<std::optional<BlockRunner>, 2> runners;
  try {
    if (plan.uses_cluster && !facts.launch.cluster_known)
      throw Stop{.message = "the size of its cluster is not known"};
    run_clusters(options, facts, work, [&](bool checked) -> BlockRunner& {
      if (!runners[checked]) {
        runners[checked].emplace(
            plan,
            RunDetail{
                .computation = &computation, .listens = checked, .backwards = options.backwards},
            facts);
      }
      return *runners[checked];
    });
  } catch (Stop& stop) {
    result.stop = std::move(stop);
  }
  facts.finished = !result.stop;
  facts.blocks = work.blocks;
  for (size_t i = 0; i < work.accesses.size(); ++i) facts.accesses[i].counts = work.accesses[i];
  for (const std::optional<BlockRunner>& runner : runners) {
    if (!runner) continue;
    if (runner->values()->storage().stray()) result.stray = runner->values()->storage().stray();
    result.guards_sizes |= std::ranges::any_of(runner->visits(), [](const Visits& visits) {
      return (visits.taint & (kIsSize | kThreadIdx)) == (kIsSize | kThreadIdx);
    });
  }
  result.printed = std::move(computation.printed);
  result.printed_too_much = computation.printed_too_much;
  return result;
}

}  // namespace warpsight
