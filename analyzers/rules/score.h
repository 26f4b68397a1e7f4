// Scores from 0 to 100; docs/scores.md gives the formula. A cost that is unknown makes a range.
#pragma once

#include <span>

#include "analyzers/rules/kernel_facts.h"
#include "analyzers/timing/predict.h"

namespace warpsight {

// From one launch's figures and its findings. Gaps other than unknown costs are not its concern.
Score launch_score(const KernelFacts& kernel, const LaunchReport& launch,
                   const std::optional<Forecast>& forecast, std::span<const Finding> findings);

// A kernel scores as its worst launch does.
Score worse_score(const Score& a, const Score& b);

// `weights` are the kernels' measured times, or empty.
Score project_score(std::span<const KernelReport> kernels, std::span<const double> weights);

std::string grade_of(int score);

}  // namespace warpsight
