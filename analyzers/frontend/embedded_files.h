// The headers that the program carries, as a file system.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace warpsight {

inline constexpr std::string_view kEmbeddedRoot = "/__warpsight__";
inline const std::string kOurHeaders = std::string(kEmbeddedRoot) + "/headers";
inline const std::string kClangHeaders = std::string(kEmbeddedRoot) + "/clang";

llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> embedded_files();

}  // namespace warpsight
