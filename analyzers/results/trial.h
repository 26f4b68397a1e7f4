// Runs two kernels on one problem, and says how they came out.
#pragma once

#include <set>

#include "analyzers/results/pairing.h"
#include "analyzers/results/results.h"
#include "analyzers/results/seeds.h"

namespace warpsight {

struct Trial {
  enum class Outcome : uint8_t {
    Agreed,
    Differed,
    Refused,   // a kernel faults, or asserts that these sizes are not for it
    TooLong,   // a kernel did not end
    Unclear,   // at these sizes, nothing can be told
    Hopeless,  // nor at any others
  };

  Outcome outcome = Outcome::Agreed;
  Results results;  // the witness, or the reason
  std::array<bool, 2> guards_sizes{};
  bool strays = false;     // the second reaches further into a buffer than the first
  bool is_finite = true;   // all that the first wrote
  bool is_narrow = false;  // some buffer holds real numbers of less than 32 bits
  int64_t steps = 0;       // of the longer
  int64_t bytes = 0;       // of the largest buffer
};

// What trials have learnt of the inputs that the kernels need.
struct InputPlan {
  InputStyle style;
  std::set<size_t> sums;  // the first kernel's slots that atomics add to, which start as 0
};

struct TrialSetup {
  std::array<const Contender*, 2> sides;
  const ResultOptions& options;
  int64_t steps = 0;
  bool checks_races = false;
};

// Throws Error if a given buffer does not suit the kernels.
Trial run_trial(const TrialSetup& setup, const Problem& problem, InputPlan& inputs);

}  // namespace warpsight
