// A stub for PyTorch's loop and shuffle helpers. Many projects define these names themselves,
// so only those that include PyTorch's get them.
#pragma once

#include "CUDAContext.h"

#define CUDA_KERNEL_LOOP_TYPE(i, n, index)                                \
  for (index i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < (n); \
       i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

namespace at::cuda::detail {
constexpr int CUDA_NUM_THREADS = 1024;
constexpr int GET_BLOCKS(int64_t count, int64_t threads = CUDA_NUM_THREADS) {
  return ceil_div(count, threads);
}
}  // namespace at::cuda::detail

namespace at::native {
template <class _Tp, class _Index>
__WS_DEVICE void fastAtomicAdd(_Tp* data, _Index index, _Index, _Tp value, bool) {
  gpuAtomicAdd(data + index, value);
}
}  // namespace at::native
