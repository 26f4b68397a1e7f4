#include "analyzers/compile/files.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>

#include "analyzers/model/units.h"

namespace warpsight::files {
namespace {

namespace fs = std::filesystem;

bool holds_any(const std::string& folder, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return exists(folder + '/' + name); });
}

// Folders such as /tmp and the user's home hold many projects and are none.
bool holds_projects(const std::string& folder) {
  const char* home = std::getenv("HOME");
  return std::ranges::count(folder, '/') < 2 || (home && is_within(absolute(home), folder));
}

}  // namespace

std::string absolute(std::string_view path, std::string_view folder) {
  llvm::SmallString<256> full(path.starts_with('/') ? std::string_view() : folder);
  llvm::sys::path::append(full, path);
  std::ignore = llvm::sys::fs::make_absolute(full);  // with no working folder, it stays relative
  while (full.starts_with("//")) full.erase(full.begin());  // LLVM would take it for a host's name
  llvm::sys::path::remove_dots(full, true);
  return full.str().str();
}

std::string resolve_links(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real.string();
}

std::string parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == 0 || slash == std::string::npos ? "/" : std::string(path.substr(0, slash));
}

std::string_view name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view extension(std::string_view path) { return name(path).substr(stem(path).size()); }

std::string_view stem(std::string_view path) { return name(path).substr(0, name(path).rfind('.')); }

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

bool is_readable(const std::string& path, const std::vector<std::string>& roots) {
  if (roots.empty()) return true;
  std::error_code error;
  const std::string real = fs::weakly_canonical(path, error);
  return !error && std::ranges::any_of(roots, [&](const std::string& root) {
    return is_within(real, resolve_links(root));
  });
}

int shared_depth(std::string_view a, std::string_view b) {
  return static_cast<int>(std::count(a.begin(), std::ranges::mismatch(a, b).in1, '/'));
}

Result<std::vector<std::string>> list(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) return Error{fmt::format("cannot list {}: {}", folder, error.message())};
  std::ranges::sort(names);
  return names;
}

Result<std::string> read(const std::string& path, int64_t limit_bytes) {
  if (!is_file(path)) {
    return Error{fmt::format("cannot read {}: {}", path,
                             exists(path) ? "it is not a regular file" : "no such file")};
  }
  std::ifstream stream(path, std::ios::binary | std::ios::ate);
  const int64_t size = stream.tellg();
  if (size > limit_bytes) {
    return Error{
        fmt::format("cannot read {}: it is larger than {}", path, format_bytes(limit_bytes))};
  }
  std::string text(std::max<int64_t>(size, 0), '\0');
  if (!stream.seekg(0).read(text.data(), size)) {
    return Error{fmt::format("cannot read {}: {}", path, std::generic_category().message(errno))};
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return {boost::system::in_place_value, std::move(text)};
}

std::string project_root(const std::string& folder) {
  for (std::string at = folder; !holds_projects(at); at = parent(at)) {
    if (holds_any(at, {".git", ".hg"})) return at;
  }
  constexpr int kPlainFoldersBetween = 3;  // such as Samples/topic/name
  std::string root = folder;
  int plain_folders = 0;
  for (std::string at = folder; !holds_projects(at) && plain_folders <= kPlainFoldersBetween;
       at = parent(at)) {
    if (holds_any(at, {".warpsight.toml"})) return at;
    ++plain_folders;
    if (holds_any(at, {"CMakeLists.txt", "Makefile", "meson.build", "setup.py", "pyproject.toml",
                       "compile_commands.json", "build/compile_commands.json", ".gitignore",
                       "LICENSE", "include", "src"})) {
      root = at;
      plain_folders = 0;
    }
  }
  return root;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

}  // namespace warpsight::files
