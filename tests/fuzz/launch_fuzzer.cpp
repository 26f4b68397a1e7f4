// The text of a --launch. What is accepted must be in range, and read the same when written again.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "server/workspace/settings/launch_syntax.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsight;
  const Result<StatedLaunch> launch = parse_launch({reinterpret_cast<const char*>(data), size});
  if (!launch) return 0;
  for (const Dim3& extents : {*launch->grid, *launch->block}) {
    const auto [least, most] = std::ranges::minmax(extents);
    if (least < 1 || most > kMaxLaunchExtent || volume(extents) < 1) std::abort();
  }

  std::vector<std::string> arguments;
  arguments.reserve(launch->arguments.size());
  for (const auto& [name, value] : launch->arguments) {
    arguments.push_back(fmt::format("{}={}", name, value));
  }
  const Result<StatedLaunch> again = parse_launch(
      fmt::format("{} <<<({}),({}),{}>>>({})", launch->kernel, fmt::join(*launch->grid, ","),
                  fmt::join(*launch->block, ","), launch->dynamic_shared_bytes.value_or(0),
                  fmt::join(arguments, ",")));
  if (!again || again->kernel != launch->kernel || again->grid != launch->grid ||
      again->block != launch->block || again->arguments != launch->arguments) {
    std::abort();
  }
  return 0;
}
