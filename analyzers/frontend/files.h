// The files that a parse sees: the job's, repaired text in place of some, and the embedded headers.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <set>

#include "analyzers/frontend/embedded_files.h"
#include "analyzers/frontend/job_files.h"

namespace warpsight {

std::string precompiled_prelude(bool cxx20);  // its path among the embedded files

class ParseFiles : public llvm::vfs::ProxyFileSystem {
 public:
  // Clang keeps pointers into `texts`, but copies what it takes from `files`.
  ParseFiles(JobFiles& files, const Texts& texts);
  void rebind(JobFiles& files, const Texts& texts);

  static std::string stamp(JobFiles& files, const Texts& texts, const std::string& path);

  // Every path that Clang has tried, embedded ones apart.
  const std::set<std::string>& asked() const { return asked_; }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& name) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& name) override;
  bool exists(const llvm::Twine& name) override { return static_cast<bool>(status(name)); }

 private:
  JobFiles* files_;
  const Texts* texts_;
  std::set<std::string> asked_;
};

}  // namespace warpsight
