#include "server/workspace/check/subject.h"

#include <fmt/format.h>

#include "server/workspace/profiles/profile_link.h"
#include "server/workspace/profiles/profile_store.h"

namespace warpsight {

Result<Checked> check_subject(const Subject& subject, JobRunner& runner,
                              const CheckControl& control) {
  Result<Checker> planned = Checker::plan(subject.request, subject.settings, subject.unsaved);
  if (!planned) return planned.error();
  if (planned->found_no_source()) {
    return Error{"no CUDA source found in " + subject.request.paths.front() +
                 "; a folder's scan skips what .gitignore and the settings exclude, so name such a "
                 "file itself" +
                 fmt::format("{}{}", planned->notes().empty() ? "" : "; ",
                             fmt::join(planned->notes(), "; "))};
  }
  const auto checker = std::make_shared<Checker>(std::move(*planned));
  Result<Report> report = checker->run(runner, subject.unsaved, control);
  if (!report) return report.error();
  if (!report->usage_errors.empty()) return Error{report->usage_errors.front()};
  return Checked{std::move(*report),
                 [checker, &runner, unsaved = subject.unsaved,
                  stop = control.stop](std::span<const KernelReport* const> kernels) {
                   return checker->runnables(runner, unsaved, {.stop = stop}, kernels);
                 }};
}

std::optional<Error> drop_profiles(Subject& subject) {
  CheckRequest& request = subject.request;
  if (request.arch.empty() && subject.settings.arch.empty()) {
    const std::string workspace =
        request.use_stored_profiles ? workspace_with_runs(request.paths.front()) : "";
    std::vector<std::string> paths = request.profiles;
    paths.insert(paths.end(), subject.settings.profiles.begin(), subject.settings.profiles.end());
    const Result<Profiles> profiles = load_profiles(paths, workspace);
    if (!profiles) return profiles.error();
    if (!profiles->empty()) {
      const Result<Checker> planned = Checker::plan(request, subject.settings, subject.unsaved);
      if (planned) request.arch = planned->profiled_target();
    }
  }
  request.use_stored_profiles = false;
  request.profiles.clear();
  subject.settings.profiles.clear();
  return std::nullopt;
}

}  // namespace warpsight
