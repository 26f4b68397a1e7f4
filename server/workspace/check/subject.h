#pragma once

#include "server/workspace/check/checker.h"

namespace warpsight {

// One version of some source, and how to check it.
struct Subject {
  CheckRequest request;  // with one path, or a folder's chosen files
  Settings settings;
  UnsavedFiles unsaved;
  std::vector<std::string> notes;  // what was kept from it

  Sources sources() const { return {unsaved, settings.limits.source_bytes}; }
};

// One for each of a report's kernels that it is given.
using RunnableSource =
    std::function<Result<std::vector<Runnable>>(std::span<const KernelReport* const>)>;

struct Checked {
  Report report;
  RunnableSource runnables;  // uses the runner that made the report
};

// Also fails if there is no source, or if a stated launch cannot apply.
[[nodiscard]] Result<Checked> check_subject(const Subject& subject, JobRunner& runner,
                                            const CheckControl& control = {});

// For versions that are to be compared: a profile describes at most one of them. The GPU that it
// names stays the target.
[[nodiscard]] std::optional<Error> drop_profiles(Subject& subject);

}  // namespace warpsight
