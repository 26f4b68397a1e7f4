#include "analyzers/rules/score.h"

#include "analyzers/model/units.h"

namespace warpsight {
namespace {

constexpr int kBestWithAnError = 49;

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

// The ideal sectors over the sectors, in percent, if at least half the requests have a known cost.
std::optional<int> coalescing_of(const LaunchFacts& run) {
  AccessCounts total;
  for (const AccessFacts& access : run.accesses) {
    if (access.space == MemorySpace::Global || access.space == MemorySpace::Texture)
      total.add(access.counts, 1);
  }
  if (total.cost == 0 || total.costed < total.requests / 2) return std::nullopt;
  return static_cast<int>(std::lround(100 * total.ideal / total.cost));
}

// `overall` and `grade` stand only where both ends agree on them.
void settle(Score& score) {
  score.overall = score.low == score.high ? score.low : std::nullopt;
  score.grade.reset();
  if (score.low && grade_of(*score.low) == grade_of(*score.high))
    score.grade = grade_of(*score.low);
}

}  // namespace

std::string grade_of(int score) {
  static constexpr const char* kGrades[] = {"C-", "C", "C+", "B-", "B", "B+", "A-", "A", "A+"};
  return score < 50 ? "F" : kGrades[std::min((score - 50) / 5, 8)];
}

Score launch_score(const KernelFacts& kernel, const LaunchReport& launch,
                   const std::optional<Forecast>& forecast, std::span<const Finding> findings) {
  Score score;
  const bool fails = std::ranges::count(findings, Severity::Error, &Finding::severity) > 0;
  if (kernel.launch.block_known && launch.occupancy) {
    score.occupancy = static_cast<int>(std::lround(launch.occupancy->percent));
  } else {
    score.left_out.emplace_back("occupancy: the block size is unknown");
  }
  if (!kernel.runs.empty()) score.coalescing = coalescing_of(kernel.runs.front());
  if (!forecast) {
    score.left_out.emplace_back("time: the launch was not evaluated");
    if (!fails) return score;
  }
  const auto points = [&](double Forecast::* end) {
    return std::min(forecast ? static_cast<int>(std::lround(100 * ((*forecast).*end))) : 0,
                    fails ? kBestWithAnError : 100);
  };
  score.low = points(&Forecast::least_efficiency);
  score.high = points(&Forecast::most_efficiency);
  if (score.low != score.high) score.left_out.emplace_back("costs that depend on data");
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
