#include "analyzers/profiles/import/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzers/profiles/import/text.h"

namespace warpsight::profiles {
namespace {

constexpr size_t kMaxShapes = 64;  // for each kernel
constexpr size_t kMaxSourceBytes = size_t{64} << 20;
constexpr int64_t kMaxCount = int64_t{1} << 60;  // 36 years, in ns

std::string_view without_correlation_number(std::string_view name) {
  const size_t open = name.ends_with(']') ? name.rfind(" [") : std::string_view::npos;
  if (open == std::string_view::npos) return name;
  const std::string_view number = name.substr(open + 2, name.size() - open - 3);
  return std::ranges::all_of(number, is_digit) ? name.substr(0, open) : name;
}

void add_shape(std::vector<ShapeTotals>& shapes, const ShapeTotals& added) {
  if (const auto same = std::ranges::find(shapes, added.shape, &ShapeTotals::shape);
      same != shapes.end()) {
    same->launches += added.launches;
    same->total_ns += added.total_ns;
  } else if (shapes.size() < kMaxShapes) {
    shapes.push_back(added);
  } else if (auto& least = *std::ranges::min_element(shapes, {}, &ShapeTotals::total_ns);
             least.total_ns < added.total_ns) {
    least = added;
  }
}

}  // namespace

int64_t to_count(long double value, std::string_view what) {
  if (!(value >= 0 && value <= kMaxCount)) {
    throw BadProfile(fmt::format("{} cannot be {:g}", what, static_cast<double>(value)));
  }
  return std::llround(value);
}

int to_int(long double value, std::string_view what) {
  const int64_t count = to_count(value, what);
  if (count > (1 << 24)) throw BadProfile(fmt::format("{} cannot be {}", what, count));
  return static_cast<int>(count);
}

int64_t duration_of(std::optional<int64_t> start_ns, std::optional<int64_t> end_ns) {
  if (!start_ns || !end_ns) throw BadProfile("a kernel lacks its start or end");
  return to_count(static_cast<long double>(*end_ns) - *start_ns, "a duration");
}

Dim3 blocks_of(const Dim3& threads, const Dim3& block) {
  Dim3 grid{};
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    const int64_t size = std::max<int64_t>(block[axis], 1);
    grid[axis] = (threads[axis] + size - 1) / size;
  }
  return grid;
}

void set_extent(std::optional<Dim3>& size, size_t axis, int64_t value) {
  if (!size) size = {1, 1, 1};
  (*size)[axis] = value;
}

ProfiledKernel& Builder::kernel(std::string_view name, std::string_view symbol) {
  for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) {
    if (at->second->symbol == symbol) return *at->second;
  }
  ProfiledKernel& added = kernels_.emplace_back();
  added.name = name;
  added.symbol = symbol;
  by_name_.emplace(added.name, &added);
  return added;
}

ProfiledKernel* Builder::add(const Launches& launches) {
  const std::string_view name = without_correlation_number(trim(launches.name));
  if (name.empty()) throw BadProfile("a kernel has no name");
  if (name.starts_with('[') || name.starts_with("__amd_rocclr_")) return nullptr;

  // These two bound every other sum.
  const int64_t total_ns = launches.total_ns.value_or(0);
  launches_ = to_count(launches_ + launches.count, "the number of launches");
  total_ns_ = to_count(total_ns_ + total_ns, "the total time");

  ProfiledKernel& found = kernel(name, launches.symbol == name ? "" : launches.symbol);
  found.launches += launches.count;
  if (launches.total_ns) found.total_ns = found.total_ns.value_or(0) + total_ns;
  if (launches.total_ns && launches.dram_percent && *launches.dram_percent >= 0) {
    found.dram_busy_ns =
        found.dram_busy_ns.value_or(0) +
        std::llround(static_cast<double>(total_ns) * std::min(*launches.dram_percent, 100.0) / 100);
  }
  if (launches.shape != LaunchShape{}) {
    add_shape(found.shapes, {launches.shape, launches.count, total_ns});
  }
  device_ns_[launches.device] += total_ns;
  return &found;
}

void Builder::add_source(std::string_view path, std::string_view text) {
  const std::string key = without_invalid_utf8(path);
  if (text.empty() || profile_.sources.contains(key)) return;
  source_bytes_ += text.size();
  if (source_bytes_ <= kMaxSourceBytes) profile_.sources[key] = without_invalid_utf8(text);
}

void Builder::rename_device(const std::string& placeholder, const Device& device) {
  const auto entry = device_ns_.extract(Device{.name = placeholder});
  if (entry) device_ns_[device] += entry.mapped();
}

Profile Builder::finish() && {
  if (!device_ns_.empty()) {
    profile_.device = std::ranges::max_element(device_ns_, {}, [](const auto& entry) {
                        return entry.second;
                      })->first;
    profile_.device.name = without_invalid_utf8(profile_.device.name);
  }
  std::vector<ProfiledKernel*> order;  // cheaper to sort than the kernels
  order.reserve(kernels_.size());
  for (ProfiledKernel& kernel : kernels_) {
    for (std::string* text : {&kernel.name, &kernel.symbol}) {
      if (!is_ascii(*text)) *text = without_invalid_utf8(*text);
    }
    std::ranges::sort(kernel.shapes, [](const ShapeTotals& a, const ShapeTotals& b) {
      return std::tie(b.total_ns, b.launches, a.shape) < std::tie(a.total_ns, a.launches, b.shape);
    });
    order.push_back(&kernel);
  }
  std::ranges::sort(order, [](const ProfiledKernel* a, const ProfiledKernel* b) {
    return std::tie(b->total_ns, a->name, a->symbol) < std::tie(a->total_ns, b->name, b->symbol);
  });
  profile_.kernels.reserve(order.size());
  for (ProfiledKernel* kernel : order) profile_.kernels.push_back(std::move(*kernel));
  return std::move(profile_);
}

}  // namespace warpsight::profiles
