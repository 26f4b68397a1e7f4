// Finds the calls in other files that settle a unit's launches. One hop: a caller's own callers
// are not sought.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analyzers/compile/project.h"
#include "analyzers/model/report.h"

namespace warpsight {

// Remembers what it has parsed, so that an edit to a unit does not parse its callers again.
class CallerSearch {
 public:
  // Runs Job::find_calls_of on each unit, with the identifiers beside it.
  using Query = std::pair<Unit, std::vector<std::string>>;
  using FindCalls = std::function<std::vector<Result<FileReport>>(std::span<const Query>)>;

  // `reports` has the answer for each of `units`. Returns the callers that each should be given.
  std::vector<std::vector<ExternalCall>> search(Project& project, std::span<const Unit> units,
                                                std::span<const Result<FileReport>> reports,
                                                const FindCalls& find_calls);

  // The files outside the plan whose calls were read.
  std::vector<std::string> files() const;

 private:
  struct Wish {
    std::set<std::string> identifiers;
    std::vector<Unit> candidates;
  };
  struct Searched {
    std::set<std::string> identifiers;
    std::vector<ExternalCall> calls;
  };

  std::map<std::string, Wish> wishes_;        // by the file that has them
  std::map<std::string, Searched> searched_;  // by the file that was searched
};

}  // namespace warpsight
