#include "server/mcp/subjects.h"

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/names/names.h"
#include "server/render/style.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight::mcp {
namespace {

StatedLaunch launch_of(const std::string& text) {
  const size_t arguments = text.rfind('(');
  if (text.find("<<<") == std::string::npos && arguments != std::string::npos) {
    if (Result<StatedLaunch> launch =
            parse_launch(std::string(text).insert(arguments, "<<<1,1>>>"))) {
      launch->grid = launch->block = std::nullopt;
      return std::move(*launch);
    }
  }
  return or_throw(parse_launch(text));
}

}  // namespace

Subject subject_of(const Arguments& arguments, const Workbench& bench) {
  return subject_of(arguments, bench, {kPath.name, kSource.name});
}

Subject subject_of(const Arguments& arguments, const Workbench& bench, Given given) {
  const bool has_text = arguments.has(given.source);
  if (!has_text && !arguments.has(given.path) && !given.defaults_to_root) {
    throw Error{fmt::format("give '{}', a CUDA file or a folder, or '{}', unsaved CUDA text",
                            given.path, given.source)};
  }
  std::string path = arguments.has(given.path)
                         ? bench.resolve(arguments.text(given.path), given.path)
                         : bench.root();
  if (has_text && files::is_folder(path)) path = files::absolute(kUnsavedName, path);
  Subject subject = bench.subject_at(path);
  if (has_text) subject.unsaved[path] = arguments.text(given.source);

  CheckRequest& request = subject.request;
  request.arch = target_named(arguments.text(kComputeCapability.name), subject.settings);
  if (const Result<Target> gpu = find_gpu(request.arch); !gpu && !request.arch.empty()) {
    throw Error{fmt::format("'{}': {}", kComputeCapability.name, gpu.error().message)};
  }
  request.launches = launches_of(arguments.texts(kLaunches.name));
  request.defines = arguments.texts(kDefines.name);
  for (const std::string& folder : arguments.texts(kIncludeDirs.name)) {
    request.include_dirs.push_back(bench.resolve(folder, kIncludeDirs.name));
  }
  for (const std::string& file : arguments.texts(kProfiles.name)) {
    request.profiles.push_back(bench.resolve(file, kProfiles.name));
  }
  return subject;
}

std::vector<StatedLaunch> launches_of(const std::vector<std::string>& texts) {
  std::vector<StatedLaunch> launches;
  std::ranges::transform(texts, std::back_inserter(launches), launch_of);
  return launches;
}

}  // namespace warpsight::mcp
