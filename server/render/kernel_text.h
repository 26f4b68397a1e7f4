// Kernels' figures, for a terminal.
#pragma once

#include <string>

#include "server/render/style.h"
#include "server/workspace/check/report.h"

namespace warpsight {

// One row for each analysed kernel; empty if there is none.
std::string render_kernel_table(const Report& report, const TextStyle& style);

// Complexity, and each launch with its resources and roofline.
std::string render_kernel_details(const KernelReport& kernel, const TextStyle& style);

// Empty unless a kernel is part of a baby-step giant-step search.
std::string render_bsgs(const Report& report, const TextStyle& style);

// The launch that a mean time belongs to; null if there is no telling.
const LaunchReport* measured_launch(const KernelReport& kernel);

std::string in_words(std::string identifier);  // "shared_memory" as "shared memory"

std::string describe_shape(const LaunchReport& launch);      // "<<<(256, 256), 128>>>"
std::string describe_shared(const LaunchReport& launch);     // "4 KiB"
std::string describe_registers(const Registers& registers);  // "24 registers (compiled)"
std::string describe_roofline(const Roofline& roofline);

std::string describe_time(const Prediction& predicted);        // "412 µs, bound by DRAM traffic"
std::string describe_prediction(const Prediction& predicted);  // with its range, GPU and evidence
std::string describe_lines(const Prediction& predicted, const std::string& file);  // "line 12: 70%"
std::string describe_against(const AgainstPrediction& against);

// Empty unless mending the finding would save time.
std::string describe_saving(const Finding& finding);

// "50% (3 blocks an SM, limited by registers)"
std::string describe_occupancy(const Occupancy& occupancy);

// "61 C+", "55 to 92", "91 to 97 A+", or "unknown"
std::string describe_score(const Score& score);

}  // namespace warpsight
