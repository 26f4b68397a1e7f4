#include "server/cli/subjects.h"

#include "analyzers/compile/files.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight {

Result<Subject> subject_at(const std::string& path, CheckRequest request,
                           std::span<const std::string> launches) {
  Subject subject{.request = std::move(request)};
  subject.request.paths = {path};
  subject.request.verify_fixes = false;
  for (const std::string& text : launches) {
    Result<StatedLaunch> launch = parse_launch(text);
    if (!launch) return launch.error();
    subject.request.launches.push_back(std::move(*launch));
  }
  Result<Settings> settings = load_settings(find_settings_file(files::absolute(path)));
  if (!settings) return settings.error();
  subject.settings = std::move(*settings);
  if (std::optional<Error> error = drop_profiles(subject)) return std::move(*error);
  return subject;
}

}  // namespace warpsight
