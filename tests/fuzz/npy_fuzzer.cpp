// A .npy file. What is accepted must read the same when it is written again.

#include <cstdint>
#include <cstdlib>

#include "analyzers/results/npy.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace warpsight;
  const Result<Array> array = parse_npy({reinterpret_cast<const char*>(data), size});
  if (!array) return 0;
  const Result<Array> again = parse_npy(write_npy(*array));
  if (!again || again->type() != array->type() || again->shape != array->shape ||
      again->bytes != array->bytes) {
    std::abort();
  }
  return 0;
}
