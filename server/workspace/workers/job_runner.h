#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "analyzers/model/job.h"
#include "analyzers/model/report.h"
#include "analyzers/model/result.h"

namespace warpsight {

// Members are named as the settings under [limits] are.
struct WorkerLimits {
  int64_t seconds = 60;  // a file
  int64_t memory_bytes = int64_t{4} << 30;
};
BOOST_DESCRIBE_STRUCT(WorkerLimits, (), (seconds, memory_bytes))

// Progress is reported this often even if there is none, so that one long file shows too.
inline constexpr auto kProgressInterval = std::chrono::milliseconds(250);

class JobRunner {
 public:
  struct Options {
    WorkerLimits limits;
    std::stop_token stop;
    std::function<void(size_t done)> on_progress;  // on the calling thread; may be empty
  };

  virtual ~JobRunner() = default;

  // Blocks until each job has a report, or an Error that says why it has none. Results are in the
  // order of `jobs`. Several threads may call it at once.
  virtual std::vector<Result<FileReport>> run(std::span<const Job> jobs,
                                              const Options& options) = 0;

  // How many jobs are worth running at once.
  virtual int concurrency() const = 0;
};

}  // namespace warpsight
