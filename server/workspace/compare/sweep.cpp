#include "server/workspace/compare/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <set>

#include "analyzers/names/names.h"
#include "server/workspace/check/queries.h"
#include "server/workspace/compare/comparison.h"
#include "server/workspace/compare/variant_edits.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight {
namespace {

Result<const KernelReport*> chosen_kernel(const Report& report, const std::string& name) {
  if (!name.empty()) {
    const auto kernels = kernels_named(report, name);
    if (!kernels) return kernels.error();
    return kernels->front();
  }
  std::set<std::string> names;
  for (const KernelReport& kernel : report.kernels) names.insert(template_of(kernel.name));
  if (names.size() == 1) return worst_first(report).front();
  return Error{fmt::format("say which kernel to vary; found: {}",
                           names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")))};
}

bool has_own_problem(const KernelReport& kernel) {
  return std::ranges::all_of(kernel.launches, [](const LaunchReport& launch) {
    return launch.origin == LaunchOrigin::Source || known_size(launch.grid);
  });
}

// Lower is better, and what is unknown comes after what is known.
std::array<double, 3> rank_of(const RankedVariant& variant) {
  constexpr double kLast = std::numeric_limits<double>::infinity();
  if (!variant.kernel || is_skipped(*variant.kernel)) return {kLast};
  const KernelReport& kernel = *variant.kernel;
  // With no launch to give a grid, each variant has a problem of its own, and only scores compare.
  const bool sized = has_own_problem(kernel);
  return {variant.dropped.empty() ? 0.0 : 1.0, sized ? 0.0 : 1.0,
          sized ? comparable_ns(kernel).value_or(kLast) : -kernel.score.low.value_or(-1)};
}

std::string why_dropped(const KernelReport& kernel) {
  if (kernel.status != KernelStatus::Analyzed) return kernel.reason.value_or("it was not analysed");
  const auto error = std::ranges::find(kernel.findings, Severity::Error, &Finding::severity);
  if (error != kernel.findings.end()) return fmt::format("{} [{}]", error->message, error->rule);
  return total_ns(kernel) ? "" : "its time could not be predicted";
}

// Variants are run in order of rank, until so many have kept their results or so many were tried.
constexpr size_t kBestVariantsRun = 3;
constexpr size_t kMostVariantsRun = 16;

// Unless the grid is kept, it covers as many threads as before.
void give_block(Runnable& kernel, const Dim3& block, bool keep_grid) {
  Terms terms(kernel.terms);
  const auto wide = [&](Term term) { return terms.make(Op::Copy, 64, term); };
  kernel.wrapper_sites.clear();
  for (LaunchSite& site : kernel.sites) {
    for (size_t axis = 0; axis < block.size(); ++axis) {
      const Term threads = terms.make(Op::Mul, 64, wide(site.grid[axis]), wide(site.block[axis]));
      const Term padded = terms.make(Op::Add, 64, threads, terms.constant(block[axis] - 1, 64));
      site.block[axis] = terms.constant(block[axis], 64);
      if (!keep_grid) site.grid[axis] = terms.make(Op::UDiv, 64, padded, site.block[axis]);
    }
  }
  kernel.terms = terms.table();
}

// Thousands are kept at once.
void drop_details(Report& report) {
  for (KernelReport& kernel : report.kernels) {
    for (LaunchReport& launch : kernel.launches) {
      launch.mix = {};
      for (AccessReport& access : launch.accesses) access.frames = {};
    }
  }
}

class Sweeper {
 public:
  Sweeper(SweepRequest request, const CheckSubject& check)
      : request_(std::move(request)), check_(check) {}

  Result<Sweep> run() && {
    // So that bad choices fail before any work.
    if (const auto early = variants_of(request_.choices, request_.kernel); !early)
      return early.error();
    if (std::optional<Error> error = prepare()) return std::move(*error);
    std::vector<RankedVariant>& ranked = sweep_.variants;
    auto variants =
        variants_of(request_.choices,
                    request_.kernel.empty() ? template_of(sweep_.current->name) : request_.kernel);
    for (Variant& variant : variants.value()) ranked.push_back({std::move(variant)});
    std::atomic<size_t> next = 0;
    std::atomic<size_t> done = 0;
    const auto work = [&] {
      for (size_t i = next++; i < ranked.size(); i = next++, ++done)
        try_variant(ranked[i].variant, ranked[i]);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() < std::min<size_t>(request_.concurrency, ranked.size()))
      helpers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& helper : helpers) {
      while (helper.wait_for(kProgressInterval) != std::future_status::ready) {
        if (request_.on_progress) request_.on_progress(done, ranked.size());
      }
      helper.get();
    }
    drop_partial_variants();
    std::ranges::stable_sort(ranked, {}, rank_of);
    drop_changed_results();
    std::ranges::stable_sort(ranked, {}, rank_of);
    for (size_t i = 0; i < ranked.size(); ++i) {
      const bool tied = i > 0 && rank_of(ranked[i - 1]) == rank_of(ranked[i]);
      ranked[i].rank = tied ? ranked[i - 1].rank : i + 1;
    }
    return std::move(sweep_);
  }

 private:
  // What the source covers now; or, where it has no launch, what the middle variant does.
  std::optional<Coverage> wanted_coverage() const {
    if (has_own_problem(*sweep_.current) && total_ns(*sweep_.current))
      return coverage_of(*sweep_.current);
    std::vector<Coverage> all;
    for (const RankedVariant& each : sweep_.variants) {
      if (each.dropped.empty() && has_own_problem(*each.kernel))
        all.push_back(coverage_of(*each.kernel));
    }
    if (all.empty()) return std::nullopt;
    std::ranges::sort(all, {},
                      [](const Coverage& each) { return each.input_bytes + each.output_bytes; });
    return all[all.size() / 2];
  }

  void drop_partial_variants() {
    const std::optional<Coverage> wanted = wanted_coverage();
    for (RankedVariant& each : sweep_.variants) {
      if (!each.dropped.empty() || !has_own_problem(*each.kernel)) continue;
      if (wanted && covers_less(coverage_of(*each.kernel), *wanted)) {
        each.dropped = "it covers less of the data";
      } else if (has_own_problem(*sweep_.current)) {
        each.speedup = speedup_of(*sweep_.current, *each.kernel);
      }
    }
  }

  // A variant that only has another block keeps the source's launch, whose sizes can shrink.
  std::optional<Runnable> runnable_of(const Variant* variant) const {
    Subject subject = as_it_is_;
    const auto has_shape = [](const StatedLaunch& launch) { return launch.block.has_value(); };
    const bool reshapes = variant && variant->block && !variant->launch &&
                          std::ranges::none_of(request_.subject.request.launches, has_shape);
    if (variant) {
      Variant plain = *variant;
      if (reshapes) plain.block.reset();
      subject = subject_for(plain);
    }
    // The sizes that the ranking assumed are far too large to run.
    for (StatedLaunch& launch : subject.request.launches) {
      std::erase_if(launch.arguments, [&](const auto& argument) {
        return !has_shape(launch) && sweep_.assumed_sizes.contains(argument.first);
      });
    }
    const Result<Checked> checked = check_(subject);
    const auto kernel =
        checked ? chosen_kernel(checked->report, variant ? variant->kernel : sweep_.current->name)
                : checked.error();
    auto runnables = kernel ? checked->runnables({&*kernel, 1}) : kernel.error();
    if (!runnables) return std::nullopt;
    if (reshapes) give_block(runnables->front(), *variant->block, request_.keep_grid);
    return std::move(runnables->front());
  }

  void drop_changed_results() {
    std::optional<Runnable> original;
    ResultOptions options{.limits = request_.subject.settings.limits,
                          .sharers = kMostVariantsRun,
                          .cancel = request_.stop};
    options.limits.run_steps /= options.sharers;
    size_t tried = 0;
    size_t kept = 0;
    for (RankedVariant& each : sweep_.variants) {
      if (!each.dropped.empty() || kept == kBestVariantsRun || tried++ == kMostVariantsRun) break;
      if (!original) original = runnable_of(nullptr);
      const std::optional<Runnable> variant = runnable_of(&each.variant);
      const Result<Results> results = original && variant
                                          ? compare_results(*original, *variant, options)
                                          : Error{"it could not be made ready to run"};
      each.results = results ? *results : unknown_results(results.error().message);
      if (each.results->witness)
        each.dropped = "it changes the results: " + each.results->witness->message;
      kept += each.dropped.empty();
    }
  }

  std::optional<Error> check_current(const Subject& subject, const std::string& name) {
    as_it_is_ = subject;
    Result<Report> report = check(subject);
    if (!report) return report.error();
    sweep_.report = std::move(*report);
    const Result<const KernelReport*> current = chosen_kernel(sweep_.report, name);
    if (!current) return current.error();
    sweep_.current = *current;
    return std::nullopt;
  }

  std::optional<Error> prepare() {
    Subject& subject = request_.subject;
    if (std::optional<Error> error = drop_profiles(subject)) return error;
    subject.request.verify_fixes = subject.request.search = false;
    Subject as_it_is = subject;
    if (has_template_arguments(request_.kernel))
      as_it_is.request.launches.push_back({.kernel = request_.kernel});
    if (std::optional<Error> error = check_current(as_it_is, request_.kernel)) return error;
    // Left to itself, each variant would get stand-ins of its own, and so another problem.
    const std::vector<LaunchReport>& launches = sweep_.current->launches;
    if (request_.pin_sizes && !launches.empty() && !launches.front().stand_ins.empty()) {
      const auto& sizes = sweep_.assumed_sizes = launches.front().stand_ins;
      const std::string name = sweep_.current->name;
      subject.request.launches.push_back({.kernel = template_of(name), .arguments = sizes});
      as_it_is.request.launches.push_back({.kernel = name, .arguments = sizes});
      if (std::optional<Error> error = check_current(as_it_is, name)) return error;
    }
    for (const auto& [macro, values] : request_.choices.macros) {
      if (!free_macro(macro, sweep_.report.dependencies, subject))
        return Error{
            fmt::format("the macros to vary include {}, which the source never mentions", macro)};
    }
    return std::nullopt;
  }

  // The pinned sizes were stated to the check, but remain our assumption.
  Result<Report> check(const Subject& subject) const {
    Result<Checked> checked = check_(subject);
    if (!checked) return checked.error();
    Result<Report> report = std::move(checked->report);
    if (sweep_.assumed_sizes.empty()) return report;
    for (KernelReport& kernel : report->kernels) {
      for (LaunchReport& launch : kernel.launches) {
        launch.stand_ins.insert(sweep_.assumed_sizes.begin(), sweep_.assumed_sizes.end());
        for (AccessReport& access : launch.accesses)
          access.evidence = std::max(access.evidence, Evidence::Assumed);
      }
    }
    return report;
  }

  // Whether the source launches the variant's kernel, once edited where that is needed.
  bool launch_in_source(const Variant& variant, Subject& subject) const {
    const KernelReport& current = *sweep_.current;
    if (!has_template_arguments(variant.kernel) || same_kernel(variant.kernel, current.name))
      return true;
    if (current.launches.empty() ||
        kernel_identifier(variant.kernel) != kernel_identifier(current.name)) {
      return false;
    }
    const LaunchReport& launch = current.launches.front();
    return launch.range != current.range && relaunch(launch.range, variant.kernel, subject);
  }

  // The variant's launch: its own, or the caller's for this kernel, or the current one.
  StatedLaunch launch_for(const Variant& variant, Subject& subject) const {
    const bool in_source = launch_in_source(variant, subject);
    StatedLaunch launch = variant.launch.value_or(StatedLaunch{});
    std::erase_if(subject.request.launches, [&](const StatedLaunch& given) {
      if (kernel_identifier(given.kernel) != kernel_identifier(variant.kernel)) return false;
      if (!launch.block) {
        launch.grid = given.grid;
        launch.block = given.block;
        launch.dynamic_shared_bytes = given.dynamic_shared_bytes;
      }
      launch.arguments.insert(given.arguments.begin(), given.arguments.end());
      if (!launch.real_arguments) launch.real_arguments = given.real_arguments;
      return true;
    });
    launch.kernel = variant.kernel;
    if (!variant.block && in_source) return launch;
    if (!launch.block && !sweep_.current->launches.empty()) {
      launch.grid = known_size(sweep_.current->launches.front().grid);
      launch.block = known_size(sweep_.current->launches.front().block);
    }
    if (!variant.block) return launch;
    if (!launch.block && !request_.keep_grid) launch.grid.reset();
    for (size_t axis = 0; launch.grid && !request_.keep_grid && axis < launch.grid->size();
         ++axis) {
      const auto threads = static_cast<double>((*launch.grid)[axis]) * (*launch.block)[axis];
      (*launch.grid)[axis] = std::llround(std::clamp<double>(
          std::ceil(threads / static_cast<double>((*variant.block)[axis])), 1, kMaxLaunchExtent));
    }
    launch.block = variant.block;
    return launch;
  }

  Subject subject_for(const Variant& variant) const {
    Subject subject = request_.subject;
    CheckRequest& request = subject.request;
    request.defines.insert(request.defines.end(), variant.defines.begin(), variant.defines.end());
    const StatedLaunch launch = launch_for(variant, subject);
    request.launches.push_back(launch);
    return subject;
  }

  void try_variant(const Variant& variant, RankedVariant& outcome) const {
    Result<Report> report = check(subject_for(variant));
    if (report) outcome.report = std::move(*report);
    drop_details(outcome.report);
    const auto kernel = report ? chosen_kernel(outcome.report, variant.kernel) : report.error();
    if (kernel) outcome.kernel = *kernel;
    outcome.dropped = kernel ? why_dropped(**kernel) : kernel.error().message;
  }

  SweepRequest request_;
  const CheckSubject& check_;
  Subject as_it_is_;
  Sweep sweep_;
};

}  // namespace

bool has_known_grid(const KernelReport& kernel) {
  return std::ranges::all_of(kernel.launches, [](const LaunchReport& launch) {
    return known_size(launch.grid).has_value();
  });
}

Result<Sweep> run_sweep(SweepRequest request, const CheckSubject& check) {
  return Sweeper(std::move(request), check).run();
}

}  // namespace warpsight
