// Chooses the problems on which two kernels are compared.
//
// All sizes first take one value, which doubles until both kernels accept it and agree: that is
// their unit. Then come uneven multiples of it, large enough for many blocks, and the edges around
// it. Below the unit and at the edges, a kernel that never guards its tails is not held to account.
#include "analyzers/results/results.h"

#include <fmt/format.h>

#include "analyzers/names/names.h"
#include "analyzers/results/trial.h"

namespace warpsight {
namespace {

using Outcome = Trial::Outcome;
using Sizes = std::vector<uint64_t>;

// In steps of the slower kernel, which the machine takes at some tens of millions a second.
struct Budget {
  double growth;  // what the largest problem aims at
  double trial;   // what a further problem may take
  double bytes;   // of the largest problem's largest buffer, since filling one takes no steps
};
constexpr Budget kThorough{6e6, 30e6, 4 << 20};
constexpr Budget kQuick{0.2e6, 1e6, 64 << 10};

constexpr uint64_t kLargestUnit = 1 << 16;
constexpr uint64_t kLargestCube = 256;  // past it, the last of three sizes stays at half as much
// Where a program ties its sizes together, a larger problem is sought under freer launches.
constexpr double kMostTiedWork = 1 << 27;
constexpr double kSpareBytes = 4;  // times the budget, for a problem that is chosen otherwise
constexpr double kNarrowScale = 1.0 / 512;  // shows the epsilons that guard divisions
constexpr double kWideScale = 8;  // reaches the clamps and thresholds of activation functions

// Past these, exp() in FP32 overflows for the largest values, and underflows for all negative ones.
constexpr double kOverflowingScale = 128;
constexpr double kUnderflowingScale = -2048;
constexpr size_t kMostSizesLengthened = 3;

std::string_view describe_values(double scale) {
  if (scale == 1) return "";
  if (scale < 0) return scale == -1 ? ", with negative values" : ", with very negative values";
  return scale < 1             ? ", with smaller values"
         : scale <= kWideScale ? ", with larger values"
                               : ", with very large values";
}

bool has_special_functions(const KernelProgram& program) {
  return std::ranges::any_of(program.blocks, [](const Block& block) {
    return std::ranges::count(block.work, InstructionClass::SpecialFunction, &Work::kind) > 0;
  });
}

std::string describe_sizes(const Binding& binding) {
  std::vector<std::string> parts;
  parts.reserve(binding.sizes.size());
  for (const auto& [name, size] : binding.sizes) parts.push_back(fmt::format("{}={}", name, size));
  return parts.empty() || parts.size() > 8 ? binding.text.substr(binding.text.find("<<<"))
                                           : fmt::to_string(fmt::join(parts, ", "));
}

class Examination {
 public:
  Examination(Contender& before, Contender& after, const ResultOptions& options, double most_work)
      : sides_{&before, &after},
        most_work_(most_work),
        options_(options),
        budget_(options.quick ? kQuick : kThorough),
        pairing_(before, after, options.limits.run_bytes),
        count_(std::max<size_t>(pairing_.sizes(), 1)),
        renamed_(kernel_identifier(before.kernel.name) != kernel_identifier(after.kernel.name)) {}

  Results run() {
    const std::optional<uint64_t> unit = find_unit();
    if (unit) explore(*unit);
    if (verdict_) {
      verdict_->tested = std::move(agreed_.tested);
      return std::move(*verdict_);
    }
    if (!unit && !pairing_.mismatch().empty()) {
      return unknown_results(
          fmt::format("the two versions are launched with different values of `{}`",
                      pairing_.mismatch()),
          "give both the same with --launch");
    }
    return unit ? std::move(agreed_)
                : unknown_results("no sizes were found that the host code of both accepts",
                                  "give some with --launch");
  }

  bool found_no_sizes() const { return found_no_sizes_; }

 private:
  Sizes pattern(std::initializer_list<uint64_t> sizes) const {
    Sizes all;
    for (size_t i = 0; i < count_; ++i) all.push_back(sizes.begin()[i % sizes.size()]);
    return all;
  }

  Sizes cube(uint64_t unit) const {
    Sizes sizes = pattern({unit});
    if (count_ >= 3 && unit > kLargestCube) sizes.back() = kLargestCube / 2;
    return sizes;
  }

  double expected_steps(double work) const {
    return known_work_ == 0 ? 0 : known_steps_ * std::pow(work / known_work_, power_);
  }

  // With three sizes or more, a buffer seldom grows with more than two of every three.
  double expected_bytes(double work) const {
    const double power = std::min(power_, 2.0) * (count_ >= 3 ? 2.0 / 3 : 1);
    return known_work_ == 0 ? 0 : known_bytes_ * std::pow(work / known_work_, power);
  }

  // Nothing if there is no such problem, or if it has been run or would take more than `most`.
  std::optional<Trial> attempt(const Sizes& sizes, uint64_t unit, double most, int flags = 0) {
    const std::optional<Problem> problem = pairing_.problem(sizes, unit, flags);
    if (!problem || problem->work > most_work_ || options_.cancel.stop_requested())
      return std::nullopt;
    label_ = describe_sizes(problem->sides[0]) + std::string(describe_values(inputs_.style.scale));
    same_tiles_ = problem->sides[0].launch.block == problem->sides[1].launch.block &&
                  problem->sides[0].launch.grid == problem->sides[1].launch.grid &&
                  sides_[0]->kernel.program.static_shared_bytes ==
                      sides_[1]->kernel.program.static_shared_bytes;
    const std::string key = label_ + problem->sides[0].text + problem->sides[1].text;
    const bool too_large = !agreed_.tested.empty() && problem->work > known_work_ &&
                           expected_bytes(problem->work) > kSpareBytes * budget_.bytes;
    if (too_large || expected_steps(problem->work) > most || !tried_.insert(key).second)
      return std::nullopt;
    const int64_t steps = options_.quick ? std::min(options_.limits.run_steps,
                                                    static_cast<int64_t>(8 * budget_.trial))
                                         : options_.limits.run_steps;
    Trial trial = run_trial({sides_, options_, steps, agreed_.tested.empty()}, *problem, inputs_);
    if (trial.bytes > 0) {
      const auto taken = static_cast<double>(std::max<int64_t>(trial.steps, 1));
      if (known_work_ > 0 && problem->work > known_work_)
        power_ = std::clamp(std::log(taken / known_steps_) / std::log(problem->work / known_work_),
                            1.0, 3.0);
      if (problem->work >= known_work_)
        std::tie(known_work_, known_steps_, known_bytes_) =
            std::tuple(problem->work, taken, static_cast<double>(trial.bytes));
    }
    if (trial.outcome == Outcome::Agreed) {
      agreed_.tested.push_back(label_);
      agreed_.elements += trial.results.elements;
      is_narrow_ |= trial.is_narrow;
    } else if (trial.outcome == Outcome::Differed && inputs_.style.scale != 1) {
      trial.results.witness->message += describe_values(inputs_.style.scale);
    }
    return trial;
  }

  // Whether a kernel may simply not be meant for an uneven size. One that keeps its name has to
  // take every size that it took before.
  bool is_excused(const Trial& trial) const {
    return pairing_.has_written_sizes() || pairing_.first_rounds_down() || !trial.guards_sizes[0] ||
           (renamed_ && (!trial.guards_sizes[1] || trial.strays));
  }

  // Even where the program has larger sizes, two that guard the same tiles should agree at a round
  // size.
  bool may_be_too_small(const Trial& trial) const {
    const bool both_take_it =
        !renamed_ && same_tiles_ && trial.guards_sizes[0] && trial.guards_sizes[1] && !trial.strays;
    return is_excused(trial) && !both_take_it;
  }

  std::optional<uint64_t> find_unit() {
    bool differed = false;
    bool was_too_small = false;  // a kernel has since refused a larger size outright
    for (uint64_t unit = count_ <= 3 ? 32 : count_ <= 5 ? 8 : 4; unit <= kLargestUnit; unit *= 2) {
      const double most = (differed && !was_too_small) || options_.quick
                              ? budget_.trial
                              : static_cast<double>(options_.limits.run_steps) / 2;
      std::optional<Trial> trial = attempt(cube(unit), unit, most);
      if (!trial) continue;
      if (trial->outcome == Outcome::Agreed) return verdict_.reset(), unit;
      const bool differs = trial->outcome == Outcome::Differed;
      if (differs || !differed) verdict_ = std::move(trial->results);
      differed |= differs;
      was_too_small = trial->outcome == Outcome::Refused;
      // Made-up indices are no better at another size.
      const bool hopeless = trial->outcome == Outcome::Hopeless ||
                            trial->outcome == Outcome::TooLong ||
                            (trial->outcome == Outcome::Refused && inputs_.style.any_integers &&
                             ++index_failures_ > 2);
      if (hopeless ||
          ((differs || trial->outcome == Outcome::Unclear) && !may_be_too_small(*trial)))
        return std::nullopt;
    }
    found_no_sizes_ = !differed || was_too_small;
    return std::nullopt;
  }

  void further(const Sizes& sizes, uint64_t unit, bool is_edge, int flags = 0) {
    if (verdict_ && verdict_->state == ResultState::Different) return;
    std::optional<Trial> trial = attempt(sizes, unit, budget_.trial, flags);
    if (!trial || trial->outcome == Outcome::Agreed) return;
    const bool differs = trial->outcome == Outcome::Differed;
    if (trial->outcome == Outcome::Refused || (is_edge && is_excused(*trial))) {
      agreed_.left_out.push_back(fmt::format(
          "{}: {}", label_,
          differs ? "they differ, but one of them guards no tail" : *trial->results.reason));
    } else if (differs || (!verdict_ && inputs_.style.scale == 1)) {
      verdict_ = std::move(trial->results);
    }
  }

  // A problem so unusual that only a difference which `counts` is held against the kernels.
  void venture(const Sizes& sizes, uint64_t unit, const std::function<bool(const Trial&)>& counts) {
    std::optional<Trial> trial = verdict_ ? std::nullopt : attempt(sizes, unit, budget_.growth);
    if (!trial || trial->outcome == Outcome::Agreed) return;
    const bool differs = trial->outcome == Outcome::Differed;
    if (differs && counts(*trial)) {
      verdict_ = std::move(trial->results);
    } else {
      agreed_.left_out.push_back(
          fmt::format("{}: {}", label_,
                      differs ? "they differ, but need not agree there" : *trial->results.reason));
    }
  }

  bool is_affordable(const Sizes& sizes, uint64_t unit) {
    const std::optional<Problem> problem = pairing_.problem(sizes, unit, 0);
    return problem && expected_steps(problem->work) <= budget_.growth &&
           expected_bytes(problem->work) <= budget_.bytes;
  }

  // One size at a time is long, which passes what a capped grid or an array of registers holds.
  void lengthen_each(uint64_t unit, uint64_t tested) {
    for (size_t i = 0; i < count_; ++i) {
      Sizes sizes = pattern({unit});
      // A buffer may well grow with this size alone.
      const auto fits = [&] {
        return static_cast<double>(sizes[i] * unit * sizeof(float)) <= budget_.bytes;
      };
      for (sizes[i] = kLargestUnit;
           sizes[i] > 2 * tested && !(fits() && is_affordable(sizes, unit));)
        sizes[i] /= 2;
      if (sizes[i] > 2 * tested)
        venture(sizes, unit, [&](const Trial& trial) { return !renamed_ || !trial.strays; });
    }
  }

  void vary_values(uint64_t unit) {
    inputs_.style.scale = kNarrowScale;
    further(cube(unit), unit, false);
    pairing_.enlarge_tiny_arguments();
    inputs_.style.scale = kWideScale;
    further(cube(unit), unit, false);
    if (inputs_.style.positive_reals) return;

    // These show a softmax that no longer subtracts its maximum. Narrow sums would overflow anyway.
    const bool tries_extremes = !is_narrow_ && has_special_functions(sides_[1]->kernel.program);
    const auto loses_range = [](const Trial& trial) {
      return trial.is_finite && std::holds_alternative<std::string>(trial.results.witness->after);
    };
    inputs_.style.scale = kOverflowingScale;
    if (tries_extremes) venture(cube(unit), unit, loses_range);
    // And these a maximum that starts from 0.
    inputs_.style.positive_reals = true;
    inputs_.style.scale = -1;
    venture(cube(unit), unit, [](const Trial& trial) { return trial.is_finite; });
    inputs_.style.scale = kUnderflowingScale;
    if (tries_extremes) venture(cube(unit), unit, loses_range);
  }

  void explore(uint64_t unit) {
    const double unit_steps = known_steps_;
    const Sizes shares = count_ == 1 ? Sizes{3} : pattern({2, 1, 3, 1, 1, 2});
    const auto scaled = [&](uint64_t by) {
      Sizes sizes = shares;
      for (uint64_t& size : sizes) size *= by;
      return sizes;
    };

    // The second run tells how the work grows with the sizes.
    further(scaled(unit), unit, false);
    uint64_t large = unit;
    for (int step = 0; step < 3; ++step) {
      const uint64_t from = large;
      while (large < from * 32 && large < kLargestUnit * 8 &&
             is_affordable(scaled(2 * large), unit))
        large *= 2;
      further(scaled(large), unit, false);
    }
    if (count_ > 1) further(pattern({large, 2 * large, large}), unit, false);
    if (pairing_.has_written_sizes()) {
      further(pattern({kLargestUnit << 15}), unit, false);
    } else {
      const uint64_t edge = std::min<uint64_t>(large, count_ == 1 ? 1024 : 256);
      further(pattern({edge + 1, edge + 3, edge + 5}), unit, true);
      further(pattern({edge + 36, edge + 4, edge + 20}), unit, true);
      further(pattern({edge - 1, edge + edge / 2 - 1}), unit, true);
      further(pattern({3, 1, 2}), unit, true);
    }
    if (pairing_.has_flags()) further(cube(unit), unit, false, 1);

    if (options_.quick || unit_steps > budget_.growth / 2) return;
    if (count_ > 1 && count_ <= kMostSizesLengthened && !pairing_.has_written_sizes())
      lengthen_each(unit, large);
    vary_values(unit);
  }

  std::array<const Contender*, 2> sides_;
  double most_work_;
  const ResultOptions& options_;
  Budget budget_;
  Pairing pairing_;
  size_t count_;  // of sizes
  bool renamed_;
  InputPlan inputs_;
  std::set<std::string> tried_;
  std::string label_;        // of the latest problem
  bool same_tiles_ = false;  // of that too
  Results agreed_{.state = ResultState::Same};
  std::optional<Results> verdict_;
  bool found_no_sizes_ = false;
  bool is_narrow_ = false;  // as in Trial
  int index_failures_ = 0;
  // Of the largest problem so far, and the power of its size that the steps grow with.
  double known_work_ = 0;
  double known_steps_ = 0;
  double known_bytes_ = 0;
  double power_ = 1;
};

std::optional<Error> find_unused_buffer(const Runnable& before, const Runnable& after,
                                        const GivenBuffers& buffers) {
  for (const auto& [name, array] : buffers) {
    const auto has_it = [&](const Runnable& kernel) {
      return std::ranges::count(kernel.program.objects, name, &MemoryObject::name) > 0 ||
             std::ranges::any_of(kernel.program.fields, [&](const ParameterField& field) {
               return field.kind == ValueKind::Pointer ? field.name == name
                                                       : field.name.starts_with(name + ".opaque");
             });
    };
    if (!has_it(before) && !has_it(after))
      return Error{fmt::format("kernel '{}' has no buffer '{}'", after.name, name)};
  }
  return std::nullopt;
}

}  // namespace

Result<Results> compare_results(const Runnable& before, const Runnable& after,
                                const ResultOptions& options) try {
  for (const Runnable* kernel : {&before, &after}) {
    if (kernel->problem)
      return unknown_results(
          fmt::format("`{}` cannot be run: {}", kernel->name, kernel->problem->message),
          kernel->problem->remedy);
    if (kernel->sites.empty()) {
      return unknown_results(
          fmt::format("nothing launches `{}`, so its grid and its block are not known",
                      kernel->name),
          "give them with --launch");
    }
  }
  if (std::optional<Error> error = find_unused_buffer(before, after, options.buffers))
    return std::move(*error);
  const std::array plans{make_plan(before.program), make_plan(after.program)};
  bool found_no_sizes = false;
  constexpr double kAnyWork = std::numeric_limits<double>::infinity();
  const auto examine = [&](const LaunchSite& first, const LaunchSite& second, double most_work) {
    Contender earlier(before, plans[0], first);
    Contender later(after, plans[1], second);
    Examination examination(earlier, later, options, most_work);
    Results results = examination.run();
    found_no_sizes = examination.found_no_sizes();
    return results;
  };
  const bool has_freer = !before.wrapper_sites.empty() || !after.wrapper_sites.empty();
  const double most_work = has_freer ? kMostTiedWork : kAnyWork;
  Results results = examine(before.sites.front(), after.sites.front(), most_work);
  if (found_no_sizes && has_freer) {
    const auto freest = [](const Runnable& kernel) -> const LaunchSite& {
      return kernel.wrapper_sites.empty() ? kernel.sites.front() : kernel.wrapper_sites.front();
    };
    Results freer = examine(freest(before), freest(after), kAnyWork);
    if (freer.state != ResultState::Unknown) return freer;
  }
  // Programs that try several block sizes most often start with the least.
  if (results.state == ResultState::Same && !options.quick && before.sites.size() > 1 &&
      before.sites.size() == after.sites.size()) {
    Results last = examine(before.sites.back(), after.sites.back(), most_work);
    if (last.state == ResultState::Different) return last;
    results.elements += last.elements;
  }
  return results;
} catch (const Error& error) {
  return error;
}

}  // namespace warpsight
