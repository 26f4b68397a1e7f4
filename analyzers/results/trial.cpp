#include "analyzers/results/trial.h"

#include <fmt/format.h>

#include <future>

#include "analyzers/results/tolerance.h"
#include "analyzers/warp/numerics.h"

namespace warpsight {
namespace {

using Outcome = Trial::Outcome;

constexpr std::string_view kSideNames[] = {"the first version", "the second version"};
constexpr int kMostJitteredRuns = 4;
constexpr int64_t kQuickThreads = 4096;
constexpr int64_t kSpareSteps = 1'000'000;

struct Run {
  DataBuffers buffers;
  Execution execution;
};
using Runs = std::array<Run, 2>;

bool has_integers(const ElementLayout& layout) {
  return std::ranges::any_of(
      layout.members, [](const ElementLayout::Member& member) { return !is_real(member.type); });
}

// Two kernels may take one buffer as numbers of different precision. Any other difference is
// between views of the same bytes, and the one that says more stands.
void reconcile(ElementLayout& a, ElementLayout& b) {
  const auto is_number = [](const ElementLayout& layout) {
    return is_real(layout.only_type()) || bytes_of(layout.only_type()) > 1;
  };
  if (is_number(a) && is_number(b) && is_real(a.only_type()) == is_real(b.only_type())) return;
  const auto says = [](const ElementLayout& layout) {
    return std::tuple(can_be_made_up(layout), !has_integers(layout), layout.bytes);
  };
  a = b = says(a) >= says(b) ? a : b;
}

std::string file_and_line(const std::string& file, int line) {
  return line == 0 ? "" : fmt::format(" at {}:{}", file.substr(file.rfind('/') + 1), line);
}

ElementValue value_of(const OutputPair::Number& number) {
  const double value = decode(number.bits, number.type);
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (!is_real(number.type))
    return to_signed(number.bits,
                     format_of(number.type).is_signed ? format_of(number.type).bits : 64);
  return number.type == NumberType::F64 ? value
                                        : std::stod(fmt::format("{}", static_cast<float>(value)));
}

class TrialRun {
 public:
  TrialRun(const TrialSetup& setup, const Problem& problem, InputPlan& inputs)
      : setup_(setup), problem_(problem), inputs_(inputs) {}

  Trial run() && {
    for (bool again = true; again;) {
      runs_ = run_both({setup_.steps, setup_.steps}, 0);
      again = learn_from_runs();
    }
    for (size_t side = 0; side < 2; ++side) {
      trial_.guards_sizes[side] = runs_[side].execution.guards_sizes;
      trial_.steps = std::max(trial_.steps, runs_[side].execution.facts.steps);
    }
    if (!find_stop()) judge();
    return std::move(trial_);
  }

 private:
  const Slot& slot(size_t side, size_t index) const { return problem_.sides[side].slots[index]; }
  DataBuffer& buffer(Runs& runs, size_t side, size_t index) const {
    return runs[side].buffers.at(slot(side, index).region);
  }
  const KernelProgram& program(size_t side) const { return setup_.sides[side]->kernel.program; }

  // Returns whether it is given.
  bool load_given(std::span<DataBuffer* const> buffers) const {
    for (const DataBuffer* named : buffers) {
      const auto given = setup_.options.buffers.find(named->name);
      if (given == setup_.options.buffers.end()) continue;
      for (DataBuffer* each : buffers) {
        if (const std::optional<Error> error = load_array(given->second, *each))
          throw Error{fmt::format("the file for '{}' {}", given->first, error->message)};
      }
      return true;
    }
    return false;
  }

  Runs prepare() const {
    Runs runs{Run{problem_.sides[0].buffers}, Run{problem_.sides[1].buffers}};
    const auto make_up = [&](DataBuffer& each, uint64_t key, NumberType coarsest) {
      each.may_read = can_be_made_up(each.layout);
      if (each.may_read) seed(each, key, coarsest, inputs_.style);
    };
    for (const auto& [first, second] : problem_.slots) {
      const std::array both{&buffer(runs, 0, first), &buffer(runs, 1, second)};
      reconcile(both[0]->layout, both[1]->layout);
      if (load_given(both) || slot(0, first).is_preset || inputs_.sums.contains(first)) continue;
      for (DataBuffer* each : both)
        make_up(*each, first, coarser(both[0]->layout.only_type(), both[1]->layout.only_type()));
    }
    for (size_t side = 0; side < 2; ++side) {
      for (const size_t index : unpaired(side)) {
        DataBuffer& alone = buffer(runs, side, index);
        if (!load_given(std::array{&alone}) && !slot(side, index).is_preset)
          make_up(alone, (side + 1) << 16 | index, NumberType::Unknown);
      }
    }
    return runs;
  }

  std::vector<size_t> unpaired(size_t side) const {
    std::vector<size_t> found;
    for (size_t index = 0; index < problem_.sides[side].slots.size(); ++index) {
      if (std::ranges::none_of(problem_.slots, [&](const auto& pair) {
            return (side == 0 ? pair.first : pair.second) == index;
          }))
        found.push_back(index);
    }
    return found;
  }

  // A quick comparison is of a fix, which leaves each block its own part of the work. So the first
  // few blocks tell nearly as much as a large grid would.
  int64_t most_clusters() const {
    const ConcreteLaunch& first = problem_.sides[0].launch;
    const ConcreteLaunch& second = problem_.sides[1].launch;
    if (!setup_.options.quick || first.grid != second.grid || first.block != second.block)
      return INT64_MAX;
    return kQuickThreads / volume(first.block);
  }

  // With a `round`, roundings go by chance. The first kernel then also runs backwards, so that what
  // depends on the order of its blocks counts as uncertain too.
  Runs run_both(std::array<int64_t, 2> steps, int round) const {
    Runs runs = prepare();
    std::stop_source stop;
    const std::stop_callback cancelled(setup_.options.cancel, [&] { stop.request_stop(); });
    const auto run_one = [&](size_t side) {
      runs[side].execution =
          execute(setup_.sides[side]->plan, problem_.sides[side].launch, runs[side].buffers,
                  {.steps = steps[side],
                   .block_steps = setup_.options.limits.run_block_steps,
                   .checked_clusters = round == 0 && setup_.checks_races ? 1 : 0,
                   .most_clusters = most_clusters(),
                   .stops_at_stray = side == 0,
                   .backwards = side == 0 && round % 2 == 1,
                   .jitter = round == 0 ? 0 : scramble(size_t{2} * round + side),
                   .cancel = stop.get_token()});
      if (runs[side].execution.stop && round == 0) stop.request_stop();
    };
    std::future<void> second = std::async(std::launch::async, run_one, 1);
    run_one(0);
    second.get();
    return runs;
  }

  const Fault* fault_of(size_t side, std::initializer_list<FaultKind> kinds) const {
    const std::vector<Fault>& faults = runs_[side].execution.facts.faults;
    const auto found = std::ranges::find_if(
        faults, [&](const Fault& fault) { return std::ranges::count(kinds, fault.kind) > 0; });
    return found == faults.end() ? nullptr : &*found;
  }

  std::string place_of(size_t side, int site) const {
    const SourceRange& range = program(side).sites[site].range;
    return file_and_line(range.file, site == 0 ? 0 : range.line);
  }

  // Empty if it kept to its buffers.
  std::string bad_address(size_t side) const {
    if (const Fault* fault = fault_of(side, {FaultKind::Misaligned}))
      return "makes a misaligned access" + place_of(side, fault->site);
    const Fault* fault = fault_of(side, {FaultKind::OutOfBounds});
    const std::optional<Stray>& stray = runs_[side].execution.stray;
    return fault || stray ? "goes out of bounds" + place_of(side, fault ? fault->site : stray->site)
                          : "";
  }

  // The made-up integers that the first kernel read.
  std::vector<std::string> integer_inputs() const {
    std::vector<std::string> names;
    for (const auto& [region, each] : runs_[0].buffers) {
      if (each.was_read && each.fill && has_integers(each.layout)) names.push_back(each.name);
    }
    return names;
  }

  // Returns whether other inputs are worth a try.
  bool learn_from_runs() {
    const InputPlan before = inputs_;
    const auto& stop = runs_[0].execution.stop;
    const bool troubled = !bad_address(0).empty() || (stop && stop->kind == Stop::Kind::Trapped);
    inputs_.style.any_integers |= troubled && !integer_inputs().empty();
    outputs_.clear();
    int64_t finite = 0;
    int64_t not_finite = 0;
    for (const auto& pair : problem_.slots) {
      DataBuffer& first = buffer(runs_, 0, pair.first);
      DataBuffer& second = buffer(runs_, 1, pair.second);
      if (first.was_added_to || second.was_added_to) inputs_.sums.insert(pair.first);
      if (stop || runs_[1].execution.stop || (!first.was_written() && !second.was_written()))
        continue;
      const OutputPair& output = outputs_.emplace_back(pair, OutputPair(first, second)).second;
      finite += output.compared();
      not_finite += output.not_finite();
    }
    trial_.is_finite = not_finite == 0;
    inputs_.style.positive_reals |= not_finite > finite / 8 && inputs_.style.scale == 1;
    return inputs_.style != before.style || inputs_.sums != before.sums;
  }

  bool conclude(Outcome outcome, std::string reason, std::optional<std::string> remedy = {}) {
    trial_.outcome = outcome;
    trial_.results = unknown_results(std::move(reason), std::move(remedy));
    return true;
  }

  bool refuse_for_indices(const std::string& trouble) {
    const std::vector<std::string> names = integer_inputs();
    if (names.empty()) return false;
    return conclude(
        Outcome::Refused,
        fmt::format("valid contents for `{}` cannot be made up: with arbitrary ones, {}",
                    fmt::join(names, "`, `"), trouble),
        fmt::format("give them with --buffer {}=FILE.npy, and their sizes with --launch",
                    names.front()));
  }

  bool find_stop() {
    for (size_t side = 0; side < 2; ++side) {
      const std::optional<Stop>& stop = runs_[side].execution.stop;
      if (side == 0 && !bad_address(0).empty() && !(stop && stop->kind == Stop::Kind::Refused)) {
        const std::string trouble = fmt::format("{} {}", kSideNames[0], bad_address(0));
        return refuse_for_indices(trouble) ||
               conclude(Outcome::Refused, trouble,
                        "mend that, or give sizes that suit it with --launch");
      }
      if (!stop || (stop->kind == Stop::Kind::Cancelled && side == 0 && runs_[1].execution.stop))
        continue;
      WorkLimits limits = setup_.options.limits;
      limits.run_steps = setup_.steps;
      const Error why = describe_stop(*stop, program(side), limits);
      const std::string reason = fmt::format("in {}, {}{}", kSideNames[side], why.message,
                                             file_and_line(why.file, why.line));
      switch (stop->kind) {
        case Stop::Kind::NoContents:
          return conclude(
              Outcome::Hopeless,
              fmt::format(
                  "the contents of `{}` cannot be made up, since they are pointers or have no type",
                  stop->message),
              fmt::format("if they are numbers, give them with --buffer {}=FILE.npy",
                          stop->message));
        case Stop::Kind::Steps:
        case Stop::Kind::BlockSteps:
          if (side == 0 && stop->kind == Stop::Kind::BlockSteps && refuse_for_indices(reason))
            return trial_.outcome = Outcome::TooLong, true;
          return conclude(
              Outcome::TooLong, reason,
              fmt::format(
                  "give smaller sizes with --launch, or raise limits.{}{}", why.setting,
                  stop->kind == Stop::Kind::Steps && setup_.options.sharers > 1
                      ? fmt::format(", of which each variant gets 1/{}", setup_.options.sharers)
                      : ""));
        case Stop::Kind::Trapped:
        case Stop::Kind::Deadlock:
          return (side == 0 && refuse_for_indices(reason)) ||
                 conclude(Outcome::Refused, reason,
                          "mend that, or give sizes that suit it with --launch");
        default: return conclude(Outcome::Hopeless, reason, "compare the two on a GPU");
      }
    }
    return false;
  }

  Witness witness_of(const std::pair<size_t, size_t>& slots, const Difference& difference) {
    const Binding& first = problem_.sides[0];
    Witness witness{.sizes = first.sizes,
                    .launch = first.text,
                    .after_launch = problem_.sides[1].text,
                    .buffer = slot(0, slots.first).name,
                    .tolerance = difference.tolerance,
                    .differing = difference.count};
    std::array<std::string, 2> told;
    for (size_t side = 0; side < 2; ++side) {
      const DataBuffer& output = buffer(runs_, side, side == 0 ? slots.first : slots.second);
      const OutputPair::Number number = OutputPair::number_at(output, difference.index);
      const ElementValue& value = (side == 0 ? witness.before : witness.after) = value_of(number);
      const int site = output.writer_at(number.offset);
      if (site >= 0)
        (side == 0 ? witness.before_store : witness.after_store) = program(side).sites[site].range;
      witness.element = number.offset / output.layout.bytes;
      told[side] = std::visit([](const auto& each) { return fmt::format("{}", each); }, value) +
                   (site < 0 ? " (never written)" : "");
    }
    witness.message = fmt::format("`{}[{}]` was {} and is now {}", witness.buffer, witness.element,
                                  told[0], told[1]);
    if (difference.tolerance > 0)
      witness.message += fmt::format(", where rounding explains {:.2g}", difference.tolerance);
    if (difference.count > 1)
      witness.message += fmt::format("; {} elements differ", difference.count);
    return witness;
  }

  std::optional<Witness> find_witness() {
    for (int round = 0;; ++round) {
      std::optional<Witness> found;
      bool gross = false;
      for (const auto& [slots, output] : outputs_) {
        const std::optional<Difference> difference = output.first_difference();
        if (!difference || (found && (gross || !difference->gross))) continue;
        found = witness_of(slots, *difference);
        gross = difference->gross;
      }
      if (!found || round == (gross ? 1 : kMostJitteredRuns) ||
          setup_.options.cancel.stop_requested())
        return found;
      // Run backwards, a block may wait for ever for the one before it.
      const auto allowance = [&](size_t side) {
        return 4 * runs_[side].execution.facts.steps + kSpareSteps;
      };
      Runs samples = run_both({allowance(0), allowance(1)}, round + 1);
      for (auto& [slots, output] : outputs_) {
        for (size_t side = 0; side < 2; ++side) {
          if (!samples[side].execution.stop)
            output.add_sample(buffer(samples, side, side == 0 ? slots.first : slots.second),
                              side == 1);
        }
      }
    }
  }

  // What a difference may be owed to, other than the kernels. Empty if there is nothing.
  std::string unpaired_input() {
    for (size_t side = 0; side < 2; ++side) {
      for (const size_t index : unpaired(side)) {
        const DataBuffer& alone = buffer(runs_, side, index);
        if (alone.was_read && alone.fill) return alone.name;
      }
    }
    return problem_.unpaired_size;
  }

  bool judge() {
    for (const auto& [first, second] : problem_.slots) {
      const DataBuffer& a = buffer(runs_, 0, first);
      const DataBuffer& b = buffer(runs_, 1, second);
      trial_.strays |= b.wanted / b.layout.bytes > a.wanted / a.layout.bytes;
      trial_.bytes = std::max({trial_.bytes, a.reached, b.reached});
      const NumberType type = coarser(a.layout.only_type(), b.layout.only_type());
      trial_.is_narrow |= is_real(type) && bytes_of(type) < 4;
    }
    const std::string astray = bad_address(1);
    trial_.strays |= !astray.empty();
    if (fault_of(1, {FaultKind::Misaligned}))
      return conclude(Outcome::Refused, fmt::format("{} {}", kSideNames[1], astray), "mend that");
    if (std::optional<Witness> witness = find_witness()) {
      if (const std::string name = unpaired_input(); !name.empty()) {
        return conclude(
            Outcome::Unclear,
            fmt::format("the outputs differ, but only one version takes `{}`, which was made up",
                        name),
            "give it with --launch or --buffer");
      }
      if (std::ranges::any_of(outputs_, [&](const auto& each) {
            return slot(0, each.first.first).name == witness->buffer &&
                   !can_be_made_up(buffer(runs_, 0, each.first.first).layout);
          })) {
        return conclude(
            Outcome::Unclear,
            fmt::format("the bytes of `{0}` differ, but its type is not known", witness->buffer),
            fmt::format("give it a type with --buffer {}=FILE.npy", witness->buffer));
      }
      trial_.outcome = Outcome::Differed;
      trial_.results = {.state = ResultState::Different, .witness = std::move(witness)};
      return true;
    }
    if (!astray.empty())
      return conclude(Outcome::Unclear, fmt::format("{} {}", kSideNames[1], astray), "mend that");
    for (const size_t index : unpaired(0)) {
      if (const DataBuffer& alone = buffer(runs_, 0, index); alone.was_written() && !alone.was_read)
        return conclude(
            Outcome::Hopeless,
            fmt::format("the second version has nothing in place of the output `{}`", alone.name));
    }
    const std::initializer_list<FaultKind> kRaces = {FaultKind::Race, FaultKind::GlobalRace,
                                                     FaultKind::Unwritten};
    if (const Fault* race = fault_of(1, kRaces); race && !fault_of(0, kRaces)) {
      return conclude(
          Outcome::Unclear,
          fmt::format(
              "{} {}{}, so its results may vary", kSideNames[1],
              race->kind == FaultKind::Unwritten ? "uses memory that nothing wrote" : "has a race",
              place_of(1, race->site)),
          "mend that");
    }
    trial_.results.state = ResultState::Same;
    for (const auto& [slots, output] : outputs_) {
      trial_.results.elements += output.compared();
      if (output.is_inconclusive()) {
        return conclude(Outcome::Unclear,
                        fmt::format("`{}` depends so much on rounding or on the order of blocks "
                                    "that the two cannot be compared",
                                    slot(0, slots.first).name),
                        "compare what does not depend on it, with `warpsight run`");
      }
    }
    if (trial_.results.elements > 0) return true;
    return conclude(Outcome::Refused,
                    outputs_.empty() ? "neither version wrote any output"
                                     : "the first version wrote no finite number",
                    "give arguments that make it do its work, with --launch or --buffer");
  }

  const TrialSetup& setup_;
  const Problem& problem_;
  InputPlan& inputs_;
  Runs runs_;
  std::vector<std::pair<std::pair<size_t, size_t>, OutputPair>> outputs_;  // by their slots
  Trial trial_;
};

}  // namespace

Trial run_trial(const TrialSetup& setup, const Problem& problem, InputPlan& inputs) {
  return TrialRun(setup, problem, inputs).run();
}

}  // namespace warpsight
