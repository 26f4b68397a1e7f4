// What `check` and `merge` share: printing a review, and the exit status that it earns.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/workspace/review/review.h"
#include "server/workspace/review/shards.h"

namespace warpsight {

struct ReviewOptions {
  std::string format = "text";
  std::vector<std::string> also;  // each FORMAT=FILE, as typed
  std::string fail_on = "error";
  std::string baseline;
  std::string write_baseline;
  bool verbose = false;
};

std::string_view program_version();

const std::vector<std::string>& review_formats();

// Finds what is wrong with the options before any work is done, and reads the baseline, if any.
[[nodiscard]] Result<std::optional<std::vector<FindingIdentity>>> prepare_review(
    const ReviewOptions& options);

// Returns the exit status.
int print_review(const Review& review, const ReviewOptions& options,
                 const std::optional<PackedShard>& shard = {});

}  // namespace warpsight
