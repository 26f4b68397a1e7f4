#include <fmt/core.h>

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/edits.h"
#include "analyzers/rules/waste.h"

namespace warpsight {
namespace {

// Ratios of wavefronts to the fewest possible. Each lies a little below the conflict that it is
// named after, since requests at the edge of a tile lower the average.
constexpr double kSlightConflict = 1.4;  // every other request is two-way
constexpr double kTwoWayConflict = 1.9;
constexpr double kEightWayConflict = 7.5;  // always worth a warning
// Shares of the kernel's wavefronts that are wasted.
constexpr double kNegligibleShare = 0.01;
constexpr double kNotableShare = 0.15;  // a mild conflict shows in the time only from about here

std::optional<Severity> judge(const Waste& waste) {
  if (waste.ratio() < kSlightConflict || waste.share < kNegligibleShare) return {};
  const bool costly = waste.ratio() >= kEightWayConflict ||
                      (waste.ratio() >= kTwoWayConflict && waste.share >= kNotableShare);
  return costly ? Severity::Warning : Severity::Hint;
}

// The wavefronts of all accesses to an array if element (row, column) moved to `place`, judged by
// each access's worst request. None if that would misalign one.
std::optional<double> cost_under(const KernelFacts& kernel, const LaunchFacts& run, int object,
                                 const std::function<int64_t(int64_t, int64_t)>& place) {
  const MemoryObject& array = kernel.program.objects[object];
  double total = 0;
  for (size_t i = 0; i < run.accesses.size(); ++i) {
    const MemoryAccess& access = kernel.program.accesses[i];
    Request request = run.accesses[i].worst;
    if (access.object != object || request.active == 0) continue;
    // The compiler merges accesses to adjacent elements only where it can.
    const int bytes =
        array.subscripts ? std::min<int>(access.bytes, array.element_bytes) : access.bytes;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const auto offset = static_cast<int64_t>(request.addresses[lane] - array.address);
      const int64_t element = offset / array.element_bytes;
      request.addresses[lane] =
          place(element / array.extents.back(), element % array.extents.back()) *
              array.element_bytes +
          offset % array.element_bytes;
      if ((request.active >> lane & 1) != 0 && request.addresses[lane] % bytes != 0)
        return std::nullopt;
    }
    const RequestCost cost =
        bank_cost(request.addresses, request.active, bytes, access.kind == AccessKind::Load);
    total += run.accesses[i].counts.requests * cost.cost * access.bytes / bytes;
  }
  return total;
}

void propose_padding(const KernelFacts& kernel, const LaunchFacts& run, int object,
                     Finding& finding) {
  const MemoryObject& array = kernel.program.objects[object];
  if (!array.row_length) return;
  std::vector<std::pair<double, int64_t>> ranked;
  for (const int64_t pad : {1, 2, 3, 4, 8, 16}) {
    const auto padded = [&](int64_t row, int64_t column) {
      return row * (array.extents.back() + pad) + column;
    };
    if (const auto cost = cost_under(kernel, run, object, padded)) ranked.emplace_back(*cost, pad);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min<size_t>(ranked.size(), 2));
  const std::string_view length = kernel.text_of(array.row_length->file).slice(*array.row_length);
  const bool bare = length.find_first_of("<>&|^?") == std::string_view::npos;
  for (const auto& [cost, pad] : ranked) {
    finding.fixes.push_back(
        {fmt::format("Pad each row of `{}` by {}", array.name, format_count(pad, "element")),
         array.subscripts.has_value(),
         {{*array.row_length,
           bare ? fmt::format("{} + {}", length, pad) : fmt::format("({}) + {}", length, pad)}}});
  }
}

// Costs no memory, where padding would cost a block.
void propose_swizzle(const KernelFacts& kernel, int object, Finding& finding) {
  const MemoryObject& array = kernel.program.objects[object];
  const auto length = static_cast<uint64_t>(array.extents.back());
  if (!array.subscripts || !std::has_single_bit(length) || length < 2) return;
  const auto operand = [&](const SourceRange& range) {
    const std::string_view text = kernel.text_of(range.file).slice(range);
    return is_atom(text) ? std::string(text) : fmt::format("({})", text);
  };
  Fix fix{fmt::format("Swizzle the columns of `{}` by row", array.name)};
  for (const auto& [row, column] : *array.subscripts) {
    const std::string key = operand(row);
    if (key.find("++") != std::string::npos || key.find("--") != std::string::npos) return;
    fix.edits.push_back({column, fmt::format("{} ^ ({} & {})", operand(column), key,
                                             std::min<uint64_t>(length, kBanks) - 1)});
  }
  finding.fixes.push_back(std::move(fix));
}

void explain(const KernelFacts& kernel, const Waste& waste, Finding& finding) {
  const MemoryAccess& access = kernel.program.accesses[waste.group.worst];
  const Request& worst = waste.group.facts.worst;
  finding.message =
      fmt::format("neighbouring threads are {} apart, so up to {} meet in one bank",
                  describe_stride(kernel, waste), (worst.cost + worst.ideal - 1) / worst.ideal);
  finding.remedy = "pad the rows or swizzle the index";
  if (access.object == kNone) return;
  const MemoryObject& array = kernel.program.objects[access.object];
  if (array.declaration.line != 0) finding.related.push_back({array.declaration, "declared here"});
  if (array.extents.size() < 2 || array.extents.back() == 0) return;
  propose_padding(kernel, *waste.run, access.object, finding);
  propose_swizzle(kernel, access.object, finding);
}

}  // namespace

void check_bank_conflict(const KernelFacts& kernel, Findings& findings) {
  check_waste(kernel,
              {MemorySpace::Shared, judge,
               [&](const Waste& waste, Finding& finding) { explain(kernel, waste, finding); }},
              findings);
}

}  // namespace warpsight
