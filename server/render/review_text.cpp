#include "server/render/review_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "protocol/unicode.h"
#include "server/render/kernel_text.h"
#include "server/render/text.h"
#include "server/workspace/check/queries.h"

namespace warpsight {
namespace {

constexpr Metric kColumnMetrics[] = {Metric::Time,      Metric::Score,   Metric::Occupancy,
                                     Metric::Registers, Metric::Sectors, Metric::Wavefronts};
static_assert(std::size(kColumnMetrics) == std::size(kKernelColumns));

// A score is always a model, so it needs no mark.
std::string marked(const Figure& figure, Metric metric) {
  std::string text = describe_figure(figure, metric);
  if (metric == Metric::Score || figure.value.value_or(0) == 0) return text;
  if (figure.evidence == Evidence::Estimated) return "≈" + text;
  return figure.evidence == Evidence::Assumed ? text + "†" : text;
}

FigureCell cell_of(const KernelComparison& pair, Metric metric) {
  const FigureChange& change = pair[metric];
  const std::string before = marked(change.before, metric);
  const std::string after = marked(change.after, metric);
  if (!pair.before || !pair.after || before == after) return {pair.after ? after : before};
  return {before + " → " + after, change.trend};
}

KernelRow row_of(const KernelComparison& pair) {
  const KernelReport& kernel = pair.kernel();
  std::vector<std::string> remarks;
  if (!pair.before) remarks.emplace_back("new");
  if (!pair.after) remarks.emplace_back("removed");
  if (!pair.same_stand_ins) remarks.emplace_back("other assumed sizes");
  if (kernel.status != KernelStatus::Analyzed) {
    remarks.emplace_back(is_skipped(kernel) ? "not analysed" : "partly analysed");
  } else if (!kernel.gaps.empty()) {
    remarks.emplace_back("has gaps");
  }
  KernelRow row{&kernel, pair.after != nullptr, joined(remarks)};
  for (const Metric metric : kColumnMetrics) row.cells.push_back(cell_of(pair, metric));
  return row;
}

}  // namespace

std::string describe_findings(const Review& review) {
  const std::string adjective = review.shows_only_new() ? "new " : "";
  std::vector<std::string> counts;
  for (const auto& [severity, name] : protocol::spellings<Severity>()) {
    const int64_t count =
        std::ranges::count(review.report().findings, severity, &Finding::severity);
    if (count > 0) counts.push_back(format_count(count, adjective + name));
  }
  return counts.empty() ? "No " + adjective + "findings" : joined(counts);
}

std::vector<std::string> describe_review(const Review& review) {
  std::vector<std::string> lines;
  std::vector<std::string> others;
  if (const auto& base = review.base) {
    others.push_back(fmt::format("the merge base with {} ({:.10})", base->ref, base->commit));
  }
  if (review.has_baseline) others.emplace_back("the baseline");
  if (!others.empty()) {
    std::string line = "Compared with " + joined(others, " and ");
    if (review.known > 0) line += "; " + format_count(review.known, "old finding") + " left out";
    if (review.gone > 0) line += "; " + format_count(review.gone, "finding") + " gone";
    lines.push_back(std::move(line));
  }
  for (const ReviewedTarget& target : std::span(review.targets).subspan(1)) {
    lines.push_back(fmt::format("On {}: score {}; {}", target.name,
                                describe_score(target.report.score),
                                describe_coverage(target.report)));
  }
  return lines;
}

std::string full_message(const Finding& finding) {
  if (finding.assumptions.empty()) return printable(finding.message);
  return printable(
      fmt::format("{} (assumed: {})", finding.message, joined(finding.assumptions, "; ")));
}

std::string describe_gap(const KernelReport& kernel) {
  return printable(fmt::format("`{}` was {} analysed: {}", kernel.name,
                               is_skipped(kernel) ? "not" : "only partly",
                               kernel.reason.value_or("no reason given")));
}

std::vector<KernelRow> kernel_rows(const Review& review, const ReviewedTarget& target) {
  std::vector<KernelRow> rows;
  if (target.before) {
    std::ranges::transform(changed_kernels(review, target), std::back_inserter(rows), row_of);
    return rows;
  }
  for (const KernelReport* kernel : worst_first(target.report))
    rows.push_back(row_of(compare_kernels(kernel, kernel)));
  return rows;
}

SourceRange tidy_range(SourceRange range) {
  range.line = std::max(range.line, 1);
  range.column = std::max(range.column, 1);
  std::tie(range.end_line, range.end_column) =
      std::max(std::pair(range.line, range.column),
               std::pair(range.end_line, std::max(range.end_column, 1)));
  return range;
}

SourceRange utf16_range(const SourceRange& range, Sources& sources) {
  SourceRange converted = tidy_range(range);
  const SourceText& source = sources[range.file];
  const auto convert = [&](int line, int& column) {
    const std::string_view before = source.line(line).substr(0, column - 1);
    column += protocol::utf16_length(before) - static_cast<int>(before.size());
  };
  convert(converted.line, converted.column);
  convert(converted.end_line, converted.end_column);
  return converted;
}

std::string repository_path(const std::string& file, const std::string& root) {
  const std::string real = files::resolve_links(file);
  const std::string real_root = files::resolve_links(root);
  return files::is_within(real, real_root) ? display_path(real, real_root)
                                           : display_path(file, root);
}

}  // namespace warpsight
