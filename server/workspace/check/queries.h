// Looking things up in a report.
#pragma once

#include "analyzers/model/result.h"
#include "server/workspace/check/report.h"

namespace warpsight {

// Those that `name` may mean, worst first. Fails, listing the kernels, if there is none.
[[nodiscard]] Result<std::vector<const KernelReport*>> kernels_named(const Report& report,
                                                                     const std::string& name);

// The order of every view that ranks kernels; the least is the worst. Those with errors come first.
// Then measured time decides, then warnings, then not being analysed, and then the score.
// Instantiations that others stand for come last.
using Rank = std::tuple<bool, bool, int64_t, Severity, bool, std::optional<int>>;
Rank rank_of(const Report& report, const KernelReport& kernel);
std::vector<const KernelReport*> worst_first(const Report& report);

// Null if no profile has it.
const Measured* measured_of(const Report& report, const KernelReport& kernel);

std::optional<Dim3> known_size(const std::array<Size, 3>& size);

bool concerns(const Finding& finding, const KernelReport& kernel);

}  // namespace warpsight
