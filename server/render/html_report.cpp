#include <fmt/format.h>

#include <algorithm>

#include "analyzers/model/units.h"
#include "server/render/escape.h"
#include "server/render/gap_text.h"
#include "server/render/kernel_text.h"
#include "server/render/listing.h"
#include "server/render/review_text.h"
#include "server/render/summary.h"
#include "server/render/text.h"

namespace warpsight {
namespace {

// A kernel's pictures take tens of kilobytes, so a large project's page would choke a browser.
constexpr size_t kMaxDrawnKernels = 100;
constexpr size_t kOpenKernels = 3;
constexpr int kNameWidth = 70;

class HtmlReport {
 public:
  explicit HtmlReport(const Review& review)
      : review_(review),
        report_(review.report()),
        style_{review.root, [this](const SourceRange& range) { return listings_.link_to(range); }} {
  }

  std::string render() {
    choose_kernels();
    for (const Finding& finding : report_.findings) listings_.add(finding);
    for (const KernelReport* kernel : drawn_) listings_.add(*kernel);

    std::string body = overview();
    for (const Finding& finding : report_.findings) body += render_finding_html(finding, style_);
    for (const ReviewedTarget& target : review_.targets) body += kernel_table(target);
    Sources sources = review_.sources();
    body += section("Not covered", gaps()) + section("Source", listings_.render(sources, style_)) +
            section("Kernels in detail", kernel_details());
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<title>Warpsight: {}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
        describe_findings(review_), kernel_style_sheet(), body);
  }

 private:
  static std::string section(std::string_view title, const std::string& html) {
    return html.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", title, html);
  }

  static std::string name_of(const KernelReport& kernel) {
    return "<code>" + html_text(shortened(printable(kernel.name), kNameWidth)) + "</code>";
  }

  // Those with findings, then the table's. A removed kernel is only in the base's report.
  void choose_kernels() {
    std::vector<const KernelReport*> wanted;
    for (const KernelRow& row : kernel_rows(review_, review_.targets.front())) {
      if (row.is_present && !is_skipped(*row.kernel)) wanted.push_back(row.kernel);
    }
    std::ranges::stable_partition(wanted, [](auto* kernel) { return !kernel->findings.empty(); });
    undrawn_ = wanted.size() - std::min(wanted.size(), kMaxDrawnKernels);
    drawn_.assign(wanted.begin(), wanted.end() - undrawn_);
  }

  std::string overview() const {
    std::string out =
        fmt::format("<h1>Warpsight: {}</h1>\n<p>Score <b>{}</b> on {} ({}); {}.</p>\n",
                    describe_findings(review_), describe_score(report_.score),
                    html_text(report_.arch), html_text(report_.gpu), describe_coverage(report_));
    for (const std::string& line : describe_review(review_)) {
      out += "<p class=\"faint\">" + html_text(line) + ".</p>\n";
    }
    return out;
  }

  std::string kernel_line(const KernelRow& row) const {
    const auto drawn = std::ranges::find(drawn_, row.kernel);
    std::string name = name_of(*row.kernel);
    if (drawn != drawn_.end())
      name = fmt::format("<a href=\"#k{}\">{}</a>", drawn - drawn_.begin(), name);
    std::string line =
        fmt::format("<tr><td>{} <span class=\"faint\">{}</span><td>{}", name, row.remark,
                    (row.is_present ? style_ : HtmlStyle{review_.root}).place(row.kernel->range));
    for (const auto& [text, trend] : row.cells) {
      line += fmt::format("<td class=\"number{}\">{}",
                          trend == Trend::Worse    ? " worse"
                          : trend == Trend::Better ? " better"
                                                   : "",
                          text);
    }
    return line + "\n";
  }

  std::string kernel_table(const ReviewedTarget& target) const {
    std::string lines;
    for (const KernelRow& row : kernel_rows(review_, target)) lines += kernel_line(row);
    return section(
        (review_.base ? "Changed kernels on " : "Kernels on ") + html_text(target.name),
        lines.empty()
            ? "<p>None.</p>\n"
            : fmt::format("<div class=\"wide\"><table><tr><th>Kernel<th>Place"
                          "<th class=\"number\">{}\n{}</table></div>\n<p class=\"faint\">{}</p>\n",
                          fmt::join(kKernelColumns, "<th class=\"number\">"), lines,
                          kKernelLegend));
  }

  std::string gaps() const {
    std::string out;
    for (const KernelReport& kernel : report_.kernels) {
      if (kernel.status == KernelStatus::Analyzed) continue;
      out += fmt::format("<p>{}: {}</p>\n", style_.place(kernel.range),
                         html_message(describe_gap(kernel)));
    }
    for (const GapGroup& group : gaps_beyond_reasons(report_)) {
      out += fmt::format("<p>{}: {}</p>\n", style_.place(group.example->range),
                         html_message(describe_group(group)));
    }
    for (const std::string& note : report_.notes) out += "<p>" + html_message(note) + "</p>\n";
    return out;
  }

  std::string kernel_details() const {
    std::string out;
    for (size_t i = 0; i < drawn_.size(); ++i) {
      out += fmt::format("<details{}><summary>{}</summary><div id=\"k{}\">\n{}</div></details>\n",
                         i < kOpenKernels ? " open" : "",
                         "<code>" + html_text(drawn_[i]->name) + "</code>", i,
                         render_kernel_html(report_, drawn_[i] - report_.kernels.data(), style_));
    }
    if (undrawn_ == 0) return out;
    return out + fmt::format("<p>Not drawn: {}. Check fewer files to see them.</p>\n",
                             format_count(undrawn_, "more kernel"));
  }

  const Review& review_;
  const Report& report_;
  Listings listings_;
  HtmlStyle style_;
  std::vector<const KernelReport*> drawn_;
  size_t undrawn_ = 0;
};

}  // namespace

std::string render_html_report(const Review& review) { return HtmlReport(review).render(); }

}  // namespace warpsight
