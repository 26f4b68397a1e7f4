// Two versions of some source: their kernels in pairs, which findings are new, and the verdict.
//
// Invariant: less understood is never better. A finding has not gone because a gap now covers it.
#pragma once

#include "server/workspace/check/subject.h"
#include "server/workspace/compare/comparison.h"

namespace warpsight {

struct Version {
  Report report;
  std::string folder;                        // paths within it are compared as relative ones
  std::vector<const KernelReport*> kernels;  // those to compare
  std::vector<FindingIdentity> identities;   // of the report's findings
  RunnableSource runnables;
};

// With only `kernel` and its findings, unless that is empty.
[[nodiscard]] Result<Version> make_version(Checked checked, const Subject& subject,
                                           const std::string& kernel, const std::string& folder);

// Points into the versions.
struct VersionComparison {
  Verdict verdict;
  Results results;
  std::vector<KernelComparison> pairs;
  std::vector<const GroupedFinding*> added;  // or more severe than it was
  std::vector<const GroupedFinding*> remaining;
  std::vector<const GroupedFinding*> gone;
  std::vector<const GroupedFinding*> hidden;
};

// Fails if a given buffer does not suit the kernels, or if it is cancelled.
[[nodiscard]] Result<VersionComparison> compare_versions(const Version& before,
                                                         const Version& after,
                                                         const ResultOptions& options);

}  // namespace warpsight
