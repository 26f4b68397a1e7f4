// After the analysis: measured time, counters and staleness for each kernel.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "analyzers/gpu/gpu.h"
#include "analyzers/profiles/counters.h"
#include "analyzers/profiles/link.h"
#include "analyzers/profiles/measured_findings.h"
#include "analyzers/profiles/profiled_source.h"

namespace warpsight {
namespace {

constexpr size_t kMaxCandidates = 16;

// One profile's account of a kernel.
struct Entry {
  const NamedProfile* profile = nullptr;
  const ProfiledKernel* kernel = nullptr;
};

class Matcher {
 public:
  explicit Matcher(const std::vector<KernelReport>& kernels)
      : kernels_(kernels), index_(symbols_of(kernels)) {
    for (const KernelReport& kernel : kernels) identifiers_.insert(kernel_identifier(kernel.name));
  }

  std::vector<size_t> operator()(const ProfiledKernel& profiled, const KernelName& name) const {
    if (!name.identifier.empty() && !identifiers_.contains(name.identifier)) return {};
    std::vector<size_t> found = index_.match(profiled.best_name(), NameSource::Profiler);
    // A template that did not compile has only its bare name, which fits any instantiation.
    const auto is_vague = [&](size_t i) { return kernels_[i].symbol.empty(); };
    if (has_arguments(name) && !std::ranges::all_of(found, is_vague))
      std::erase_if(found, is_vague);
    return found;
  }

 private:
  static bool has_arguments(const KernelName& name) { return name.canonical.ends_with('>'); }

  static std::vector<std::string> symbols_of(const std::vector<KernelReport>& kernels) {
    std::vector<std::string> symbols;
    symbols.reserve(kernels.size());
    for (const KernelReport& kernel : kernels) {
      symbols.push_back(kernel.symbol.empty() ? kernel.name : kernel.symbol);
    }
    return symbols;
  }

  const std::vector<KernelReport>& kernels_;
  KernelIndex index_;
  std::unordered_set<std::string> identifiers_;
};

bool has_size(const std::array<Size, 3>& size, const std::optional<Dim3>& wanted) {
  return wanted && std::ranges::equal(size, *wanted, {}, {}, [](int64_t n) { return Size(n); });
}

// The bytes that we predict, over the time that was measured for a launch of that shape.
std::optional<Bandwidth> estimate_bandwidth(const Entry& entry, const KernelReport& kernel) {
  const Result<Target> gpu = find_gpu(entry.profile->device.name);
  std::optional<Bandwidth> estimate;
  for (const LaunchReport& launch : kernel.launches) {
    if (!launch.roofline || entry.profile->device.amd) continue;
    ShapeTotals totals{.launches = entry.kernel->launches,
                       .total_ns = entry.kernel->total_ns.value_or(0)};
    if (!entry.kernel->shapes.empty() && entry.kernel->shapes.front().shape.grid) {
      totals = entry.kernel->shapes.front();
      if (!has_size(launch.grid, totals.shape.grid) ||
          !has_size(launch.block, totals.shape.block)) {
        continue;
      }
    } else if (kernel.launches.size() > 1 || launch.origin == LaunchOrigin::Assumed ||
               launch.roofline->evidence >= Evidence::Assumed) {
      return std::nullopt;  // nothing says that the profiled launch had this size
    }
    const double peak = gpu ? gpu->product.bytes_per_ns : launch.roofline->peak_bytes_per_ns;
    const double percent = percent_of(
        static_cast<double>(launch.roofline->bytes_moved) * static_cast<double>(totals.launches),
        static_cast<double>(totals.total_ns) * peak);
    // More than the peak means that caches served it, or that our sizes are not the real ones.
    if (totals.total_ns == 0 || percent > 100) return std::nullopt;
    estimate = {percent,
                gpu ? std::max(Evidence::Estimated, launch.roofline->evidence) : Evidence::Assumed};
  }
  return estimate;
}

std::optional<AgainstPrediction> against_prediction(const Entry& entry,
                                                    const KernelReport& kernel) {
  const Result<Target> gpu = find_gpu(entry.profile->device.name);
  if (!gpu || entry.profile->device.amd) return std::nullopt;
  const ProfiledKernel& profiled = *entry.kernel;
  const bool shaped = !profiled.shapes.empty() && profiled.shapes.front().shape.grid;
  const ShapeTotals totals = shaped ? profiled.shapes.front()
                                    : ShapeTotals{.launches = profiled.launches,
                                                  .total_ns = profiled.total_ns.value_or(0)};
  for (const LaunchReport& launch : kernel.launches) {
    if (shaped ? !has_size(launch.grid, totals.shape.grid) ||
                     !has_size(launch.block, totals.shape.block)
               : kernel.launches.size() > 1 || !launch.assumptions.empty()) {
      continue;
    }
    for (const auto* made : {&launch.predicted, &launch.predicted_as_profiled}) {
      if (!*made || (*made)->gpu != gpu->product.name || totals.total_ns == 0) continue;
      return AgainstPrediction{
          gpu->product.name,
          static_cast<double>(totals.total_ns) / static_cast<double>(totals.launches), (*made)->ns,
          (*made)->low_ns, (*made)->high_ns};
    }
  }
  return std::nullopt;
}

std::optional<Bandwidth> bandwidth_of(const std::vector<Entry>& entries, const KernelReport& kernel,
                                      bool stale) {
  for (const auto& [profile, profiled] : entries) {
    if (!profiled->dram_busy_ns || !profiled->total_ns) continue;
    return Bandwidth{percent_of(static_cast<double>(*profiled->dram_busy_ns),
                                static_cast<double>(*profiled->total_ns))};
  }
  return stale ? std::nullopt : estimate_bandwidth(entries.front(), kernel);
}

// Runs of the kernel as it is now supersede those of an earlier version.
Measured measure(std::vector<Entry> entries, KernelReport& kernel, ProfiledSource& source) {
  Measured measured;
  std::vector<Entry> fresh = entries;
  std::erase_if(fresh, [&](const Entry& entry) { return source.is_stale(*entry.profile, kernel); });
  measured.stale = fresh.empty();
  if (!measured.stale) entries = std::move(fresh);

  std::vector<LineCounters> lines;
  for (const auto& [profile, profiled] : entries) {
    add_launches(measured, *profiled);
    add(measured.mix, profiled->mix);
    measured.raw_names.push_back(profiled->name);
    std::ranges::move(source.local_lines(*profile, *profiled, kernel), std::back_inserter(lines));
  }
  std::ranges::sort(measured.raw_names);
  measured.raw_names.erase(std::ranges::unique(measured.raw_names).begin(),
                           measured.raw_names.end());
  measured.bandwidth = bandwidth_of(entries, kernel, measured.stale);
  if (!measured.stale) measured.against = against_prediction(entries.front(), kernel);
  measured.lines = place_counters(lines, kernel);
  if (!measured.stale) apply_counters(measured.lines, kernel);
  return measured;
}

void set_percentages(ProfileLinks& links) {
  std::vector<Timing*> timings;
  for (std::optional<Measured>& measured : links.measured) {
    if (measured) timings.push_back(&*measured);
  }
  for (UnlinkedKernel& unlinked : links.unlinked) timings.push_back(&unlinked);
  double total_ns = 0;
  for (const Timing* timing : timings) total_ns += static_cast<double>(timing->total_ns);
  for (Timing* timing : timings) {
    if (timing->percent)
      timing->percent = percent_of(static_cast<double>(timing->total_ns), total_ns);
  }
}

}  // namespace

StaleKernels find_stale(const Profiles& profiles, const std::vector<KernelReport>& kernels,
                        const ReadSource& read_source, const StaleKernels& known) {
  if (profiles.empty()) return {};
  const Matcher match(kernels);
  ProfiledSource source(read_source);
  StaleKernels stale;
  for (const auto& profile : profiles) {
    for (size_t i = 0; i < profile->kernels.size(); ++i) {
      const ProfiledKernel& profiled = profile->kernels[i];
      if (profiled.shapes.empty()) continue;
      const std::vector<size_t> found = match(profiled, profile->names[i]);
      if (found.size() != 1 || !source.is_stale(*profile, kernels[found.front()])) continue;
      const KernelReport& kernel = kernels[found.front()];
      if (source.has_earlier_text(*profile, kernel) || known.contains(&profiled) ||
          std::ranges::count(kernel.findings, Severity::Error, &Finding::severity) > 0)
        stale.insert(&profiled);
    }
  }
  return stale;
}

ProfileLinks link_profiles(const Profiles& profiles, std::vector<KernelReport>& kernels,
                           const ReadSource& read_source) {
  ProfileLinks links;
  links.measured.resize(kernels.size());
  if (profiles.empty()) return links;

  const Matcher match(kernels);
  std::vector<std::vector<Entry>> entries(kernels.size());
  std::unordered_map<std::string_view, size_t> unlinked_by_signature;
  for (const auto& profile : profiles) {
    unlinked_by_signature.reserve(unlinked_by_signature.size() + profile->kernels.size());
    for (size_t i = 0; i < profile->kernels.size(); ++i) {
      const ProfiledKernel& profiled = profile->kernels[i];
      const KernelName& name = profile->names[i];
      if (profiled.launches == 0) continue;  // a compiler's log
      const std::vector<size_t> found = match(profiled, name);
      if (found.size() == 1) {
        entries[found.front()].push_back({profile.get(), &profiled});
        continue;
      }
      const auto [at, is_new] =
          unlinked_by_signature.try_emplace(name.signature, links.unlinked.size());
      if (is_new) {
        UnlinkedKernel& unlinked = links.unlinked.emplace_back(UnlinkedKernel{{}, name.canonical});
        for (const size_t index : std::span(found).first(std::min(found.size(), kMaxCandidates))) {
          unlinked.candidates.push_back({kernels[index].name, kernels[index].range});
        }
      }
      add_launches(links.unlinked[at->second], profiled);
    }
  }
  std::ranges::stable_sort(links.unlinked, std::greater(), &UnlinkedKernel::total_ns);

  ProfiledSource source(read_source);
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (!entries[i].empty()) links.measured[i] = measure(std::move(entries[i]), kernels[i], source);
  }
  set_percentages(links);
  for (size_t i = 0; i < kernels.size(); ++i) {
    const std::optional<Measured>& measured = links.measured[i];
    if (!measured || !measured->percent) continue;
    for (Finding& finding : kernels[i].findings) {
      finding.message += fmt::format(" ({}{})", describe_timing(*measured),
                                     measured->stale ? ", in a stale profile" : "");
    }
  }
  return links;
}

}  // namespace warpsight
