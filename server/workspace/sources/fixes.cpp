#include "server/workspace/sources/fixes.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <set>
#include <thread>

#include "analyzers/compile/files.h"

namespace warpsight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".warpsight-fix-";
constexpr std::string_view kDraftSuffix = "XXXXXX";

// An open draft is locked, which tells other runs that its writer is alive.
class DraftLock {
 public:
  explicit DraftLock(int file) : file_(file), is_held_(flock(file, LOCK_EX | LOCK_NB) == 0) {}
  DraftLock(const DraftLock&) = delete;
  ~DraftLock() {
    if (file_ >= 0) close(file_);
  }

  bool is_held() const { return is_held_; }

 private:
  int file_;
  bool is_held_;
};

// Edits that only meet count too: which of two insertions should come first is unknown.
bool touch(const SourceRange& a, const SourceRange& b) {
  return a.file == b.file && std::pair(a.line, a.column) <= std::pair(b.end_line, b.end_column) &&
         std::pair(b.line, b.column) <= std::pair(a.end_line, a.end_column);
}

Error write_error(const std::string& path) {
  return {fmt::format("cannot write {}: {}", path, std::strerror(errno))};
}

// Puts `text` in a new file, on the disk, and closes it.
bool write_and_close(int file, std::string_view text) {
  bool written = true;
  while (written && !text.empty()) {
    const ssize_t bytes = write(file, text.data(), text.size());
    written = bytes > 0;
    if (written) text.remove_prefix(bytes);
  }
  written = written && fsync(file) == 0;
  return close(file) == 0 && written;
}

using Clock = fs::file_time_type::clock;

fs::file_time_type file_time_of(const timespec& time) {
  return Clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(time.tv_sec)) +
                         std::chrono::nanoseconds(time.tv_nsec));
}

// By the time of the status, since a draft that is renamed into place was written earlier.
bool changed_since(const std::string& path, fs::file_time_type time) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return true;
  const fs::file_time_type changed = file_time_of(status.st_ctim);
  return changed > time && changed <= Clock::now();
}

}  // namespace

std::vector<AppliedFix> choose_fixes(std::span<const GroupedFinding> findings, bool allow_unsafe) {
  std::vector<AppliedFix> chosen;
  std::vector<SourceRange> edited;
  std::set<std::string> changed_kernels;
  const auto is_free = [&](const TextEdit& edit) {
    return std::ranges::none_of(edited, [&](auto& range) { return touch(range, edit.range); });
  };
  for (const GroupedFinding& finding : findings) {
    auto fix = std::ranges::find_if(finding.fixes, &Fix::safe);
    if (fix == finding.fixes.end() && allow_unsafe) fix = finding.fixes.begin();
    if (fix == finding.fixes.end() || !std::ranges::all_of(fix->edits, is_free)) continue;
    if (!fix->safe) {
      if (!changed_kernels.insert(finding.kernel).second) continue;
      changed_kernels.insert(finding.also_in.begin(), finding.also_in.end());
    }
    for (const TextEdit& edit : fix->edits) edited.push_back(edit.range);
    chosen.push_back({finding.rule, finding.range, *fix});
  }
  return chosen;
}

void remove_abandoned_drafts(const std::string& folder) {
  const Result<std::vector<std::string>> names = files::list(folder);
  for (const std::string& name : names ? *names : std::vector<std::string>{}) {
    if (!name.starts_with(kDraftPrefix) || name.size() != kDraftPrefix.size() + kDraftSuffix.size())
      continue;
    const std::string path = files::absolute(name, folder);
    const DraftLock lock(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (lock.is_held()) unlink(path.c_str());
  }
}

std::optional<Error> replace_file(const std::string& path, std::string_view text) {
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(files::absolute(path), ignored);
  struct stat status{};
  if (stat(target.c_str(), &status) != 0) {
    if (errno != ENOENT) return write_error(path);
    const mode_t mask = umask(0);
    umask(mask);
    status.st_mode = DEFFILEMODE & ~mask;
    status.st_uid = status.st_gid = -1;  // which fchown leaves as they are
  } else if (!S_ISREG(status.st_mode)) {
    return Error{fmt::format("cannot write {}: it is not a regular file", path)};
  }

  remove_abandoned_drafts(target.parent_path());
  std::string draft = target.parent_path() / fmt::format("{}{}", kDraftPrefix, kDraftSuffix);
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return write_error(path);
  const DraftLock lock(fcntl(file, F_DUPFD_CLOEXEC, 0));
  // Until it was locked, another run could take it for abandoned. That run then removes it.
  if ((!lock.is_held() && errno == EWOULDBLOCK) ||
      (access(draft.c_str(), F_OK) != 0 && errno == ENOENT)) {
    close(file);
    return replace_file(path, text);
  }
  // Only a privileged user may give a file away; anyone else's fix makes it theirs, as an editor's
  // would.
  std::ignore = fchown(file, status.st_uid, status.st_gid);
  if (write_and_close(file, text) && chmod(draft.c_str(), status.st_mode & ALLPERMS) == 0 &&
      rename(draft.c_str(), target.c_str()) == 0) {
    return std::nullopt;
  }
  Error error = write_error(path);
  unlink(draft.c_str());
  return error;
}

fs::file_time_type time_before_analysis() {
  const fs::file_time_type now = Clock::now();
  timespec coarse{};
  while (clock_gettime(CLOCK_REALTIME_COARSE, &coarse) == 0 && file_time_of(coarse) <= now)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return now;
}

std::optional<Error> write_fixes(std::span<const AppliedFix> fixes,
                                 fs::file_time_type analysed_at) {
  std::map<std::string, std::vector<TextEdit>> edits;
  for (const AppliedFix& applied : fixes) {
    for (const TextEdit& edit : applied.fix.edits) edits[edit.range.file].push_back(edit);
  }
  std::map<fs::path, std::string> texts;  // by real path, so two names for a file edit it once
  for (auto& [path, file_edits] : edits) {
    Result<std::string> text = read_regular_file(path, std::numeric_limits<int64_t>::max());
    if (!text) return text.error();
    if (access(path.c_str(), W_OK) != 0) return write_error(path);
    std::error_code ignored;
    if (changed_since(path, analysed_at)) {
      return Error{fmt::format("{} changed during the check; run --fix again", path)};
    }
    texts.emplace(fs::canonical(path, ignored),
                  edited_text(SourceText(std::move(*text)), std::move(file_edits)));
  }
  for (const auto& [path, text] : texts) {
    if (std::optional<Error> error = replace_file(path, text)) return error;
  }
  return std::nullopt;
}

}  // namespace warpsight
