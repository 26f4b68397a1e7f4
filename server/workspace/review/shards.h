// How shards hand their work to `merge`.
//
// A shard's report cannot be merged as it stands: what one unit launches changes what is said of
// another's kernel, and scores and profiles concern the whole. So it also carries its raw answers
// and the sources that they point into, and `merge` judges them as one run would.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/workspace/review/gather.h"

namespace warpsight {

// The "shard" member of a JSON report.
struct PackedShard {
  int index = 1;
  int count = 1;
  std::string version;  // of Warpsight: only the same one can read `answers`
  std::string answers;
};
BOOST_DESCRIBE_STRUCT(PackedShard, (), (index, count, version, answers))

// "2/4"
[[nodiscard]] Result<Shard> parse_shard(std::string_view text);

PackedShard pack_shard(const Gathered& gathered, const Shard& shard, std::string_view version);

// Fails unless the reports are all the shards of one check, each once. They may come from
// checkouts in different folders, and none need be at hand.
[[nodiscard]] Result<Gathered> merge_shards(const std::vector<std::string>& report_files,
                                            std::string_view version);

}  // namespace warpsight
