// A stub for the state that PyTorch hands to kernels that draw random numbers.
#pragma once

#include <stdint.h>

#include <tuple>

namespace at {

// While a CUDA graph is captured, the seed and the offset lie in device memory.
struct PhiloxCudaState {
  union Payload {
    uint64_t val;
    int64_t* ptr;
  };

  PhiloxCudaState() = default;
  PhiloxCudaState(uint64_t seed, uint64_t offset) : seed_{seed}, offset_{offset} {}

  Payload seed_{}, offset_{};
  uint64_t offset_intragraph_ = 0;
  bool captured_ = false;
};

namespace cuda::philox {

__attribute__((host, device, always_inline)) inline std::tuple<uint64_t, uint64_t> unpack(
    PhiloxCudaState state) {
  return {state.seed_.val, state.offset_.val + state.offset_intragraph_};
}

}  // namespace cuda::philox
}  // namespace at
