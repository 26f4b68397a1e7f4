// A kernel's figures as inline SVG, each in a <figure> with a caption that says the same in words.
//
// Invariant: colours come only from the classes in kernel_style_sheet(), and there is no style
// attribute and no script, so a picture follows the theme under any content security policy.
// Each function returns nothing where its figures are unknown.
#pragma once

#include <optional>
#include <string>

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/report.h"

namespace warpsight {

// The 32 lanes of the access's most wasteful request, drawn onto sectors or banks.
std::string draw_lanes(const AccessReport& access);

// Three charts: against block size, registers and shared memory, the other two held as they are.
std::string draw_occupancy(const Architecture& arch, const LaunchReport& launch);

// Two bar charts: how long each limit alone would take, and each line's share of the time.
std::string draw_time(const Prediction& predicted);

// `measured_ns` is the time of one such launch.
std::string draw_roofline(const Roofline& roofline, std::optional<double> measured_ns = {});

// What the cost of an access counts: "sector", "wavefront" or "cache read".
std::string_view cost_unit(MemorySpace space);

}  // namespace warpsight
