#include "server/workspace/review/gather.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"
#include "server/workspace/review/base_tree.h"
#include "server/workspace/review/changed_results.h"

namespace warpsight {
namespace {

Result<std::vector<Checker>> plan_targets(CheckRequest request,
                                          const std::vector<std::string>& archs,
                                          const Settings& settings, const UnsavedFiles& unsaved) {
  std::vector<Checker> checkers;
  for (const std::string& arch : archs) {
    request.arch = arch;
    Result<Checker> checker = Checker::plan(request, settings, unsaved);
    if (!checker) return checker.error();
    checkers.push_back(std::move(*checker));
  }
  return checkers;
}

std::vector<std::string> distinct_archs(const ReviewRequest& request) {
  std::vector<std::string> archs;
  for (const std::string& arch : request.archs) {
    if (std::ranges::count(archs, arch) == 0) archs.push_back(arch);
  }
  return archs.empty() ? std::vector{request.check.arch} : archs;
}

Result<GitRepository> repository_of(const std::vector<std::string>& paths) {
  Result<GitRepository> repository = GitRepository::open(files::absolute(paths.front()));
  if (!repository) return repository;
  for (const std::string& path : paths) {
    if (files::is_within(files::resolve_links(files::absolute(path)), repository->root())) continue;
    return Error{fmt::format("{} is outside the repository {}", path, repository->root())};
  }
  return repository;
}

std::vector<std::string> files_used(const Gathered& gathered) {
  std::set<std::string> used;
  if (!gathered.settings.file.empty()) used.insert(gathered.settings.file);
  for (const TargetAnswers& target : gathered.targets) {
    const Answers& answers = target.now;
    used.insert(answers.scope.sources.begin(), answers.scope.sources.end());
    used.insert(answers.scope.planned.begin(), answers.scope.planned.end());
    used.insert(answers.searched.begin(), answers.searched.end());
    for (const UnitAnswer& unit : answers.units) {
      used.insert(unit.report.dependencies.begin(), unit.report.dependencies.end());
    }
  }
  return {used.begin(), used.end()};
}

// A change to a macro or a launch in the settings is a change like any other. What is looked at,
// and with what effort, is for today's settings to say.
Settings settings_at_base(const Settings& now, const UnsavedFiles& texts) {
  const auto text = texts.find(now.file);
  if (text == texts.end()) return now;
  Result<Settings> then = parse_settings(text->second, now.file);
  if (!then) return now;
  then->profiles = now.profiles;
  then->exclude = now.exclude;
  then->limits = now.limits;
  then->worker_limits = now.worker_limits;
  return std::move(*then);
}

// A scan of the disk cannot find these, so they are asked for by name.
std::vector<std::string> deleted_sources(const BaseTree& base, const CheckRequest& request,
                                         const Settings& settings) {
  std::vector<std::string> sources;
  for (const std::string& path : request.paths) {
    const std::string folder = files::resolve_links(files::absolute(path));
    IgnoreRules excluded;
    for (const std::string& glob : request.excludes) excluded.add(folder, glob);
    for (const std::string& glob : settings.exclude)
      excluded.add(files::parent(settings.file), glob);
    for (const std::string& file : base.deleted) {
      const std::string& text = base.texts.at(file);
      bool wanted =
          files::is_within(file, folder) && !excluded.ignores(file, false) &&
          (kind_of(file) == FileKind::Cuda || text.find("__global__") != std::string::npos ||
           text.find("<<<") != std::string::npos);
      for (std::string at = files::parent(file); wanted && at.size() > folder.size();
           at = files::parent(at)) {
        wanted = !excluded.ignores(at, true);
      }
      if (wanted) sources.push_back(file);
    }
  }
  return sources;
}

// A shard takes at the base the files that it has now, and the first takes those that have gone.
UnitFilter same_files_as(const Answers& now, const std::optional<Shard>& shard) {
  if (!shard) return {};
  return [&now, first = shard->index == 1](size_t, const std::string& file) {
    return std::ranges::binary_search(now.units, file, {}, &UnitAnswer::file) ||
           (first && !std::ranges::binary_search(now.scope.planned, file));
  };
}

std::optional<Error> gather_base(const ReviewRequest& request, const GitRepository& repository,
                                 JobRunner& runner, const CheckControl& control,
                                 std::span<Checker> present, Gathered& gathered) {
  MergeBase& base = *gathered.base;
  Result<BaseTree> tree = read_base_tree(repository, base.commit, files_used(gathered),
                                         gathered.targets.front().now.scope.sources);
  if (!tree) return tree.error();
  CheckRequest check = request.check;
  std::ranges::copy(deleted_sources(*tree, request.check, gathered.settings),
                    std::back_inserter(check.paths));
  base.texts = std::move(tree->texts);
  base.settings = settings_at_base(gathered.settings, base.texts);
  Result<std::vector<Checker>> checkers =
      plan_targets(check, distinct_archs(request), base.settings, base.texts);
  if (!checkers) return checkers.error();
  for (size_t i = 0; i < checkers->size(); ++i) {
    TargetAnswers& target = gathered.targets[i];
    Result<Answers> answers = (*checkers)[i].collect(runner, base.texts, control,
                                                     same_files_as(target.now, request.shard));
    if (!answers) return answers.error();
    target.before = std::move(*answers);
    if (!request.results) continue;
    const auto source = [&](Checker& checker, const UnsavedFiles& texts) -> RunnableSource {
      return [&](auto kernels) {
        return checker.runnables(runner, texts, {.stop = control.stop}, kernels);
      };
    };
    auto findings = changed_results({conclude(*target.before, base.settings, {}, base.texts),
                                     source((*checkers)[i], base.texts)},
                                    {conclude(target.now, gathered.settings, {}, gathered.texts),
                                     source(present[i], gathered.texts)},
                                    {.limits = gathered.settings.limits, .cancel = control.stop});
    if (!findings) return findings.error();
    target.of_results = std::move(*findings);
  }
  return std::nullopt;
}

}  // namespace

std::string review_root(const std::string& path) {
  for (std::string at = files::absolute(path); at != "/"; at = files::parent(at)) {
    if (files::exists(at + "/.git")) return at;
  }
  return files::absolute(".");
}

Result<Gathered> gather(const ReviewRequest& request, const Settings& settings, JobRunner& runner,
                        const CheckControl& control) {
  const std::vector<std::string>& paths = request.check.paths;
  const std::vector<std::string> archs = distinct_archs(request);
  Result<std::vector<Checker>> checkers = plan_targets(request.check, archs, settings, {});
  if (!checkers) return checkers.error();
  if (checkers->front().found_no_source()) {
    return Error{fmt::format(
        "no CUDA source found in {}; a folder's scan skips what .gitignore and --exclude name{}{}",
        paths == std::vector<std::string>{"."} ? "this folder"
                                               : fmt::to_string(fmt::join(paths, ", ")),
        checkers->front().notes().empty() ? "" : "; ", fmt::join(checkers->front().notes(), "; "))};
  }

  Gathered gathered{review_root(paths.front()), files::absolute("."), settings};
  const auto since_failure = [](const Error& error) { return Error{"--since: " + error.message}; };
  std::optional<GitRepository> repository;
  if (!request.since.empty()) {
    const Result<GitRepository> found = repository_of(paths);
    if (!found) return since_failure(found.error());
    const Result<std::string> commit = found->merge_base(request.since);
    if (!commit) return since_failure(commit.error());
    repository = *found;
    gathered.base = {.ref = request.since, .commit = *commit};
  }

  const Shard shard = request.shard.value_or(Shard{});
  const auto in_shard = [&](size_t position, const std::string&) {
    return static_cast<int>(position % shard.count) == shard.index - 1;
  };
  for (size_t i = 0; i < archs.size(); ++i) {
    Result<Answers> answers = (*checkers)[i].collect(runner, {}, control, in_shard);
    if (!answers) return answers.error();
    gathered.targets.push_back(
        {archs[i].empty() ? answers->scope.arch : archs[i], std::move(*answers)});
  }
  if (repository) {
    const std::optional<Error> error =
        gather_base(request, *repository, runner, control, *checkers, gathered);
    if (error) return since_failure(*error);
  }
  return gathered;
}

}  // namespace warpsight
