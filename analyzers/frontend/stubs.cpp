#include "analyzers/frontend/stubs.h"

#include "analyzers/frontend/files.h"

namespace warpsight {

std::string_view stubbed_library(std::string_view file) {
  constexpr std::pair<std::string_view, std::string_view> kStubs[] = {
      {"/cuda/cub/", "CUB"},
      {"/cuda/cuda/atomic", "libcu++"},
      {"/cuda/cuda/barrier", "libcu++"},
      {"/libraries/curand.h", "cuRAND"},
      {"/libraries/thrust/algorithms.h", "Thrust"},
  };
  // Line tables give a path without its first slash.
  const std::string_view root = std::string_view(kOurHeaders).substr(file.starts_with('/') ? 0 : 1);
  if (!file.starts_with(root)) return {};
  for (const auto& [start, library] : kStubs) {
    if (file.substr(root.size()).starts_with(start)) return library;
  }
  return {};
}

}  // namespace warpsight
