// The slow half of a review: analyses the project for each target, as it is and as it was.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/workspace/check/checker.h"

namespace warpsight {

struct Shard {
  int index = 1;  // from 1
  int count = 1;
};

struct ReviewRequest {
  CheckRequest check;              // its paths are not empty
  std::vector<std::string> archs;  // empty: the one that `check` leads to
  std::string since;               // a git ref, or empty
  bool results = false;            // compare those of the kernels that have changed since
  std::optional<Shard> shard;
};

struct TargetAnswers {
  std::string name;  // as the user wrote it
  Answers now;
  std::optional<Answers> before;  // at the merge base
  std::optional<std::vector<Finding>> of_results;
};
BOOST_DESCRIBE_STRUCT(TargetAnswers, (), (name, now, before, of_results))

struct MergeBase {
  std::string ref;
  std::string commit;
  Settings settings;
  UnsavedFiles texts;  // as in BaseTree
};
BOOST_DESCRIBE_STRUCT(MergeBase, (), (ref, commit, settings, texts))

// All that judge_review needs, and all that a shard hands to `merge`.
struct Gathered {
  std::string root;    // see review_root
  std::string folder;  // the working folder
  Settings settings;
  std::vector<TargetAnswers> targets;
  std::optional<MergeBase> base;
  std::optional<std::vector<FindingIdentity>> baseline;
  UnsavedFiles texts;  // sources, where the disk does not have them as they were analysed
};
BOOST_DESCRIBE_STRUCT(Gathered, (), (root, folder, settings, targets, base, baseline, texts))

// The folder that code hosts count paths from: the repository of `path`, else the working folder.
std::string review_root(const std::string& path);

[[nodiscard]] Result<Gathered> gather(const ReviewRequest& request, const Settings& settings,
                                      JobRunner& runner, const CheckControl& control);

}  // namespace warpsight
