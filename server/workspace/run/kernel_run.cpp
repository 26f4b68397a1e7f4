#include "server/workspace/run/kernel_run.h"

#include <fmt/format.h>

#include "analyzers/compile/files.h"
#include "analyzers/results/run.h"
#include "server/workspace/check/merge.h"
#include "server/workspace/check/policy.h"
#include "server/workspace/check/queries.h"
#include "server/workspace/sources/fixes.h"

namespace warpsight {
namespace {

Result<const KernelReport*> one_kernel(const Report& report, const std::string& name) {
  auto kernels = name.empty() ? worst_first(report) : kernels_named(report, name);
  if (!kernels) return kernels.error();
  if (kernels->size() == 1) return kernels->front();
  std::vector<std::string> names;
  for (const KernelReport* kernel : *kernels) names.push_back(kernel->name);
  return Error{fmt::format("say which kernel to run; found: {}",
                           names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")))};
}

std::string describe(const Error& stop) {
  return stop.message +
         (stop.line == 0 ? "" : fmt::format(", at {}:{}", files::name(stop.file), stop.line)) +
         (stop.setting.empty() ? "" : "; the setting is limits." + stop.setting);
}

}  // namespace

Result<KernelRun> run_subject(Subject subject, std::string kernel, GivenBuffers buffers,
                              const std::map<std::string, std::string>& saves, JobRunner& runner) {
  RunRequest request{.buffers = std::move(buffers), .limits = subject.settings.limits};
  for (const auto& [parameter, file] : saves) {
    request.to_save.insert(parameter);
    if (!files::is_folder(files::parent(files::absolute(file))))
      return Error{
          fmt::format("'{}' cannot be saved as {}: there is no such folder", parameter, file)};
  }
  if (kernel.empty() && !subject.request.launches.empty())
    kernel = subject.request.launches.front().kernel;
  // This check only has to find the kernel.
  subject.request.search = false;
  subject.settings.limits.steps = 1;
  const Result<Checked> checked = check_subject(subject, runner);
  const auto chosen = checked ? one_kernel(checked->report, kernel) : checked.error();
  const auto runnables = chosen ? checked->runnables({&*chosen, 1}) : chosen.error();
  if (!runnables) return runnables.error();
  Sources sources = subject.sources();
  request.text_of = [&](const std::string& file) -> const SourceText& { return sources[file]; };
  Result<RunOutcome> outcome = run_kernel(runnables->front(), request);
  if (!outcome) return outcome.error();

  std::vector<KernelReport> judged{{.range = (*chosen)->range,
                                    .definition = (*chosen)->definition,
                                    .findings = std::move(outcome->findings)}};
  std::vector<Finding> none;
  apply_policy(subject.settings, sources, judged, none);
  KernelRun run{
      .arch = checked->report.arch,
      .kernel = (*chosen)->name,
      .launch = outcome->launch,
      .stopped = outcome->stopped ? std::optional(describe(*outcome->stopped)) : std::nullopt,
      .stopped_at_fault = outcome->stopped_at_fault,
      .steps = outcome->steps,
      .output = std::move(outcome->printed),
      .findings = group_findings(judged, {}, none),
      .gaps = std::move(outcome->gaps)};
  for (const auto& [parameter, array] : outcome->saved) {
    if (std::optional<Error> error = replace_file(saves.at(parameter), write_npy(array)))
      return std::move(*error);
    run.saved.push_back({parameter, files::absolute(saves.at(parameter)), array.kind, array.shape});
  }
  return run;
}

}  // namespace warpsight
