// `compare`: two versions of some source.
#include <future>

#include "analyzers/compile/files.h"
#include "server/cli/commands.h"
#include "server/cli/subjects.h"
#include "server/cli/terminal.h"
#include "server/render/comparison_text.h"
#include "server/render/json.h"
#include "server/workspace/compare/result_checks.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight {
namespace {

Result<Version> version_of(const Subject& subject, const std::string& kernel, JobRunner& runner,
                           const CheckControl& control) {
  const std::string& path = subject.request.paths.front();
  Result<Checked> checked = check_subject(subject, runner, control);
  if (!checked)
    return checked.error().message.find(path) == std::string::npos
               ? Error{path + ": " + checked.error().message}
               : checked.error();
  const std::string absolute = files::absolute(path);
  return make_version(std::move(*checked), subject, kernel,
                      files::is_folder(absolute) ? absolute : files::parent(absolute));
}

}  // namespace

int run_compare(const CompareOptions& options) {
  WorkerPool workers(options.jobs);
  const Result<Subject> first = subject_at(options.before, options.request, options.launches);
  if (!first) return fail(first.error());
  const Result<Subject> second =
      subject_at(options.after, options.request,
                 options.after_launches.empty() ? options.launches : options.after_launches);
  if (!second) return fail(second.error());
  Result<GivenBuffers> buffers = read_buffers(options.buffers);
  if (!buffers) return fail(buffers.error());

  auto checking = std::async(std::launch::async,
                             [&] { return version_of(*first, options.kernel, workers, {}); });
  const Result<Version> after = [&] {
    Progress progress;
    return version_of(*second, options.after_kernel.empty() ? options.kernel : options.after_kernel,
                      workers, {.on_progress = std::bind_front(&Progress::show, &progress)});
  }();
  const Result<Version> before = checking.get();
  if (!before || !after) return fail(before ? after.error() : before.error());

  const Result<VersionComparison> comparison =
      compare_versions(*before, *after, {second->settings.limits, std::move(*buffers)});
  if (!comparison) return fail(comparison.error());
  const TextStyle style = style_for(stdout);
  return print(options.format == "json" ? render_json(*comparison, after->report, style.base_folder)
               : options.format == "markdown"
                   ? render_comparison_markdown(*comparison, after->report, style.base_folder)
                   : render_comparison_text(*comparison, after->report, style),
               comparison->verdict.broken ? kExitFindings : kExitPassed);
}

}  // namespace warpsight
