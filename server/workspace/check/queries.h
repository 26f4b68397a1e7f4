// Looking things up in a report.
#pragma once

#include "analyzers/model/result.h"
#include "server/workspace/check/report.h"

namespace warpsight {

// Those that `name` may mean, worst first. Fails, listing the kernels, if there is none.
[[nodiscard]] Result<std::vector<const KernelReport*>> kernels_named(const Report& report,
                                                                     const std::string& name);

// Errors, then warnings, then those not analysed; within each, by measured time and by score.
std::vector<const KernelReport*> worst_first(const Report& report);

// Null if no profile has it.
const Measured* measured_of(const Report& report, const KernelReport& kernel);

std::optional<Dim3> known_size(const std::array<Size, 3>& size);

bool concerns(const GroupedFinding& finding, const KernelReport& kernel);

}  // namespace warpsight
