#include "server/workspace/compare/speedup.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpsight {
namespace {

// Two predictions for one GPU share most of their error. This much of it is left in their ratio;
// tests/bench/calibrate.py prints how often the range then holds.
constexpr double kOwnError = 0.7;

constexpr double kSamplingNoise = 0.98;
// An output this much smaller than the input may be one partial result for each block.
constexpr double kPartialResults = 1.0 / 16;

template <class Read>
std::optional<double> sum_of(const KernelReport& kernel, Read read) {
  double sum = 0;
  for (const LaunchReport& launch : kernel.launches) {
    if (!launch.predicted) return std::nullopt;
    sum += static_cast<double>(std::invoke(read, *launch.predicted));
  }
  return kernel.launches.empty() ? std::nullopt : std::optional(sum);
}

double hundredths(double number) {
  const double unit = std::pow(10, std::min(std::floor(std::log10(number)), 0.0) - 2);
  return std::round(number / unit) / std::round(1 / unit);
}

}  // namespace

std::optional<double> total_ns(const KernelReport& kernel) {
  return sum_of(kernel, &Prediction::ns);
}

std::optional<double> comparable_ns(const KernelReport& kernel) {
  return sum_of(kernel, [](const Prediction& made) { return made.scaled_ns.value_or(made.ns); });
}

std::optional<Speedup> speedup_of(const KernelReport& before, const KernelReport& after) {
  if (!total_ns(before) || !total_ns(after) || before.launches.size() != after.launches.size())
    return std::nullopt;
  const auto is_scaled = [](const LaunchReport& launch) {
    return launch.predicted->scaled_ns.has_value();
  };
  const auto time = std::ranges::equal(before.launches, after.launches, {}, is_scaled, is_scaled)
                        ? comparable_ns
                        : total_ns;
  const double ratio = *time(before) / *time(after);
  const auto reach = [](const KernelReport& kernel, double Prediction::* end) {
    return std::log(*sum_of(kernel, end) / *total_ns(kernel));
  };
  const auto error = [&](double Prediction::* of_before, double Prediction::* of_after) {
    return std::exp(kOwnError * std::hypot(reach(before, of_before), reach(after, of_after)));
  };
  const double low = hundredths(ratio / error(&Prediction::low_ns, &Prediction::high_ns));
  const double high = hundredths(ratio * error(&Prediction::high_ns, &Prediction::low_ns));
  return Speedup{hundredths(ratio), low, high, low > 1 || high < 1};
}

std::string describe(const Speedup& speedup) {
  return fmt::format("{}x as fast ({} to {}){}", speedup.value, speedup.low, speedup.high,
                     speedup.clear ? "" : ", which is too close to tell them apart");
}

Coverage coverage_of(const KernelReport& kernel) {
  return {sum_of(kernel, &Prediction::input_bytes).value_or(0),
          sum_of(kernel, &Prediction::output_bytes).value_or(0)};
}

bool covers_less(const Coverage& own, const Coverage& other) {
  if (other.output_bytes >= kPartialResults * other.input_bytes)
    return own.output_bytes < kSamplingNoise * other.output_bytes;
  return own.input_bytes < kSamplingNoise * other.input_bytes;
}

}  // namespace warpsight
