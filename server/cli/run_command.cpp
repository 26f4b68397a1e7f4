// `run`: one launch, on the CPU, with the user's own data.
#include <fmt/core.h>

#include "analyzers/rules/rules.h"
#include "server/cli/commands.h"
#include "server/cli/subjects.h"
#include "server/cli/terminal.h"
#include "server/render/json.h"
#include "server/render/text.h"
#include "server/workspace/compare/result_checks.h"
#include "server/workspace/run/kernel_run.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight {

int run_run(const RunOptions& options) {
  WorkerPool workers(options.jobs);
  Result<Subject> subject = subject_at(options.path, options.request,
                                       std::span(&options.launch, options.launch.empty() ? 0 : 1));
  if (!subject) return fail(subject.error());
  Result<GivenBuffers> buffers = read_buffers(options.buffers);
  if (!buffers) return fail(buffers.error());
  const auto saves = files_by_parameter(options.saves);
  if (!saves) return fail(saves.error());
  const Result<KernelRun> run =
      run_subject(*subject, options.kernel, std::move(*buffers), *saves, workers);
  if (!run) return fail(run.error());

  const TextStyle style = style_for(stdout);
  Sources sources = subject->sources();
  const bool has_fault = std::ranges::any_of(run->findings, [](const Finding& finding) {
    const RuleInfo* rule = find_rule(finding.rule);
    return finding.severity == Severity::Error ||
           (finding.severity == Severity::Warning && rule && rule->correctness);
  });
  const int status = print(options.format == "json" ? render_json(*run, style.base_folder)
                                                    : render_run_text(*run, sources, style),
                           has_fault ? kExitFindings : kExitPassed);
  if (!run->stopped || (run->stopped_at_fault && has_fault)) return status;
  return fail({fmt::format("the kernel did not run to its end: {}", *run->stopped)});
}

}  // namespace warpsight
