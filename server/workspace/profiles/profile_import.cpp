#include "server/workspace/profiles/profile_import.h"

#include "analyzers/compile/files.h"
#include "analyzers/compile/project.h"
#include "server/workspace/profiles/profile_link.h"

namespace warpsight {

Result<std::vector<Profile>> read_profiles(const std::vector<std::string>& paths) {
  std::vector<Profile> profiles;
  for (const std::string& path : paths) {
    Result<Profile> profile = read_profile(path);
    if (!profile) return profile.error();
    profile->path = files::absolute(path);
    profiles.push_back(std::move(*profile));
  }
  return profiles;
}

Result<std::vector<ImportedRun>> import_profiles(const std::vector<std::string>& paths,
                                                 const std::string& workspace) {
  Result<std::vector<Profile>> profiles = read_profiles(paths);
  if (!profiles) return profiles.error();
  if (const Result<Plan> plan = Project({.exclude_base = workspace}).plan({workspace})) {
    for (Profile& profile : *profiles) {
      keep_sources(profile, plan->sources, WorkLimits{}.source_bytes);
    }
  }
  return ProfileStore(workspace).add(*profiles);
}

}  // namespace warpsight
