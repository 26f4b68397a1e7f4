// The 8-, 6- and 4-bit formats. They only hold data, so every conversion is opaque, unless the
// kernel is run for its results and the format is E4M3 or E5M2.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t, __nv_fp6_storage_t, __nv_fp4_storage_t,
    __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp8x2_storage_t, __nv_fp6x2_storage_t, __nv_fp4x4_storage_t;
typedef unsigned __nv_fp8x4_storage_t, __nv_fp6x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };
enum __nv_fp4_interpretation_t { __NV_E2M1 };

namespace __warpsight {

// An instruction whose result depends on every word of `from`.
template <class _To, class _From>
__WS_BOTH _To __convert(const _From& from) {
  unsigned words[4] = {};
  __builtin_memcpy(words, &from, sizeof(_From) < 16 ? sizeof(_From) : 16);
  asm("cvt.rn {%0, %1, %2, %3};" : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3]));
  _To to;
  __builtin_memcpy(&to, words, sizeof(_To));
  return to;
}

// The format of each number in a type.
template <class _Tp>
constexpr __format __format_in =
    __is_same(_Tp, __half) || __is_same(_Tp, __half2) || __is_same(_Tp, __half_raw) ||
            __is_same(_Tp, __half2_raw)
        ? __f16
    : __is_same(_Tp, __nv_bfloat16) || __is_same(_Tp, __nv_bfloat162) ||
            __is_same(_Tp, __nv_bfloat16_raw) || __is_same(_Tp, __nv_bfloat162_raw)
        ? __bf16_format
    : __is_same(_Tp, double) || __is_same(_Tp, double2)                         ? __f64
    : __is_same(_Tp, int)                                                       ? __s32
    : __is_same(_Tp, float) || __is_same(_Tp, float2) || __is_same(_Tp, float4) ? __f32
                                                                                : __no_format;

constexpr int __bytes_in(int format) {
  return format == __f64 ? 8 : format == __f32 || format == __s32 ? 4 : format >= __f16 ? 2 : 1;
}

// Converts each number in `from`. The formats must be constants once this is inlined.
template <class _To, class _From>
__WS_DEVICE _To __convert_each(const _From& from, int to_format, int from_format, bool finite) {
  _To to = {};
  const int wide = __bytes_in(to_format), narrow = __bytes_in(from_format);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i * wide >= int(sizeof(_To)) || i * narrow >= int(sizeof(_From))) break;
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, (const char*)&from + i * narrow, narrow);
    bits = __warpsight_convert(bits, to_format, from_format, finite);
    __builtin_memcpy((char*)&to + i * wide, &bits, wide);
  }
  return to;
}

template <class _To, class _From>
__WS_BOTH _To __narrow(const _From& from, int format, bool finite = true) {
#ifdef __CUDA_ARCH__
  if (__warpsight_computes()) return __convert_each<_To>(from, format, __format_in<_From>, finite);
#endif
  return __convert<_To>(from);
}

template <class _To, class _From>
__WS_BOTH _To __widen(const _From& from, int format) {
#ifdef __CUDA_ARCH__
  if (__warpsight_computes()) return __convert_each<_To>(from, __format_in<_To>, format, false);
#endif
  return __convert<_To>(from);
}

template <class _To, class _From>
__WS_BOTH _To __convert(const _From& from, __nv_saturation_t clamp, __nv_fp8_interpretation_t as) {
  return __narrow<_To>(from, as == __NV_E4M3 ? __e4m3 : __e5m2, clamp == __NV_SATFINITE);
}
template <class _To, class _From>
__WS_BOTH _To __convert(const _From& from, __nv_fp8_interpretation_t as) {
  return __widen<_To>(from, as == __NV_E4M3 ? __e4m3 : __e5m2);
}
template <class _To, class _From, class _First, class... _Options>
__WS_BOTH _To __convert(const _From& from, _First, _Options...) {
  return __convert<_To>(from);
}

}  // namespace __warpsight

#define __WS_NARROW(name, storage, format)                                                     \
  struct name {                                                                                \
    static constexpr int __format = __warpsight::format;                                       \
    storage __x;                                                                               \
    name() = default;                                                                          \
    template <class _Tp>                                                                       \
    __WS_BOTH explicit name(const _Tp& value)                                                  \
        : __x(__warpsight::__narrow<storage>(value, __format)) {}                              \
    template <class _Tp>                                                                       \
    __WS_BOTH name(const _Tp& low, const _Tp& high)                                            \
        : __x(name(low).__x | name(high).__x << 4 * sizeof(storage)) {}                        \
    __WS_WIDEN(__half)                                                                         \
    __WS_WIDEN(__half2)                                                                        \
    __WS_WIDEN(__nv_bfloat16)                                                                  \
    __WS_WIDEN(__nv_bfloat162)                                                                 \
    __WS_WIDEN(float) __WS_WIDEN(float2) __WS_WIDEN(float4) __WS_WIDEN(double) __WS_WIDEN(int) \
  };
#define __WS_WIDEN(type) \
  __WS_BOTH explicit operator type() const { return __warpsight::__widen<type>(__x, __format); }
#define __WS_NARROW_FORMAT(family, name, format)                             \
  __WS_NARROW(__nv_##family##_##name, __nv_##family##_storage_t, format)     \
  __WS_NARROW(__nv_##family##x2_##name, __nv_##family##x2_storage_t, format) \
  __WS_NARROW(__nv_##family##x4_##name, __nv_##family##x4_storage_t, format)
__WS_NARROW_FORMAT(fp8, e4m3, __e4m3)
__WS_NARROW_FORMAT(fp8, e5m2, __e5m2)
__WS_NARROW_FORMAT(fp8, e8m0, __no_format)
__WS_NARROW_FORMAT(fp6, e2m3, __no_format)
__WS_NARROW_FORMAT(fp6, e3m2, __no_format)
__WS_NARROW_FORMAT(fp4, e2m1, __no_format)

#define __WS_CVT(name, to, from)                                  \
  template <class... _Options>                                    \
  __WS_BOTH to __nv_cvt_##name(from value, _Options... options) { \
    return __warpsight::__convert<to>(value, options...);         \
  }
#define __WS_CVT_FAMILY(name, one, two)                         \
  __WS_CVT(float_to_##name, one, float)                         \
  __WS_CVT(double_to_##name, one, double)                       \
  __WS_CVT(halfraw_to_##name, one, __half_raw)                  \
  __WS_CVT(bfloat16raw_to_##name, one, __nv_bfloat16_raw)       \
  __WS_CVT(name##_to_halfraw, __half_raw, one)                  \
  __WS_CVT(float2_to_##name##x2, two, float2)                   \
  __WS_CVT(double2_to_##name##x2, two, double2)                 \
  __WS_CVT(halfraw2_to_##name##x2, two, __half2_raw)            \
  __WS_CVT(bfloat16raw2_to_##name##x2, two, __nv_bfloat162_raw) \
  __WS_CVT(name##x2_to_halfraw2, __half2_raw, two)
__WS_CVT_FAMILY(fp8, __nv_fp8_storage_t, __nv_fp8x2_storage_t)
__WS_CVT_FAMILY(fp6, __nv_fp6_storage_t, __nv_fp6x2_storage_t)
__WS_CVT_FAMILY(fp4, __nv_fp4_storage_t, __nv_fp4x2_storage_t)
__WS_CVT_FAMILY(e8m0, __nv_fp8_storage_t, __nv_fp8x2_storage_t)
__WS_CVT(e8m0_to_bf16raw, __nv_bfloat16_raw, __nv_fp8_storage_t)
__WS_CVT(e8m0x2_to_bf162raw, __nv_bfloat162_raw, __nv_fp8x2_storage_t)
