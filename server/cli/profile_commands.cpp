#include "server/cli/profile_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "analyzers/compile/files.h"
#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "protocol/unicode.h"
#include "server/cli/terminal.h"
#include "server/render/json.h"
#include "server/render/profile_text.h"
#include "server/workspace/profiles/profile_import.h"
#include "server/workspace/profiles/profile_store.h"

namespace warpsight {
namespace {

ProfileStore store_here() { return ProfileStore(find_workspace(".")); }

TextStyle style_of(const ProfileOptions& options) {
  TextStyle style = style_for(stdout);
  style.verbose = options.verbose;
  return style;
}

// A line at a time, so that it can follow a running build.
int filter_names(NameForm form) {
  std::ios::sync_with_stdio(false);
  std::string out;
  for (std::string line; std::getline(std::cin, line);) {
    if (!std::cin.eof()) line += '\n';
    out += protocol::valid_utf8(rewrite_names(line, form));
    if (std::cin.rdbuf()->in_avail() > 0 && out.size() < BUFSIZ) continue;
    if (print(std::exchange(out, {})) != kExitPassed) return kExitFailed;
  }
  return std::cin.bad() ? fail({"cannot read standard input"}) : print(out);
}

}  // namespace

int run_names(const NamesOptions& options) {
  if (!options.same.empty()) {
    return same_kernel(options.same[0], options.same[1]) ? print("same\n")
                                                         : print("different\n", kExitFindings);
  }
  if (options.names.empty()) {
    return filter_names(options.shorten ? NameForm::Short : NameForm::Canonical);
  }
  std::string out;
  for (const std::string& name : options.names) {
    out += printable(options.shorten ? short_name(name) : canonical_name(name)) + "\n";
  }
  return print(out);
}

int run_profile_show(const ProfileOptions& options) {
  Result<std::vector<Profile>> read =
      options.arguments.empty() ? store_here().load() : read_profiles(options.arguments);
  if (!read) return fail(read.error());
  if (read->empty()) return fail({"name a profile, or keep one with `warpsight profile import`"});
  std::vector<Profile> profiles;
  for (Profile& profile : *read) {
    const auto is_this = [&](const Profile& other) { return same_run(other, profile); };
    if (std::ranges::none_of(profiles, is_this)) profiles.push_back(std::move(profile));
  }
  const std::vector<KernelSummary> kernels = summarize(profiles);
  const TextStyle style = style_of(options);
  return print(options.format == "json" ? render_json(profiles, kernels, style.base_folder)
                                        : render_summary(profiles, kernels, style));
}

int run_profile_diff(const ProfileOptions& options) {
  if (options.threshold && !(*options.threshold >= 0)) {
    return fail({"--threshold must be a percentage of 0 or more"});
  }
  const Result<std::vector<Profile>> profiles = read_profiles(options.arguments);
  if (!profiles) return fail(profiles.error());
  const std::vector<KernelChange> changes = compare(profiles->front(), profiles->back());
  // A gate that compared nothing has not passed.
  if (options.threshold && !changes.front().change_percent) {
    return fail({fmt::format("no kernel has a time in both {} and {}, so --threshold cannot judge",
                             options.arguments.front(), options.arguments.back())});
  }
  return print(options.format == "json"
                   ? render_json(changes, options.threshold)
                   : render_changes(changes, options.threshold, style_of(options)),
               is_slower(changes.front(), options.threshold) ? kExitFindings : kExitPassed);
}

int run_profile_import(const ProfileOptions& options) {
  const auto runs = import_profiles(options.arguments, find_workspace("."));
  if (!runs) return fail(runs.error());
  std::string out;
  for (size_t i = 0; i < runs->size(); ++i) {
    const auto& [run, is_new, linked] = (*runs)[i];
    out += fmt::format("{}: {} run {} ({}, {}); {}\n", printable(options.arguments[i]),
                       is_new ? "imported as" : "already stored as", run.id, printable(run.format),
                       format_count(run.kernels, "kernel"), describe_links((*runs)[i]));
  }
  return print(out);
}

int run_profile_list(const ProfileOptions& options) {
  const Result<std::vector<StoredRun>> runs = store_here().list();
  if (!runs) return fail(runs.error());
  const TextStyle style = style_of(options);
  return print(options.format == "json" ? render_json(*runs, style.base_folder)
                                        : render_runs(*runs, style));
}

int run_profile_remove(const ProfileOptions& options) {
  if (options.all != options.arguments.empty()) {
    return fail({"name the runs to remove, by number or by file, or give --all"});
  }
  const ProfileStore store = store_here();
  const Result<std::vector<StoredRun>> runs = store.list();
  if (!runs) return fail(runs.error());
  const auto is_named = [](const StoredRun& run, const std::string& argument) {
    return argument == std::to_string(run.id) || files::absolute(argument) == run.file;
  };
  for (const std::string& argument : options.arguments) {
    if (std::ranges::none_of(*runs,
                             [&](const StoredRun& run) { return is_named(run, argument); })) {
      return fail({fmt::format("no stored run is '{}'; see `warpsight profile list`", argument)});
    }
  }
  std::vector<int64_t> ids;
  for (const StoredRun& run : *runs) {
    const auto names_it = [&](const std::string& argument) { return is_named(run, argument); };
    if (options.all || std::ranges::any_of(options.arguments, names_it)) ids.push_back(run.id);
  }
  if (const Result<void> removed = store.remove(ids); !removed) return fail(removed.error());
  return print(fmt::format("removed {}\n", format_count(std::ssize(ids), "run")));
}

}  // namespace warpsight
