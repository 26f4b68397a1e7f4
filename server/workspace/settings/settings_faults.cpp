#include "server/workspace/settings/settings_faults.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/compile/project.h"
#include "analyzers/names/names.h"

namespace warpsight {

std::vector<Error> find_settings_faults(const std::string& file) {
  const Result<Settings> settings = load_settings(file);
  if (!settings) return {settings.error()};
  const std::string folder = files::parent(file);
  Project project({.exclude_base = folder, .project_folders = {folder}});
  std::vector<Error> faults;
  for (const StatedLaunch& table : settings->kernels) {
    const std::string name = kernel_identifier(table.kernel);
    if (table.file ? project.mentions(*table.file, {name})
                   : project.mentions_anywhere(file, {name}))
      continue;
    faults.push_back(
        {.message = fmt::format("'{}' is no kernel of {}, so this table does nothing", table.kernel,
                                table.file ? *table.file : "this project"),
         .file = file,
         .line = table.line.value_or(1)});
  }
  return faults;
}

Error placed_in_settings(const std::string& usage_error, const Settings& settings) {
  const auto is_quoted = [&](const std::string& name) {
    return usage_error.find('\'' + name + '\'') != std::string::npos;
  };
  const auto names_one_of = [&](const auto& entries) {
    return std::ranges::any_of(entries, [&](const auto& entry) { return is_quoted(entry.first); });
  };
  for (const StatedLaunch& table : settings.kernels) {
    if (is_quoted(table.kernel) &&
        (names_one_of(table.arguments) || (table.ranges && names_one_of(*table.ranges))))
      return {.message = usage_error, .file = settings.file, .line = table.line.value_or(1)};
  }
  return {usage_error};
}

}  // namespace warpsight
