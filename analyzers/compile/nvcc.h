// Asks the user's nvcc for registers and spills. Its arguments are built from CompileOptions
// alone, so nothing in a repository chooses what is run.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "analyzers/compile/cache.h"
#include "analyzers/compile/toolkit.h"
#include "analyzers/model/job.h"
#include "analyzers/model/result.h"

namespace warpsight {

struct NvccRequest {
  std::string file;
  CompileOptions options;
  std::string arch;  // "sm_86"
  std::chrono::seconds time_limit{300};
  Cache cache;
};

struct NvccAnswer {
  // That of `nvcc -cubin -Xptxas -v`, and then, if nvdisasm lies beside nvcc, what
  // summarize_machine_code makes of its listing.
  std::string log;
  std::optional<Error> listing_failure;
};

// Fails, quoting nvcc's first error, if the file does not compile in time. Blocks; safe to call
// from several threads.
[[nodiscard]] Result<NvccAnswer> run_nvcc(const Toolkit& toolkit, const NvccRequest& request);

}  // namespace warpsight
