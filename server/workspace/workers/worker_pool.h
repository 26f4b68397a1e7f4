// Runs jobs in supervised child processes.
//
// Invariants:
// 1. A crash, a hang or exhausted memory costs one job. That job is refused at once from then on,
//    until it or its files change.
// 2. A worker that someone else killed says nothing about its job, which runs again.
// 3. No worker outlives the pool, or the process.
#pragma once

#include <memory>

#include "server/workspace/workers/job_runner.h"

namespace warpsight {

class WorkerPool final : public JobRunner {
 public:
  // Construct it before the process starts any thread: the first worker is a plain fork, which
  // saves starting the program again. A `size` of 0 means one worker for each usable core.
  explicit WorkerPool(int size);
  ~WorkerPool() override;

  std::vector<Result<FileReport>> run(std::span<const Job> jobs, const Options& options) override;
  int concurrency() const override;

 private:
  class Supervisor;
  std::unique_ptr<Supervisor> supervisor_;
};

}  // namespace warpsight
