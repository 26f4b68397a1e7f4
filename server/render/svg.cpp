#include "server/render/svg.h"

#include <fmt/core.h>

#include "server/render/escape.h"

namespace warpsight {

void Svg::box(std::string_view kind, SvgPoint corner, SvgPoint size, std::string_view tooltip) {
  shapes_ += fmt::format(R"(<rect class="{}" x="{:.4g}" y="{:.4g}" width="{:.4g}" height="{:.4g}")",
                         kind, corner.x, corner.y, size.x, size.y);
  shapes_ += tooltip.empty() ? "/>" : "><title>" + html_text(tooltip) + "</title></rect>";
}

void Svg::line(std::string_view kind, const std::vector<SvgPoint>& points) {
  shapes_ += fmt::format(R"(<polyline class="{}" points=")", kind);
  for (const auto& [x, y] : points) shapes_ += fmt::format("{:.4g},{:.4g} ", x, y);
  shapes_ += "\"/>";
}

void Svg::dot(std::string_view kind, SvgPoint centre) {
  shapes_ += fmt::format(R"(<circle class="{}" cx="{:.4g}" cy="{:.4g}" r="4.5"/>)", kind, centre.x,
                         centre.y);
}

void Svg::label(std::string_view kind, SvgPoint baseline, std::string_view text) {
  shapes_ += fmt::format(R"(<text class="{}" x="{:.4g}" y="{:.4g}">{}</text>)", kind, baseline.x,
                         baseline.y, html_text(text));
}

std::string Svg::image(SvgPoint size, std::string_view caption, std::string_view kind) const {
  return fmt::format(R"(<svg class="{4}" role="img" aria-label="{2}" width="{0}" height="{1}" )"
                     R"(viewBox="0 0 {0} {1}">{3}</svg>)",
                     size.x, size.y, html_text(caption), shapes_, kind);
}

std::string Svg::figure(SvgPoint size, std::string_view caption) const {
  return figure_of(image(size, caption), caption);
}

std::string figure_of(const std::string& images, std::string_view caption) {
  return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", images,
                     html_text(caption));
}

}  // namespace warpsight
