// Whether two kernels compute the same. This is testing, and never proof.
//
// Invariant: `same` is earned by outputs that were written and compared, and `different` by a run
// that rounding cannot explain. Anything else is `unknown`, with a reason.
#pragma once

#include <stop_token>
#include <variant>

#include "analyzers/model/job.h"
#include "analyzers/model/runnable.h"
#include "analyzers/results/npy.h"

namespace warpsight {

// The gravest first.
BOOST_DEFINE_ENUM_CLASS(ResultState, Different, Unknown, Same)

// A number, or "nan", "inf" or "-inf", which JSON cannot hold.
using ElementValue = std::variant<int64_t, double, std::string>;

struct Witness {
  std::map<std::string, int64_t> sizes;  // the integer arguments of the first version
  std::string launch;                    // these two as --launch takes them
  std::string after_launch;
  std::string buffer;
  int64_t element = 0;
  ElementValue before;
  ElementValue after;
  double tolerance = 0;
  std::optional<SourceRange> before_store;  // none: that version left the element as it was
  std::optional<SourceRange> after_store;
  int64_t differing = 0;  // elements of that buffer
  std::string message;    // all of this in a sentence, but for the places
};
BOOST_DESCRIBE_STRUCT(Witness, (),
                      (sizes, launch, after_launch, buffer, element, before, after, tolerance,
                       before_store, after_store, differing, message))

struct Results {
  ResultState state = ResultState::Unknown;
  std::optional<Witness> witness;
  std::optional<std::string> reason;  // why it is unknown, or why nothing had to be run
  std::optional<std::string> remedy;
  std::vector<std::string> tested;    // the sizes at which they agreed
  std::vector<std::string> left_out;  // those that a version does not accept, and why
  int64_t elements = 0;               // compared in all
};
BOOST_DESCRIBE_STRUCT(Results, (), (state, witness, reason, remedy, tested, left_out, elements))

using GivenBuffers = std::map<std::string, Array>;  // by parameter

struct ResultOptions {
  WorkLimits limits;
  GivenBuffers buffers;
  bool quick = false;   // only small sizes, and few of them
  int64_t sharers = 1;  // the comparisons among which the user's run_steps was divided
  std::stop_token cancel;
};

// Fails only if a given buffer does not suit the kernels.
[[nodiscard]] Result<Results> compare_results(const Runnable& before, const Runnable& after,
                                              const ResultOptions& options);

inline Results unknown_results(std::string reason, std::optional<std::string> remedy = {}) {
  return {.reason = std::move(reason), .remedy = std::move(remedy)};
}

}  // namespace warpsight
