#include "analyzers/gpu/gpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <charconv>
#include <optional>

namespace warpsight {
namespace {

constexpr int64_t kKiB = 1024;

// CUDA C++ Programming Guide, "Technical Specifications per Compute Capability". Block limits and
// allocation units are those of CUDA 13.0's occupancy calculator, which the tests compare with.
constexpr Architecture kArchitectures[] = {
    {70, 64, 32, 96 * kKiB, 0, 256},      {72, 64, 32, 96 * kKiB, 0, 256},
    {75, 32, 16, 64 * kKiB, 0, 256},      {80, 64, 32, 164 * kKiB, kKiB, 128},
    {86, 48, 16, 100 * kKiB, kKiB, 128},  {87, 48, 16, 164 * kKiB, kKiB, 128},
    {88, 48, 16, 100 * kKiB, kKiB, 128},  {89, 48, 24, 100 * kKiB, kKiB, 128},
    {90, 64, 32, 228 * kKiB, kKiB, 128},  {100, 64, 32, 228 * kKiB, kKiB, 128},
    {101, 48, 24, 228 * kKiB, kKiB, 128}, {103, 64, 32, 228 * kKiB, kKiB, 128},
    {110, 48, 24, 228 * kKiB, kKiB, 128}, {120, 48, 24, 100 * kKiB, kKiB, 128},
    {121, 48, 24, 100 * kKiB, kKiB, 128},
};

constexpr char kDescribed = '\x1f';  // separates the parts of a description

// Lower case, without separators or the brand words that users may leave out.
std::string fold(std::string_view name) {
  std::string folded;
  for (const unsigned char c : name) {
    if (c != ' ' && c != '-' && c != '_') folded += static_cast<char>(std::tolower(c));
  }
  for (const std::string_view word : {"nvidia", "geforce", "tesla", "jetson", "agx", "rtx"}) {
    if (folded.starts_with(word)) folded.erase(0, word.size());
  }
  return folded;
}

std::optional<int> architecture_number(std::string folded) {
  for (const std::string_view word : {"sm", "compute"}) {
    if (folded.starts_with(word)) folded.erase(0, word.size());
  }
  if (folded.ends_with('a') || folded.ends_with('f')) folded.pop_back();
  if (folded.size() > 2 && folded[folded.size() - 2] == '.') folded.erase(folded.size() - 2, 1);
  int sm = 0;
  const char* end = folded.data() + folded.size();
  return std::from_chars(folded.data(), end, sm).ptr == end ? std::optional(sm) : std::nullopt;
}

const Architecture* find_architecture(int sm) {
  const auto* arch = std::ranges::find(kArchitectures, sm, &Architecture::sm);
  return arch == std::end(kArchitectures) ? nullptr : arch;
}

// Drivers append the board to a name, as in "A100-SXM4-40GB". Anything else is another product.
bool is_board_suffix(std::string_view rest) {
  for (const std::string_view word : {"sxm", "pcie", "nvl", "generation", "blackwell"}) {
    if (rest.starts_with(word)) return true;
  }
  return rest.empty() || (rest.find_first_not_of("0123456789") == 2 && rest.substr(2, 2) == "gb");
}

Result<Target> described_gpu(std::string_view text) {
  std::vector<std::string> parts;
  boost::split(parts, text, [](char c) { return c == kDescribed; });
  parts.resize(6);
  Result<Target> gpu = find_gpu(parts[1]);
  if (!gpu) return gpu;
  Product& product = gpu->product;
  const auto given = [&](size_t part, double usual) {
    const double number = std::strtod(parts[part].c_str(), nullptr);
    return number >= 1 && number < 1e9 ? number : usual;
  };
  const double clock_mhz = 1000 * cycles_per_ns(product);
  const double count = given(2, product.multiprocessors);
  for (double* rate : {&product.fp32_per_ns, &product.fp64_per_ns, &product.tensor_per_ns})
    *rate *= count / product.multiprocessors * given(3, clock_mhz) / clock_mhz;
  product.name = parts[0];
  product.multiprocessors = static_cast<int>(count);
  product.bytes_per_ns = given(4, product.bytes_per_ns);
  product.l2_bytes =
      static_cast<int64_t>(given(5, static_cast<double>(product.l2_bytes) / kKiB)) * kKiB;
  gpu->product_named = true;
  return gpu;
}

}  // namespace

Result<Target> find_gpu(std::string_view name) {
  if (name.find(kDescribed) != std::string_view::npos) return described_gpu(name);
  const std::string folded = fold(name);
  if (const Architecture* arch = find_architecture(architecture_number(folded).value_or(0))) {
    // An architecture without a listed product borrows the rates of the one before it.
    const Product* typical = all_products().data();
    for (const Product& product : all_products()) {
      if (product.sm <= arch->sm && product.sm > typical->sm) typical = &product;
    }
    // nvcc has `a` targets from sm_90 on, and `f` targets from sm_100 on.
    const char last = folded.back();
    const bool exists = (last == 'a' && arch->sm >= 90) || (last == 'f' && arch->sm >= 100);
    return Target{*arch, *typical, false, exists ? last : '\0'};
  }
  const Product* longest = nullptr;
  size_t length = 0;
  for (const Product& product : all_products()) {
    const auto consider = [&](const std::string& spelling) {
      const std::string known = fold(spelling);
      if (known.size() > length && folded.starts_with(known) &&
          is_board_suffix(folded.substr(known.size()))) {
        longest = &product;
        length = known.size();
      }
    };
    consider(product.name);
    std::ranges::for_each(product.other_names, consider);
  }
  if (longest) return Target{*find_architecture(longest->sm), *longest, true};
  return Error{
      fmt::format("unknown architecture or GPU '{}'; name one from sm_70 to sm_121, such as sm_86, "
                  "8.6 or H100, or describe it in a [[gpu]] table of the settings",
                  name)};
}

std::string describe_gpu(const GpuDescription& gpu) {
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}{6}", kDescribed, gpu.name, gpu.like,
                     gpu.multiprocessors, gpu.clock_mhz, gpu.gigabytes_a_second, gpu.l2_kib);
}

std::string arch_name(const Target& gpu) {
  return fmt::format("sm_{}{}", gpu.arch.sm, std::string(gpu.suffix == 0 ? 0 : 1, gpu.suffix));
}

int oldest_architecture(int least_sm, int64_t shared_bytes) {
  for (const Architecture& arch : kArchitectures) {
    if (arch.sm >= least_sm && arch.max_shared_bytes_per_block() >= shared_bytes) return arch.sm;
  }
  return 0;
}

}  // namespace warpsight
