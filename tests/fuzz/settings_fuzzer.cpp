// The text of a settings file. A refusal must name its place, and what is accepted must be usable.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "analyzers/gpu/gpu.h"
#include "server/workspace/settings/settings.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsight;
  const std::string file = "/project/.warpsight.toml";
  const Result<Settings> settings =
      parse_settings({reinterpret_cast<const char*>(data), size}, file);
  if (!settings) {
    if (!settings.error().message.starts_with(file + ":")) std::abort();
    return 0;
  }
  const auto is_absolute = [](const std::string& path) { return path.starts_with('/'); };
  const auto is_sound = [](const StatedLaunch& launch) {
    return !launch.kernel.empty() && volume(launch.grid.value_or(Dim3{1, 1, 1})) > 0 &&
           volume(launch.block.value_or(Dim3{1, 1, 1})) > 0;
  };
  if ((!settings->arch.empty() && !find_gpu(settings->arch)) ||
      !std::ranges::all_of(settings->include, is_absolute) ||
      !std::ranges::all_of(settings->profiles, is_absolute) ||
      !std::ranges::all_of(settings->kernels, is_sound) || settings->limits.steps < 1 ||
      settings->worker_limits.seconds < 1) {
    std::abort();
  }
  return 0;
}
