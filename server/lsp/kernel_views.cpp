#include "server/lsp/kernel_views.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/model/units.h"
#include "analyzers/names/names.h"
#include "protocol/spelling.h"
#include "protocol/uri.h"
#include "server/lsp/kernel_summary.h"
#include "server/render/escape.h"
#include "server/render/kernel_html.h"
#include "server/render/kernel_text.h"
#include "server/workspace/check/gap_summary.h"

namespace warpsight {
namespace {

// Each launch repeats its findings. The gravest come first.
std::vector<const Finding*> distinct_findings(const KernelReport& kernel) {
  std::vector<const Finding*> findings;
  findings.reserve(kernel.findings.size());
  for (const Finding& finding : kernel.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, [](const Finding* a, const Finding* b) {
    return std::tie(a->severity, b->waste) < std::tie(b->severity, a->waste);
  });
  std::set<std::pair<SourceRange, std::string_view>> seen;
  std::erase_if(findings, [&](const Finding* finding) {
    return !seen.emplace(finding->range, finding->rule).second;
  });
  return findings;
}

std::optional<size_t> find_kernel(const Report& report, const std::string& name,
                                  std::optional<int> line) {
  std::optional<size_t> nearest;
  const auto distance = [&](size_t index) {
    const KernelReport& kernel = report.kernels[index];
    const auto shared_start = std::ranges::mismatch(kernel.name, name).in2 - name.begin();
    return std::tuple(kernel.name != name,
                      line ? std::abs(int64_t{kernel.range.line} - 1 - *line) : 0, -shared_start,
                      rank_of(report, kernel));
  };
  const std::string identifier = kernel_identifier(name);
  for (size_t index = 0; index < report.kernels.size(); ++index) {
    if (kernel_identifier(report.kernels[index].name) == identifier &&
        (!nearest || distance(index) < distance(*nearest))) {
      nearest = index;
    }
  }
  return nearest;
}

}  // namespace

std::vector<KernelEntry> kernel_entries(const DocumentView& view) {
  const Report& report = view.result.report;
  std::vector<KernelEntry> entries;
  for (size_t index = 0; index < report.kernels.size(); ++index) {
    const KernelReport& kernel = report.kernels[index];
    KernelEntry& entry = entries.emplace_back(
        KernelEntry{.name = kernel.name,
                    .shortName = printable(short_name(kernel.name)),
                    .location = view.locate(kernel.range),
                    .document = view.uri_of(view.path.empty() ? kernel.range.file : view.path),
                    .status = std::string(protocol::spelling(kernel.status)),
                    .summary = summarize_kernels(report, std::array{index}),
                    .score = kernel.score.overall,
                    .definition = printable(kernel_identifier(kernel.name)),
                    .rank = rank_of(report, kernel)});
    if (const Prediction* longest = longest_prediction(kernel))
      entry.predicted = "≈" + format_duration(longest->ns);
    if (const Measured* measured = measured_of(report, index)) {
      entry.totalNs = measured->total_ns;
      if (measured->percent) {
        entry.time = fmt::format(
            "{}, {}{}", format_duration(static_cast<double>(measured->total_ns)),
            describe_percent(*measured->percent), measured->stale ? " before an edit" : "");
      }
    }
    for (const Finding* finding : distinct_findings(kernel)) {
      entry.waste = std::min(entry.waste + finding->waste, 1.0);
      entry.findings.push_back({finding->rule, std::string(protocol::spelling(finding->severity)),
                                printable(finding->message), view.locate(finding->range)});
    }
    for (const GapGroup& group : group_gaps(std::array{&kernel})) {
      const Gap& gap = *group.example;
      entry.gaps.push_back({std::string(protocol::spelling(gap.kind)),
                            std::string(info_of(gap.kind).title), printable(gap.message),
                            printable(gap.remedy), view.locate(gap.range)});
    }
  }
  return entries;
}

void rank_kernels(std::vector<KernelEntry>& kernels) {
  // The document that defines a kernel is the first to know of its edits.
  std::ranges::stable_partition(
      kernels, [](const KernelEntry& kernel) { return kernel.document == kernel.location.uri; });
  std::map<std::pair<std::string, std::string>, std::string> documents;
  std::erase_if(kernels, [&](const KernelEntry& kernel) {
    return documents.try_emplace({kernel.location.uri, kernel.name}, kernel.document)
               .first->second != kernel.document;
  });
  std::ranges::stable_sort(kernels, {}, &KernelEntry::rank);
}

std::optional<KernelPage> kernel_page(const DocumentView& view, const KernelPageParams& params,
                                      const std::string& base_folder) {
  const Report& report = view.result.report;
  const std::optional<size_t> index = find_kernel(report, params.name, params.line);
  if (!index) return std::nullopt;
  const auto link = [&](const SourceRange& range) {
    if (!params.linkPrefix) return std::string();
    const auto [uri, place] = view.locate(range);
    // In hexadecimal, a URI is the same however often the client decodes the link.
    const std::vector<unsigned char> bytes(uri.begin(), uri.end());
    return *params.linkPrefix +
           protocol::percent_encode(fmt::format(R"(["{:02x}",{},{}])", fmt::join(bytes, ""),
                                                place.start.line, place.start.character));
  };
  const KernelReport& kernel = report.kernels[*index];
  KernelPage page{printable(short_name(kernel.name)),
                  render_kernel_html(report, *index, {base_folder, link}),
                  std::string(kernel_style_sheet()), kernel.name, kernel.range.line - 1};
  const auto now = std::ranges::find(view.result.broken, kernel.range, &KernelReport::range);
  if (now != view.result.broken.end() && !is_skipped(kernel)) {
    page.html += fmt::format("<p class=\"notice\">Not analysed since the last edit: {}</p>\n",
                             html_text(reason_of(*now)));
  }
  return page;
}

std::optional<std::string> kernel_message(const Report& report, const std::string& name,
                                          const std::string& base_folder) {
  const std::optional<size_t> index = find_kernel(report, name, std::nullopt);
  if (!index) return std::nullopt;
  return render_kernel_details(report.kernels[*index], {.base_folder = base_folder}) + "  " +
         summarize_kernels(report, std::array{*index});
}

}  // namespace warpsight
