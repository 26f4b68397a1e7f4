// A GPU's name or description, as it is looked up in the table. What is found must be usable.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "analyzers/gpu/gpu.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsight;
  const Result<Target> gpu = find_gpu({reinterpret_cast<const char*>(data), size});
  if (!gpu) return 0;
  const Product& product = gpu->product;
  for (const double rate : {product.bytes_per_ns, product.fp32_per_ns, cycles_per_ns(product)}) {
    if (!std::isfinite(rate) || rate <= 0) std::abort();
  }
  if (product.multiprocessors < 1 || product.l2_bytes < 1 || !find_gpu(arch_name(*gpu)))
    std::abort();
  return 0;
}
