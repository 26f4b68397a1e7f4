// Words and positions that the views of a review share.
#pragma once

#include <string>
#include <vector>

#include "server/workspace/review/review.h"

namespace warpsight {

// "2 new errors, 1 new warning", or "No new findings"
std::string describe_findings(const Review& review);

// What the findings leave out, and how the other targets did: a sentence each.
std::vector<std::string> describe_review(const Review& review);

// The message with what it rests on, for a format that has no other place for that.
std::string full_message(const Finding& finding);

// "kernel: reason" for a kernel that is not wholly analysed.
std::string describe_gap(const KernelReport& kernel);

// A figure with its evidence where that is weak, and the one before it where that differs.
struct FigureCell {
  std::string text;  // "≈50% → ≈75%"
  Trend trend = Trend::Same;
};

// A row of the table of kernels. Without a merge base every kernel has one, and shows no change.
struct KernelRow {
  const KernelReport* kernel = nullptr;
  bool is_present = true;  // false: it is the base's
  std::string remark;      // such as "new" or "not analysed"
  std::vector<FigureCell> cells;
};
inline constexpr const char* kKernelColumns[] = {"Time",      "Score",   "Occupancy",
                                                 "Registers", "Sectors", "Wavefronts"};
inline constexpr std::string_view kKernelLegend =
    "≈ estimated; † rests on an assumed launch or size. Time, sectors (global) and wavefronts "
    "(shared) "
    "are totals over a kernel's launches.";

// The worst first.
std::vector<KernelRow> kernel_rows(const Review& review, const ReviewedTarget& target);

// With a line and a column of at least 1, and an end that is not before its start.
SourceRange tidy_range(SourceRange range);

// The same, with columns in UTF-16 code units.
SourceRange utf16_range(const SourceRange& range, Sources& sources);

// Relative to `root` and with links resolved, since a code host knows only the file itself.
std::string repository_path(const std::string& file, const std::string& root);

}  // namespace warpsight
