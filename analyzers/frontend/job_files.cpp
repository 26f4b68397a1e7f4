#include "analyzers/frontend/job_files.h"

#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/stat.h>

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/frontend/system_folders.h"
#include "analyzers/model/units.h"

namespace warpsight {
namespace {

constexpr size_t kBytesSniffed = 8000;

JobFiles::Entry too_large(const Job& job) {
  return {.kind = JobFiles::Kind::Refused,
          .stamp = "is larger than " + format_bytes(job.limits.source_bytes),
          .too_large = true};
}

}  // namespace

JobFiles::JobFiles(const Job& job)
    : job_(job), system_folders_(system_folders(job.toolkit)), roots_(job.readable_roots) {
  if (!roots_.empty()) roots_.insert(roots_.end(), system_folders_.begin(), system_folders_.end());
}

const JobFiles::Entry& JobFiles::look(const std::string& path) {
  const auto [entry, added] = entries_.try_emplace(path);
  if (added) entry->second = examine(path);
  return entry->second;
}

Stamps JobFiles::stamps() const {
  Stamps stamps;
  for (const auto& [path, entry] : entries_) stamps.emplace_hint(stamps.end(), path, entry.stamp);
  return stamps;
}

std::vector<Gap> JobFiles::refusals() const {
  std::vector<Gap> gaps;
  const SourceRange start{job_.file, 1, 1, 1, 1};
  for (const auto& [path, entry] : entries_) {
    if (entry.kind != Kind::Refused) continue;
    const std::string message =
        (path == job_.file ? "it" : files::absolute(path)) + ' ' + entry.stamp;
    gaps.push_back(entry.too_large ? limit_gap(GapKind::FileRefused, start, message, "source_bytes")
                                   : make_gap(GapKind::FileRefused, start, message));
  }
  return gaps;
}

std::pair<uint64_t, uint64_t> JobFiles::made_up_identity(const std::string& path) {
  return {~uint64_t{1}, std::stoull(fingerprint(path).substr(0, 16), nullptr, 16)};
}

JobFiles::Entry JobFiles::examine_text(std::string text,
                                       std::pair<uint64_t, uint64_t> identity) const {
  if (std::ssize(text) > job_.limits.source_bytes) return too_large(job_);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return {Kind::Refused, "is UTF-16, not UTF-8"};
  }
  if (text.find('\0') < kBytesSniffed) return {Kind::Refused, "is binary, not UTF-8 text"};
  return {Kind::File, fingerprint(text), identity, text.size(), std::move(text)};
}

JobFiles::Entry JobFiles::examine(const std::string& path) const {
  const std::string normal = files::absolute(path);
  if (const auto unsaved = job_.unsaved.find(normal); unsaved != job_.unsaved.end()) {
    return examine_text(unsaved->second, made_up_identity(normal));
  }
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !files::is_readable(path, roots_)) {
    const bool holds_unsaved = std::ranges::any_of(
        job_.unsaved, [&](const auto& file) { return files::is_within(file.first, normal); });
    return holds_unsaved ? Entry{Kind::Folder, "folder", made_up_identity(normal)} : Entry{};
  }
  const std::pair<uint64_t, uint64_t> identity(status.st_dev, status.st_ino);
  if (S_ISDIR(status.st_mode)) return {Kind::Folder, "folder", identity};
  if (!S_ISREG(status.st_mode)) return {};
  if (status.st_size > job_.limits.source_bytes) return too_large(job_);

  // System headers are many, and change only when a package does.
  const auto holds_it = [&](const std::string& folder) { return files::is_within(normal, folder); };
  if (std::ranges::any_of(system_folders_, holds_it) && normal != job_.file) {
    return {Kind::File,
            fmt::format("{} {}.{}", status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
            identity, static_cast<uint64_t>(status.st_size)};
  }
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
  if (!buffer) return {Kind::Refused, "cannot be read: " + buffer.getError().message()};
  return examine_text((*buffer)->getBuffer().str(), identity);
}

}  // namespace warpsight
