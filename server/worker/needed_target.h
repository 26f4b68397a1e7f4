// Where no target was given: the oldest one that a unit's kernels can run on.
#pragma once

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/launch.h"
#include "analyzers/model/program.h"
#include "analyzers/model/report.h"

namespace warpsight {

class NeededTarget {
 public:
  explicit NeededTarget(const Target& present) : present_(present), needed_(present) {}

  void add(const std::string& kernel, const KernelProgram& program);
  void add(const std::string& kernel, const KernelProgram& program, const LaunchSite& site,
           const Terms& terms);
  void add(const KernelReport& kernel);

  // Leaves the report as it is if the present target will do.
  void write_to(FileReport& report) const;

 private:
  void raise(const std::string& arch, std::string reason);

  Target present_;
  Target needed_;
  std::string reason_;
};

}  // namespace warpsight
