// From the paths that the user asked for to the translation units that cover them.
//
// Invariant: every requested source is the `file` of one unit or among the `owned_headers` of one
// unit, never of two, so no kernel is reported twice or lost.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzers/compile/database.h"
#include "analyzers/model/job.h"
#include "analyzers/model/result.h"

namespace warpsight {

struct ProjectSettings {
  std::string database;  // -p: a file or its folder; empty: found unasked
  CompileOptions extra;  // -I, -D and the settings file; these win over the database
  // Globs in .gitignore's syntax, relative to `exclude_base` and to each requested folder. They
  // and .gitignore apply to folder scans; a file that is asked for by name is always taken.
  std::vector<std::string> excludes;
  std::string exclude_base;
  std::map<std::string, std::string> unsaved;  // absolute path to text, read in place of the disk
  int64_t source_bytes = WorkLimits{}.source_bytes;  // larger files are planned but not read
  std::vector<std::string> readable_roots;           // as for files::is_readable
  std::vector<std::string> project_folders;  // each is searched whole, as a requested folder is
};

struct Unit {
  std::string file;  // what to parse; absolute
  CompileOptions options;
  std::string arch;  // from the database; empty: it names none
  std::vector<std::string> owned_headers;
  // False where `file` is parsed only for the sake of `owned_headers`: what lies in other files
  // was not asked for.
  bool requested = true;
  bool in_database = false;
};

struct Plan {
  std::vector<Unit> units;             // sorted by file; empty: no CUDA source was found
  std::vector<std::string> sources;    // the requested files, folders expanded; sorted
  std::vector<std::string> databases;  // those that were read
  std::vector<std::string> problems;   // broken database entries, unreadable folders: not fatal
};

// Remembers what it has read of the disk, so make a new one when files or settings change.
// Not thread-safe.
class Project {
 public:
  explicit Project(ProjectSettings settings);
  Project(Project&&) noexcept;
  Project& operator=(Project&&) noexcept;
  ~Project();

  // `paths` are files or folders, absolute or relative to the working folder. Fails if one does
  // not exist or is neither, or if the database that the settings name cannot be read.
  [[nodiscard]] Result<Plan> plan(const std::vector<std::string>& paths);

  // The units that neither are nor include `defining_file`, whose text holds one of `identifiers`
  // as a whole word: the candidates for Job::find_calls_of. Nearest to `defining_file` first.
  std::vector<Unit> units_mentioning(const std::vector<std::string>& identifiers,
                                     const std::string& defining_file);

  // Whether a file's text holds one of `identifiers` as a whole word.
  bool mentions(const std::string& file, const std::vector<std::string>& identifiers);
  // Whether a CUDA source of the project that holds `member` does.
  bool mentions_anywhere(const std::string& member, const std::vector<std::string>& identifiers);

  // The project's files that `unit` may include, directly or not, whatever the macros say.
  std::vector<std::string> includes_of(const Unit& unit);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsight
