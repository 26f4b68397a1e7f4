// How much faster one version of a kernel is predicted to be than another.
#pragma once

#include <optional>

#include "analyzers/model/report.h"

namespace warpsight {

// The time before over the time after.
struct Speedup {
  double value = 1;
  double low = 1;
  double high = 1;
  bool clear = false;  // the range lies on one side of 1
};
BOOST_DESCRIBE_STRUCT(Speedup, (), (value, low, high, clear))

// Over all of a kernel's launches. None unless each has a prediction.
std::optional<double> total_ns(const KernelReport& kernel);

// The same, but an assumed grid counts as part of a large one, so that our choice of sizes does not
// let launch overhead hide all else.
std::optional<double> comparable_ns(const KernelReport& kernel);

// None unless both have as many launches, each with a prediction.
std::optional<Speedup> speedup_of(const KernelReport& before, const KernelReport& after);

// "1.36x as fast (1.12 to 1.65)", and whether that tells them apart.
std::string describe(const Speedup& speedup);

// The distinct bytes of global memory that a kernel's launches read and write.
struct Coverage {
  double input_bytes = 0;
  double output_bytes = 0;
};

Coverage coverage_of(const KernelReport& kernel);

// Whether it leaves out some of the other's work.
bool covers_less(const Coverage& own, const Coverage& other);

}  // namespace warpsight
