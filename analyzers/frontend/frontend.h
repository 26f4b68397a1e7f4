// Turns one translation unit into kernel programs and launches. This header is free of Clang.
//
// Invariant: broken code costs only the kernels that reach it, and each of those is still listed.
// Clang can crash or hang on hostile input, so this runs only in a worker process.
#pragma once

#include <memory>

#include "analyzers/frontend/preambles.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/model/job.h"
#include "analyzers/model/launch.h"
#include "analyzers/model/program.h"
#include "analyzers/model/report.h"
#include "analyzers/model/result.h"

namespace warpsight {

// A kernel, or one instantiation of a kernel template.
struct KernelSource {
  std::string symbol;  // mangled; empty if it did not compile that far
  std::string name;    // as the source has it, for when there is no symbol
  SourceRange range;
  SourceRange definition;
  bool assumed_instantiation = false;  // nothing instantiates the template, so we did
  bool visible_elsewhere = false;      // another file could launch it
  std::vector<LaunchSite> launches;
  std::vector<Gap> gaps;              // in the search for its launches
  std::vector<std::string> asked_as;  // the names by which it was asked to be instantiated
};

struct UnitContents {
  FileReport report;  // all but the kernels and findings
  std::vector<KernelSource> kernels;
  std::vector<HostFault> host_faults;
  Terms terms;
};

struct UnitInput {
  const Job& job;
  JobFiles& files;
  Preambles& preambles;
};

// By file, lines and columns in rising order.
using Landmarks = std::map<std::string, std::vector<std::pair<int, int>>>;

class ParsedUnit {
 public:
  // Also instantiates `instantiations`, spelt as in `ns::sgemm<float, 32>`, where it can.
  // Fails only if the file cannot be read.
  [[nodiscard]] static OrGap<std::unique_ptr<ParsedUnit>> parse(
      const UnitInput& input, const Target& gpu, const std::vector<std::string>& instantiations);

  virtual ~ParsedUnit() = default;

  virtual UnitContents& contents() = 0;

  // The program of contents().kernels[kernel], or why there is none. Templates are instantiated
  // only here, so a kernel that is never asked for costs nothing.
  [[nodiscard]] virtual OrGap<KernelProgram> lower(size_t kernel) = 0;

  // The same with every value computed, and the launches that it may be run under, the likeliest
  // first. Their sizes are symbols where they can be.
  [[nodiscard]] virtual OrGap<KernelProgram> lower_to_run(size_t kernel) = 0;
  virtual std::vector<LaunchSite> launches_to_run(size_t kernel, bool from_wrappers) = 0;

  // Kernels with equal recipes, in any two units, have the same program, except that its positions
  // move with the landmarks before them. Only sound kernels of a job with unsaved text have one.
  virtual std::optional<std::string> recipe(size_t kernel) = 0;
  virtual const Landmarks& landmarks() const = 0;
};

}  // namespace warpsight
