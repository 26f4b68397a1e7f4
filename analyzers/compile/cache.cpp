#include "analyzers/compile/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "analyzers/compile/files.h"

// An entry is a series of fields, each ended by a NUL: the fingerprint of all that follows, the
// key, a path and a stamp for each file, and an empty field. Then comes the value.

namespace warpsight {
namespace {

// Each has an equal share of the size limit, so that making room lists only one of them.
constexpr int kSubfolders = 16;

std::string entry_path(const std::string& folder, const std::string& key) {
  const std::string name = fingerprint(key);
  return fmt::format("{}/{}/{}", folder, name.front(), name);
}

std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find('\0'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

void shrink(const std::string& subfolder, int64_t most_bytes) {
  const auto names = files::list(subfolder);
  if (!names) return;
  std::vector<std::tuple<time_t, long, int64_t, std::string>> entries;
  for (const std::string& name : *names) {
    std::string path = files::absolute(name, subfolder);
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0) continue;
    entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                         std::move(path));
  }
  std::ranges::sort(entries, std::greater());
  for (const auto& [seconds, nanoseconds, bytes, path] : entries) {
    most_bytes -= bytes;
    if (most_bytes < 0) unlink(path.c_str());
  }
}

}  // namespace

std::string fingerprint(std::string_view bytes) {
  constexpr size_t kDigestBytes = 16;
  return llvm::toHex(llvm::BLAKE3::hash<kDigestBytes>(llvm::arrayRefFromStringRef(bytes)), true);
}

std::string cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache && cache[0] == '/') return files::absolute("warpsight", cache);
  if (home && home[0] == '/') return files::absolute(".cache/warpsight", home);
  return {};
}

std::optional<std::string> Cache::load(const std::string& key, const StampOf& stamp_of) const {
  if (folder.empty()) return std::nullopt;
  const std::string path = entry_path(folder, key);
  const auto text = files::read(path, most_bytes / kSubfolders);
  if (!text) return std::nullopt;
  std::string_view rest = *text;
  const std::string_view checksum = take_field(rest);
  if (checksum != fingerprint(rest) || !rest.starts_with(key + '\0')) return std::nullopt;
  rest.remove_prefix(key.size() + 1);
  for (std::string file; !(file = take_field(rest)).empty();) {
    if (take_field(rest) != stamp_of(file)) return std::nullopt;
  }
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return std::string(rest);
}

void Cache::store(const std::string& key, const Stamps& stamps, std::string_view value) const {
  if (folder.empty()) return;
  std::string body = key + '\0';
  for (const auto& [file, stamp] : stamps) (((body += file) += '\0') += stamp) += '\0';
  (body += '\0') += value;
  const std::string checksum = fingerprint(body) + '\0';
  const int64_t room = most_bytes / kSubfolders - std::ssize(checksum) - std::ssize(body);

  const std::string path = entry_path(folder, key);
  shrink(files::parent(path), room < 0 ? most_bytes / kSubfolders : room);
  if (room < 0) return;
  std::error_code ignored;
  // Entries quote the user's code.
  if (std::filesystem::create_directories(folder, ignored)) chmod(folder.c_str(), S_IRWXU);
  std::filesystem::create_directory(files::parent(path), ignored);
  const std::string draft = fmt::format("{}.{}", path, gettid());
  std::ofstream stream(draft, std::ios::binary);
  stream << checksum << body;
  stream.close();
  if (stream) std::filesystem::rename(draft, path, ignored);
  std::filesystem::remove(draft, ignored);
}

}  // namespace warpsight
