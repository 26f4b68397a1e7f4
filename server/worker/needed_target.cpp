#include "server/worker/needed_target.h"

#include <fmt/core.h>

namespace warpsight {

// What only one architecture has rules out all others, newer ones too.
void NeededTarget::raise(const std::string& arch, std::string reason) {
  const Result<Target> gpu = find_gpu(arch);
  const auto rank = [](const Target& of) { return std::pair(of.suffix == 'a', of.arch.sm); };
  if (!gpu || rank(*gpu) <= rank(needed_)) return;
  needed_ = *gpu;
  reason_ = std::move(reason);
}

void NeededTarget::add(const std::string& kernel, const KernelProgram& program) {
  const auto& [sm, specific, instruction] = program.least_target;
  if (sm == 0) return;
  raise(fmt::format("sm_{}{}", sm, specific ? "a" : ""),
        fmt::format("`{}` uses {}", kernel, instruction));
}

// Only an opt-in shows that so much shared memory is meant, and no mistake.
void NeededTarget::add(const std::string& kernel, const KernelProgram& program,
                       const LaunchSite& site, const Terms& terms) {
  if (site.cluster) raise("sm_90", fmt::format("`{}` is launched in clusters", kernel));
  const auto dynamic = static_cast<int64_t>(terms.value(site.dynamic_shared_bytes).value_or(0));
  int64_t bytes = site.opt_in_known ? 0 : dynamic;
  for (const int64_t asked : site.opt_ins) bytes = std::max(bytes, asked);
  bytes += program.static_shared_bytes;
  if (bytes <= needed_.arch.max_shared_bytes_per_block()) return;
  raise(fmt::format("sm_{}", oldest_architecture(needed_.arch.sm, bytes)),
        fmt::format("`{}` asks for {} bytes of shared memory", kernel, bytes));
}

void NeededTarget::add(const KernelReport& kernel) {
  for (const Gap& gap : kernel.gaps) {
    if (!gap.target.empty()) raise(gap.target, fmt::format("`{}` is written for it", kernel.name));
  }
}

void NeededTarget::write_to(FileReport& report) const {
  if (arch_name(needed_) == arch_name(present_)) return;
  report.needed_arch = arch_name(needed_);
  report.needed_for = reason_;
}

}  // namespace warpsight
