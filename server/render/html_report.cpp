#include <fmt/format.h>

#include <algorithm>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/escape.h"
#include "server/render/gap_text.h"
#include "server/render/kernel_text.h"
#include "server/render/listing.h"
#include "server/render/review_text.h"
#include "server/render/summary.h"
#include "server/render/text.h"
#include "server/workspace/check/queries.h"

namespace warpsight {
namespace {

// A kernel's pictures take tens of kilobytes, so a large project's page would choke a browser.
constexpr size_t kMaxDrawnKernels = 100;
constexpr size_t kOpenKernels = 3;
constexpr size_t kUnfolded = 10;
constexpr size_t kNamedKernels = 3;
constexpr int kNameWidth = 70;

class HtmlReport {
 public:
  explicit HtmlReport(const Review& review)
      : review_(review),
        report_(review.report()),
        style_{review.root, [this](const SourceRange& range) { return listings_.link_to(range); }} {
    style_.kernels_of = std::bind_front(&HtmlReport::kernels_of, this);
  }

  std::string render() {
    choose_kernels();
    for (const Finding& finding : report_.findings) listings_.add(finding);
    for (const KernelReport* kernel : drawn_) listings_.add(*kernel, address_of(*kernel));

    for (const ReviewedTarget& target : review_.targets) add_ranking(target);
    Sources sources = review_.sources();
    add_section("Not covered", folded(gaps(), "gap"));
    add_section("Findings", findings());
    add_section("Kernels in detail", kernel_details());
    add_section("Source", listings_.render(sources, style_));
    const std::string body = overview() + "<nav>" + contents_ + "</nav>\n" + sections_;
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<title>Warpsight: {}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
        describe_findings(review_), kernel_style_sheet(), body);
  }

 private:
  void add_section(const std::string& title, const std::string& html) {
    if (html.empty()) return;
    const int number = ++section_count_;
    contents_ += fmt::format("<a href=\"#s{}\">{}</a>", number, title);
    sections_ += fmt::format("<h2 id=\"s{}\">{}</h2>\n{}", number, title, html);
  }

  // The first few, and the rest behind a click, so that the next section is not far down.
  static std::string folded(std::span<const std::string> items, std::string_view noun,
                            std::string_view before = "", std::string_view after = "") {
    const auto list = [&](std::span<const std::string> some) {
      return some.empty() ? "" : fmt::format("{}{}{}", before, fmt::join(some, ""), after);
    };
    if (items.size() <= kUnfolded + 2) return list(items);
    return fmt::format("{}<details><summary>{}</summary>\n{}</details>\n",
                       list(items.first(kUnfolded)),
                       format_count(std::ssize(items) - kUnfolded, "more " + std::string(noun)),
                       list(items.subspan(kUnfolded)));
  }

  // Empty if it is not drawn.
  std::string address_of(const KernelReport& kernel) const {
    const auto drawn = std::ranges::find(drawn_, &kernel);
    return drawn == drawn_.end() ? "" : fmt::format("#k{}", drawn - drawn_.begin());
  }

  std::string linked_name(const KernelReport& kernel) const {
    const std::string address = address_of(kernel);
    return address.empty() ? name_of(kernel)
                           : fmt::format("<a href=\"{}\">{}</a>", address, name_of(kernel));
  }

  std::string kernels_of(const Finding& finding) const {
    std::vector<std::string> names;
    for (const KernelReport& kernel : report_.kernels) {
      if (concerns(finding, kernel) ||
          (kernel.name == finding.kernel && kernel.range == finding.range))
        names.push_back(linked_name(kernel));
    }
    if (names.empty()) return "<code>" + html_text(finding.kernel) + "</code>";
    if (names.size() <= kNamedKernels) return joined(names);
    const size_t more = names.size() - kNamedKernels;
    names.resize(kNamedKernels);
    return fmt::format("{} and {} more", joined(names), more);
  }

  std::string findings() const {
    std::string out;
    for (size_t i = 0; i < report_.findings.size(); ++i)
      out += render_finding_html(report_.findings[i], style_, fmt::format("n{}", i));
    return out;
  }

  // How many of each severity a kernel has, each count linked to the first.
  std::string findings_of(const KernelReport& kernel) const {
    std::vector<std::string> counts;
    for (const auto& [severity, name] : protocol::spellings<Severity>()) {
      const auto is_counted = [&, wanted = severity](const Finding& finding) {
        return finding.severity == wanted && concerns(finding, kernel);
      };
      const auto first = std::ranges::find_if(report_.findings, is_counted);
      if (first == report_.findings.end()) continue;
      counts.push_back(
          fmt::format("<a href=\"#n{}\">{}</a>", first - report_.findings.begin(),
                      format_count(std::ranges::count_if(report_.findings, is_counted), name)));
    }
    return joined(counts);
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

  std::string kernel_line(const KernelRow& row, const Report& report) const {
    const KernelReport& kernel = *row.kernel;
    const std::string address = address_of(kernel);
    std::string line = fmt::format(
        "<tr{}><td>{}<small>{} {}</small><td>{}",
        address.empty() ? "" : fmt::format(" id=\"r{}\"", address.substr(1)), linked_name(kernel),
        (row.is_present ? style_ : HtmlStyle{review_.root}).place(kernel.range), row.remark,
        row.is_present ? findings_of(kernel) : "");
    const auto add_cell = [&](std::string_view name, std::string_view kind,
                              const std::string& text) {
      line += fmt::format(R"(<td class="number{}" data-name="{}">{})", kind, name, html_text(text));
    };
    const Measured* measured = row.is_present ? measured_of(report, kernel) : nullptr;
    if (is_timed(report))
      add_cell(
          "Measured", "",
          measured ? describe_timing(*measured) + (measured->stale ? " before an edit" : "") : "");
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const auto& [text, trend] = row.cells[i];
      add_cell(kKernelColumns[i],
               trend == Trend::Worse    ? " worse"
               : trend == Trend::Better ? " better"
                                        : "",
               text);
      const Prediction* longest = i == 0 ? longest_prediction(kernel) : nullptr;
      if (longest)
        line += fmt::format("<small>{}</small>", warpsight::name_of(longest->bottleneck));
    }
    return line + "\n";
  }

  static bool is_timed(const Report& report) {
    return std::ranges::any_of(report.links.measured,
                               [](const auto& measured) { return measured.has_value(); });
  }

  void add_ranking(const ReviewedTarget& target) {
    std::vector<std::string> lines;
    for (const KernelRow& row : kernel_rows(review_, target))
      lines.push_back(kernel_line(row, target.report));
    const std::string head = fmt::format(
        "<div class=\"wide\"><table><tr><th>Kernel<th>Findings{}<th class=\"number\">{}\n",
        is_timed(target.report) ? "<th class=\"number\">Measured" : "",
        fmt::join(kKernelColumns, "<th class=\"number\">"));
    add_section((review_.base ? "Changed kernels on " : "Kernels on ") + html_text(target.name),
                lines.empty() ? "<p>None.</p>\n"
                              : folded(lines, "kernel", head, "</table></div>\n") +
                                    fmt::format("<p class=\"faint\">{}</p>\n", kKernelLegend));
  }

  std::vector<std::string> gaps() const {
    std::vector<std::string> lines;
    const auto add = [&](const SourceRange& place, const std::string& message) {
      lines.push_back(fmt::format("<p>{}: {}</p>\n", style_.place(place), html_message(message)));
    };
    for (const GapGroup& group : gaps_beyond_reasons(report_))
      add(group.example->range, describe_group(group));
    for (const std::string& note : report_.notes)
      lines.push_back("<p>" + html_message(note) + "</p>\n");
    for (const KernelReport* kernel : worst_first(report_)) {
      if (kernel->status != KernelStatus::Analyzed) add(kernel->range, describe_gap(*kernel));
    }
    return lines;
  }

  std::string kernel_details() const {
    std::string out;
    for (size_t i = 0; i < drawn_.size(); ++i) {
      out += fmt::format(
          "<details{0}><summary>{1}</summary><div id=\"k{2}\">\n<p><a href=\"#rk{2}\">Back to the "
          "ranking</a></p>{3}</div></details>\n",
          i < kOpenKernels ? " open" : "", "<code>" + html_text(drawn_[i]->name) + "</code>", i,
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
  int section_count_ = 0;
  std::string contents_;
  std::string sections_;
};

}  // namespace

std::string render_html_report(const Review& review) { return HtmlReport(review).render(); }

}  // namespace warpsight
