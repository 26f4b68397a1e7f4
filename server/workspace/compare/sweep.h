// One kernel under each of some variants, ranked. Nothing is saved.
#pragma once

#include <functional>
#include <memory>

#include "analyzers/results/results.h"
#include "server/workspace/check/subject.h"
#include "server/workspace/compare/speedup.h"
#include "server/workspace/compare/variants.h"

namespace warpsight {

struct SweepRequest {
  Subject subject;
  std::string kernel;      // may be empty where the source has only one
  Choices choices;         // its macros override the source's
  bool keep_grid = false;  // else it is scaled, so that another block covers the same threads
  bool pin_sizes = true;   // give every variant the stand-ins that the kernel has now
  int concurrency = 1;
  std::stop_token stop;
  std::function<void(size_t done, size_t total)> on_progress;  // on the caller's thread
};

struct RankedVariant {
  Variant variant;
  size_t rank = 0;  // from 1; ties share one
  Report report;
  const KernelReport* kernel = nullptr;  // in that report
  std::string dropped;                   // why it cannot win; such variants come last
  std::optional<Speedup> speedup;        // over the source as it is
  std::optional<Results> results;        // against that too; only the best few are run
};

struct Sweep {
  Report report;  // of the source as it is
  const KernelReport* current = nullptr;
  std::map<std::string, int64_t> assumed_sizes;
  std::vector<RankedVariant> variants;  // the best first
};

// Called on several threads at once.
using CheckSubject = std::function<Result<Checked>(const Subject&)>;

[[nodiscard]] Result<Sweep> run_sweep(SweepRequest request, const CheckSubject& check);

// Under an assumed grid, each variant's totals are for a problem of its own.
bool has_known_grid(const KernelReport& kernel);

}  // namespace warpsight
