#include "server/workspace/check/checker.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <set>

#include "analyzers/compile/cache.h"
#include "analyzers/compile/files.h"
#include "analyzers/compile/flags.h"
#include "analyzers/compile/kernel_scan.h"
#include "analyzers/compile/project.h"
#include "analyzers/compile/scan.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/names/names.h"
#include "server/worker/wire.h"
#include "server/workspace/check/callers.h"
#include "server/workspace/check/compiled_resources.h"
#include "server/workspace/profiles/profile_link.h"
#include "server/workspace/profiles/profile_store.h"
#include "server/workspace/sources/unsaved_copy.h"

namespace warpsight {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

ProjectSettings project_settings(const CheckRequest& request, const Settings& settings,
                                 const UnsavedFiles& unsaved) {
  ProjectSettings project{
      .database = request.database,
      .extra = {.defines = settings.define, .max_registers = request.max_registers},
      .excludes = settings.exclude,
      .exclude_base = settings.file.empty() ? files::absolute(".") : files::parent(settings.file),
      .unsaved = unsaved,
      .source_bytes = settings.limits.source_bytes,
      .readable_roots = request.readable_roots,
      .project_folders = request.project_folders};
  append(project.project_folders, request.readable_roots);
  // The first include folder wins, and the last definition.
  for (const std::string& folder : request.include_dirs) {
    project.extra.include_dirs.push_back(files::absolute(folder));
  }
  append(project.extra.include_dirs, settings.include);
  append(project.extra.defines, request.defines);
  append(project.excludes, request.excludes);
  return project;
}

// A launch on the command line replaces the settings' for that kernel, but keeps the arguments
// that it does not state itself.
std::vector<StatedLaunch> stated_launches(const CheckRequest& request, const Settings& settings) {
  std::vector<StatedLaunch> launches = request.launches;
  std::vector<StatedLaunch> for_one_file;
  for (const StatedLaunch& configured : settings.kernels) {
    bool replaced = false;
    for (StatedLaunch& given : std::span(launches).first(request.launches.size())) {
      if (!same_kernel(given.kernel, configured.kernel)) continue;
      // A table for one file's kernel says nothing of the others of that name.
      if (configured.file) {
        StatedLaunch rest{.kernel = configured.kernel,
                          .arguments = configured.arguments,
                          .file = configured.file};
        for (const auto& argument : given.arguments) rest.arguments.erase(argument.first);
        for_one_file.push_back(std::move(rest));
      } else {
        given.arguments.insert(configured.arguments.begin(), configured.arguments.end());
      }
      replaced = true;
    }
    if (!replaced) launches.push_back(configured);
  }
  append(launches, for_one_file);
  return launches;
}

// The architecture that a job was answered for.
std::string arch_of(const std::string& target, const Result<FileReport>& result) {
  return result && !result->needed_arch.empty() ? result->needed_arch
                                                : arch_name(find_gpu(target).value());
}

std::string commonest_arch(const std::vector<Unit>& units) {
  std::map<std::string, int> counts;
  for (const Unit& unit : units) {
    if (!unit.arch.empty()) ++counts[unit.arch];
  }
  const auto most = std::ranges::max_element(counts, {}, [](auto& entry) { return entry.second; });
  return most == counts.end() ? "" : most->first;
}

}  // namespace

class Checker::State {
 public:
  State(CheckRequest request, Settings settings, const UnsavedFiles& unsaved)
      : request_(std::move(request)),
        settings_(std::move(settings)),
        project_(project_settings(request_, settings_, unsaved)),
        launches_(stated_launches(request_, settings_)) {}

  std::optional<Error> plan() {
    request_.arch = target_named(request_.arch, settings_);
    if (const Result<Target> gpu = find_gpu(request_.arch); !gpu && !request_.arch.empty()) {
      return gpu.error();
    }
    for (const std::string& path : request_.paths) {
      if (access(path.c_str(), R_OK) != 0 && errno == EACCES) {
        return Error{fmt::format("cannot read {}: {}", path, std::strerror(errno))};
      }
    }
    Result<Plan> plan = project_.plan(request_.paths);
    if (!plan) return plan.error();
    plan_ = std::move(*plan);

    setup_.settings_file = settings_.file;
    setup_.databases = plan_.databases;
    if (request_.use_toolkit) setup_.toolkit = find_toolkit();
    if (request_.compile && (!setup_.toolkit || setup_.toolkit->nvcc.empty())) {
      request_.compile = false;
      plan_.problems.emplace_back(fmt::format(
          "--compile has no nvcc, so registers are estimates; {}",
          request_.use_toolkit ? "put nvcc on PATH or set CUDA_HOME" : "drop --no-toolkit"));
    }
    if (std::optional<Error> error = read_profiles()) return error;
    choose_target();
    describe_scope();
    return std::nullopt;
  }

  Result<Answers> collect(JobRunner& runner, const UnsavedFiles& unsaved,
                          const CheckControl& control, const UnitFilter& wanted) {
    std::vector<Unit> units;
    for (size_t i = 0; i < plan_.units.size(); ++i) {
      if (!wanted || wanted(i, plan_.units[i].file)) units.push_back(plan_.units[i]);
    }
    homes_.clear();
    std::vector<UnitAnswer> answers = analyze(units, {runner, unsaved, control});
    if (control.stop.stop_requested()) return Error{"the check was cancelled"};
    return Answers{scope_, plan_.problems, caller_search_.files(), std::move(answers)};
  }

  Result<Report> run(JobRunner& runner, const UnsavedFiles& unsaved, const CheckControl& control) {
    Result<Answers> answers = collect(runner, unsaved, control, {});
    if (!answers) return answers.error();
    Report report =
        conclude(std::move(*answers), settings_, profiles_, unsaved, request_.readable_roots);
    report.setup = setup_;
    return report;
  }

  Result<std::vector<Runnable>> runnables(JobRunner& runner, const UnsavedFiles& unsaved,
                                          const CheckControl& control,
                                          std::span<const KernelReport* const> kernels) {
    const Run run{runner, unsaved, control};
    std::map<std::string, size_t> places;  // of each unit's job
    std::vector<Job> jobs;
    const auto home_of = [&](const KernelReport* kernel) {
      return homes_.at({kernel->range, kernel->symbol});
    };
    for (const KernelReport* kernel : kernels) {
      if (kernel->symbol.empty()) continue;
      const Home home = home_of(kernel);
      if (places.try_emplace(home.unit, jobs.size()).second) {
        Job& job = jobs.emplace_back(
            job_for(*std::ranges::find(plan_.units, home.unit, &Unit::file), run));
        if (job.gpu_is_default) job.gpu = home.arch;
        job.gpu_is_default = false;
        job.callers = callers_[home.unit];
      }
      jobs[places[home.unit]].to_run.push_back(kernel->symbol);
    }
    const std::vector<Result<FileReport>> answers = run_jobs("preparing to run", jobs, run);
    if (control.stop.stop_requested()) return Error{"the check was cancelled"};
    std::map<std::tuple<size_t, SourceRange, std::string>, Runnable> made;
    for (size_t i = 0; i < answers.size(); ++i) {
      for (const std::string& bytes :
           answers[i] ? answers[i]->runnables : std::vector<std::string>{}) {
        Runnable runnable = decode_runnable(bytes);
        made.emplace(std::tuple(i, runnable.range, runnable.symbol), runnable);
      }
    }
    std::vector<Runnable> all;
    for (const KernelReport* kernel : kernels) {
      const size_t job = kernel->symbol.empty() ? jobs.size() : places[home_of(kernel).unit];
      const auto found = made.find({job, kernel->range, kernel->symbol});
      const std::string why = job < jobs.size() && !answers[job]
                                  ? answers[job].error().message
                                  : kernel->reason.value_or("it was not analysed");
      all.push_back(found != made.end()
                        ? found->second
                        : Runnable{.name = kernel->name,
                                   .problem = make_gap(GapKind::FileFailed, kernel->range, why)});
    }
    return all;
  }

  bool found_no_source() const { return plan_.units.empty(); }
  const Settings& settings() const { return settings_; }
  const std::vector<std::string>& notes() const { return plan_.problems; }
  const std::string& profiled_target() const { return profiled_target_; }

 private:
  struct Run {
    JobRunner& runner;
    const UnsavedFiles& unsaved;
    const CheckControl& control;

    std::function<void(size_t done)> progress(std::string_view stage, size_t total) const {
      return [=, this](size_t done) {
        if (control.on_progress) control.on_progress(stage, done, total);
      };
    }
  };

  // The unit through which a kernel is run.
  struct Home {
    std::string unit;
    std::string arch;
    bool launches = false;
  };

  void describe_scope() {
    const Target gpu = find_gpu(target_).value();
    scope_.arch = arch_name(gpu);
    scope_.gpu = gpu.product.name;
    scope_.arch_is_default = setup_.arch_source.empty();
    for (const Unit& unit : plan_.units) scope_.planned.push_back(unit.file);
    scope_.sources = plan_.sources;
    for (const StatedLaunch& launch : request_.launches) scope_.launched.push_back(launch.kernel);
    scope_.covers_settings = std::ranges::any_of(request_.paths, [&](const std::string& path) {
      return files::is_within(settings_.file, files::absolute(path));
    });
  }

  std::optional<Error> read_profiles() {
    std::vector<std::string> paths = request_.profiles;
    append(paths, settings_.profiles);
    const std::string start = request_.paths.empty() ? "." : request_.paths.front();
    const std::string workspace = request_.use_stored_profiles ? workspace_with_runs(start) : "";
    Result<Profiles> profiles = load_profiles(paths, workspace);
    if (!profiles) return profiles.error();
    profiles_ = std::move(*profiles);
    for (const auto& profile : profiles_) setup_.profiles.push_back(files::absolute(profile->path));
    for (const std::string& path : paths) scope_.profile_files.push_back(files::absolute(path));
    if (!workspace.empty() && files::exists(ProfileStore(workspace).path())) {
      scope_.profile_workspace = files::absolute(workspace);
    }
    return std::nullopt;
  }

  std::string text_with_includes(const Unit& unit, const Run& run) {
    Sources sources(run.unsaved, settings_.limits.source_bytes);
    std::string text = sources[unit.file].text();
    for (const std::string& header : project_.includes_of(unit))
      (text += '\n') += sources[header].text();
    return text;
  }

  // The profile of another program says nothing of where this one runs.
  bool concerns_project(const NamedProfile& profile) {
    std::vector<std::string> names;
    names.reserve(profile.names.size());
    for (const KernelName& name : profile.names) names.push_back(name.identifier);
    const auto has_one = [&](const std::string& file) { return project_.mentions(file, names); };
    return std::ranges::any_of(plan_.units,
                               [&](const Unit& unit) {
                                 return has_one(unit.file) ||
                                        std::ranges::any_of(project_.includes_of(unit), has_one);
                               }) ||
           (!plan_.units.empty() && project_.mentions_anywhere(plan_.units.front().file, names));
  }

  void choose_target() {
    Profiles own = profiles_;
    std::erase_if(own, [&](const auto& profile) { return !concerns_project(*profile); });
    profiled_target_ = profiled_gpu(own).value_or("");
    const auto choose = [&](const std::string& arch, std::string_view source) {
      if (!target_.empty() || arch.empty()) return;
      target_ = arch;
      setup_.arch_source = source;
    };
    choose(request_.arch, "--arch");
    choose(settings_.arch, "the settings");
    choose(profiled_target_, "a profile");
    one_target_ = !target_.empty();
    choose(commonest_arch(plan_.units), "the compilation database");
    choose(std::string(kDefaultArch), "");
  }

  const std::string& target_of(const Unit& unit) const {
    return one_target_ || unit.arch.empty() ? target_ : unit.arch;
  }

  Job job_for(const Unit& unit, const Run& run) const {
    return {.file = unit.file,
            .unsaved = run.unsaved,
            .options = unit.options,
            .gpu = target_of(unit),
            .gpu_is_default = scope_.arch_is_default,
            .profiled_gpu = profiled_target_,
            .toolkit = setup_.toolkit ? setup_.toolkit->root : "",
            .toolkit_version = setup_.toolkit ? setup_.toolkit->version_number : 0,
            .exhaustive = request_.exhaustive,
            .owned_headers = unit.owned_headers,
            .only_in = unit.requested ? std::vector<std::string>() : plan_.sources,
            .argv = request_.argv ? std::optional(split_command(*request_.argv, Quoting::Posix))
                                  : std::nullopt,
            .launches = launches_,
            .verify_fixes = request_.verify_fixes,
            .search = request_.search,
            .limits = settings_.limits,
            .thresholds = settings_.thresholds,
            .readable_roots = request_.readable_roots,
            .cache_folder = request_.use_cache ? cache_folder() : ""};
  }

  std::vector<Result<FileReport>> run_jobs(std::string_view stage, std::span<const Job> jobs,
                                           const Run& run) const {
    if (jobs.empty()) return {};
    return run.runner.run(
        jobs, {settings_.worker_limits, run.control.stop, run.progress(stage, jobs.size())});
  }

  Job first_job(const Unit& unit, const Run& run) {
    Job job = job_for(unit, run);
    job.callers = callers_[unit.file];
    add_profiled_launches(
        profiles_, [&] { return text_with_includes(unit, run); }, job, stale_[unit.file]);
    return job;
  }

  std::vector<Job> first_jobs(std::span<const Unit> units, const Run& run) {
    std::vector<Job> jobs;
    jobs.reserve(units.size());
    for (const Unit& unit : units) jobs.push_back(first_job(unit, run));
    return jobs;
  }

  // Only an analysis tells which files a kernel rests on. Returns whether its job must change.
  bool learn_staleness(const Unit& unit, const FileReport& report, const Run& run) {
    StaleKernels stale = find_stale(
        profiles_, report.kernels,
        source_reader(run.unsaved, settings_.limits.source_bytes, request_.readable_roots),
        stale_[unit.file]);
    return std::exchange(stale_[unit.file], stale) != stale;
  }

  // One answer for each unit.
  std::vector<UnitAnswer> analyze(const std::vector<Unit>& units, const Run& run) {
    std::vector<Job> jobs = first_jobs(units, run);
    std::vector<Result<FileReport>> results = run_jobs("analysing", jobs, run);
    if (run.control.stop.stop_requested()) return {};

    std::vector<UnitAnswer> answers(units.size());
    const std::vector<std::vector<ExternalCall>> callers = find_callers(units, results, run);
    const std::vector<std::vector<StatedResources>> compiled = compile(jobs, results, run, answers);
    std::vector<size_t> taught;
    std::vector<Job> again;
    for (size_t i = 0; i < jobs.size(); ++i) {
      callers_[units[i].file] = callers[i];
      if (!results[i]) continue;
      if (learn_staleness(units[i], *results[i], run)) {
        jobs[i] = first_job(units[i], run);
      } else if (jobs[i].callers == callers[i] && compiled[i].empty()) {
        continue;
      }
      append(jobs[i].resources, compiled[i]);
      jobs[i].callers = callers[i];
      taught.push_back(i);
      again.push_back(std::move(jobs[i]));
    }
    std::vector<Result<FileReport>> better = run_jobs("analysing again", again, run);
    for (size_t i = 0; i < better.size(); ++i) {
      if (better[i]) {
        results[taught[i]] = std::move(better[i]);
      } else {
        answers[taught[i]].notes.push_back(
            fmt::format("{} is shown without what its callers or nvcc would add: {}", again[i].file,
                        better[i].error().message));
      }
    }
    Sources sources(run.unsaved, settings_.limits.source_bytes);
    for (size_t i = 0; i < units.size(); ++i) {
      fill_answer(units[i], std::move(results[i]), sources, answers[i]);
    }
    return answers;
  }

  // The planned units outside `units` that may hold calls which these want.
  std::vector<Unit> other_callers(const std::vector<Unit>& units,
                                  std::span<const Result<FileReport>> results) {
    if (units.size() == plan_.units.size()) return {};
    std::set<std::string> files;
    for (size_t i = 0; i < units.size(); ++i) {
      if (!results[i] || results[i]->wants_callers_of.empty()) continue;
      for (const Unit& unit :
           project_.units_mentioning(results[i]->wants_callers_of, units[i].file)) {
        files.insert(unit.file);
      }
    }
    for (const Unit& unit : units) files.erase(unit.file);
    std::vector<Unit> others;
    std::ranges::copy_if(plan_.units, std::back_inserter(others),
                         [&](const Unit& unit) { return files.contains(unit.file); });
    return others;
  }

  // At least one list for each of `units`. Planned units that were filtered out are analysed as a
  // whole run would have done, so that the same calls are found.
  std::vector<std::vector<ExternalCall>> find_callers(std::vector<Unit> units,
                                                      std::vector<Result<FileReport>>& results,
                                                      const Run& run) {
    const std::vector<Unit> others = other_callers(units, results);
    std::vector<Job> other_jobs = first_jobs(others, run);
    for (Job& job : other_jobs) job.verify_fixes = false;
    append(units, others);
    for (Result<FileReport>& result : run_jobs("finding callers", other_jobs, run)) {
      if (result) result->wants_callers_of.clear();
      results.push_back(std::move(result));
    }
    const auto find_calls = [&](std::span<const CallerSearch::Query> queries) {
      std::vector<Job> jobs;
      for (const auto& [unit, identifiers] : queries) {
        jobs.push_back(job_for(unit, run));
        jobs.back().find_calls_of = identifiers;
      }
      return run_jobs("finding callers", jobs, run);
    };
    return caller_search_.search(project_, units, results, find_calls);
  }

  // What nvcc says of each unit. It is asked only under --compile, and of units with kernels.
  std::vector<std::vector<StatedResources>> compile(std::span<const Job> jobs,
                                                    std::span<const Result<FileReport>> results,
                                                    const Run& run,
                                                    std::span<UnitAnswer> unit_answers) const {
    std::vector<std::vector<StatedResources>> resources(jobs.size());
    if (!request_.compile) return resources;
    std::vector<size_t> asked;
    std::vector<NvccRequest> requests;
    std::list<UnsavedCopy> copies;
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (!results[i] || std::ranges::all_of(results[i]->kernels, is_skipped)) continue;
      if (kind_of(jobs[i].file) == FileKind::Python) {
        unit_answers[i].notes.push_back(fmt::format(
            "the registers of {} are estimates: nvcc does not read Python", jobs[i].file));
        continue;
      }
      asked.push_back(i);
      requests.push_back({.file = jobs[i].file,
                          .options = jobs[i].options,
                          .arch = arch_of(jobs[i].gpu, results[i]),
                          .cache = {jobs[i].cache_folder, settings_.limits.cache_bytes}});
      copies.emplace_back(requests.back(), results[i]->dependencies, run.unsaved);
    }
    auto answers = compiled_resources(*setup_.toolkit, requests, run.runner.concurrency(),
                                      run.progress("compiling", requests.size()));
    for (size_t i = 0; i < answers.size(); ++i) {
      const auto note = [&](std::string_view figures, const Error& why) {
        unit_answers[asked[i]].notes.push_back(fmt::format(
            "the {} of {} are estimates: {}", figures, jobs[asked[i]].file, why.message));
      };
      if (!answers[i]) {
        note("registers", answers[i].error());
        continue;
      }
      resources[asked[i]] = std::move(answers[i]->resources);
      if (const auto& failure = answers[i]->listing_failure) note("instruction counts", *failure);
    }
    return resources;
  }

  void fill_answer(const Unit& unit, Result<FileReport> result, Sources& sources,
                   UnitAnswer& answer) {
    answer.file = unit.file;
    answer.owned_headers = unit.owned_headers;
    answer.requested = unit.requested;
    answer.arch = arch_of(target_of(unit), result);
    if (result) {
      for (const KernelReport& kernel : result->kernels) {
        const Home home{
            unit.file, answer.arch,
            !kernel.launches.empty() && kernel.launches.front().origin != LaunchOrigin::Assumed};
        Home& known = homes_.try_emplace({kernel.range, kernel.symbol}, home).first->second;
        if (home.launches && !known.launches) known = home;
      }
      answer.report = std::move(*result);
      return;
    }
    const Error& error = result.error();
    const SourceRange start{unit.file, 1, 1, 1, 1};
    const Gap gap = error.setting.empty()
                        ? make_gap(GapKind::FileFailed, start, error.message)
                        : limit_gap(GapKind::FileFailed, start, error.message, error.setting);
    answer.failure = error.message;
    answer.report.errors.push_back({start, error.message});
    answer.report.gaps.push_back(gap);
    answer.report.dependencies = project_.includes_of(unit);
    std::vector<std::string> owned{unit.file};
    append(owned, unit.owned_headers);
    for (const std::string& file : owned) {
      for (const auto& [name, range] : scan_kernels(file, sources[file])) {
        KernelReport& kernel = answer.report.kernels.emplace_back(
            KernelReport{.name = name, .range = range, .definition = range, .gaps = {gap}});
        kernel.gaps.front().range = range;
        derive_from_gaps(kernel);
      }
    }
  }

  CheckRequest request_;
  Settings settings_;
  Project project_;
  std::vector<StatedLaunch> launches_;
  Profiles profiles_;
  Plan plan_;
  Setup setup_;
  CheckScope scope_;
  std::string target_;
  std::string profiled_target_;
  std::map<std::string, StaleKernels> stale_;  // each unit's, from the last run
  bool one_target_ = false;                    // false: a unit's own entry in the database wins
  CallerSearch caller_search_;
  std::map<std::pair<SourceRange, std::string>, Home> homes_;  // by a kernel's place and symbol
  std::map<std::string, std::vector<ExternalCall>> callers_;   // each unit's, from the last run
};

Checker::Checker(std::unique_ptr<State> state) : state_(std::move(state)) {}
Checker::Checker(Checker&&) noexcept = default;
Checker& Checker::operator=(Checker&&) noexcept = default;
Checker::~Checker() = default;

Result<Checker> Checker::plan(CheckRequest request, Settings settings,
                              const UnsavedFiles& unsaved) {
  auto state = std::make_unique<State>(std::move(request), std::move(settings), unsaved);
  if (std::optional<Error> error = state->plan()) return std::move(*error);
  return Checker(std::move(state));
}

Result<Report> Checker::run(JobRunner& runner, const UnsavedFiles& unsaved,
                            const CheckControl& control) {
  return state_->run(runner, unsaved, control);
}

Result<Answers> Checker::collect(JobRunner& runner, const UnsavedFiles& unsaved,
                                 const CheckControl& control, const UnitFilter& wanted) {
  return state_->collect(runner, unsaved, control, wanted);
}

Result<std::vector<Runnable>> Checker::runnables(JobRunner& runner, const UnsavedFiles& unsaved,
                                                 const CheckControl& control,
                                                 std::span<const KernelReport* const> kernels) {
  return state_->runnables(runner, unsaved, control, kernels);
}

bool Checker::found_no_source() const { return state_->found_no_source(); }

const std::vector<std::string>& Checker::notes() const { return state_->notes(); }

const std::string& Checker::profiled_target() const { return state_->profiled_target(); }

const Settings& Checker::settings() const { return state_->settings(); }

}  // namespace warpsight
