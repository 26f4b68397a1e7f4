#include <fmt/core.h>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/waste.h"

namespace warpsight {
namespace {

// Shares of the kernel's sectors that are wasted. Mending less would not show in its time.
constexpr double kNotableShare = 0.1;
constexpr double kNegligibleShare = 0.01;
// Ratios of sectors to the fewest possible, a little low since edges lower the average.
constexpr double kTwiceTheSectors = 1.9;
constexpr double kFourTimesTheSectors = 3.9;
// Sectors a request. Fewer than two cache lines' worth cost little, however badly they are used.
constexpr double kTwoLinesOfSectors = 7.5;
constexpr double kScatteredSectors = 16;        // hardly any two lanes share one
constexpr double kSectorsOfMisalignment = 1.5;  // a row that starts anywhere costs one more
constexpr int kRowsInAWarp = 4;                 // of a block that is 8 threads wide
constexpr int64_t kNarrowBlock = kWarpSize / kRowsInAWarp;
// A stride up to this many bytes is likelier an array of structs than a column of a matrix.
constexpr int64_t kLargestStruct = 64;
constexpr int kUsedUpPercent = 70;  // three fields of four, as of a padded vector

// The stretches of adjacent bytes that a request asks for.
int stretches(const Request& request, int bytes) {
  std::vector<uint64_t> addresses;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if ((request.active >> lane & 1) != 0) addresses.push_back(request.addresses[lane]);
  }
  std::ranges::sort(addresses);
  int count = 1;
  for (size_t i = 1; i < addresses.size(); ++i) count += addresses[i] > addresses[i - 1] + bytes;
  return count;
}

// Such sectors load L1 but not DRAM.
bool is_used_up_at_once(const Waste& waste) {
  const AccessFacts& facts = waste.group.facts;
  return waste.stride() <= kLargestStruct &&
         facts.used_bytes * 100 >= facts.fetched_bytes * kUsedUpPercent && facts.fetched_bytes > 0;
}

std::optional<Severity> judge(const KernelFacts& kernel, const Waste& waste) {
  const Request& worst = waste.group.facts.worst;
  const int pieces = stretches(worst, kernel.program.accesses[waste.group.worst].bytes);
  // A shifted row costs one extra sector, and a warp may span a few rows.
  const bool shifted = pieces <= kRowsInAWarp && worst.cost - worst.ideal <= pieces;
  if (shifted || waste.cost - waste.ideal <= kSectorsOfMisalignment ||
      100 / waste.ratio() >= kernel.thresholds.coalescing)
    return {};

  const ConcreteLaunch& launch = waste.run->launch;
  const double warps = static_cast<double>(launch.grid[0]) *
                       static_cast<double>(launch.grid[1] * launch.grid[2]) *
                       static_cast<double>(volume(launch.block)) / kWarpSize;
  const bool everywhere = waste.group.facts.counts.requests >= warps / 2;
  const bool scatters = waste.cost >= kScatteredSectors && waste.ratio() >= kFourTimesTheSectors &&
                        waste.stride() > kLargestStruct && everywhere;
  if (waste.share < kNotableShare && !scatters) {
    return waste.ratio() >= kTwiceTheSectors && waste.share >= kNegligibleShare
               ? std::optional(Severity::Hint)
               : std::nullopt;
  }
  return waste.ratio() >= kTwiceTheSectors && waste.cost >= kTwoLinesOfSectors &&
                 !is_used_up_at_once(waste)
             ? Severity::Warning
             : Severity::Hint;
}

void explain(const KernelFacts& kernel, const Waste& waste, Finding& finding) {
  const MemoryAccess& access = kernel.program.accesses[waste.group.worst];
  const Dim3& block = waste.run->launch.block;
  std::string cause =
      fmt::format("neighbouring threads are {} apart", describe_stride(kernel, waste));
  std::string remedy = "let threadIdx.x choose adjacent elements";
  if (is_used_up_at_once(waste)) {
    cause += ", though the warp goes on to use the rest of those sectors";
    remedy = "one aligned vector access, or an array for each field, would spare L1";
  } else if (block[0] < kNarrowBlock && block[1] * block[2] > 1) {
    cause += fmt::format(" in a block of {}", format_size(block));
    remedy = "make the block wider in x";
  } else if (waste.stride() <= access.bytes) {
    cause = fmt::format("neighbouring threads touch {} separate short stretches",
                        stretches(waste.group.facts.worst, access.bytes));
    remedy = "let more of them share a row";
  }
  finding.message = std::move(cause);
  finding.remedy = std::move(remedy);
}

}  // namespace

void check_uncoalesced_access(const KernelFacts& kernel, Findings& findings) {
  check_waste(kernel,
              {MemorySpace::Global, [&](const Waste& waste) { return judge(kernel, waste); },
               [&](const Waste& waste, Finding& finding) { explain(kernel, waste, finding); }},
              findings);
}

}  // namespace warpsight
