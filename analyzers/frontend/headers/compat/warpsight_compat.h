// What sources written for nvcc need beyond Clang's own wrapper of the toolkit's headers.
#pragma once
#pragma clang system_header

#include <math.h>  // isfinite and its kin, for the host

#include <utility>

#include "../common/attributes.h"
#include "../common/cache_hints.h"
#include "../common/removed_calls.h"

#define __WS_MIN_MAX_SIDE __host__
#include "../common/min_max.h"

// The toolkit's libraries insist on a compiler of their own version.
#undef __CUDACC_VER_MAJOR__
#undef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#ifndef __CUDACC_VER_BUILD__
#define __CUDACC_VER_BUILD__ 0
#endif
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1

// A kernel with __block_size__ is launched with a grid alone.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block = 1, size_t, void*);

// Templates, so that they yield wherever Clang or the toolkit has its own.
template <class = void>
__WS_DEVICE void __nanosleep(unsigned nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
}
template <class = void>
__WS_DEVICE float __tanhf(float x) {
  return tanhf(x);
}
template <class = void>
float rsqrtf(float);
template <class = void>
double rsqrt(double);
