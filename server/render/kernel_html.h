// One kernel as HTML, for the editor's panel and the HTML report. It has no script and no style
// attribute, and all text from sources and profiles is escaped.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/workspace/check/report.h"

namespace warpsight {

struct HtmlStyle {
  std::string base_folder;
  // The address that a place links to, unescaped. Without one, or if it is empty, places are text.
  std::function<std::string(const SourceRange&)> link;
  std::string current_file;  // a place in it is just "line 9"
  // The kernels that have a finding, as HTML. Without it, findings do not name them.
  std::function<std::string(const Finding&)> kernels_of;

  std::string place(const SourceRange& range) const;  // "flip.cu:9", as HTML
};

// A <section class="kernel"> for report.kernels[index].
std::string render_kernel_html(const Report& report, size_t index, const HtmlStyle& style);

// "32 sectors, ideal 4": the mean of a request, for an access that runs and whose cost is known.
std::string render_cost_html(const AccessReport& access);

// The severity, the message and the rule; then assumptions, fixes and related places.
std::string render_finding_html(const Finding& finding, const HtmlStyle& style,
                                std::string_view id = {});

// Follows VS Code's theme in a web view, and the system's light or dark scheme in a browser.
std::string_view kernel_style_sheet();

}  // namespace warpsight
