// A stub for cuRAND. Random numbers are unknown values; a generator's state has its real size,
// as kernels copy it to and from global memory.
#pragma once
#define CURAND_H_
#define CURAND_KERNEL_H_

#include "../common/basics.h"

typedef struct curandGenerator_st* curandGenerator_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

// clang-format off
typedef enum curandStatus {
  CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED,
  CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE = 201, CURAND_STATUS_PREEXISTING_FAILURE,
  CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH,
  CURAND_STATUS_INTERNAL_ERROR = 999
} curandStatus_t;
typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_DEFAULT = 200, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64 = 203
} curandRngType_t;
enum { CURAND_ORDERING_PSEUDO_DEFAULT = 101, CURAND_ORDERING_QUASI_DEFAULT = 201 };
enum { CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101, CURAND_DIRECTION_VECTORS_64_JOEKUO6 = 103 };
// clang-format on

extern "C" curandStatus_t curandCreateGenerator(...), curandCreateGeneratorHost(...),
    curandDestroyGenerator(...), curandGenerate(...), curandGenerateLogNormal(...),
    curandGenerateNormal(...), curandGenerateNormalDouble(...), curandGenerateUniform(...),
    curandGenerateUniformDouble(...), curandGetDirectionVectors32(...),
    curandGetDirectionVectors64(...), curandSetGeneratorOffset(...),
    curandSetGeneratorOrdering(...), curandSetPseudoRandomGeneratorSeed(...),
    curandSetQuasiRandomGeneratorDimensions(...), curandSetStream(...);

// `changing` is how many of its first bytes each draw reads and writes.
#define __WS_GENERATOR(name, bytes, alignment, changing)  \
  typedef struct alignas(alignment) name {                \
    static constexpr int __changing_words = changing / 4; \
    unsigned __words[bytes / 4];                          \
  } name##_t;
__WS_GENERATOR(curandStateXORWOW, 48, 8, 24)
__WS_GENERATOR(curandStatePhilox4_32_10, 64, 16, 32)
__WS_GENERATOR(curandStateMRG32k3a, 48, 8, 24)
__WS_GENERATOR(curandStateSobol32, 140, 4, 8)
__WS_GENERATOR(curandStateScrambledSobol32, 140, 4, 8)
__WS_GENERATOR(curandStateSobol64, 536, 8, 16)
__WS_GENERATOR(curandStateScrambledSobol64, 536, 8, 16)
typedef curandStateXORWOW curandState, curandState_t;

template <class _State>
__WS_DEVICE void curand_init(__warpsight::__anything, __warpsight::__anything, _State* state) {
  *state = __warpsight::__unknown<_State>();
}
template <class _State>
__WS_DEVICE void curand_init(__warpsight::__anything, __warpsight::__anything,
                             __warpsight::__anything, _State* state) {
  *state = __warpsight::__unknown<_State>();
}

template <class _State>
__WS_DEVICE void skipahead(unsigned long long, _State* state) {
#pragma unroll
  for (int i = 0; i < _State::__changing_words; ++i) state->__words[i] ^= __warpsight_unknown();
}

#define __WS_DRAW(type, name)                            \
  template <class _State, class... _Parameters>          \
  __WS_DEVICE type name(_State* state, _Parameters...) { \
    skipahead(1, state);                                 \
    return __warpsight::__unknown<type>();               \
  }
#define __WS_DISTRIBUTION(name) \
  __WS_DRAW(float, name)        \
  __WS_DRAW(float2, name##2)    \
  __WS_DRAW(float4, name##4) __WS_DRAW(double, name##_double) __WS_DRAW(double2, name##2_double)
__WS_DRAW(unsigned, curand)
__WS_DRAW(uint4, curand4)
__WS_DRAW(unsigned, curand_poisson)
__WS_DISTRIBUTION(curand_uniform)
__WS_DISTRIBUTION(curand_normal)
__WS_DISTRIBUTION(curand_log_normal)
