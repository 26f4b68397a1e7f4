#include "server/workspace/check/subject.h"

#include "server/workspace/profiles/profile_link.h"
#include "server/workspace/profiles/profile_store.h"

namespace warpsight {

std::optional<Error> drop_profiles(Subject& subject) {
  CheckRequest& request = subject.request;
  if (request.arch.empty() && subject.settings.arch.empty()) {
    const std::string workspace =
        request.use_stored_profiles ? workspace_with_runs(request.paths.front()) : "";
    std::vector<std::string> paths = request.profiles;
    paths.insert(paths.end(), subject.settings.profiles.begin(), subject.settings.profiles.end());
    const Result<Profiles> profiles = load_profiles(paths, workspace);
    if (!profiles) return profiles.error();
    request.arch = profiled_gpu(*profiles).value_or("");
  }
  request.use_stored_profiles = false;
  request.profiles.clear();
  subject.settings.profiles.clear();
  return std::nullopt;
}

}  // namespace warpsight
