// `compare`: two versions of some source.
#include "analyzers/compile/files.h"
#include "server/cli/commands.h"
#include "server/cli/terminal.h"
#include "server/render/comparison_text.h"
#include "server/render/json.h"
#include "server/workspace/settings/launch_syntax.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight {
namespace {

Result<Version> version_of(const CompareOptions& options, const std::string& path,
                           const std::string& kernel, const std::vector<std::string>& launches,
                           JobRunner& runner) {
  Subject subject{.request = options.request};
  subject.request.paths = {path};
  subject.request.verify_fixes = false;
  for (const std::string& text : launches) {
    Result<StatedLaunch> launch = parse_launch(text);
    if (!launch) return launch.error();
    subject.request.launches.push_back(std::move(*launch));
  }
  const std::string absolute = files::absolute(path);
  Result<Settings> settings = load_settings(find_settings_file(absolute));
  if (!settings) return settings.error();
  subject.settings = std::move(*settings);
  if (std::optional<Error> error = drop_profiles(subject)) return std::move(*error);
  Result<Checker> checker = Checker::plan(subject.request, subject.settings);
  if (!checker) return checker.error();
  if (checker->found_no_source()) return Error{"no CUDA source found in " + path};
  Progress progress;
  Result<Report> report =
      checker->run(runner, {}, {.on_progress = std::bind_front(&Progress::show, &progress)});
  if (!report) return report.error();
  if (!report->usage_errors.empty()) return Error{path + ": " + report->usage_errors.front()};
  return make_version(std::move(*report), subject, kernel,
                      files::is_folder(absolute) ? absolute : files::parent(absolute));
}

}  // namespace

int run_compare(const CompareOptions& options) {
  WorkerPool workers(options.jobs);
  const Result<Version> before =
      version_of(options, options.before, options.kernel, options.launches, workers);
  if (!before) return fail(before.error());
  const Result<Version> after = version_of(
      options, options.after, options.after_kernel.empty() ? options.kernel : options.after_kernel,
      options.after_launches.empty() ? options.launches : options.after_launches, workers);
  if (!after) return fail(after.error());

  const VersionComparison comparison = compare_versions(*before, *after);
  const TextStyle style = style_for(stdout);
  return print(options.format == "json" ? render_json(comparison, after->report, style.base_folder)
               : options.format == "markdown"
                   ? render_comparison_markdown(comparison, after->report, style.base_folder)
                   : render_comparison_text(comparison, after->report, style),
               comparison.verdict.broken ? kExitFindings : kExitPassed);
}

}  // namespace warpsight
