// Before the analysis: the target, launches and resources that profiles supply.

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "analyzers/gpu/gpu.h"
#include "analyzers/profiles/counters.h"
#include "analyzers/profiles/link.h"

namespace warpsight {
namespace {

constexpr size_t kNamesPerThread = 10'000;  // at least
constexpr size_t kMaxThreads = 4;

constexpr size_t kShapesPerKernel = 3;
constexpr size_t kInstantiationsPerTemplate = 64;
constexpr size_t kUnmentionedKernels = 128;  // a macro may have pasted a name together

constexpr bool is_word_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

std::unordered_set<std::string_view> words_of(std::string_view text) {
  std::unordered_set<std::string_view> words;
  while (!text.empty()) {
    const size_t length = std::ranges::find_if_not(text, is_word_char) - text.begin();
    if (length > 0) words.insert(text.substr(0, length));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return words;
}

std::optional<std::string> target_for(const Device& device) {
  if (device.amd) return std::nullopt;
  const Result<Target> named = find_gpu(device.name);
  if (named && device.sm.value_or(named->arch.sm) == named->arch.sm) return device.name;
  const std::string arch = fmt::format("sm_{}", device.sm.value_or(0));
  return find_gpu(arch) ? std::optional(arch) : std::nullopt;
}

// A build for several architectures does not say which one matters.
bool is_for_one_architecture(const Profile& profile) {
  return std::ranges::all_of(profile.kernels, [&](const ProfiledKernel& kernel) {
    return std::ranges::all_of(kernel.compiled, [&](const CompiledResources& build) {
      return build.sm == profile.device.sm;
    });
  });
}

// What ran was a valid launch, so anything else is a fault of the file.
bool can_have_run(const LaunchShape& shape) {
  const auto within = [](const std::optional<Dim3>& size, const Dim3& limits) {
    return size && std::ranges::equal(*size, limits, [](int64_t extent, int64_t limit) {
             return extent >= 1 && extent <= limit;
           });
  };
  return within(shape.grid, {kMaxGridX, kMaxGridYZ, kMaxGridYZ}) &&
         within(shape.block, {kMaxThreadsPerBlock, kMaxThreadsPerBlock, kMaxBlockZ}) &&
         volume(*shape.block) <= kMaxThreadsPerBlock;
}

std::vector<StatedLaunch> launches_of(const ProfiledKernel& kernel) {
  std::vector<StatedLaunch> launches;
  for (const auto& [shape, count, total_ns] : kernel.shapes) {
    if (launches.size() == kShapesPerKernel) break;
    const auto same_size = [&](const StatedLaunch& other) {
      return other.grid == shape.grid && other.block == shape.block;
    };
    if (!can_have_run(shape) || std::ranges::any_of(launches, same_size)) continue;
    StatedLaunch& launch = launches.emplace_back(StatedLaunch{.kernel = kernel.best_name(),
                                                              .origin = LaunchOrigin::Profile,
                                                              .grid = shape.grid,
                                                              .block = shape.block});
    if (shape.dynamic_shared_error == 0) launch.dynamic_shared_bytes = shape.dynamic_shared_bytes;
    if (shape.shared_bytes == 0) launch.dynamic_shared_bytes = 0;
  }
  return launches;
}

// Measured registers win over compiled ones, and a newer profile over an older.
void add_resources(const ProfiledKernel& kernel, int sm, StatedResources& stated) {
  const auto fill = [](auto& gap, const auto& value) {
    if (!gap) gap = value;
  };
  for (const ShapeTotals& totals : kernel.shapes) {
    const int registers = totals.shape.registers.value_or(0);
    if (stated.evidence == Evidence::Measured || registers < 1 ||
        registers > kMaxRegistersPerThread) {
      continue;
    }
    stated.evidence = Evidence::Measured;
    stated.registers = registers;
    fill(stated.static_shared_bytes, totals.shape.static_shared_bytes);
  }
  for (const CompiledResources& build : kernel.compiled) {
    if (build.sm.value_or(sm) != sm) continue;
    fill(stated.registers, build.registers);
    fill(stated.static_shared_bytes, build.static_shared_bytes);
    fill(stated.stack_bytes, build.stack_bytes);
    fill(stated.spill_store_bytes, build.spill_store_bytes);
    fill(stated.spill_load_bytes, build.spill_load_bytes);
  }
}

}  // namespace

NamedProfile::NamedProfile(Profile profile) : Profile(std::move(profile)) {
  names.resize(kernels.size());
  const auto name_some = [&](size_t first, size_t count) {
    for (size_t i = first; i < std::min(first + count, kernels.size()); ++i)
      names[i] = kernel_name(kernels[i].best_name());
  };
  const size_t each = std::max(kNamesPerThread, kernels.size() / kMaxThreads + 1);
  std::vector<std::future<void>> others;
  for (size_t first = each; first < kernels.size(); first += each)
    others.push_back(std::async(name_some, first, each));
  name_some(0, each);
  for (std::future<void>& other : others) other.get();
}

bool same_run(const Profile& a, const Profile& b) {
  return a.format == b.format && a.device == b.device && a.kernels == b.kernels;
}

std::optional<std::string> profiled_gpu(const Profiles& profiles) {
  std::optional<std::string> best;
  int64_t longest_ns = -1;
  for (const auto& profile : profiles) {
    int64_t total_ns = 0;
    for (const ProfiledKernel& kernel : profile->kernels)
      add(total_ns, kernel.total_ns.value_or(0));
    const std::optional<std::string> target = target_for(profile->device);
    if (!target || total_ns <= longest_ns || !is_for_one_architecture(*profile)) continue;
    best = target;
    longest_ns = total_ns;
  }
  return best;
}

void add_profiled_launches(const Profiles& profiles, const std::function<std::string()>& unit_text,
                           Job& job, const StaleKernels& stale) {
  const Result<Target> gpu = find_gpu(job.gpu);
  if (!gpu) return;
  const bool any_is_large = std::ranges::any_of(
      profiles, [](const auto& profile) { return profile->kernels.size() > kUnmentionedKernels; });
  const std::string text = any_is_large ? unit_text() : "";
  const std::unordered_set<std::string_view> mentioned = words_of(text);

  std::set<std::string_view> launched;                    // by canonical name
  std::map<std::string_view, StatedResources> resources;  // by signature
  for (const auto& profile : profiles) {
    std::unordered_map<std::string_view, size_t> instantiations;
    std::vector<std::string_view> launched_here;
    for (size_t i = 0; i < profile->kernels.size(); ++i) {
      const ProfiledKernel& kernel = profile->kernels[i];
      const KernelName& name = profile->names[i];
      if (i >= kUnmentionedKernels &&
          (!mentioned.contains(name.identifier) ||
           ++instantiations[name.identifier] > kInstantiationsPerTemplate)) {
        continue;
      }
      StatedResources& stated = resources[name.signature];
      if (stated.kernel.empty()) stated.kernel = kernel.best_name();
      // AMD's shapes and registers would mislead a model of NVIDIA's hardware.
      if (profile->device.amd || stale.contains(&kernel)) continue;
      if (!launched.contains(name.canonical)) {
        const std::vector<StatedLaunch> launches = launches_of(kernel);
        job.launches.insert(job.launches.end(), launches.begin(), launches.end());
        if (!launches.empty()) launched_here.push_back(name.canonical);
      }
      add_resources(kernel, gpu->arch.sm, stated);
    }
    launched.insert(launched_here.begin(), launched_here.end());
  }
  // An entry that states nothing still names an instantiation to analyse.
  for (auto& [signature, stated] : resources) job.resources.push_back(std::move(stated));
}

}  // namespace warpsight
