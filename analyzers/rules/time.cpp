#include "analyzers/rules/time.h"

#include "analyzers/gpu/occupancy.h"

namespace warpsight {
namespace {

// Each saving is a prediction of its own.
constexpr int kMostPredictedSavings = 16;

bool is_at(const KernelFacts& kernel, size_t access, const Finding& finding) {
  return kernel.program.sites[kernel.program.accesses[access].site].range == finding.range;
}

// The time if the accesses at a finding cost their ideal, or nothing at all.
double with_mended_accesses(const KernelFacts& kernel, const Situation& at, const Finding& finding,
                            bool removed) {
  LaunchFacts run = at.run;
  for (size_t i = 0; i < run.accesses.size(); ++i) {
    AccessCounts& counts = run.accesses[i].counts;
    if (removed ? run.accesses[i].space != MemorySpace::Local : !is_at(kernel, i, finding))
      continue;
    if (removed) counts = {};
    counts.cost = counts.ideal;
    counts.passes = std::min(counts.passes, std::max(counts.costed, counts.ideal / 4));
    counts.fresh_bytes = std::min(counts.fresh_bytes, counts.ideal * 32);
    counts.far_bytes = counts.colliding = 0;
  }
  return predict_ns({at.schedule, run, at.gpu, at.calibration, at.resident_blocks, at.shared_bytes,
                     at.spilled_words});
}

std::optional<double> mended_ns(const KernelFacts& kernel, Situation at, const Finding& finding) {
  const std::string& rule = finding.rule;
  if (rule == "uncoalesced-access" || rule == "bank-conflict" || rule == "atomic-contention" ||
      rule == "local-memory") {
    return with_mended_accesses(kernel, at, finding, rule == "local-memory");
  }
  if (rule == "double-precision") return predict_ns(at, {.without_fp64 = true});
  if (rule == "register-spill") {
    at.spilled_words = 0;
  } else if (rule == "low-occupancy") {
    at.resident_blocks = std::max(
        at.resident_blocks, at.gpu.arch.max_warps_per_sm / static_cast<int>(at.warps_a_block()));
  } else {
    return std::nullopt;
  }
  return predict_ns(at);
}

}  // namespace

std::optional<Forecast> predict_launch(const KernelFacts& kernel, const Schedule& schedule,
                                       const Target& gpu, int spilled_words,
                                       std::span<Finding> findings) {
  if (kernel.runs.empty()) return std::nullopt;
  const auto blocks_with = [&](int registers) {
    return occupancy(gpu.arch, {kernel.threads(), registers, kernel.shared_bytes()}).blocks_per_sm;
  };
  // Registers that are only estimated cannot be too many for a block, or the launch would fail.
  const bool estimated = kernel.registers.evidence == Evidence::Estimated;
  if (blocks_with(estimated ? 0 : kernel.registers.value) == 0) return std::nullopt;
  const LaunchFacts& run = kernel.runs.front();
  const auto stores = kernel.compiled.spill_store_bytes;
  const Situation at{.schedule = schedule,
                     .run = run,
                     .gpu = gpu,
                     .resident_blocks = std::max(blocks_with(kernel.registers.value), 1),
                     .shared_bytes = kernel.shared_bytes(),
                     .spilled_words = stores ? static_cast<int>(*stores / 4) : spilled_words};
  Forecast forecast = predict(at, {kernel.compiled.instructions_an_operation});
  Prediction& made = forecast.prediction;
  const auto guesses = [](const BlockCounts& block) { return block.guessed > 0; };
  made.evidence = std::ranges::any_of(run.blocks, guesses) || run.used_data
                      ? Evidence::Assumed
                      : std::max(evidence_of(kernel, run), Evidence::Estimated);

  const double unadjusted =
      kernel.compiled.instructions_an_operation.empty() ? made.ns : predict_ns(at);
  int predictions = 0;
  for (Finding& finding : findings) {
    const auto mended =
        predictions < kMostPredictedSavings ? mended_ns(kernel, at, finding) : std::nullopt;
    predictions += mended.has_value();
    // The rest waste a share of all that the kernel does once it has started.
    const double saving =
        mended ? unadjusted - *mended : finding.waste * (made.ns - at.calibration.launch_ns);
    if (mended || finding.waste > 0) finding.saving_ns = std::round(std::max(saving, 0.0));
  }
  return forecast;
}

}  // namespace warpsight
