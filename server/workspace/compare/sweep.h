// One kernel under each of some variants, ranked. Nothing is saved.
#pragma once

#include <functional>
#include <memory>

#include "server/workspace/check/subject.h"

namespace warpsight {

struct Variant {
  std::string kernel;  // with template arguments, that instantiation
  std::vector<std::string> defines;
  std::optional<StatedLaunch> launch;
  std::optional<Dim3> block;
};

struct SweepRequest {
  Subject subject;
  std::string kernel;               // may be empty where the source has only one
  std::vector<std::string> macros;  // those that the variants define, overriding the source
  // Given the kernel's name, without template arguments if the request had none.
  std::function<std::vector<Variant>(const std::string& kernel)> variants;
  bool keep_grid = false;  // else it is scaled, so that another block covers the same threads
  bool pin_sizes = true;   // give every variant the stand-ins that the kernel has now
  int concurrency = 1;
};

struct RankedVariant {
  size_t index = 0;  // among the request's
  size_t rank = 0;   // from 1; ties share one
  Report report;
  const KernelReport* kernel = nullptr;  // in that report
  std::string failure;                   // why there is none
};

struct Sweep {
  Report report;  // of the source as it is
  const KernelReport* current = nullptr;
  std::map<std::string, int64_t> assumed_sizes;
  std::vector<RankedVariant> variants;  // the best first
};

// Called on several threads at once.
using CheckSubject = std::function<Result<Report>(const Subject&)>;

[[nodiscard]] Result<Sweep> run_sweep(SweepRequest request, const CheckSubject& check);

std::string template_of(const std::string& kernel);  // without the template arguments

// Under an assumed grid, each variant's totals are for a problem of its own.
bool has_known_grid(const KernelReport& kernel);

}  // namespace warpsight
