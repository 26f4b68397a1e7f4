#include <fmt/core.h>

#include "analyzers/gpu/occupancy.h"
#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/rules.h"

namespace warpsight {
namespace {

using Refusal = std::optional<Words>;

// Even with cudaFuncAttributeNonPortableClusterSizeAllowed (CUDA C++ Programming Guide, "Thread
// Block Clusters", and the Hopper Tuning Guide).
constexpr int64_t kMaxBlocksPerCluster = 16;

Refusal block_error(const Dim3& block) {
  if (std::ranges::count(block, 0) > 0)
    return Words{fmt::format("a block of {} has no threads", format_size(block))};
  if (std::ranges::max(block) > kMaxThreadsPerBlock || volume(block) > kMaxThreadsPerBlock) {
    return Words{fmt::format("a block of {} threads exceeds the limit of {}", format_size(block),
                             kMaxThreadsPerBlock),
                 "use more, smaller blocks"};
  }
  if (block[2] <= kMaxBlockZ) return {};
  return Words{fmt::format("block.z is {}, above its limit of {}", block[2], kMaxBlockZ),
               "use x or y"};
}

// An unknown size always has a valid stand-in, so any that is invalid here is known.
Refusal grid_error(const Dim3& grid) {
  if (std::ranges::count(grid, 0) > 0)
    return Words{fmt::format("a grid of {} has no blocks", format_size(grid)), "round its size up"};
  if (grid[0] > kMaxGridX)
    return Words{fmt::format("grid.x is {}, above its limit of {}", grid[0], kMaxGridX)};
  for (const int axis : {1, 2}) {
    if (grid[axis] <= kMaxGridYZ) continue;
    return Words{
        fmt::format("grid.{} is {}, above its limit of {}", "xyz"[axis], grid[axis], kMaxGridYZ),
        "put the large size in grid.x"};
  }
  return {};
}

Refusal declared_block_error(const KernelFacts& kernel) {
  const KernelProgram& program = kernel.program;
  const Dim3& block = kernel.launch.block;
  if (!kernel.launch.block_known) return {};
  if (program.block_size && block != *program.block_size) {
    return Words{fmt::format("a block of {} threads differs from the kernel's __block_size__ of {}",
                             format_size(block), format_size(*program.block_size)),
                 "launch it with a grid alone"};
  }
  if (kernel.threads() <= program.max_threads.value_or(kMaxThreadsPerBlock)) return {};
  return Words{fmt::format("a block of {} threads exceeds the kernel's __launch_bounds__ of {}",
                           format_size(block), *program.max_threads)};
}

Refusal cluster_error(const KernelFacts& kernel) {
  const std::optional<Dim3>& declared = kernel.program.cluster;
  const std::optional<Dim3>& cluster = kernel.site.cluster ? kernel.site.cluster : declared;
  if (!cluster || std::ranges::min(*cluster) < 1) return {};
  if (declared && cluster != declared) {
    return Words{fmt::format("a cluster of {} blocks differs from the {} that the kernel declares",
                             format_size(*cluster), format_size(*declared))};
  }
  if (std::ranges::max(*cluster) > kMaxBlocksPerCluster ||
      volume(*cluster) > kMaxBlocksPerCluster) {
    return Words{fmt::format("a cluster of {} blocks exceeds the limit of {}",
                             format_size(*cluster), kMaxBlocksPerCluster)};
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t blocks = kernel.launch.grid[axis];
    if (!kernel.terms.value(kernel.site.grid[axis]) || blocks % (*cluster)[axis] == 0) continue;
    return Words{fmt::format("grid.{} is {}, which is no multiple of the cluster's {}", "xyz"[axis],
                             blocks, (*cluster)[axis]),
                 "round the grid up"};
  }
  return {};
}

// A request that would take the block past its limit fails, and allows nothing.
Refusal opt_in_error(const KernelFacts& kernel, const std::string& needs) {
  const int64_t dynamic = kernel.shared_bytes() - kernel.static_shared_bytes;
  const int64_t room = kernel.gpu.arch.max_shared_bytes_per_block() - kernel.static_shared_bytes;
  std::optional<int64_t> allowed;
  for (const int64_t bytes : kernel.site.opt_ins) {
    if (bytes <= room) allowed = std::max(bytes, allowed.value_or(0));
  }
  if (allowed >= dynamic) return {};
  if (allowed) {
    return Words{fmt::format(
        "{} bytes of dynamic shared memory exceed the {} that cudaFuncSetAttribute allowed",
        dynamic, *allowed)};
  }
  const std::string problem =
      fmt::format("{} the {} allowed without an opt-in", needs, kSharedBytesWithoutOptIn);
  if (kernel.site.opt_ins.empty()) {
    return Words{problem,
                 "first call cudaFuncSetAttribute on this kernel with "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize"};
  }
  return Words{fmt::format("{}, and the opt-in to {} fails on {}", problem,
                           kernel.site.opt_ins.front(), arch_name(kernel.gpu)),
               fmt::format("ask for at most {}", room)};
}

Refusal shared_error(const KernelFacts& kernel) {
  if (kernel.assumed_instantiation) return {};
  const int64_t fixed = kernel.static_shared_bytes;
  const int64_t total = kernel.shared_bytes();
  const int64_t dynamic = total - fixed;
  const std::string needs =
      fixed > 0 && dynamic > 0
          ? fmt::format("{} static and {} dynamic bytes of shared memory exceed", fixed, dynamic)
          : fmt::format("{} bytes of shared memory exceed", total);
  if (fixed > kernel.gpu.max_static_shared_bytes()) {
    return Words{fmt::format("{} bytes of static shared memory exceed the limit of {}", fixed,
                             kernel.gpu.max_static_shared_bytes()),
                 "make it dynamic, and opt in"};
  }
  if (total < 0 || total > kernel.gpu.arch.max_shared_bytes_per_block()) {
    return Words{fmt::format("{} the {} that {} gives a block", needs,
                             kernel.gpu.arch.max_shared_bytes_per_block(), arch_name(kernel.gpu))};
  }
  if (!kernel.site.opt_in_known || total <= kSharedBytesWithoutOptIn || dynamic == 0) return {};
  return opt_in_error(kernel, needs);
}

// Without a product named, only a grid that fits on no product of the architecture is refused.
Refusal cooperative_error(const KernelFacts& kernel) {
  const int barrier = kernel.program.grid_barrier_site;
  if (barrier != kNone && kernel.site.cooperative == false) {
    const auto runs = [&](const LaunchFacts& run) {
      for (size_t i = 0; i < run.blocks.size(); ++i) {
        const auto is_it = [](const Instruction& step) {
          return step.op == Op::Sync && decoded(step.imm).action == Action::GridBarrier;
        };
        if (run.blocks[i].runs > 0 && std::ranges::any_of(kernel.program.blocks[i].code, is_it))
          return true;
      }
      return false;
    };
    if (kernel.runs.empty() || !std::ranges::all_of(kernel.runs, runs)) return {};
    return Words{
        fmt::format(
            "the kernel synchronises the grid on line {}, but the launch is not cooperative",
            kernel.program.sites[barrier].range.line),
        "use cudaLaunchCooperativeKernel"};
  }
  if (kernel.site.cooperative != true || !kernel.launch.grid_known || !kernel.launch.block_known)
    return {};
  int multiprocessors = kernel.gpu.product.multiprocessors;
  for (const Product& product : all_products()) {
    if (!kernel.gpu.product_named && product.sm == kernel.gpu.product.sm)
      multiprocessors = std::max(multiprocessors, product.multiprocessors);
  }
  const int64_t resident =
      int64_t{multiprocessors} *
      occupancy(kernel.gpu.arch, {kernel.threads(), kernel.registers.low, kernel.shared_bytes()})
          .blocks_per_sm;
  if (kernel.blocks() <= static_cast<double>(resident)) return {};
  return Words{fmt::format("a cooperative grid of {:.0f} blocks must be resident all at once, and "
                           "{} holds at most {}",
                           kernel.blocks(), arch_name(kernel.gpu), resident),
               "size it with cudaOccupancyMaxActiveBlocksPerMultiprocessor"};
}

Refusal register_error(const KernelFacts& kernel) {
  if (!kernel.launch.block_known || kernel.registers.evidence == Evidence::Estimated ||
      occupancy(kernel.gpu.arch, {kernel.threads(), kernel.registers.value, 0}).blocks_per_sm > 0) {
    return {};
  }
  return Words{fmt::format("{} threads of {} registers each do not fit in a multiprocessor's {}",
                           kernel.threads(), kernel.registers.value, kRegistersPerSm),
               fmt::format("use a smaller block, or __launch_bounds__({})", kernel.threads())};
}

// Unsafe: the kernel may tell blocks and threads apart.
void propose_swap(const KernelFacts& kernel, Finding& finding) {
  const LaunchSite& site = kernel.site;
  const ConcreteLaunch& launch = kernel.launch;
  if (!site.grid_range || !site.block_range || site.grid_range == site.block_range ||
      !launch.grid_known || block_error(launch.grid) || volume(launch.grid) % kWarpSize != 0) {
    return;
  }
  const SourceText& text = kernel.text_of(site.grid_range->file);
  finding.fixes.push_back({"Swap the grid and the block",
                           false,
                           {{*site.grid_range, std::string(text.slice(*site.block_range))},
                            {*site.block_range, std::string(text.slice(*site.grid_range))}}});
}

}  // namespace

bool has_valid_shape(const ConcreteLaunch& launch) {
  return !block_error(launch.block) && !grid_error(launch.grid);
}

void check_invalid_launch(const KernelFacts& kernel, Findings& findings) {
  const ConcreteLaunch& launch = kernel.launch;
  Refusal refusal = launch.block_known ? block_error(launch.block) : std::nullopt;
  const bool bad_block = refusal.has_value();
  if (!refusal) refusal = grid_error(launch.grid);
  for (const auto check : {declared_block_error, cluster_error, shared_error, cooperative_error}) {
    if (!refusal) refusal = check(kernel);
  }
  const Evidence evidence = refusal ? Evidence::Exact : kernel.registers.evidence;
  if (!refusal) refusal = register_error(kernel);
  if (!refusal) return;

  Finding finding = finding_at_launch(
      kernel, Severity::Error, {"this launch will fail: " + refusal->problem, refusal->remedy});
  finding.evidence = evidence;
  if (bad_block) propose_swap(kernel, finding);
  findings.push_back(std::move(finding));
}

}  // namespace warpsight
