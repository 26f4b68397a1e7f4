// Runs one kernel of some source on the user's data, and saves what it wrote.
#pragma once

#include "analyzers/results/results.h"
#include "server/workspace/check/subject.h"

namespace warpsight {

struct SavedBuffer {
  std::string parameter;
  std::string file;
  std::string type;  // as NumPy spells it
  std::vector<int64_t> shape;
};
BOOST_DESCRIBE_STRUCT(SavedBuffer, (), (parameter, file, type, shape))

struct KernelRun {
  std::string arch;
  std::string kernel;
  std::string launch;
  std::optional<std::string> stopped;  // why it did not reach its end
  bool stopped_at_fault = false;
  int64_t steps = 0;
  std::string output;  // of printf
  std::vector<GroupedFinding> findings;
  std::vector<Gap> gaps;
  std::vector<SavedBuffer> saved;
};
BOOST_DESCRIBE_STRUCT(KernelRun, (),
                      (arch, kernel, launch, stopped, steps, output, findings, gaps, saved))

// `kernel` may be empty if a launch is stated, or the source has only one. `saves` gives a file for
// each parameter to save, which is left alone unless the kernel ends.
[[nodiscard]] Result<KernelRun> run_subject(Subject subject, std::string kernel,
                                            GivenBuffers buffers,
                                            const std::map<std::string, std::string>& saves,
                                            JobRunner& runner);

}  // namespace warpsight
