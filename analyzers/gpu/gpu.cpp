#include "analyzers/gpu/gpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

namespace warpsight {
namespace {

constexpr int64_t kKiB = 1024;
constexpr int64_t kMiB = 1024 * kKiB;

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

// Rounded peaks at boost clock, as NVIDIA's data sheets give them; SXM boards where there is a
// choice. The first product of an architecture stands for it.
constexpr Product kProducts[] = {
    {"V100", 70, 80, 900, 15700, 7800, 6 * kMiB},
    {"Titan V", 70, 80, 653, 14900, 7450, 4608 * kKiB},
    {"Xavier", 72, 8, 137, 1410, 44, 512 * kKiB},
    {"T4", 75, 40, 320, 8100, 254, 4 * kMiB},
    {"RTX 2060", 75, 30, 336, 6450, 202, 3 * kMiB},
    {"RTX 2070", 75, 36, 448, 7460, 233, 4 * kMiB},
    {"RTX 2080", 75, 46, 448, 10070, 315, 4 * kMiB},
    {"RTX 2080 Ti", 75, 68, 616, 13450, 420, 5632 * kKiB},
    {"A100", 80, 108, 1555, 19500, 9700, 40 * kMiB},
    {"A100 80GB", 80, 108, 2039, 19500, 9700, 40 * kMiB},
    {"A30", 80, 56, 933, 10300, 5200, 24 * kMiB},
    {"RTX 3090", 86, 82, 936, 35600, 556, 6 * kMiB},
    {"RTX 3080", 86, 68, 760, 29800, 465, 5 * kMiB},
    {"RTX 3070", 86, 46, 448, 20300, 317, 4 * kMiB},
    {"RTX 3060", 86, 28, 360, 12700, 199, 3 * kMiB},
    {"A10", 86, 72, 600, 31200, 488, 6 * kMiB},
    {"A10G", 86, 80, 600, 31500, 492, 6 * kMiB},
    {"A40", 86, 84, 696, 37400, 585, 6 * kMiB},
    {"RTX A6000", 86, 84, 768, 38700, 605, 6 * kMiB},
    {"RTX A5000", 86, 64, 768, 27800, 434, 6 * kMiB},
    {"RTX A4500", 86, 56, 640, 23700, 370, 6 * kMiB},
    {"RTX A4000", 86, 48, 448, 19200, 300, 4 * kMiB},
    {"Orin", 87, 16, 205, 5300, 83, 4 * kMiB},
    {"RTX 4090", 89, 128, 1008, 82600, 1290, 72 * kMiB},
    {"RTX 4080", 89, 76, 717, 48700, 762, 64 * kMiB},
    {"RTX 4070", 89, 46, 504, 29100, 455, 36 * kMiB},
    {"RTX 4060", 89, 24, 272, 15100, 236, 24 * kMiB},
    {"L4", 89, 58, 300, 30300, 473, 48 * kMiB},
    {"L40", 89, 142, 864, 90500, 1414, 96 * kMiB},
    {"L40S", 89, 142, 864, 91600, 1431, 96 * kMiB},
    {"RTX 6000 Ada", 89, 142, 960, 91100, 1423, 96 * kMiB},
    {"H100", 90, 132, 3350, 67000, 34000, 50 * kMiB},
    {"H100 PCIe", 90, 114, 2000, 51000, 26000, 50 * kMiB},
    {"H200", 90, 132, 4800, 67000, 34000, 50 * kMiB},
    {"GH200", 90, 132, 4000, 67000, 34000, 50 * kMiB, true},
    {"B200", 100, 148, 7700, 75000, 37000, 126 * kMiB},
    {"GB200", 100, 148, 8000, 80000, 40000, 126 * kMiB, true},
    {"B300", 103, 148, 7700, 75000, 1200, 126 * kMiB},
    {"RTX 5090", 120, 170, 1792, 104800, 1637, 96 * kMiB},
    {"RTX 5080", 120, 84, 960, 56300, 880, 64 * kMiB},
    {"RTX 5070", 120, 48, 672, 30900, 482, 48 * kMiB},
    {"RTX PRO 6000", 120, 188, 1792, 125000, 1950, 128 * kMiB},
};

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

}  // namespace

Result<Target> find_gpu(std::string_view name) {
  const std::string folded = fold(name);
  if (const Architecture* arch = find_architecture(architecture_number(folded).value_or(0))) {
    // An architecture without a listed product borrows the rates of the one before it.
    const Product* typical = kProducts;
    for (const Product& product : kProducts) {
      if (product.sm <= arch->sm && product.sm > typical->sm) typical = &product;
    }
    // nvcc has `a` targets from sm_90 on, and `f` targets from sm_100 on.
    const char last = folded.back();
    const bool exists = (last == 'a' && arch->sm >= 90) || (last == 'f' && arch->sm >= 100);
    return Target{*arch, *typical, false, exists ? last : '\0'};
  }
  const Product* longest = nullptr;
  for (const Product& product : kProducts) {
    const std::string known = fold(product.name);
    if (!folded.starts_with(known) || !is_board_suffix(folded.substr(known.size()))) continue;
    if (!longest || product.name.size() > longest->name.size()) longest = &product;
  }
  if (longest) return Target{*find_architecture(longest->sm), *longest, true};
  return Error{fmt::format(
      "unknown architecture or GPU '{}'; name one from sm_70 to sm_121, such as sm_86, 8.6 or H100",
      name)};
}

std::span<const Product> all_products() { return kProducts; }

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
