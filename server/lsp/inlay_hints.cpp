#include "server/lsp/inlay_hints.h"

#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/lsp/access_sites.h"
#include "server/render/pictures.h"

namespace warpsight {

namespace lsp = protocol::lsp;

std::vector<lsp::InlayHint> inlay_hints_for(const DocumentView& view, const lsp::Range& range) {
  constexpr double kCostly = 1.9;
  const Report& report = view.result.report;
  std::vector<lsp::InlayHint> hints;
  for (const auto& [site, uses] : access_sites(report, view.path)) {
    const AccessUse& worst = uses.front();
    const AccessReport& access = *worst.access;
    if (worst.excess() < kCostly) continue;
    // The hardware has the last word.
    const AccessCounters* counted = counters_of(report, worst, site);
    if (counted && counted->cost <= counted->ideal) continue;
    const lsp::Range place = view.locate(site).range;
    if (!overlap(place, range)) continue;

    const auto each = [&](int64_t total) { return format_number(1.0 * total / access.requests); };
    const std::string_view unit = cost_unit(access.space);
    const Evidence evidence = counted ? Evidence::Measured : access.evidence;
    hints.push_back({place.end,
                     fmt::format("{}× {}s{}", format_number(worst.excess()), unit,
                                 evidence == Evidence::Assumed ? "?" : ""),
                     fmt::format("{} {}s a request, where {} would do ({})", each(*access.cost),
                                 unit, each(*access.ideal), protocol::spelling(evidence))});
  }
  return hints;
}

}  // namespace warpsight
