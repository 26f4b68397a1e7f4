// Predicts how long a launch takes, from what its run did. docs/time.md describes the model.
#pragma once

#include <span>

#include "analyzers/model/report.h"
#include "analyzers/timing/situation.h"

namespace warpsight {

// Changes to the launch whose gain is wanted, and what the machine code has shown.
struct Adjustments {
  std::span<const std::pair<int, double>> instructions_an_operation;  // as in StatedResources
  bool without_fp64 = false;
};

struct Forecast {
  Prediction prediction;  // all but its evidence
  // The time that the necessary work needs over the predicted time, launch overhead apart, with
  // loaded data at its worst and at its best.
  double least_efficiency = 0;
  double most_efficiency = 0;
};

Forecast predict(const Situation& at, const Adjustments& adjustments = {});

// Only the time itself, which is quicker.
double predict_ns(const Situation& at, const Adjustments& adjustments = {});

}  // namespace warpsight
