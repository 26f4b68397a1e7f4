#include "analyzers/frontend/files.h"

#include "analyzers/compile/files.h"

// The build makes these with cmake/precompile_prelude.cpp.
#define WARPSIGHT_INCLUDE_BYTES(name)                                                   \
  asm(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" #name ".pch\"\n" #name \
      "_end:\n.popsection")
WARPSIGHT_INCLUDE_BYTES(prelude17);
WARPSIGHT_INCLUDE_BYTES(prelude20);
extern "C" const char prelude17[], prelude17_end[], prelude20[], prelude20_end[];

namespace warpsight {
namespace {

namespace vfs = llvm::vfs;

vfs::FileSystem& embedded() {
  static const auto files = [] {
    auto all = embedded_files();
    const auto add = [&](bool cxx20, std::string_view bytes) {
      all->addFile(precompiled_prelude(cxx20), 0,
                   llvm::MemoryBuffer::getMemBuffer(bytes, "", false));
    };
    add(false, {&prelude17[0], &prelude17_end[0]});
    add(true, {&prelude20[0], &prelude20_end[0]});
    return all;
  }();
  return *files;
}

bool is_embedded(const std::string& path) {
  return path.starts_with(kEmbeddedRoot) && files::is_within(files::absolute(path), kEmbeddedRoot);
}

class OpenFile : public vfs::File {
 public:
  OpenFile(vfs::Status status, std::unique_ptr<llvm::MemoryBuffer> buffer)
      : status_(std::move(status)), buffer_(std::move(buffer)) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, int64_t, bool,
                                                               bool) override {
    if (!buffer_) return std::make_error_code(std::errc::bad_file_descriptor);
    return std::move(buffer_);
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  std::unique_ptr<llvm::MemoryBuffer> buffer_;
};

}  // namespace

std::string precompiled_prelude(bool cxx20) {
  return std::string(kEmbeddedRoot) + (cxx20 ? "/prelude20.pch" : "/prelude17.pch");
}

ParseFiles::ParseFiles(JobFiles& files, const Texts& texts)
    : ProxyFileSystem(vfs::getRealFileSystem()), files_(&files), texts_(&texts) {}

void ParseFiles::rebind(JobFiles& files, const Texts& texts) {
  files_ = &files;
  texts_ = &texts;
}

std::string ParseFiles::stamp(JobFiles& files, const Texts& texts, const std::string& path) {
  const auto given = texts.find(files::absolute(path));
  return given == texts.end() ? files.look(path).stamp : fingerprint(given->second);
}

llvm::ErrorOr<vfs::Status> ParseFiles::status(const llvm::Twine& name) {
  using Type = llvm::sys::fs::file_type;
  const std::string path = name.str();
  if (is_embedded(path)) return embedded().status(path);
  asked_.insert(path);
  const auto describe = [&](std::pair<uint64_t, uint64_t> identity, uint64_t bytes, Type type) {
    return vfs::Status(path, {identity.first, identity.second}, {}, 0, 0, bytes, type,
                       llvm::sys::fs::all_read);
  };
  if (const auto given = texts_->find(files::absolute(path)); given != texts_->end()) {
    return describe(JobFiles::made_up_identity(given->first), given->second.size(),
                    Type::regular_file);
  }
  const JobFiles::Entry& entry = files_->look(path);
  if (entry.kind == JobFiles::Kind::Folder)
    return describe(entry.identity, 0, Type::directory_file);
  if (entry.kind == JobFiles::Kind::File) {
    return describe(entry.identity, entry.bytes, Type::regular_file);
  }
  return std::make_error_code(std::errc::no_such_file_or_directory);
}

llvm::ErrorOr<std::unique_ptr<vfs::File>> ParseFiles::openFileForRead(const llvm::Twine& name) {
  const std::string path = name.str();
  if (is_embedded(path)) return embedded().openFileForRead(path);
  llvm::ErrorOr<vfs::Status> found = status(path);
  if (!found) return found.getError();
  if (!found->isRegularFile()) return std::make_error_code(std::errc::is_a_directory);
  if (const auto given = texts_->find(files::absolute(path)); given != texts_->end()) {
    return std::make_unique<OpenFile>(*found,
                                      llvm::MemoryBuffer::getMemBuffer(given->second, path));
  }
  const std::optional<std::string>& text = files_->look(path).text;
  if (!text) return ProxyFileSystem::openFileForRead(path);
  return std::make_unique<OpenFile>(*found, llvm::MemoryBuffer::getMemBufferCopy(*text, path));
}

}  // namespace warpsight
