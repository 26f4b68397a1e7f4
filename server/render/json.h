// The JSON that docs/commands.md promises. It is derived from the model's descriptions, so
// renaming a described member there breaks that promise.
#pragma once

#include <string>

#include "analyzers/profiles/summary.h"
#include "server/workspace/compare/sweep.h"
#include "server/workspace/compare/versions.h"
#include "server/workspace/profiles/profile_store.h"
#include "server/workspace/review/review.h"
#include "server/workspace/review/shards.h"
#include "server/workspace/run/kernel_run.h"

namespace warpsight {

std::string render_json(const Report& report, const std::string& base_folder);
std::string render_json(const Review& review, const std::optional<PackedShard>& shard);
std::string render_json(const VersionComparison& comparison, const Report& after,
                        const std::string& base_folder);
std::string render_json(const Sweep& sweep, const std::string& base_folder);
std::string render_json(const KernelRun& run, const std::string& base_folder);
std::string render_json(const Occupancy& occupancy);

// For `profile show`, `profile diff` and `profile list`.
std::string render_json(std::span<const Profile> profiles, std::span<const KernelSummary> kernels,
                        const std::string& base_folder);
std::string render_json(std::span<const KernelChange> changes, std::optional<double> threshold);
std::string render_json(std::span<const StoredRun> runs, const std::string& base_folder);

}  // namespace warpsight
