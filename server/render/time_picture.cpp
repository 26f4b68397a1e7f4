#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "server/render/pictures.h"
#include "server/render/style.h"
#include "server/render/svg.h"

namespace warpsight {
namespace {

constexpr size_t kMostBars = 6;
constexpr double kRow = 26;
constexpr double kWidth = 220;  // fits the narrowest panel
constexpr int kNameWidth = 20;

struct Bar {
  std::string name;
  double share = 0;
  std::string value;
};

std::string draw_bars(std::vector<Bar> bars, std::string_view caption) {
  if (bars.empty()) return "";
  bars.resize(std::min(bars.size(), kMostBars));
  Svg svg;
  double top = 0;
  for (const Bar& bar : bars) {
    svg.label("start", {0, top + 11}, bar.name);
    svg.label("end strong", {kWidth, top + 11}, bar.value);
    svg.box(top == 0 ? "here" : "lane", {0, top + 15},
            {std::max(kWidth * std::min(bar.share, 1.0), 1.0), 7});
    top += kRow;
  }
  return svg.figure({kWidth, top}, caption);
}

}  // namespace

std::string draw_time(const Prediction& predicted) {
  std::vector<Bar> limits;
  limits.reserve(predicted.limits.size());
  for (const auto& [bottleneck, ns] : predicted.limits)
    limits.push_back({std::string(name_of(bottleneck)), ns / predicted.ns, format_duration(ns)});
  std::vector<Bar> lines;
  lines.reserve(predicted.lines.size());
  for (const auto& [file, line, share] : predicted.lines) {
    lines.push_back(
        {fmt::format("{}:{}", shortened(printable(file.substr(file.rfind('/') + 1)), kNameWidth),
                     line),
         share, fmt::format("{:.0f}%", 100 * share)});
  }
  return "<div class=\"charts\">" + draw_bars(limits, "What each limit alone would take") +
         draw_bars(lines, "Each line's share of the time") + "</div>\n";
}

}  // namespace warpsight
