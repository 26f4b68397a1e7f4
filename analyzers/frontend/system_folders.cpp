#include "analyzers/frontend/system_folders.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "analyzers/compile/machine.h"

namespace warpsight {
namespace {

std::vector<std::string> existing(std::vector<std::string> folders) {
  std::erase_if(folders,
                [](const std::string& path) { return !llvm::sys::fs::is_directory(path); });
  return folders;
}

StandardFolders find_standard_folders() {
  int newest = 0;
  std::string version;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry("/usr/include/c++", error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = llvm::sys::path::filename(entry->path()).str();
    int number = 0;
    if (llvm::to_integer(llvm::StringRef(name).split('.').first, number) && number > newest &&
        llvm::sys::fs::exists(entry->path() + "/cstdint")) {
      newest = number;
      version = name;
    }
  }
  if (newest == 0 || !llvm::sys::fs::exists("/usr/include/stdio.h")) return {};
  const std::string base = "/usr/include/c++/" + version;
  const std::string debian = "/usr/include/" + kProcessor + "-linux-gnu";
  const std::string own = base + '/' + kProcessor;
  return {
      existing({base, debian + "/c++/" + version, own + "-pc-linux-gnu", own + "-unknown-linux-gnu",
                own + "-redhat-linux", own + "-suse-linux", base + "/backward"}),
      existing({"/usr/local/include", debian, "/usr/include"})};
}

}  // namespace

const StandardFolders& standard_folders() {
  static const StandardFolders folders = find_standard_folders();
  return folders;
}

std::vector<std::string> toolkit_folders(const std::string& root) {
  std::vector paths{root + "/include"};
  for (const char* target : kToolkitTargets) paths.push_back(root + target + "/include");
  for (const std::string& path : paths) {
    if (!root.empty() && llvm::sys::fs::exists(path + "/cuda_runtime.h")) {
      return existing({path, path + "/cccl"});
    }
  }
  return {};
}

std::vector<std::string> system_folders(const std::string& toolkit_root) {
  std::vector<std::string> folders = toolkit_folders(toolkit_root);
  for (const auto* more : {&standard_folders().cxx, &standard_folders().c}) {
    folders.insert(folders.end(), more->begin(), more->end());
  }
  return folders;
}

}  // namespace warpsight
