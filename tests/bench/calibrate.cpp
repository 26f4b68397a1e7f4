// The part of calibrate.py that needs the model itself.
//
//   calibrate record OUT SOURCE GPU LAUNCH [-DNAME | -IFOLDER | --argv=ARGS]...
//   calibrate fit ROUNDS < ROWS
//
// `record` keeps a launch's program and facts, so that `fit` can predict it again and again. Each
// of its rows is `RECORD GROUP WEIGHT NS`. It prints the constants, and then its prediction for
// each row.
#include <fmt/core.h>

#include <boost/describe/enum_to_string.hpp>
#include <boost/describe/members.hpp>
#include <fstream>
#include <future>
#include <iostream>
#include <list>
#include <sstream>

#include "analyzers/compile/flags.h"
#include "analyzers/gpu/occupancy.h"
#include "analyzers/timing/predict.h"
#include "analyzers/timing/registers.h"
#include "server/worker/kernel_analysis.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight {
namespace {

constexpr double kCoverage = 0.8;
constexpr double kMostOfDramPeak = 0.96;  // refreshing takes the rest

struct Record {
  KernelProgram program;
  LaunchFacts run;
  std::string gpu;
  int64_t shared_bytes = 0;
};

int record(std::span<const std::string> words) {
  Job job{.file = words[1], .gpu = words[2], .search = false};
  for (const std::string& word : words.subspan(4)) {
    if (word.starts_with("-D")) job.options.defines.push_back(word.substr(2));
    if (word.starts_with("-I")) job.options.include_dirs.push_back(word.substr(2));
    if (word.starts_with("--argv=")) job.argv = split_command(word.substr(7), Quoting::Posix);
  }
  const StatedLaunch wanted = parse_launch(words[3]).value();
  if (!job.argv) job.launches = {wanted};
  JobFiles files(job);
  Preambles preambles;
  Memo memo;
  const auto keep = [&](const KernelFacts& kernel, const std::string& name) {
    const bool is_wanted = job.argv ? name == wanted.kernel && kernel.launch.grid_known &&
                                          kernel.launch.grid == wanted.grid &&
                                          kernel.launch.block == wanted.block
                                    : kernel.site.origin == LaunchOrigin::User;
    if (!is_wanted || kernel.runs.empty()) return;
    std::ofstream(words[0]) << packed(
        Record{kernel.program, kernel.runs.front(), job.gpu, kernel.shared_bytes()});
    std::_Exit(0);
  };
  const auto may_be_wanted = [&](const KernelSource& kernel) {
    return wanted.kernel.find(kernel.name.substr(0, kernel.name.find('<'))) != std::string::npos;
  };
  analyze_unit({job, files, preambles}, {may_be_wanted}, memo, [](const FileReport&) {}, keep);
  return 1;
}

struct Row {
  Row(const std::string& path, int group, double weight, double ns)
      : record(unpacked<Record>((std::ostringstream() << std::ifstream(path).rdbuf()).str())),
        gpu(find_gpu(record.gpu).value()),
        schedule(make_schedule(record.program)),
        use(estimate_registers(schedule, gpu.arch, 0)),
        group(group),
        weight(weight),
        ns(ns) {}

  Situation at(const Calibration& calibration) const {
    const BlockResources block{volume(record.run.launch.block), use.registers.value,
                               record.shared_bytes};
    return {schedule,
            record.run,
            gpu,
            calibration,
            std::max(occupancy(gpu.arch, block).blocks_per_sm, 1),
            record.shared_bytes,
            use.spilled_words};
  }

  Record record;
  Target gpu;
  Schedule schedule;
  RegisterUse use;
  int group;
  double weight;  // 0 for a row that is held out
  double ns;
};

template <class Visit>
void for_each_constant(Calibration& calibration, Visit visit) {
  using Members = boost::describe::describe_members<Calibration, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>(
      [&](auto member) { visit(std::string_view(member.name), calibration.*member.pointer); });
}

// Like the absolute error of the logarithm, but a wild miss counts for less. The error against the
// group's median counts too, as a GPU's clock moves a whole group and leaves its ranking alone.
double loss(const std::list<Row>& rows, const Calibration& calibration) {
  std::map<int, std::vector<std::pair<double, double>>> groups;  // errors and their weights
  for (const Row& row : rows) {
    if (row.weight > 0)
      groups[row.group].emplace_back(std::log(predict_ns(row.at(calibration)) / row.ns),
                                     row.weight);
  }
  double sum = 0;
  for (auto& [group, errors] : groups) {
    std::ranges::sort(errors);
    const double middle = errors[errors.size() / 2].first;
    for (const auto& [error, weight] : errors)
      sum += weight *
             (std::log1p(2 * std::fabs(error)) + std::log1p(8 * std::fabs(error - middle)) / 2);
  }
  return sum;
}

void improve(const std::list<Row>& rows, double step, Calibration& best) {
  double least = loss(rows, best);
  for_each_constant(best, [&](std::string_view name, double& value) {
    if (name.ends_with("spread")) return;
    const double kept = value;
    const auto attempt = [&](double factor) {
      value = kept * factor;
      if (name.ends_with("share"))
        value =
            std::min(value, name == "hbm_share" || name == "gddr_share" ? kMostOfDramPeak : 1.0);
      return std::async(std::launch::async, [&rows, tried = best, own = value] {
        return std::pair(loss(rows, tried), own);
      });
    };
    auto up = attempt(step);
    auto down = attempt(1 / step);
    std::tie(least, value) = std::min({std::pair(least * (1 - 1e-4), kept), up.get(), down.get()});
    if (value == kept) least /= 1 - 1e-4;
  });
}

// Widens or narrows each spread, until its ranges hold enough of the measured times.
void fit_spreads(const std::list<Row>& rows, Calibration& calibration) {
  for (const double step : {1.4, 1.3, 1.2, 1.1, 1.05, 1.02}) {
    std::array<double, 2> surplus{};  // by whether DRAM is the limit
    for (const Row& row : rows) {
      if (row.weight == 0) continue;
      const Prediction made = predict(row.at(calibration)).prediction;
      surplus[made.bottleneck == Bottleneck::Dram] +=
          row.weight * ((made.low_ns <= row.ns && row.ns <= made.high_ns) - kCoverage);
    }
    calibration.other_spread *= surplus[0] < 0 ? step : 1 / step;
    calibration.streaming_spread *= surplus[1] < 0 ? step : 1 / step;
  }
}

int fit(int rounds) {
  std::list<Row> rows;
  std::string path;
  int group = 0;
  for (double weight = 0, ns = 0; std::cin >> path >> group >> weight >> ns;)
    rows.emplace_back(path, group, weight, ns);
  Calibration calibration;
  for (int round = 0; round < rounds; ++round)
    improve(rows, std::array{1.4, 1.15, 1.04}[round % 3], calibration);
  if (rounds > 0) fit_spreads(rows, calibration);
  for_each_constant(calibration, [](std::string_view name, double value) {
    fmt::print("{}={:.3g} ", name, value);
  });
  for (const Row& row : rows) {
    const Forecast forecast = predict(row.at(calibration));
    const Prediction& made = forecast.prediction;
    fmt::print("\n{} {} {} {} {} {} {} {}", made.ns, made.low_ns, made.high_ns, made.instructions,
               made.dram_bytes, made.shared_load_wavefronts, row.use.registers.value,
               100 * forecast.least_efficiency);
    for (const TimeLimit& limit : made.limits)
      fmt::print(" {}:{:.2f}", boost::describe::enum_to_string(limit.bottleneck, ""),
                 limit.ns / row.ns);
  }
  return 0;
}

}  // namespace
}  // namespace warpsight

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() >= 5 && words[0] == "record")
    return warpsight::record(std::span(words).subspan(1));
  return words.size() == 2 && words[0] == "fit" ? warpsight::fit(std::stoi(words[1])) : 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
