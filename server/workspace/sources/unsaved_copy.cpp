#include "server/workspace/sources/unsaved_copy.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "analyzers/compile/files.h"
#include "analyzers/compile/process.h"

namespace warpsight {

struct UnsavedCopy::Folder : ScratchFolder {};

UnsavedCopy::UnsavedCopy(NvccRequest& request, std::vector<std::string> dependencies,
                         const UnsavedFiles& unsaved) {
  dependencies.push_back(request.file);
  if (std::ranges::none_of(dependencies, [&](auto& file) { return unsaved.contains(file); }))
    return;
  folder_ = std::make_unique<Folder>();
  const std::string& top = folder_->path();
  if (top.empty()) {
    request.file.clear();  // better that nvcc fails than that it compiles the saved text
    return;
  }
  for (const std::string& file : dependencies) {
    std::error_code ignored;
    std::filesystem::create_directories(files::parent(top + file), ignored);
    if (const auto text = unsaved.find(file); text != unsaved.end()) {
      std::ofstream(top + file, std::ios::binary) << text->second;
    } else {
      std::filesystem::copy_file(file, top + file, ignored);
    }
  }

  // The real folders come last, for headers that only nvcc includes.
  CompileOptions& options = request.options;
  std::vector<std::string> real = options.include_dirs;
  real.insert(real.begin(), files::parent(request.file));
  for (std::string& folder : options.include_dirs) folder.insert(0, top);
  options.include_dirs.insert(options.include_dirs.end(), real.begin(), real.end());
  for (std::string& file : options.forced_includes) {
    if (files::exists(top + file)) file.insert(0, top);
  }
  request.file.insert(0, top);
  request.cache = {};
}

UnsavedCopy::~UnsavedCopy() = default;

}  // namespace warpsight
