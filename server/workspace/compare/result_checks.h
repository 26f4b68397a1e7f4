// Runs the kernels that two versions have in common, to see whether they still compute the same.
#pragma once

#include "server/workspace/check/subject.h"
#include "server/workspace/compare/comparison.h"

namespace warpsight {

// Fills the `results` of each pair that has both sides. With `only_changed`, a kernel that is the
// same in both is not run, and gets none.
[[nodiscard]] std::optional<Error> check_results(std::span<KernelComparison> pairs,
                                                 const RunnableSource& before,
                                                 const RunnableSource& after,
                                                 const ResultOptions& options, bool only_changed);

// The gravest of them.
Results overall_results(std::span<const KernelComparison> pairs);

// From PARAMETER=FILE, as --buffer takes it. `locate` turns a file's name into its path.
[[nodiscard]] Result<GivenBuffers> read_buffers(
    std::span<const std::string> texts,
    const std::function<std::string(const std::string&)>& locate = {});

[[nodiscard]] Result<std::map<std::string, std::string>> files_by_parameter(
    std::span<const std::string> texts);

}  // namespace warpsight
