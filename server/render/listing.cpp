#include "server/render/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/spelling.h"
#include "server/render/escape.h"
#include "server/render/style.h"

namespace warpsight {
namespace {

constexpr int kWholeFileLines = 300;
constexpr int kMargin = 3;

// html_text alone would turn a tab into one space, and spoil the indentation.
std::string code_html(std::string_view code) {
  std::string spaced;
  for (const char c : code) spaced.append(c == '\t' ? 4 : 1, c == '\t' ? ' ' : c);
  return html_text(spaced);
}

std::string marked_line(std::string_view text, const Finding& finding) {
  const SourceRange& range = finding.range;
  const auto at = [&](int column) {
    return std::min<size_t>(std::max(column, 1) - 1, text.size());
  };
  const size_t start = at(range.column);
  const size_t end =
      range.end_line > range.line ? text.size() : std::max(start, at(range.end_column));
  return fmt::format(R"({}<mark class="{}">{}</mark>{})", code_html(text.substr(0, start)),
                     protocol::spelling(finding.severity),
                     code_html(text.substr(start, end - start)), code_html(text.substr(end)));
}

double waste_of(const AccessReport& access) { return 1.0 * *access.cost / *access.ideal; }

}  // namespace

Listings::File& Listings::show(const SourceRange& range, int margin) {
  File& file = files_.try_emplace(range.file, File{files_.size() + 1}).first->second;
  for (int line = range.line - margin; line <= std::max(range.line, range.end_line) + margin;
       ++line) {
    file.lines.insert(line);
  }
  return file;
}

void Listings::add(const Finding& finding) {
  show(finding.range, kMargin).findings[finding.range.line].push_back(&finding);
  for (const RelatedLocation& related : finding.related) show(related.range, 1);
}

void Listings::add(const KernelReport& kernel, const std::string& address) {
  show(kernel.range, 0).kernels.try_emplace(kernel.range.line, address);
  if (kernel.definition.line > 0) show(kernel.definition, 0);
  for (const LaunchReport& launch : kernel.launches) {
    show(launch.range, 1);
    for (const AccessReport& access : launch.accesses) {
      if (!access.cost || access.ideal.value_or(0) <= 0 || access.requests <= 0) continue;
      const AccessReport*& worst = show(access.range, 1).accesses[access.range.line];
      if (!worst || waste_of(access) > waste_of(*worst)) worst = &access;
    }
  }
}

std::string Listings::link_to(const SourceRange& range) const {
  const auto file = files_.find(range.file);
  if (file == files_.end() || !file->second.lines.contains(range.line)) return "";
  return fmt::format("#f{}-{}", file->second.number, range.line);
}

std::string Listings::render_line(const File& file, const SourceText& source, int line,
                                  const HtmlStyle& style) {
  std::string code = code_html(source.line(line));
  std::string below;
  if (const auto found = file.findings.find(line); found != file.findings.end()) {
    code = marked_line(source.line(line), *found->second.front());
    for (const Finding* finding : found->second) below += render_finding_html(*finding, style);
  }
  std::string cost;
  if (const auto found = file.accesses.find(line); found != file.accesses.end()) {
    cost = "<em class=\"faint\">" + render_cost_html(*found->second) + "</em>";
  }
  if (const auto found = file.kernels.find(line); found != file.kernels.end())
    cost += fmt::format("<em><a href=\"{}\">its figures</a></em>", found->second);
  return fmt::format(
      "<div class=\"line\" id=\"f{0}-{1}\"><span>{1}</span><code>{2}</code>{3}</div>\n{4}",
      file.number, line, code, cost, below);
}

std::string Listings::render(Sources& sources, const HtmlStyle& style) const {
  std::string out;
  for (const auto& [path, file] : files_) {
    const SourceText& source = sources[path];
    const int last = source.line_count() - source.line(source.line_count()).empty();
    std::string lines;
    bool skipping = false;
    for (int line = 1; line <= last; ++line) {
      const bool shown = last <= kWholeFileLines || file.lines.contains(line);
      if (shown) lines += render_line(file, source, line, style);
      if (!shown && !skipping) lines += "<div class=\"line\"><span>⋯</span></div>\n";
      skipping = !shown;
    }
    if (lines.empty()) continue;
    out +=
        fmt::format("<details{}><summary>{}</summary><div class=\"listing\">\n{}</div></details>\n",
                    file.findings.empty() ? "" : " open",
                    html_text(display_path(path, style.base_folder)), lines);
  }
  return out;
}

}  // namespace warpsight
