#include "server/mcp/workbench.h"

#include <filesystem>

#include "analyzers/compile/files.h"
#include "analyzers/compile/project.h"
#include "server/mcp/arguments.h"
#include "server/render/style.h"
#include "server/workspace/profiles/profile_link.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kMaxNotes = 4;  // they stand on every page

}  // namespace

bool Workbench::may_read(const std::string& path) const {
  // Where a dangling link leads cannot be resolved, and writing to it would create that file.
  std::error_code ignored;
  if (std::filesystem::is_symlink(path, ignored) && !files::exists(path)) return false;
  return files::is_readable(path, {root()});
}

bool Workbench::may_use_store(const std::string& workspace) const {
  const std::string store = ProfileStore(workspace).path();
  return may_read(files::parent(store)) && may_read(store);
}

std::string Workbench::resolve(const std::string& written, std::string_view argument) const {
  if (written.empty() || written.find('\0') != std::string::npos) {
    throw Error{fmt::format("'{}' must be a path, such as \".\" or \"src/kernel.cu\"", argument)};
  }
  const std::string path = files::absolute(written, root());
  if (!may_read(path)) {
    throw Error{fmt::format(
        "'{}' leads outside the root, {}: {}. Give a path under the root, or start the server with "
        "another --root",
        argument, root(), written)};
  }
  // The root may have been reached under another name.
  return files::is_within(path, root()) ? path : files::resolve_links(path);
}

std::string Workbench::display(const std::string& path) const {
  return path == root() ? "." : display_path(path, root());
}

Subject Workbench::subject_at(const std::string& path) const {
  Subject subject{.request = {.paths = {path},
                              .use_toolkit = premises_.use_toolkit,
                              .use_stored_profiles = may_use_store(workspace_with_runs(path)),
                              .verify_fixes = false,
                              .readable_roots = {root()}}};
  const auto leave_out = [&](std::string_view what, const std::string& file) {
    if (may_read(file)) return false;
    subject.notes.push_back(
        fmt::format("the {} {} was not read: it leads outside the root", what, display(file)));
    return true;
  };
  if (const std::string file = find_settings_file(path);
      !file.empty() && !leave_out("settings file", file)) {
    subject.settings = or_throw(load_settings(file));
  }
  std::erase_if(subject.settings.profiles,
                [&](const std::string& file) { return leave_out("profile", file); });
  return subject;
}

std::vector<std::string> Workbench::sources_of(const Subject& subject) const {
  const Settings& settings = subject.settings;
  Project project({.excludes = settings.exclude,
                   .exclude_base = settings.file.empty() ? root() : files::parent(settings.file),
                   .source_bytes = settings.limits.source_bytes,
                   .readable_roots = {root()}});
  return or_throw(project.plan(subject.request.paths)).sources;
}

Checked Workbench::check_to_run(const Subject& subject) const {
  for (const std::string& path : subject.request.paths) {
    if (files::exists(path) || subject.unsaved.contains(path)) continue;
    throw Error{fmt::format("there is no file or folder {}; a relative path starts at {}",
                            display(path), root())};
  }
  for (const auto& [path, text] : subject.unsaved) {
    if (std::ssize(text) <= subject.settings.limits.source_bytes) continue;
    throw Error{fmt::format("the text of {} is over {} bytes; the setting is limits.source_bytes",
                            display(path), subject.settings.limits.source_bytes)};
  }
  Checked checked = or_throw(check_subject(subject, premises_.runner, control_));
  std::vector<std::string>& notes = checked.report.notes;
  notes.insert(notes.begin(), subject.notes.begin(), subject.notes.end());
  if (notes.size() > kMaxNotes + 1) {
    notes[kMaxNotes] =
        fmt::format("and {} more, which `warpsight doctor` lists", notes.size() - kMaxNotes);
    notes.resize(kMaxNotes + 1);
  }
  return checked;
}

std::string Workbench::workspace() const {
  // The root may be a part of a repository, whose own store is then out of reach.
  if (!may_use_store(root())) {
    throw Error{fmt::format("the profile store {} leads outside the root; remove that link",
                            display(ProfileStore(root()).path()))};
  }
  return root();
}

}  // namespace warpsight::mcp
