#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "server/render/pictures.h"
#include "server/render/style.h"
#include "server/render/svg.h"

namespace warpsight {
namespace {

constexpr size_t kMostBars = 6;
constexpr double kRow = 20;
constexpr double kNames = 130;
constexpr double kLongest = 140;
constexpr double kValues = 64;
constexpr int kNameWidth = 16;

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
    const double length = std::max(kLongest * std::min(bar.share, 1.0), 1.0);
    svg.label("end", {kNames - 6, top + 14}, bar.name);
    svg.box(top == 0 ? "here" : "lane", {kNames, top + 3}, {length, kRow - 6});
    svg.label("strong", {kNames + length + 6, top + 14}, bar.value);
    top += kRow;
  }
  return svg.figure({kNames + kLongest + kValues, top}, caption);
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
