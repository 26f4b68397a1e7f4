// A kernel or a launch in one line, as a lens or a tree shows it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "server/workspace/check/report.h"

namespace warpsight {

// Null if no profile measured report.kernels[index].
const Measured* measured_of(const Report& report, size_t index);

std::string reason_of(const KernelReport& kernel);

// "1.42 ms, 59% of GPU time": the sum over these kernels. Empty if none was measured.
std::string summarize_time(const Report& report, std::span<const size_t> kernels);

// Of several kernels, such as a template's instantiations, the worst figures.
std::string summarize_kernels(const Report& report, std::span<const size_t> kernels);

// The same of their launches at `place`.
std::string summarize_launches(const Report& report, std::span<const size_t> kernels,
                               const SourceRange& place);

}  // namespace warpsight
