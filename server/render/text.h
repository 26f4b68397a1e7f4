// A report as a compiler would print it.
#pragma once

#include <span>
#include <string>

#include "server/render/style.h"
#include "server/workspace/check/report.h"
#include "server/workspace/run/kernel_run.h"
#include "server/workspace/sources/fixes.h"
#include "server/workspace/sources/source_text.h"

namespace warpsight {

// Its last line is describe_coverage(). `remarks` stand above the totals, a line each.
std::string render_text(const Report& report, Sources& sources, const TextStyle& style,
                        const std::vector<std::string>& remarks = {});

// What the kernel printed comes first.
std::string render_run_text(const KernelRun& run, Sources& sources, const TextStyle& style);

std::string render_applied_fixes(std::span<const AppliedFix> fixes, const TextStyle& style);

// "12 kernels analysed, 1 not analysed"
std::string describe_coverage(const Report& report);

}  // namespace warpsight
