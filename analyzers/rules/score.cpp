#include "analyzers/rules/score.h"

#include <set>

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/model/units.h"
#include "analyzers/rules/rules.h"

namespace warpsight {
namespace {

constexpr int kBestWithAnError = 49;
constexpr int kSpeedPenalty = 5;
constexpr double kNotableWaste = 0.1;

class Mean {
 public:
  void add(std::optional<double> value, double weight) {
    sum_ += value.value_or(0) * weight;
    weight_ += value ? weight : 0;
  }
  std::optional<int> rounded() const {
    return weight_ > 0 ? std::optional(static_cast<int>(std::lround(sum_ / weight_)))
                       : std::nullopt;
  }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

// The ideal cost over the cost, in percent; none where there are no such accesses.
struct Efficiency {
  std::optional<double> known;  // of the requests whose cost is, if they are at least half
  std::optional<double> low;    // with each lane of the others in a sector or a bank of its own
  std::optional<double> high;   // with those at their ideal
  bool may_warn = false;        // at their worst, they would waste enough for a warning
};

Efficiency efficiency(const KernelProgram& program, const LaunchFacts& run, MemorySpace space,
                      const std::string& name, Score& score) {
  const double unit_bytes = space == MemorySpace::Shared ? kBanks * 4 : kSectorBytes;
  AccessCounts total;
  double least = 0;
  double most = 0;
  for (size_t i = 0; i < run.accesses.size(); ++i) {
    const AccessFacts& access = run.accesses[i];
    const bool texture = space == MemorySpace::Global && access.space == MemorySpace::Texture;
    if (access.space != space && !texture) continue;
    total.add(access.counts, 1);
    const double unknown = access.counts.requests - access.counts.costed;
    if (unknown <= 0) continue;
    const double lanes = access.counts.lanes / access.counts.requests;
    const double ideal = std::ceil(lanes * program.accesses[i].bytes / unit_bytes);
    least += unknown * ideal;
    most += unknown * std::max(lanes, ideal);
  }
  if (total.cost + most == 0) return {};
  if (most > 0) score.left_out.push_back(name + " of accesses whose cost is unknown");
  return {.known = total.costed >= total.requests / 2
                       ? std::optional(100 * total.ideal / total.cost)
                       : std::nullopt,
          .low = 100 * (total.ideal + least) / (total.cost + most),
          .high = 100 * (total.ideal + least) / (total.cost + least),
          .may_warn = most - least >= kNotableWaste * (total.cost + most)};
}

// `overall` and `grade` stand only where both ends agree on them.
void settle(Score& score) {
  score.overall = score.low == score.high ? score.low : std::nullopt;
  score.grade.reset();
  if (score.low && grade_of(*score.low) == grade_of(*score.high))
    score.grade = grade_of(*score.low);
}

double active_lanes(const KernelProgram& program, const LaunchFacts& run) {
  double used = 0;
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    for (const Work& work : program.blocks[block].work)
      used += run.blocks[block].lanes * work.instructions;
  }
  return used;
}

int penalty(std::span<const Finding> findings) {
  std::set<std::pair<std::string_view, Severity>> kinds;
  for (const Finding& finding : findings) kinds.emplace(finding.rule, finding.severity);
  int total = 0;
  for (const auto& [rule, severity] : kinds) {
    total += severity == Severity::Error    ? 25
             : severity == Severity::Hint   ? 0
             : find_rule(rule)->correctness ? 15
                                            : kSpeedPenalty;
  }
  return total;
}

}  // namespace

std::string grade_of(int score) {
  static constexpr const char* kGrades[] = {"C-", "C", "C+", "B-", "B", "B+", "A-", "A", "A+"};
  return score < 50 ? "F" : kGrades[std::min((score - 50) / 5, 8)];
}

Score launch_score(const KernelFacts& kernel, const LaunchReport& launch,
                   std::span<const Finding> findings) {
  Score score;
  const bool fails = std::ranges::count(findings, Severity::Error, &Finding::severity) > 0;
  Mean overall;
  if (kernel.launch.block_known && launch.occupancy) {
    score.occupancy = static_cast<int>(std::lround(launch.occupancy->percent));
    overall.add(
        std::min(100.0, 100 * launch.occupancy->percent / std::max(kernel.thresholds.occupancy, 1)),
        15);
  } else {
    score.left_out.emplace_back("occupancy: the block size is unknown");
  }
  std::array<Efficiency, 2> traffic;  // global, then shared
  if (kernel.runs.empty()) {
    score.left_out.emplace_back("accesses and instructions: the launch was not evaluated");
    if (!fails) return score;
  } else {
    const LaunchFacts& run = kernel.runs.front();
    traffic = {efficiency(kernel.program, run, MemorySpace::Global, "coalescing", score),
               efficiency(kernel.program, run, MemorySpace::Shared, "bank conflicts", score)};
    if (traffic[0].known) score.coalescing = static_cast<int>(std::lround(*traffic[0].known));
    if (const double instructions = executed(kernel.program, run); instructions > 0) {
      const double slowdown = kernel.gpu.product.fp32_per_ns / kernel.gpu.product.fp64_per_ns - 1;
      overall.add(100 * active_lanes(kernel.program, run) / (kWarpSize * instructions), 10);
      overall.add(
          100 * instructions /
              (instructions + slowdown * executed(kernel.program, run, InstructionClass::Fp64)),
          10);
    }
  }
  const auto with = [&](std::optional<double> Efficiency::* end,
                        int further_penalty) -> std::optional<int> {
    Mean mean = overall;
    mean.add(traffic[0].*end, 35);
    mean.add(traffic[1].*end, 30);
    if (!mean.rounded() && !fails) return std::nullopt;
    return std::clamp(mean.rounded().value_or(0) - penalty(findings) - further_penalty, 0,
                      fails ? kBestWithAnError : 100);
  };
  score.low = with(&Efficiency::low, kSpeedPenalty * (traffic[0].may_warn + traffic[1].may_warn));
  score.high = with(&Efficiency::high, 0);
  settle(score);
  return score;
}

Score worse_score(const Score& a, const Score& b) {
  if (!a.low || !b.low) return a.low || !b.low ? a : b;
  Score score = b.low < a.low ? b : a;
  score.high = std::min(a.high, b.high);
  settle(score);
  return score;
}

Score project_score(std::span<const KernelReport> kernels, std::span<const double> weights) {
  const bool measured = std::ranges::any_of(weights, [](double weight) { return weight > 0; });
  Mean overall;
  Mean occupancy;
  Mean coalescing;
  int64_t unscored = 0;
  int64_t unmeasured = 0;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const Score& own = kernels[i].score;
    const double weight = measured ? weights[i] : 1;
    unscored += !own.overall;
    unmeasured += own.overall && weight == 0;
    overall.add(own.overall, weight);
    occupancy.add(own.occupancy, weight);
    coalescing.add(own.coalescing, weight);
  }
  Score score{overall.rounded(), std::nullopt, occupancy.rounded(), coalescing.rounded()};
  score.low = score.high = score.overall;
  settle(score);
  if (unscored > 0) score.left_out.push_back(format_count(unscored, "kernel") + " without a score");
  if (unmeasured > 0)
    score.left_out.push_back(format_count(unmeasured, "kernel") + " that no profile measured");
  return score;
}

}  // namespace warpsight
