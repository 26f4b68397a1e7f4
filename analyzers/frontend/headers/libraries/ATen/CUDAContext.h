// A stub for PyTorch's streams, guards and helpers for kernels.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>

#include "ATen.h"

namespace c10::cuda {

struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  DeviceIndex device_index() const;
  int64_t id() const;
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1), getDefaultCUDAStream(DeviceIndex = -1),
    getStreamFromPool(bool = false, DeviceIndex = -1);
void setCurrentCUDAStream(CUDAStream), set_device(DeviceIndex), device_synchronize();
DeviceIndex current_device(), device_count();
typedef DeviceGuard CUDAGuard, OptionalCUDAGuard, CUDAStreamGuard;

// Assertions on the device.
struct DeviceAssertionsData;
struct CUDAKernelLaunchRegistry {
  static CUDAKernelLaunchRegistry& get_singleton_ref();
  DeviceAssertionsData* get_uvm_assertions_ptr_for_current_device();
  uint32_t insert(const char*, const char*, uint32_t, const char*, int32_t);
  bool has_failed() const;
};
const char* get_cuda_check_suffix();
std::string c10_retrieve_device_side_assertion_info();

}  // namespace c10::cuda

namespace at::cuda {

using namespace c10::cuda;

cublasHandle_t getCurrentCUDABlasHandle();
constexpr int warp_size() { return 32; }

// Constexpr only so that the host evaluator looks inside, and finds the target's properties.
template <class = void>
constexpr cudaDeviceProp* getDeviceProperties(int device) {
  cudaDeviceProp* properties = new cudaDeviceProp;
  cudaGetDeviceProperties(properties, device);
  return properties;
}
template <class _Later = void>
constexpr cudaDeviceProp* getCurrentDeviceProperties() {
  return getDeviceProperties<_Later>(0);
}

template <class _Tp>
constexpr _Tp ATenCeilDiv(_Tp a, _Tp b) {
  return ceil_div(a, b);
}

}  // namespace at::cuda

// As in PyTorch, `at::cuda` hides `c10::cuda`, and so does `torch::cuda`.
namespace torch::cuda {
bool is_available();
void synchronize(int = -1);
}  // namespace torch::cuda

#define THCCeilDiv ::at::ceil_div

template <class _Tp>
__WS_DEVICE _Tp gpuAtomicAdd(_Tp* address, __warpsight::__same<_Tp> value) {
  if constexpr (__is_same(_Tp, c10::Half)) {
    return atomicAdd((__half*)address, value.operator __half());
  } else if constexpr (__is_same(_Tp, c10::BFloat16)) {
    return atomicAdd((__nv_bfloat16*)address, value.operator __nv_bfloat16());
  } else {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  }
}
template <class _Tp>
__WS_DEVICE void gpuAtomicAdd(c10::complex<_Tp>* address, c10::complex<_Tp> value) {
  gpuAtomicAdd(&address->real_, value.real_);
  gpuAtomicAdd(&address->imag_, value.imag_);
}
#define gpuAtomicAddNoReturn gpuAtomicAdd

// Templates, so that they yield to a project's own.
#define __WS_TORCH_ATOMIC(type)                           \
  template <class = void>                                 \
  __WS_DEVICE type atomicAdd(type* address, type value) { \
    return gpuAtomicAdd(address, value);                  \
  }
// clang-format off
__WS_TORCH_ATOMIC(c10::Half) __WS_TORCH_ATOMIC(c10::BFloat16) __WS_TORCH_ATOMIC(uint8_t)
__WS_TORCH_ATOMIC(int8_t) __WS_TORCH_ATOMIC(int16_t) __WS_TORCH_ATOMIC(int64_t)
    // clang-format on
