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
  const Result<Plan> plan = Project({.exclude_base = workspace}).plan({workspace});
  const std::vector<std::string> sources = plan ? plan->sources : std::vector<std::string>{};
  for (Profile& profile : *profiles) keep_sources(profile, sources, WorkLimits{}.source_bytes);
  Result<std::vector<ImportedRun>> runs = ProfileStore(workspace).add(*profiles);
  for (size_t i = 0; runs && i < runs->size(); ++i)
    (*runs)[i].linked = count_linked((*profiles)[i], sources);
  return runs;
}

std::string describe_links(const ImportedRun& imported) {
  if (imported.linked == 0) return "no kernel of this project is among them, so it changes nothing";
  return std::to_string(imported.linked) + " linked to this project's source";
}

}  // namespace warpsight
