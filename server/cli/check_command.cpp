// `check`, `merge` and `doctor`: the commands that report on sources.
#include <fmt/core.h>

#include <set>

#include "analyzers/compile/files.h"
#include "server/cli/commands.h"
#include "server/cli/terminal.h"
#include "server/render/doctor.h"
#include "server/render/text.h"
#include "server/workspace/settings/launch_syntax.h"
#include "server/workspace/sources/fixes.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight {
namespace {

// Each round takes at least one finding away, so this only stops fixes that undo each other.
constexpr int kMaxFixRounds = 64;

struct CheckTask {
  ReviewRequest request;
  Settings settings;
  std::optional<std::vector<FindingIdentity>> baseline;
};

Result<CheckTask> task_of(const CheckOptions& options) {
  CheckTask task{{options.request, options.archs, options.since, options.results}};
  CheckRequest& request = task.request.check;
  if (request.paths.empty()) request.paths = {"."};
  for (const std::string& text : options.launches) {
    Result<StatedLaunch> launch = parse_launch(text);
    if (!launch) return launch.error();
    request.launches.push_back(std::move(*launch));
  }
  if (!options.shard.empty()) {
    const Result<Shard> shard = parse_shard(options.shard);
    if (!shard) return shard.error();
    task.request.shard = *shard;
  }
  std::string settings_file;
  for (const std::string& path : request.paths) {
    if (settings_file.empty()) settings_file = find_settings_file(files::absolute(path));
  }
  Result<Settings> settings = load_settings(settings_file);
  if (!settings) return settings.error();
  task.settings = std::move(*settings);
  auto baseline = prepare_review(options.review);
  if (!baseline) return baseline.error();
  task.baseline = std::move(*baseline);
  return task;
}

CheckControl showing(Progress& progress) {
  return {.on_progress = std::bind_front(&Progress::show, &progress)};
}

Result<Gathered> gather_with_progress(const CheckTask& task, JobRunner& runner) {
  Progress progress;
  Result<Gathered> gathered = gather(task.request, task.settings, runner, showing(progress));
  if (gathered) gathered->baseline = task.baseline;
  return gathered;
}

void remove_drafts_beside(const Report& report) {
  std::set<std::string> folders;
  for (const std::string& file : report.dependencies)
    folders.insert(files::parent(files::resolve_links(file)));
  std::ranges::for_each(folders, remove_abandoned_drafts);
}

}  // namespace

// Under --fix it mends and checks again until nothing more can be mended.
int run_check(const CheckOptions& options) {
  WorkerPool workers(options.jobs);
  const Result<CheckTask> task = task_of(options);
  if (!task) return fail(task.error());
  std::FILE* log = options.review.format == "text" ? stdout : stderr;
  for (int round = 0;; ++round) {
    const auto started = options.fix ? time_before_analysis() : std::filesystem::file_time_type{};
    Result<Gathered> gathered = gather_with_progress(*task, workers);
    if (!gathered) return fail(gathered.error());
    std::optional<PackedShard> shard;
    if (task->request.shard) shard = pack_shard(*gathered, *task->request.shard, program_version());
    Result<Review> review = judge_review(std::move(*gathered), options.review.write_baseline);
    if (!review) return fail(review.error());

    if (options.fix && round == 0) remove_drafts_beside(review->report());
    std::vector<AppliedFix> fixes;
    if (options.fix) fixes = choose_fixes(review->report().findings, options.unsafe_fixes);
    if (!fixes.empty() && round == kMaxFixRounds) {
      review->targets.front().report.notes.push_back(
          fmt::format("--fix stopped after {} rounds", kMaxFixRounds));
      fixes.clear();
    }
    if (fixes.empty()) return print_review(*review, options.review, shard);
    if (const std::optional<Error> error = write_fixes(fixes, started)) return fail(*error);
    std::fputs(render_applied_fixes(fixes, style_for(log)).c_str(), log);
  }
}

int run_merge(const MergeOptions& options) {
  auto baseline = prepare_review(options.review);
  if (!baseline) return fail(baseline.error());
  Result<Gathered> gathered = merge_shards(options.reports, program_version());
  if (!gathered) return fail(gathered.error());
  if (*baseline) gathered->baseline = std::move(*baseline);
  const Result<Review> review = judge_review(std::move(*gathered), options.review.write_baseline);
  return review ? print_review(*review, options.review) : fail(review.error());
}

int run_doctor(CheckOptions options) {
  WorkerPool workers(options.jobs);
  options.request.verify_fixes = false;
  const Result<CheckTask> task = task_of(options);
  if (!task) return fail(task.error());
  Result<Checker> checker = Checker::plan(task->request.check, task->settings);
  if (!checker) return fail(checker.error());
  const Result<Report> report = [&] {
    Progress progress;
    return checker->run(workers, {}, showing(progress));
  }();
  if (!report) return fail(report.error());
  if (!report->usage_errors.empty()) return fail({report->usage_errors.front()});
  TextStyle style = style_for(stdout);
  style.verbose = options.review.verbose;
  return print(render_doctor(*report, style));
}

}  // namespace warpsight
