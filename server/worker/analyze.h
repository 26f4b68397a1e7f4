// Answers a worker's jobs, doing as little as it can: from the cache on disk, else in a forked
// child that starts from the preambles and evaluations of earlier jobs.
#pragma once

#include "analyzers/frontend/preambles.h"
#include "server/worker/kernel_analysis.h"

namespace warpsight {

class Analyzer {
 public:
  // Work on a job ends early once the descriptor `interrupt` is readable.
  explicit Analyzer(int interrupt) : interrupt_(interrupt) {}

  // As encode_answer() gives it. If there are fixes to verify, `on_draft` first gets it without.
  std::string answer(const Job& job, std::function<void(const std::string&)> on_draft);

 private:
  // At the target that the code needs, and with its fixes verified.
  FileReport analyze_fully(const Job& job, Stamps& stamps,
                           std::function<void(const std::string&)> on_draft);
  // `on_report` gets the report early, if there are runnables still to be made for it.
  FileReport analyze(const Job& job, const Wanted& wanted, Stamps& stamps,
                     const std::function<void(const FileReport&)>& on_report = {});

  int interrupt_;
  Preambles preambles_;
  Memo memo_;
};

}  // namespace warpsight
