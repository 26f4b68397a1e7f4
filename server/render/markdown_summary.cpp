#include <fmt/format.h>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/escape.h"
#include "server/render/gap_text.h"
#include "server/render/kernel_text.h"
#include "server/render/review_text.h"
#include "server/render/summary.h"
#include "server/render/text.h"

namespace warpsight {
namespace {

// Together they stay below the 65,536 characters of a comment on GitHub.
constexpr size_t kFindingsBytes = 24'000;
constexpr size_t kKernelsBytes = 24'000;
constexpr size_t kGapsBytes = 6'000;
constexpr int kNameWidth = 80;

// As many lines as fit, then the number of the others.
std::string fitting(const std::vector<std::string>& lines, size_t bytes) {
  std::string out;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (out.size() + lines[i].size() > bytes) {
      return out +
             fmt::format("\nAnd {} more; the other formats list them all.\n", lines.size() - i);
    }
    out += lines[i] + "\n";
  }
  return out;
}

std::string place(const SourceRange& range, const Review& review) {
  return markdown_code(fmt::format("{}:{}", display_path(range.file, review.root), range.line),
                       true);
}

std::string findings_table(const Review& review) {
  std::vector<std::string> rows;
  for (const Finding& finding : review.report().findings) {
    const std::string_view emphasis = finding.severity == Severity::Hint ? "" : "**";
    rows.push_back(fmt::format("| {0}{1}{0} | {2} | {3} | {4} |", emphasis,
                               protocol::spelling(finding.severity), place(finding.range, review),
                               markdown_text(finding.rule),
                               markdown_message(shortened(full_message(finding), 1000), true)));
  }
  if (rows.empty()) return "";
  return "\n| Severity | Place | Rule | Finding |\n|---|---|---|---|\n" +
         fitting(rows, kFindingsBytes);
}

std::string kernel_line(const KernelRow& row, const Review& review) {
  std::string line = fmt::format(
      "| {}{} | {} |", markdown_code(shortened(printable(row.kernel->name), kNameWidth), true),
      row.remark.empty() ? "" : " (" + row.remark + ")", place(row.kernel->range, review));
  for (const auto& [text, trend] : row.cells) {
    line += trend == Trend::Worse ? " **" + text + "** |" : " " + text + " |";
  }
  return line;
}

std::string kernel_table(const Review& review, const ReviewedTarget& target) {
  std::vector<std::string> lines;
  for (const KernelRow& row : kernel_rows(review, target))
    lines.push_back(kernel_line(row, review));
  const std::string heading =
      fmt::format("\n### {} on {}\n\n", review.base ? "Changed kernels" : "Kernels",
                  markdown_text(target.name));
  if (lines.empty()) return heading + "None.\n";
  return fmt::format("{}| Kernel | Place | {} |\n|---|---|--:|--:|--:|--:|--:|--:|\n{}\n{}\n",
                     heading, fmt::join(kKernelColumns, " | "),
                     fitting(lines, kKernelsBytes / review.targets.size()),
                     std::string(kKernelLegend) + (review.base ? " Bold is worse." : ""));
}

std::string gaps(const Review& review) {
  std::vector<std::string> items;
  for (const GapGroup& group : gaps_beyond_reasons(review.report())) {
    items.push_back(fmt::format("- {}: {}", place(group.example->range, review),
                                markdown_message(describe_group(group))));
  }
  for (const KernelReport& kernel : review.report().kernels) {
    if (kernel.status == KernelStatus::Analyzed) continue;
    items.push_back(fmt::format("- {}: {}",
                                markdown_code(display_path(kernel.range.file, review.root)),
                                markdown_message(shortened(describe_gap(kernel), 400))));
  }
  for (const std::string& note : review.report().notes) {
    items.push_back("- Note: " + markdown_message(shortened(printable(note), 400)));
  }
  return items.empty() ? "" : "\n### Not covered\n\n" + fitting(items, kGapsBytes);
}

}  // namespace

std::string render_markdown_summary(const Review& review) {
  const ReviewedTarget& first = review.targets.front();
  std::string score = describe_score(first.report.score);
  if (first.before && describe_score(first.before->score) != score) {
    score = describe_score(first.before->score) + " → " + score;
  }
  std::string out =
      fmt::format("## Warpsight: {}\n\nScore {} on {}; {}.\n", describe_findings(review), score,
                  markdown_text(first.name), describe_coverage(first.report));
  for (const std::string& line : describe_review(review)) out += markdown_text(line) + ".\n";
  out += findings_table(review);
  for (const ReviewedTarget& target : review.targets) out += kernel_table(review, target);
  return out + gaps(review);
}

}  // namespace warpsight
