#include "analyzers/frontend/embedded_files.h"

#include <llvm/ADT/StringExtras.h>

#include "analyzers/model/embedded.h"

namespace warpsight {

std::span<const EmbeddedFile> our_headers();
std::span<const EmbeddedFile> clang_headers();

namespace {

void add_aliases(llvm::vfs::InMemoryFileSystem& files, llvm::StringRef list) {
  for (const llvm::StringRef line : llvm::split(list, '\n')) {
    const auto [alias, target] = line.split('#').first.split("->");
    if (target.empty()) continue;
    const std::string text = target.trim() == "-"
                                 ? ""
                                 : "#include \"" + kOurHeaders + "/" + target.trim().str() + "\"\n";
    files.addFile(kOurHeaders + "/" + alias.trim(), 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  }
}

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> embedded_files() {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto& [root, list] :
       {std::pair(kOurHeaders, our_headers()), std::pair(kClangHeaders, clang_headers())}) {
    for (const EmbeddedFile& file : list) {
      if (file.name == "aliases.txt") add_aliases(*files, file.text);
      files->addFile(root + "/" + std::string(file.name), 0,
                     llvm::MemoryBuffer::getMemBuffer(file.text));
    }
  }
  return files;
}

}  // namespace warpsight
