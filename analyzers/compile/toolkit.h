// Finds the user's CUDA toolkit. Only the environment and fixed folders are consulted, never
// anything that a repository names, and nothing is run.
#pragma once

#include <optional>
#include <string>

namespace warpsight {

struct Toolkit {
  std::string root;           // `root`/include holds cuda_runtime.h; this is Job::toolkit
  std::string nvcc;           // empty where only the headers are installed
  std::string version;        // such as "13.0"; empty if the headers do not say
  std::string found_through;  // "CUDA_HOME", "PATH", ...
  int version_number = 0;     // as CUDART_VERSION, or 0
};

std::optional<Toolkit> find_toolkit();

}  // namespace warpsight
