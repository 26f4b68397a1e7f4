// Keeps a fix only if analysing the changed text shows its finding gone and nothing else worse.
#pragma once

#include "server/worker/kernel_analysis.h"

namespace warpsight {

using Reanalyze = std::function<FileReport(const Job& changed, const Wanted& wanted)>;

// The kernels whose results verify_fixes() is likely to compare. It takes their runnables out of
// the report, and makes any that are not there.
std::vector<std::string> kernels_to_compare(const Job& job, const FileReport& report);

// Leaves each finding the one of its candidates that mends the most, with the counts before and
// after. Each try parses the file again, so only the first few warnings and errors of a file get
// one.
void verify_fixes(const Job& job, JobFiles& files, FileReport& report, const Reanalyze& reanalyze);

}  // namespace warpsight
