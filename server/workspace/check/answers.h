// What the workers said of a project, before anything is made of it. It is plain data, so shards
// can hand theirs to `merge`, which then concludes exactly as one run would.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/profiles/link.h"
#include "server/workspace/check/report.h"
#include "server/workspace/settings/settings.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

struct UnitAnswer {
  std::string file;  // these three as the plan's Unit has them
  std::vector<std::string> owned_headers;
  bool requested = true;
  std::string arch;
  FileReport report;
  std::optional<std::string> failure;
  std::vector<std::string> notes;
};
BOOST_DESCRIBE_STRUCT(UnitAnswer, (),
                      (file, owned_headers, requested, arch, report, failure, notes))

// All that does not depend on which of the units were analysed.
struct CheckScope {
  std::string arch;
  std::string gpu;
  std::vector<std::string> planned;        // the file of every unit, sorted
  std::vector<std::string> sources;        // the requested files, sorted
  std::vector<std::string> launched;       // the kernels that the request's launches name
  bool covers_settings = false;            // whether a requested folder holds the settings file
  std::vector<std::string> profile_files;  // these two as load_profiles takes them
  std::string profile_workspace;
  bool arch_is_default = false;

  bool operator==(const CheckScope&) const = default;
};
BOOST_DESCRIBE_STRUCT(CheckScope, (),
                      (arch, gpu, planned, sources, launched, covers_settings, profile_files,
                       profile_workspace, arch_is_default))

struct Answers {
  CheckScope scope;
  std::vector<std::string> notes;
  std::vector<std::string> searched;  // other files whose calls were read
  std::vector<UnitAnswer> units;      // sorted by file

  bool is_whole() const { return units.size() == scope.planned.size(); }
};
BOOST_DESCRIBE_STRUCT(Answers, (), (scope, notes, searched, units))

// Merges, links profiles, applies the user's policy, groups and scores. Leaves `setup` empty.
Report conclude(Answers answers, const Settings& settings, const Profiles& profiles,
                const UnsavedFiles& unsaved, const std::vector<std::string>& readable_roots = {});

}  // namespace warpsight
