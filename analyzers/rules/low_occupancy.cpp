#include <fmt/format.h>

#include "analyzers/gpu/occupancy.h"
#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"

namespace warpsight {
namespace {

// Below this a scheduler has at most one other warp to run while one waits.
constexpr double kSeverePercent = 12.5;
// So few blocks are a test or an example, and no multiprocessor gets two of them.
constexpr double kToyGrid = 8;

std::string cause(const KernelFacts& kernel, const std::string& limiter, int registers) {
  if (limiter == "registers") {
    return fmt::format("{}{} registers a thread",
                       kernel.registers.evidence == Evidence::Estimated ? "at least " : "",
                       registers);
  }
  if (limiter == "shared_memory")
    return format_bytes(kernel.shared_bytes()) + " of shared memory a block";
  return fmt::format("blocks of {} threads", kernel.threads());
}

}  // namespace

void check_low_occupancy(const KernelFacts& kernel, Findings& findings) {
  const ConcreteLaunch& launch = kernel.launch;
  if (!launch.block_known || (launch.grid_known && kernel.blocks() <= kToyGrid)) return;
  // With an estimate, only what holds even at the low end of its range.
  const int registers = kernel.registers.low;
  const Occupancy fit =
      occupancy(kernel.gpu.arch, {kernel.threads(), registers, kernel.shared_bytes()});
  if (fit.blocks_per_sm == 0 || fit.percent >= kernel.thresholds.occupancy) return;

  const bool by_registers = fit.limiters.front() == "registers";
  const bool guessed = by_registers && kernel.registers.evidence == Evidence::Estimated;
  const bool binds = !launch.grid_known ||
                     kernel.blocks() > fit.blocks_per_sm * kernel.gpu.product.multiprocessors;
  // Launch bounds show that the author has weighed it.
  const bool severe =
      fit.percent < kSeverePercent && binds && !guessed && !kernel.program.max_threads;
  Finding finding = finding_at_launch(
      kernel, severe ? Severity::Warning : Severity::Hint,
      {fmt::format("occupancy is {}{}% on {}: with {}, a multiprocessor holds {}",
                   guessed ? "at most " : "", format_number(fit.percent), arch_name(kernel.gpu),
                   cause(kernel, fit.limiters.front(), registers),
                   format_count(fit.blocks_per_sm, "block")),
       guessed ? "nvcc's own count of registers would settle it"
               : fit.cliff.value_or("another block size would fit more warps")});
  finding.evidence = by_registers ? kernel.registers.evidence : Evidence::Exact;
  findings.push_back(std::move(finding));
}

}  // namespace warpsight
