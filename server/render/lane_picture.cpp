#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/model/units.h"
#include "server/render/pictures.h"
#include "server/render/svg.h"

namespace warpsight {
namespace {

constexpr double kLeft = 54;  // room for the rows' names
constexpr double kPitch = 18;
constexpr double kWidth = kLeft + kWarpSize * kPitch;
constexpr double kCell = kPitch - 2;
constexpr double kTargetTop = 64;

bool has_lane(LaneMask lanes, int lane) { return (lanes >> lane & 1) != 0; }

double column(int64_t index) { return kLeft + static_cast<double>(index) * kPitch; }

// Draws everything twice: with the lanes in a row, and with them in a column for a narrow view.
class Canvas {
 public:
  void box(std::string_view kind, SvgPoint corner, SvgPoint size, std::string_view tooltip = {}) {
    row_.box(kind, corner, size, tooltip);
    column_.box(kind, turned(corner), {size.y, size.x});
  }

  void line(std::string_view kind, SvgPoint from, SvgPoint to) {
    row_.line(kind, {from, to});
    column_.line(kind, {turned(from), turned(to)});
  }

  void number(SvgPoint centre, int number) {
    constexpr double kToBaseline = 3.5;
    row_.label("tiny", {centre.x, centre.y + kToBaseline}, std::to_string(number));
    column_.label("tiny", {centre.y, turned(centre).y + kToBaseline}, std::to_string(number));
  }

  // Of the row that starts at `top`. In a column, one that is `crowded` lies to its right.
  void name(double top, std::string_view text, bool crowded = false) {
    row_.label("start", {0, top + 12}, text);
    column_.label("start", {crowded ? top + 1.5 * kPitch : top, kHeading - 6}, text);
  }

  std::string figure(double height, std::string_view caption) const {
    return figure_of(
        row_.image({kWidth, height}, caption, "roomy") +
            column_.image({std::max(height, 140.0), kWidth - kLeft + kHeading}, caption, "narrow"),
        caption);
  }

 private:
  static constexpr double kHeading = 18;

  static SvgPoint turned(SvgPoint point) { return {point.y, point.x - kLeft + kHeading}; }

  Svg row_;
  Svg column_;
};

void draw_numbered_cell(Canvas& svg, std::string_view kind, int index, double top,
                        std::string_view tooltip = {}) {
  svg.box(kind, {column(index), top}, {kCell, kCell}, tooltip);
  svg.number({column(index) + kCell / 2, top + kCell / 2}, index);
}

void draw_lane_row(Canvas& svg, const LanePattern& pattern, LaneMask shown,
                   std::string_view target) {
  svg.name(1, "lanes");
  svg.name(kTargetTop, target);
  for (int lane = 0; lane < kWarpSize; ++lane) {
    draw_numbered_cell(svg, has_lane(shown, lane) ? "lane" : "idle", lane, 1,
                       has_lane(pattern.active, lane)
                           ? fmt::format("lane {}: byte {}", lane, pattern.offsets[lane])
                           : fmt::format("lane {} takes no part", lane));
  }
}

void draw_wire(Canvas& svg, int lane, double target_x, bool wasteful) {
  svg.line(wasteful ? "wire bad" : "wire good", {column(lane) + kCell / 2, 1 + kCell},
           {target_x, kTargetTop});
}

std::string cost_caption(const AccessReport& access) {
  const LanePattern& pattern = *access.lanes;
  const std::string cost = format_count(pattern.cost, cost_unit(access.space));
  return pattern.cost > pattern.ideal
             ? fmt::format("The worst request takes {} where {} would do.", cost, pattern.ideal)
             : fmt::format("A request takes {}, the least possible.", cost);
}

// Constant memory has no sectors: there, each distinct address is fetched alone.
std::string draw_sectors(const AccessReport& access) {
  const LanePattern& pattern = *access.lanes;
  const bool constant = access.space == MemorySpace::Constant;
  const int64_t unit = constant ? access.bytes : kSectorBytes;
  const bool wasteful = pattern.cost > pattern.ideal;
  struct Sector {
    std::set<std::pair<int64_t, int64_t>> used;  // from, to
    double x = 0;
  };
  std::map<int64_t, Sector> sectors;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(pattern.active, lane)) continue;
    const int64_t start = pattern.offsets[lane];
    for (int64_t at = start / unit; at * unit < start + access.bytes; ++at) {
      sectors[at].used.emplace(std::max(start - at * unit, int64_t{0}),
                               std::min(start + access.bytes - at * unit, unit));
    }
  }

  // Sectors that are not neighbours stand apart, by a fixed gap however far it really is.
  constexpr double kGap = 0.3;
  double slots = 0;
  int64_t next = sectors.begin()->first;
  for (auto& [index, sector] : sectors) {
    sector.x = slots + (index == next ? 0 : kGap);
    slots = sector.x + 1;
    next = index + 1;
  }
  const double width = (kWidth - kLeft - 2) / std::max(slots, 4.0);
  const double byte_width = width / static_cast<double>(unit);
  const double left = kLeft + (kWidth - kLeft - 2 - slots * width) / 2;

  Canvas svg;
  draw_lane_row(svg, pattern, pattern.active, constant ? "reads" : "sectors");
  for (auto& [index, sector] : sectors) {
    sector.x = left + sector.x * width;
    svg.box(wasteful ? "waste" : "idle", {sector.x, kTargetTop}, {width, kCell});
    for (const auto& [from, to] : sector.used) {
      svg.box("used", {sector.x + from * byte_width, kTargetTop},
              {(to - from) * byte_width, kCell});
    }
    svg.box("frame", {sector.x, kTargetTop}, {width, kCell},
            fmt::format("bytes {} to {}", index * unit, (index + 1) * unit - 1));
  }
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(pattern.active, lane)) continue;
    const int64_t start = pattern.offsets[lane];
    const double middle = std::min<double>(start % unit + access.bytes / 2.0, unit);
    draw_wire(svg, lane, sectors[start / unit].x + middle * byte_width, wasteful);
  }
  const bool explain = wasteful && !constant;
  return svg.figure(kTargetTop + kCell + 2,
                    cost_caption(access) + (explain ? " Only the solid bytes are used." : ""));
}

// The lanes of a wide access take turns, and only those of one turn can conflict.
LaneMask worst_phase(const AccessReport& access) {
  const LanePattern& pattern = *access.lanes;
  Lanes addresses;
  std::ranges::copy(pattern.offsets, addresses.begin());
  const bool paired =
      bank_cost(addresses, pattern.active, access.bytes, false).ideal != pattern.ideal;
  const int lanes = std::min(
      kWarpSize, (paired ? 2 : 1) * kBanks * kBankBytes / std::clamp(access.bytes, kBankBytes, 16));
  std::vector<LaneMask> phases;
  for (int first = 0; first < kWarpSize; first += lanes) {
    const LaneMask phase = pattern.active & (~LaneMask{0} >> (kWarpSize - lanes) << first);
    if (phase != 0) phases.push_back(phase);
  }
  return std::ranges::max(phases, {}, [&](LaneMask phase) {
    return bank_cost(addresses, phase, access.bytes, paired).cost;
  });
}

std::string draw_banks(const AccessReport& access) {
  const LanePattern& pattern = *access.lanes;
  const LaneMask phase = worst_phase(access);
  std::array<std::set<int64_t>, kBanks> words;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(phase, lane)) continue;
    const int64_t start = pattern.offsets[lane];
    for (int64_t word = start / kBankBytes; word * kBankBytes < start + access.bytes; ++word) {
      words[word % kBanks].insert(word);
    }
  }

  Canvas svg;
  draw_lane_row(svg, pattern, phase, "banks");
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(phase, lane)) continue;
    const int64_t bank = pattern.offsets[lane] / kBankBytes % kBanks;
    draw_wire(svg, lane, column(bank) + kCell / 2, words[bank].size() > 1);
  }
  const auto deepest = std::ssize(std::ranges::max(words, {}, &std::set<int64_t>::size));
  const double step = deepest > 8 ? 3 : 8;
  const double stack_top = kTargetTop + kCell + 4;
  svg.name(stack_top - 4, "words", true);
  for (int bank = 0; bank < kBanks; ++bank) {
    const auto depth = std::ssize(words[bank]);
    draw_numbered_cell(svg, depth > 1 ? "waste" : "idle", bank, kTargetTop,
                       fmt::format("bank {}: {}", bank, format_count(depth, "word")));
    for (int turn = 0; turn < depth; ++turn) {
      svg.box(turn == 0 ? "used" : "queued", {column(bank), stack_top + turn * step},
              {kCell, step - 1});
    }
  }
  std::string caption = cost_caption(access);
  if (deepest > 1) caption += fmt::format(" Up to {} words queue in one bank.", deepest);
  if (phase != pattern.active) {
    caption += fmt::format(" Wide accesses go in phases; this is the worst, lanes {} to {}.",
                           std::countr_zero(phase), std::bit_width(phase) - 1);
  }
  return svg.figure(stack_top + std::max(deepest * step, 10.0) + 2, caption);
}

}  // namespace

std::string draw_lanes(const AccessReport& access) {
  // A report may come from a file, so nothing in it is taken on trust.
  constexpr int64_t kMaxOffset = int64_t{1} << 62;
  const auto is_wild = [](int64_t offset) { return offset < 0 || offset > kMaxOffset; };
  if (!access.lanes || access.lanes->active == 0 || access.bytes < 1 ||
      access.bytes > kSectorBytes || std::ranges::any_of(access.lanes->offsets, is_wild)) {
    return "";
  }
  return access.space == MemorySpace::Shared ? draw_banks(access) : draw_sectors(access);
}

std::string_view cost_unit(MemorySpace space) {
  if (space == MemorySpace::Shared) return "wavefront";
  return space == MemorySpace::Constant ? "cache read" : "sector";
}

}  // namespace warpsight
