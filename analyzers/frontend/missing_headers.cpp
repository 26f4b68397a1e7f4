#include "analyzers/frontend/missing_headers.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace warpsight {
namespace {

using llvm::StringRef;

constexpr size_t kErrorsRead = 400;

// By the folder that an #include starts with, where the library is called something else.
std::string library_of(StringRef folder) {
  if (folder == "cute" || folder == "cutlass") return "CUTLASS";
  if (folder == "ATen" || folder == "c10" || folder == "torch") return "PyTorch";
  return folder.str();
}

// A library's names start as its folder or its header does: glm::vec3, CUTLASS_DEVICE, MPI_Comm.
bool mentions(StringRef text, StringRef key) {
  for (size_t at = 0; (at = text.find_insensitive(key, at)) != StringRef::npos; ++at) {
    if (at == 0 || !(llvm::isAlnum(text[at - 1]) || text[at - 1] == '_')) return true;
  }
  return false;
}

StringRef line_of(const Parse& parse, const CompileError& error) {
  if (error.location.isInvalid()) return {};
  const auto [file, offset] = parse.sources().getDecomposedLoc(error.location);
  const StringRef text = parse.sources().getBufferData(file);
  return text.slice(text.take_front(offset).rfind('\n') + 1, text.find('\n', offset));
}

}  // namespace

std::string missing_header_remedy(const Parse& parse) {
  std::map<std::string, std::set<std::string>> keys;  // by what the user would add
  for (const StringRef header : parse.missing_includes) {
    const bool in_folder =
        header.contains('/') && !header.starts_with(".") && !header.starts_with("/");
    const StringRef key = in_folder ? header.split('/').first : llvm::sys::path::stem(header);
    keys[in_folder ? "the headers of " + library_of(key) : "the folder that holds " + header.str()]
        .insert(key.str());
  }
  const auto blame = [&](const auto& entry) {
    return llvm::count_if(
        llvm::ArrayRef(parse.errors).take_front(kErrorsRead), [&](const CompileError& error) {
          return llvm::any_of(entry.second,
                              [&](StringRef key) { return mentions(line_of(parse, error), key); });
        });
  };
  return "add " + std::ranges::max_element(keys, {}, blame)->first + " to the include folders";
}

}  // namespace warpsight
