#include "server/render/kernel_html.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/model/embedded.h"
#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/escape.h"
#include "server/render/kernel_text.h"
#include "server/render/pictures.h"
#include "server/workspace/check/gap_summary.h"

namespace warpsight {

std::span<const EmbeddedFile> style_sheets();

namespace {

// Of one launch: the most wasteful come first, so what is left out matters least.
constexpr size_t kMaxAccesses = 40;
constexpr size_t kMaxLanePictures = 4;

std::string fact(std::string_view name, std::string_view html) {
  return fmt::format("<dt>{}</dt><dd>{}</dd>\n", name, html);
}

std::string facts(std::string_view name, const std::vector<std::string>& messages) {
  return messages.empty() ? "" : fact(name, html_message(joined(messages, "; ")));
}

std::string tile(std::string_view name, std::string_view value) {
  return fmt::format("<div><b>{}</b>{}</div>", html_text(value), name);
}

std::string percent_tile(std::string_view name, std::optional<int> value) {
  return tile(name, value ? fmt::format("{}%", *value) : "unknown");
}

int64_t excess(const AccessReport* access) {
  return access->cost.value_or(0) - access->ideal.value_or(0);
}

std::string access_row(const AccessReport& access, const HtmlStyle& style) {
  std::string cost = html_text("unknown: " + access.reason.value_or("no reason given"));
  if (access.cost && access.ideal)
    cost = access.requests == 0 ? "never runs" : render_cost_html(access);
  return fmt::format(
      "<tr><td><code>{}</code><td>{}<td>{} {}<td>{}<td class=\"number\" "
      "data-name=\"Requests\">{}<td>{}\n",
      html_text(shortened(printable(access.text), 80)), cost, protocol::spelling(access.space),
      protocol::spelling(access.kind), style.place(access.range), access.requests,
      protocol::spelling(access.evidence));
}

std::string accesses_html(const LaunchReport& launch, const HtmlStyle& style) {
  if (launch.accesses.empty()) return "";
  std::vector<const AccessReport*> accesses;
  accesses.reserve(launch.accesses.size());
  for (const AccessReport& access : launch.accesses) accesses.push_back(&access);
  std::ranges::stable_sort(accesses, std::greater(), excess);
  accesses.resize(std::min(accesses.size(), kMaxAccesses));

  std::string rows;
  std::string pictures;
  size_t drawn = 0;
  for (const AccessReport* access : accesses) {
    rows += access_row(*access, style);
    // One picture of a good access shows what good looks like; more say nothing new.
    if (drawn >= (excess(access) > 0 ? kMaxLanePictures : 1)) continue;
    const std::string picture = draw_lanes(*access);
    if (picture.empty()) continue;
    ++drawn;
    pictures += fmt::format("<p><code>{}</code> {} {} at {}</p>\n{}", html_text(access->text),
                            protocol::spelling(access->space), protocol::spelling(access->kind),
                            style.place(access->range), picture);
  }
  const size_t more = launch.accesses.size() - accesses.size();
  return fmt::format(
      "<h4>Memory</h4>\n<div class=\"wide\"><table><tr><th>Access<th>Cost of one<th>Kind<th>Place"
      "<th class=\"number\">Requests<th>Evidence\n{}</table></div>\n{}{}",
      rows, more > 0 ? fmt::format("<p>And {} more that waste less.</p>\n", more) : "", pictures);
}

std::string launch_html(const LaunchReport& launch, const Result<Target>& gpu,
                        std::optional<double> measured_ns, const HtmlStyle& style) {
  std::string out = "<dl>";
  if (launch.predicted) out += fact("Time", html_text(describe_prediction(*launch.predicted)));
  out += fact("Resources", html_text(describe_registers(launch.registers) + ", " +
                                     describe_shared(launch) + " shared"));
  if (const auto& occupancy = launch.occupancy) {
    out += fact("Occupancy", html_text(describe_occupancy(*occupancy) +
                                       (occupancy->cliff ? "; " + *occupancy->cliff : "")));
  }
  if (launch.roofline) out += fact("Work", html_text(describe_roofline(*launch.roofline)));
  out += facts("Assumed", launch.assumptions) + facts("Not checked", launch.unchecked) + "</dl>\n";
  if (launch.predicted) out += "<h4>Where the time goes</h4>\n" + draw_time(*launch.predicted);
  out += accesses_html(launch, style);
  const auto section = [&](std::string_view title, const std::string& picture) {
    if (!picture.empty()) out += fmt::format("<h4>{}</h4>\n{}", title, picture);
  };
  if (gpu) section("Occupancy on " + arch_name(*gpu), draw_occupancy(gpu->arch, launch));
  if (launch.roofline) section("Roofline", draw_roofline(*launch.roofline, measured_ns));
  return out;
}

std::string findings_html(const KernelReport& kernel, const HtmlStyle& style) {
  std::vector<const Finding*> findings;
  findings.reserve(kernel.findings.size());
  for (const Finding& finding : kernel.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, {}, [](const Finding* finding) {
    return std::tuple(finding->severity, -finding->saving_ns.value_or(0), -finding->waste);
  });
  std::string out;
  std::set<std::pair<SourceRange, std::string>> shown;
  HtmlStyle unnamed = style;
  unnamed.kernels_of = nullptr;
  for (const Finding* finding : findings) {
    if (shown.emplace(finding->range, finding->rule).second) {
      out += render_finding_html(*finding, unnamed);
    }
  }
  return out;
}

}  // namespace

std::string HtmlStyle::place(const SourceRange& range) const {
  const std::string prefix =
      range.file == current_file ? "line " : html_text(display_path(range.file, base_folder)) + ":";
  std::string text = prefix + std::to_string(range.line);
  const std::string address = link ? link(range) : "";
  if (address.empty()) return text;
  return fmt::format(R"(<a href="{}">{}</a>)", html_text(address), text);
}

std::string render_cost_html(const AccessReport& access) {
  const std::string each = format_number(1.0 * *access.cost / access.requests);
  const std::string ideal = format_number(1.0 * *access.ideal / access.requests);
  std::string cost = fmt::format("{} {}{}", each, cost_unit(access.space), each == "1" ? "" : "s");
  if (each == ideal) return cost;
  return fmt::format(R"(<span class="worse">{}</span>, ideal {})", cost, ideal);
}

std::string render_finding_html(const Finding& finding, const HtmlStyle& style,
                                std::string_view id) {
  std::string remarks;
  const auto remark = [&](const std::string& html) { remarks += "<small>" + html + "</small>"; };
  if (style.kernels_of && !finding.kernel.empty()) remark("In " + style.kernels_of(finding));
  if (!finding.assumptions.empty()) {
    remark("Assumed: " + html_message(joined(finding.assumptions, "; ")));
  }
  if (const std::string saving = describe_saving(finding); !saving.empty())
    remark("Costs " + saving);
  for (const Fix& fix : finding.fixes) {
    remark((fix.safe ? "Fix: " : "Unsafe fix: ") + html_message(fix.title) +
           (fix.effect.empty() ? "" : " (" + html_text(fix.effect) + ")"));
  }
  for (const auto& [range, message] : finding.related) {
    remark(style.place(range) + ": " + html_message(message));
  }
  return fmt::format(R"(<div class="finding {0}"{6}><b>{0}</b> {1}: {2} )"
                     R"(<span class="faint">[{3}; {4}]</span>{5}</div>)"
                     "\n",
                     protocol::spelling(finding.severity), style.place(finding.range),
                     html_message(finding.message), html_text(finding.rule),
                     protocol::spelling(finding.evidence), remarks,
                     id.empty() ? "" : fmt::format(R"( id="{}")", id));
}

std::string render_kernel_html(const Report& report, size_t index, const HtmlStyle& style) {
  const KernelReport& kernel = report.kernels[index];
  const auto& links = report.links.measured;
  const Measured* measured = index < links.size() && links[index] ? &*links[index] : nullptr;
  const auto file = std::ranges::find(report.files, kernel.range.file, &FileSummary::file);
  const Result<Target> gpu = find_gpu(file == report.files.end() ? report.arch : file->arch);

  std::string out = fmt::format("<section class=\"kernel\">\n<h2><code>{}</code></h2>\n<p>{}</p>\n",
                                html_text(kernel.name), style.place(kernel.range));
  if (kernel.status != KernelStatus::Analyzed) {
    out += fmt::format("<div class=\"finding warning\"><b>{} analysed</b> {}</div>\n",
                       is_skipped(kernel) ? "not" : "partly",
                       html_message(kernel.reason.value_or("no reason given")));
  }
  for (const GapGroup& group : group_gaps(std::array{&kernel})) {
    if (group.is_each_reason) continue;
    out += fmt::format("<div class=\"finding hint\"><b>gap</b> {} {}</div>\n",
                       style.place(group.example->range), html_message(describe(*group.example)));
  }
  if (!is_skipped(kernel)) {
    const Prediction* longest = longest_prediction(kernel);
    out +=
        "<div class=\"tiles\">" +
        (longest ? tile("predicted on " + html_text(longest->gpu), format_duration(longest->ns)) +
                       tile("bottleneck", name_of(longest->bottleneck))
                 : tile("predicted time", "unknown")) +
        tile("score", describe_score(kernel.score)) +
        percent_tile("occupancy", kernel.score.occupancy) +
        percent_tile("coalescing", kernel.score.coalescing);
    if (measured) {
      out += tile(measured->stale ? "measured before an edit" : "measured",
                  describe_timing(*measured));
    }
    out += "</div>\n";
    if (measured && measured->against)
      out += "<p>One launch: " + html_text(describe_against(*measured->against)) + ".</p>\n";
  }
  out += findings_html(kernel, style);

  const LaunchReport* timed = measured ? measured_launch(kernel) : nullptr;
  std::optional<double> measured_ns;
  // A time from another GPU does not belong under this one's roof.
  if (timed && !measured->stale && measured->launches > 0 && !timed->predicted_as_profiled) {
    measured_ns = 1.0 * measured->total_ns / measured->launches;
  }
  HtmlStyle within = style;
  within.current_file = kernel.range.file;
  for (const LaunchReport& launch : kernel.launches) {
    out += fmt::format(
        "<details{}><summary>Launch <code>{}</code> ({})</summary>\n{}</details>\n",
        &launch == (timed ? timed : &kernel.launches.front()) ? " open" : "",
        html_text(describe_shape(launch)),
        launch.origin == LaunchOrigin::Source ? style.place(launch.range)
                                              : std::string(protocol::spelling(launch.origin)),
        launch_html(launch, gpu, &launch == timed ? measured_ns : std::nullopt, within));
  }
  return out + "</section>\n";
}

std::string_view kernel_style_sheet() { return style_sheets().front().text; }

}  // namespace warpsight
