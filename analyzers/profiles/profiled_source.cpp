#include "analyzers/profiles/profiled_source.h"

#include <algorithm>

#include "analyzers/profiles/import/input.h"

namespace warpsight {
namespace {

// A checkout writes a profile and its source in either order, and reports state whole seconds.
constexpr int64_t kSlackMs = 1000;

// How many names two paths have in common at their ends. Either may be from Windows.
int common_ending(std::string_view a, std::string_view b) {
  const auto take_last = [](std::string_view& path) {
    const size_t slash = path.find_last_of("/\\");
    const std::string_view name = path.substr(slash + 1);
    path = slash == std::string_view::npos ? "" : path.substr(0, slash);
    return name;
  };
  int names = 0;
  while (!a.empty() && !b.empty() && take_last(a) == take_last(b)) ++names;
  return names;
}

std::string_view path_of(std::string_view path) { return path; }
std::string_view path_of(const std::pair<const std::string, std::string>& source) {
  return source.first;
}

// The entry whose path ends most like `path`; null if none has its file name.
template <class Entries>
const typename Entries::value_type* closest(const Entries& entries, std::string_view path) {
  const typename Entries::value_type* best = nullptr;
  int most = 0;
  for (const auto& entry : entries) {
    if (const int names = common_ending(path_of(entry), path); names > most) {
      best = &entry;
      most = names;
    }
  }
  return best;
}

std::set<std::string> files_of(const KernelReport& kernel) {
  std::set<std::string> files = {kernel.range.file};
  for (const LaunchReport& launch : kernel.launches) {
    for (const MixEntry& entry : launch.mix) files.insert(entry.file);
    for (const AccessReport& access : launch.accesses) {
      files.insert(access.range.file);
      for (const SourceRange& frame : access.frames) files.insert(frame.file);
    }
  }
  files.erase("");
  return files;
}

// The profile's copy of a file. A kernel's own file is known by its kernel too, if it was renamed.
const std::pair<const std::string, std::string>* copy_of(const Profile& profile,
                                                         const std::string& path,
                                                         const KernelReport& kernel) {
  const auto* same_name = closest(profile.sources, path);
  if (same_name || path != kernel.range.file || profile.format != "ncu-rep") return same_name;
  const std::string identifier = kernel_identifier(kernel.name);
  for (const auto& source : profile.sources) {
    const std::string& text = source.second;
    if (text.find(identifier, text.find("__global__")) != std::string::npos) return &source;
  }
  return nullptr;
}

}  // namespace

bool predates(int64_t modified_ms, const Profile& profile) {
  return modified_ms - kSlackMs <= profile.recorded_ms;
}

ProfiledSource::Versions& ProfiledSource::versions(const Profile& profile, const std::string& path,
                                                   const KernelReport& kernel) {
  const auto [entry, is_new] = versions_.try_emplace({&profile, path});
  if (!is_new) return entry->second;
  const auto [known, unread] = files_.try_emplace(path);
  SourceFile& file = known->second;
  if (unread) {
    file = read_(path);
    // As the copies in profiles are.
    file.saved = profiles::without_invalid_utf8(file.saved);
    if (file.unsaved) file.unsaved = profiles::without_invalid_utf8(*file.unsaved);
  }
  Versions& both = entry->second;
  both.now = file.unsaved ? &*file.unsaved : &file.saved;
  if (const auto* copy = copy_of(profile, path, kernel)) {
    both.before = &copy->second;
  } else if (predates(file.modified_ms, profile)) {
    both.before = &file.saved;
  }
  return both;
}

bool ProfiledSource::has_earlier_text(const Profile& profile, const KernelReport& kernel) {
  return versions(profile, kernel.range.file, kernel).before != nullptr;
}

bool ProfiledSource::is_stale(const Profile& profile, const KernelReport& kernel) {
  const std::set<std::string> files = files_of(kernel);
  std::vector<std::string_view> before;
  std::vector<std::string_view> now;
  for (const std::string& path : files) {
    const Versions& both = versions(profile, path, kernel);
    if (!both.before) return true;
    before.push_back(*both.before);
    now.push_back(*both.now);
  }
  if (before == now) return false;

  auto compared = comparisons_.find({&profile, files});
  if (compared == comparisons_.end()) {
    compared =
        comparisons_.insert({{&profile, files}, {Declarations(before), Declarations(now)}}).first;
  }
  const std::string identifier = kernel_identifier(kernel.name);
  const std::vector<std::string_view> tokens = compared->second.now.reached_from(identifier);
  // If a macro defines the kernel, its name alone is found, and any change may concern it.
  return tokens.size() == 1 || tokens != compared->second.before.reached_from(identifier);
}

std::vector<LineCounters> ProfiledSource::local_lines(const Profile& profile,
                                                      const ProfiledKernel& profiled,
                                                      const KernelReport& kernel) {
  if (profiled.lines.empty()) return {};
  const std::set<std::string> files = files_of(kernel);
  const auto* own_copy = copy_of(profile, kernel.range.file, kernel);
  std::vector<LineCounters> lines;
  for (const LineCounters& line : profiled.lines) {
    std::vector<SourceLine> frames;
    for (const SourceLine& frame : line.frames) {
      const bool is_own = own_copy && common_ending(own_copy->first, frame.file) > 0;
      const std::string* path = closest(files, frame.file);
      if (!path && is_own) path = &kernel.range.file;
      if (!path) continue;
      Versions& both = versions(profile, *path, kernel);
      if (!both.lines) both.lines.emplace(both.before ? *both.before : *both.now, *both.now);
      if (const std::optional<int> here = (*both.lines)(frame.line))
        frames.push_back({*path, *here});
    }
    if (!frames.empty()) lines.push_back({std::move(frames), line.counters});
  }
  return lines;
}

}  // namespace warpsight
