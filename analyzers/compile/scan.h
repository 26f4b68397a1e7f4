// Lists the C, C++, CUDA and Python files under a folder.
#pragma once

#include <optional>

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/compile/ignore.h"

namespace warpsight {

enum class FileKind {
  Cuda,        // .cu
  CudaHeader,  // .cuh
  Cpp,         // may hold kernels, and be compiled as CUDA
  Header,      // may hold kernels
  Fragment,    // only ever included: .inl, .inc and the like
  Python,      // may hold kernels in strings
  Foreign,     // source for GPUs in a language that is not supported
  Other,
};

FileKind kind_of(std::string_view path);

// "HIP" or "PTX", for a Foreign file.
std::optional<std::string_view> foreign_language(std::string_view path);

struct ScanOptions {
  IgnoreRules excludes;
  bool honour_gitignore = true;
  size_t max_entries = 0;  // of folders and files to look at; 0: all
  std::vector<std::string> readable_roots;
};

struct Scan {
  std::vector<std::string> files;  // regular files, sorted, each under one name only
  std::vector<std::string> problems;
};

// Hidden folders, installed Python packages and CMake's scratch folders are left out. Links are
// followed, unless they lead to what was seen already or to above `folder`.
Scan scan_folder(const std::string& folder, const ScanOptions& options);

}  // namespace warpsight
