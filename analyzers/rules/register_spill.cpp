#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {
namespace {

// Stored and loaded, a thread. ptxas often spills a few words on purpose, outside the loops.
constexpr int64_t kNotableSpillBytes = 64;

}  // namespace

void check_register_spill(const KernelFacts& kernel, Findings& findings) {
  const int64_t stores = kernel.compiled.spill_store_bytes.value_or(0);
  const int64_t loads = kernel.compiled.spill_load_bytes.value_or(0);
  if (stores + loads == 0) return;
  findings.push_back(
      {.severity = stores + loads >= kNotableSpillBytes ? Severity::Warning : Severity::Hint,
       .range = kernel.range,
       .message =
           fmt::format("at {} registers a thread, ptxas spills with {} of stores and {} of loads",
                       kernel.registers.value, format_bytes(stores), format_bytes(loads)),
       .evidence = Evidence::Compiled,
       .remedy = kernel.registers.value < kMaxRegistersPerThread
                     ? "relax __launch_bounds__ or -maxrregcount, or keep fewer values live"
                     : "keep fewer values live, as by unrolling less"});
}

}  // namespace warpsight
