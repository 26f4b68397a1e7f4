// Runs one launch on the user's own data, with every check on.
#pragma once

#include <functional>
#include <set>

#include "analyzers/model/source_text.h"
#include "analyzers/results/results.h"

namespace warpsight {

struct RunRequest {
  GivenBuffers buffers;
  std::set<std::string> to_save;
  WorkLimits limits;
  std::function<const SourceText&(const std::string& file)> text_of;
};

struct RunOutcome {
  std::string launch;            // as --launch takes it
  std::optional<Error> stopped;  // why it did not reach its end
  bool stopped_at_fault = false;
  int64_t steps = 0;
  std::string printed;
  std::vector<Finding> findings;
  std::vector<Gap> gaps;
  std::map<std::string, Array> saved;  // none if it stopped
};

// Fails if an argument or a buffer is missing, or does not suit the kernel.
[[nodiscard]] Result<RunOutcome> run_kernel(const Runnable& kernel, const RunRequest& request);

}  // namespace warpsight
