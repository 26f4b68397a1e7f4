// Checks one open document again and again, keeping its plan for as long as that holds.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "server/workspace/check/checker.h"
#include "server/workspace/editor/disk_watch.h"
#include "server/workspace/editor/half_typed.h"

namespace warpsight {

struct DocumentReport {
  Report report;  // without fixes
  // Bad settings, profiles and the like. The report was then made without them.
  std::vector<Error> problems;
  int64_t source_bytes = 0;  // the limit that applies to its files
  SourceText text;           // the document's, which the report's ranges fit

  // While a line is half typed, `report` is the last sound one, and these are the kernels that
  // cannot be analysed as the text is now.
  bool half_typed = false;
  std::vector<KernelReport> broken;

  std::shared_ptr<const DiskWatch> watch;  // null if there was nothing to check
};

// Not thread-safe.
class DocumentChecker {
 public:
  struct Input {
    CheckRequest request;  // its one path is the document's, which is among `texts`
    UnsavedFiles texts;
    bool replan = false;
    std::stop_token stop;
  };

  DocumentReport check(JobRunner& runner, const Input& input);
  // The same, with the search for sizes that the first answer does not wait for.
  DocumentReport search(JobRunner& runner, const Input& input);

  // The findings of the last check once more, with their fixes. That costs a parse for each fix.
  std::vector<GroupedFinding> verify_fixes(JobRunner& runner, const Input& input);

 private:
  void plan(const Input& input);

  std::string arch_;
  Settings settings_;
  DiskWatch setup_watch_;                   // of what the plan read
  std::shared_ptr<const DiskWatch> watch_;  // that, and the last report's sources
  std::string outline_;
  std::optional<Checker> checker_;
  std::vector<Error> problems_;
  LastSoundReport last_sound_;
};

// False if the runs stored for `path` would be those of the working folder, of which it is no part.
bool has_own_runs(const std::string& path);

}  // namespace warpsight
