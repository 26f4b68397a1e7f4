// What a reviewer is shown: the findings of all targets, less those that were there before, and
// the budgets that are broken.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/workspace/compare/comparison.h"
#include "server/workspace/review/gather.h"

namespace warpsight {

struct ReviewedTarget {
  std::string name;
  Report report;
  std::optional<Report> before;
  std::vector<Finding> of_results;
};

struct Review {
  std::string root;
  std::string folder;
  std::vector<ReviewedTarget> targets;  // the first holds the findings of all, each with identity
  std::optional<MergeBase> base;
  bool has_baseline = false;
  int known = 0;  // findings that are left out because the base or the baseline has them
  int gone = 0;   // findings of the merge base that are no more
  bool over_budget = false;
  UnsavedFiles texts;
  int64_t source_bytes = 0;

  const Report& report() const { return targets.front().report; }
  bool shows_only_new() const { return base || has_baseline; }
  Sources sources() const { return {texts, source_bytes}; }
};

// If `write_baseline_to` is not empty, every finding is written there, and so is known.
[[nodiscard]] Result<Review> judge_review(Gathered gathered,
                                          const std::string& write_baseline_to = {});

// The kernels whose text or figures differ from the merge base's, the worst first.
std::vector<KernelComparison> changed_kernels(const Review& review, const ReviewedTarget& target);

}  // namespace warpsight
