#include <fmt/core.h>

#include <charconv>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/edits.h"

namespace warpsight {
namespace {

// Of the kernel's floating-point instructions. On most GPUs FP64 runs at a 32nd of the rate or
// less, so a tenth of them take most of the time.
constexpr double kNotableShare = 0.1;

bool within(const SourceRange& inner, const SourceRange& outer) {
  return inner.file == outer.file &&
         std::pair(inner.line, inner.column) >= std::pair(outer.line, outer.column) &&
         std::pair(inner.end_line, inner.end_column) <= std::pair(outer.end_line, outer.end_column);
}

// The FP64 warp instructions that an expression runs.
double fp64_within(const KernelProgram& program, const LaunchFacts& run, const SourceRange& range) {
  double total = 0;
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    for (const Work& work : program.blocks[block].work) {
      const auto inside = [&](const SourceRange& frame) { return within(frame, range); };
      if (work.kind == InstructionClass::Fp64 &&
          std::ranges::any_of(program.sites[work.site].frames, inside)) {
        total += run.blocks[block].runs * work.instructions;
      }
    }
  }
  return total;
}

// Unsafe: the arithmetic then rounds as floats do.
Fix float_literals(const Promotion& promotion) {
  Fix fix{"Use float literals"};
  for (const auto& [range, text] : promotion.literals) {
    double value = 0;
    const bool number = std::from_chars(text.data(), text.data() + text.size(), value).ptr ==
                        text.data() + text.size();

    fix.edits.push_back(number ? insert_after(range, "f")
                               : TextEdit{range, fmt::format("float({})", text)});
  }
  return fix;
}

}  // namespace

void check_double_precision(const KernelFacts& kernel, Findings& findings) {
  if (kernel.runs.empty() || kernel.program.promotions.empty()) return;
  const KernelProgram& program = kernel.program;
  const LaunchFacts& run = kernel.runs.front();
  const double real = executed(program, run, InstructionClass::Fp64) +
                      executed(program, run, InstructionClass::Fp32);
  for (const Promotion& promotion : program.promotions) {
    const double instructions = fp64_within(program, run, promotion.range);
    if (instructions == 0) continue;
    const Product& product = kernel.gpu.product;
    const bool notable = instructions >= kNotableShare * real && instructions >= kernel.warps() &&
                         !kernel.assumed_instantiation;
    findings.push_back(
        {.severity = notable ? Severity::Warning : Severity::Hint,
         .range = promotion.range,
         .message = fmt::format(
             "`{}` is a double, so `{}` takes {} FP64 instructions a warp, which the {} runs "
             "at 1/{:.0f} of the FP32 rate",
             promotion.literals.front().second, promotion.text,
             format_number(instructions / kernel.warps()), product.name,
             product.fp32_per_ns / product.fp64_per_ns),
         .evidence = std::max(evidence_of(kernel, run), Evidence::Estimated),
         .assumptions = assumptions_of(kernel, run.launch),
         .fixes = {float_literals(promotion)},
         .waste = instructions / executed(program, run),
         .remedy = "make the literal a float"});
  }
}

}  // namespace warpsight
