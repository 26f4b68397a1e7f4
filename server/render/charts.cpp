#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>

#include "analyzers/gpu/occupancy.h"
#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/pictures.h"
#include "server/render/svg.h"

namespace warpsight {
namespace {

constexpr double kNarrowWidth = 226;  // fits the narrowest panel

// A pair of axes. Points are given in their units, from `low` to `high`.
struct Plot {
  SvgPoint size;
  SvgPoint low;
  SvgPoint high;
  Svg svg;

  SvgPoint at(double x, double y) const {
    constexpr double kLeft = 42;
    constexpr double kRight = 16;
    constexpr double kTop = 10;
    constexpr double kBottom = 20;
    return {kLeft + (x - low.x) / (high.x - low.x) * (size.x - kLeft - kRight),
            kTop + (high.y - y) / (high.y - low.y) * (size.y - kTop - kBottom)};
  }

  void mark_x(double x, std::string_view text) {
    svg.line("grid", {at(x, low.y), at(x, high.y)});
    svg.label("middle", {at(x, low.y).x, at(x, low.y).y + 15}, text);
  }

  void mark_y(double y, std::string_view text) {
    svg.line("grid", {at(low.x, y), at(high.x, y)});
    svg.label("end", {at(low.x, y).x - 6, at(low.x, y).y + 4}, text);
  }
};

struct Sweep {
  int64_t step = 1;
  int64_t last = 0;
  int64_t mark = 0;  // between the labels
  int64_t mark_unit = 1;
  int64_t current = 0;
  std::function<BlockResources(int64_t)> block;
  std::string caption;
};

std::string draw_sweep(const Architecture& arch, const Sweep& sweep) {
  Plot plot{{kNarrowWidth, 132}, {0, 0}, {static_cast<double>(sweep.last), 100}};
  for (const int percent : {0, 50, 100}) plot.mark_y(percent, fmt::format("{}%", percent));
  for (int64_t x = 0; x <= sweep.last; x += sweep.mark) {
    plot.mark_x(x, std::to_string(x / sweep.mark_unit));
  }
  // Resources are given out in whole steps, so a value holds for all of the step that it ends.
  const auto percent_at = [&](int64_t x) { return occupancy(arch, sweep.block(x)).percent; };
  std::vector<SvgPoint> curve;
  for (int64_t from = 0; from < sweep.last; from += sweep.step) {
    const int64_t to = std::min(from + sweep.step, sweep.last);
    const SvgPoint end = plot.at(to, percent_at(to));
    if (!curve.empty() && curve.back().y == end.y) {
      curve.back() = end;
    } else {
      curve.insert(curve.end(), {{plot.at(from, 0).x, end.y}, end});
    }
  }
  plot.svg.line("curve", curve);
  plot.svg.dot("here", plot.at(std::min(sweep.current, sweep.last), percent_at(sweep.current)));
  return plot.svg.figure(plot.size, sweep.caption);
}

// Where the source leaves the block's size open, the occupancy tells which was assumed.
int64_t threads_of(const Architecture& arch, const LaunchReport& launch) {
  int64_t threads = 1;
  for (const Size& size : launch.block) {
    const auto* number = std::get_if<int64_t>(&size);
    threads *= number ? std::clamp<int64_t>(*number, 0, 1 << 20) : 0;
  }
  const Occupancy& known = *launch.occupancy;
  if (threads > 0 || known.blocks_per_sm == 0) return threads;
  return kWarpSize *
         std::llround(known.percent / 100 * arch.max_warps_per_sm / known.blocks_per_sm);
}

// A size that is not known is spelled "STATIC + DYNAMIC", or "DYNAMIC".
int64_t counted_shared_bytes(const Size& size) {
  if (const auto* bytes = std::get_if<int64_t>(&size)) return *bytes;
  char* rest = nullptr;
  const int64_t fixed = std::strtoll(std::get<std::string>(size).c_str(), &rest, 10);
  return std::string_view(rest).starts_with(" + ") ? fixed : 0;
}

std::string power_of_ten(int exponent) {
  return exponent >= 3 ? fmt::format("{:g}k", std::pow(10, exponent - 3))
                       : fmt::format("{:g}", std::pow(10, exponent));
}

}  // namespace

std::string draw_occupancy(const Architecture& arch, const LaunchReport& launch) {
  if (!launch.occupancy) return "";
  const int64_t threads = threads_of(arch, launch);
  const int registers = launch.registers.value;
  const int64_t shared = counted_shared_bytes(launch.shared_bytes);
  if (threads <= 0) return "";
  constexpr int64_t kKiB = 1024;
  const int64_t most_shared = arch.max_shared_bytes_per_block();
  const Sweep sweeps[] = {
      {kWarpSize, kMaxThreadsPerBlock, 256, 1, threads,
       [&](int64_t x) { return BlockResources{x, registers, shared}; },
       fmt::format("Occupancy by block size; now {}", threads)},
      {8, kMaxRegistersPerThread + 1, 64, 1, registers,
       [&](int64_t x) { return BlockResources{threads, static_cast<int>(x), shared}; },
       fmt::format("By registers a thread; now {}", registers)},
      {arch.shared_allocation_bytes, most_shared, (most_shared > 128 * kKiB ? 64 : 32) * kKiB, kKiB,
       shared, [&](int64_t x) { return BlockResources{threads, registers, x}; },
       fmt::format("By shared KiB a block; now {}", format_number(1.0 * shared / kKiB))}};
  std::string out = "<div class=\"charts\">";
  for (const Sweep& sweep : sweeps) out += draw_sweep(arch, sweep);
  return out + "</div>\n";
}

std::string draw_roofline(const Roofline& roofline, std::optional<double> measured_ns) {
  if (roofline.intensity.value_or(0) <= 0 || roofline.peak_bytes_per_ns <= 0 ||
      roofline.peak_operations_per_ns <= 0 || roofline.floor_ns <= 0) {
    return "";
  }
  // Both axes are in powers of ten.
  const auto rate = [&](double ns) { return std::log10(std::max(roofline.operations / ns, 1e-9)); };
  const double bandwidth = std::log10(roofline.peak_bytes_per_ns);
  const double peak = std::log10(roofline.peak_operations_per_ns);
  const double ridge = peak - bandwidth;
  const double x = std::log10(*roofline.intensity);
  const double best = rate(roofline.floor_ns);
  const bool is_measured = measured_ns.value_or(0) > 0;
  const double measured = is_measured ? rate(*measured_ns) : best;
  const double left = std::floor(std::min(x, ridge) - 1);
  const double right = std::ceil(std::max(x, ridge) + 0.8);
  const std::string caption = fmt::format(
      "Roofline of {}: GFLOP/s against operations a byte. This kernel has "
      "{:.3g} ({}).",
      roofline.gpu, *roofline.intensity, protocol::spelling(roofline.evidence));
  const auto image = [&](double width, std::string_view fits) {
    Plot plot{{width, 200},
              {left, std::floor(std::min({left + bandwidth, best, measured}))},
              {right, std::ceil(std::max({peak, best, measured}) + 0.2)}};
    for (int at = plot.low.x; at <= plot.high.x; ++at) plot.mark_x(at, power_of_ten(at));
    for (int at = plot.low.y; at <= plot.high.y; ++at) plot.mark_y(at, power_of_ten(at));
    plot.svg.line("curve",
                  {plot.at(left, left + bandwidth), plot.at(ridge, peak), plot.at(right, peak)});
    const auto point = [&](std::string_view kind, double y, double drop, const std::string& text) {
      const SvgPoint centre = plot.at(x, y);
      const bool on_left = x < (left + right) / 2;
      plot.svg.dot(kind, centre);
      plot.svg.label(on_left ? "start strong" : "end strong",
                     {centre.x + (on_left ? 9 : -9), centre.y + drop}, text);
    };
    point("here", best, is_measured ? -8 : 16, "at best " + format_duration(roofline.floor_ns));
    if (is_measured) point("measured", measured, 16, "measured " + format_duration(*measured_ns));
    return plot.svg.image(plot.size, caption, fits);
  };
  return figure_of(image(480, "roomy") + image(kNarrowWidth, "narrow"), caption);
}

}  // namespace warpsight
