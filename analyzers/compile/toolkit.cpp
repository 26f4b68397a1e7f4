#include "analyzers/compile/toolkit.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "analyzers/compile/files.h"
#include "analyzers/compile/machine.h"

namespace warpsight {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool is_program(const std::string& path) {
  return files::is_file(path) && access(path.c_str(), X_OK) == 0;
}

int version_of(const std::string& root) {
  constexpr std::string_view kDefinition = "#define CUDART_VERSION";
  const auto text = files::read(root + "/include/cuda_runtime_api.h", int64_t{16} << 20);
  const size_t at = text ? text->find(kDefinition) : std::string::npos;
  if (at == std::string::npos) return 0;
  return static_cast<int>(std::strtol(text->c_str() + at + kDefinition.size(), nullptr, 10));
}

// A relative folder would be one within whatever repository we were started in.
std::optional<Toolkit> toolkit_at(std::string_view folder, std::string_view found_through) {
  if (!folder.starts_with('/')) return std::nullopt;
  const std::string prefix = files::absolute(folder);
  // conda keeps the headers under targets/.
  std::vector roots{prefix};
  for (const char* target : kToolkitTargets) roots.push_back(prefix + target);
  for (const std::string& root : roots) {
    if (!files::is_file(root + "/include/cuda_runtime.h")) continue;
    const std::string nvcc = prefix + "/bin/nvcc";
    const int number = version_of(root);
    return Toolkit{root, is_program(nvcc) ? nvcc : "",
                   number == 0 ? "" : fmt::format("{}.{}", number / 1000, number % 1000 / 10),
                   std::string(found_through), number};
  }
  return std::nullopt;
}

std::optional<Toolkit> toolkit_on_path() {
  for (const std::string_view folder : files::split(environment("PATH"), ":")) {
    const std::string nvcc = files::absolute("nvcc", folder);
    if (!folder.starts_with('/') || !is_program(nvcc)) continue;
    // It may be a link into the toolkit, or a script beside its headers, as Debian's is.
    for (const std::string& path : {files::resolve_links(nvcc), nvcc}) {
      if (auto toolkit = toolkit_at(files::parent(files::parent(path)), "PATH")) return toolkit;
    }
  }
  return std::nullopt;
}

std::vector<std::string> usual_folders() {
  std::vector<std::string> versioned;
  if (const auto names = files::list("/usr/local")) {
    for (const std::string& name : *names) {
      if (name.starts_with("cuda-")) versioned.push_back("/usr/local/" + name);
    }
  }
  std::ranges::sort(versioned, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  versioned.insert(versioned.begin(), "/usr/local/cuda");
  versioned.insert(versioned.end(), {"/opt/cuda", "/usr"});
  return versioned;
}

}  // namespace

std::optional<Toolkit> find_toolkit() {
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (auto toolkit = toolkit_at(environment(variable), variable)) return toolkit;
  }
  if (auto toolkit = toolkit_on_path()) return toolkit;
  if (auto toolkit = toolkit_at(environment("CONDA_PREFIX"), "CONDA_PREFIX")) return toolkit;
  for (const std::string& folder : usual_folders()) {
    if (auto toolkit = toolkit_at(folder, "the usual folders")) return toolkit;
  }
  return std::nullopt;
}

}  // namespace warpsight
