// Sets two kernels the same problem: pairs their parameters, by name or else by position, and finds
// sizes that the host code of both accepts.
#pragma once

#include "analyzers/results/binding.h"
#include "analyzers/warp/stand_ins.h"

namespace warpsight {

// A kernel under one of its launches.
struct Contender {
  Contender(const Runnable& kernel, const KernelPlan& plan, const LaunchSite& site);

  const Runnable& kernel;
  const KernelPlan& plan;
  const LaunchSite& site;
  Terms terms;
  std::vector<ShapeInput> inputs;
};

using Places = std::vector<std::pair<size_t, size_t>>;  // in the first version and in the second

struct Problem {
  std::array<Binding, 2> sides;
  Places slots;
  double work = 1;  // the product of its sizes
  // A size that only one side has, so the two may not be solving the same problem.
  std::string unpaired_size;
};

class Pairing {
 public:
  Pairing(Contender& before, Contender& after, int64_t most_bytes);

  size_t sizes() const;  // that can be varied
  bool has_flags() const;
  bool has_written_sizes() const;  // the source fixes them, and only we vary them

  bool first_rounds_down() const;  // its grid, so it is not meant for uneven sizes

  // Sizes are as near to `wished`, in order, as host code allows; where the source fixes one, it is
  // no larger, and leaves the same remainder by `unit`. Nothing if no such problem suits both.
  std::optional<Problem> problem(std::span<const uint64_t> wished, uint64_t unit, int flags);

  // From now on, a real argument too small to show in the results, as an epsilon is, gets larger.
  void enlarge_tiny_arguments() { enlarges_ = true; }

  // An argument that is not the same in the two, if that made problem() fail.
  const std::string& mismatch() const { return mismatch_; }

 private:
  std::optional<Problem> led_by(size_t leader, std::span<const uint64_t> wished, uint64_t unit,
                                int flags);
  Wish wish_for(size_t side, int flags) const;
  Term bare_unknown(size_t side, size_t field) const;
  LaunchSite site_of(size_t side);

  std::array<Contender*, 2> sides_;
  Places numbers_;
  int64_t most_bytes_;
  std::string mismatch_;
  bool enlarges_ = false;
};

}  // namespace warpsight
