// Profiles, for a terminal.
#pragma once

#include <span>
#include <string>

#include "analyzers/profiles/summary.h"
#include "server/render/style.h"
#include "server/workspace/check/report.h"
#include "server/workspace/profiles/profile_store.h"

namespace warpsight {

// The part of a check that profiles add: linked, ambiguous and unlinked time. May be empty.
std::string render_measured_time(const Report& report, const TextStyle& style);

// One kernel's instruction mix and its lines' counters, predicted beside measured.
std::string render_counters(const KernelReport& kernel, const std::optional<Measured>& measured,
                            const TextStyle& style);

std::string render_summary(std::span<const Profile> profiles,
                           std::span<const KernelSummary> kernels, const TextStyle& style);

std::string render_changes(std::span<const KernelChange> changes, std::optional<double> threshold,
                           const TextStyle& style);

std::string render_runs(std::span<const StoredRun> runs, const TextStyle& style);

}  // namespace warpsight
