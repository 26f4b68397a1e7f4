// Puts a launch's predicted time, and what its findings cost of that, into its report.
#pragma once

#include "analyzers/rules/kernel_facts.h"
#include "analyzers/timing/predict.h"

namespace warpsight {

// None if the launch was not run, or if no block of it fits a multiprocessor. Fills in each
// finding's `saving_ns`.
std::optional<Forecast> predict_launch(const KernelFacts& kernel, const Schedule& schedule,
                                       const Target& gpu, int spilled_words,
                                       std::span<Finding> findings);

}  // namespace warpsight
