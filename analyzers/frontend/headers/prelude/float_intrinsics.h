// Floating-point intrinsics. Unless a kernel is run for its results, the rounding mode matters only
// where the result is an integer.
#pragma once

#define __WS_FAST(name, ...) __device__ float __##name(__VA_ARGS__) __WS_LIBDEVICE(fast_##name);
// clang-format off
__WS_FAST(cosf, float) __WS_FAST(sinf, float) __WS_FAST(tanf, float) __WS_FAST(tanhf, float)
__WS_FAST(expf, float) __WS_FAST(exp10f, float) __WS_FAST(logf, float) __WS_FAST(log2f, float)
__WS_FAST(log10f, float) __WS_FAST(powf, float, float)
    // clang-format on
    __WS_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x), *cosine = __cosf(x);
}
__WS_DEVICE float __fdividef(float a, float b) { return a / b; }
__WS_DEVICE float fdividef(float a, float b) { return a / b; }
__WS_DEVICE float __saturatef(float x) { return __builtin_fminf(__builtin_fmaxf(x, 0), 1); }
__device__ float __frsqrt_rn(float) __WS_LIBDEVICE(rsqrtf);

__WS_DEVICE int __isnanf(float x) { return __builtin_isnan(x); }
__WS_DEVICE int __isinff(float x) { return __builtin_isinf(x); }
__WS_DEVICE int __finitef(float x) { return __builtin_isfinite(x); }
__WS_DEVICE int __signbitf(float x) { return __builtin_signbit(x); }
__WS_DEVICE int __isnan(double x) { return __builtin_isnan(x); }
__WS_DEVICE int __isinf(double x) { return __builtin_isinf(x); }
__WS_DEVICE int __finite(double x) { return __builtin_isfinite(x); }

#define __WS_BITS(name, to, from) \
  __WS_DEVICE to name(from x) { return __builtin_bit_cast(to, x); }
__WS_BITS(__float_as_int, int, float)
__WS_BITS(__float_as_uint, unsigned, float)
__WS_BITS(__int_as_float, float, int)
__WS_BITS(__uint_as_float, float, unsigned)
__WS_BITS(__double_as_longlong, long long, double)
__WS_BITS(__longlong_as_double, double, long long)
__WS_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__WS_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
__WS_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}

#define __WS_ROUNDED(name, type, symbol)                                               \
  __device__ type __ws##name(type, type) __asm__("__nv" #name) __attribute__((const)); \
  __WS_DEVICE type _##name(type a, type b) {                                           \
    if (__warpsight_computes()) return __ws##name(a, b);                               \
    return a symbol b;                                                                 \
  }
#define __WS_ARITHMETIC(prefix, type, mode) \
  __WS_ROUNDED(prefix##add_##mode, type, +) \
  __WS_ROUNDED(prefix##sub_##mode, type, -) \
  __WS_ROUNDED(prefix##mul_##mode, type, *) \
  __WS_ROUNDED(prefix##div_##mode, type, /) \
  __WS_DEVICE type _##prefix##rcp_##mode(type a) { return _##prefix##div_##mode(1, a); }
#define __WS_CONVERT(name, to, from, rounding) \
  __WS_DEVICE to name(from x) { return rounding(x); }
#define __WS_CONVERSIONS_OF(name, type, mode, rounding)                       \
  __WS_CONVERT(__float2##name##_##mode, type, float, __builtin_##rounding##f) \
  __WS_CONVERT(__double2##name##_##mode, type, double, __builtin_##rounding)  \
  __WS_CONVERT(__##name##2float_##mode, float, type, )                        \
  __WS_CONVERT(__##name##2double_##mode, double, type, )
#define __WS_ROUNDING_MODE(mode, rounding)                                                       \
  __WS_ARITHMETIC(_f, float, mode)                                                               \
  __WS_ARITHMETIC(_d, double, mode)                                                              \
  __WS_CONVERSIONS_OF(int, int, mode, rounding)                                                  \
  __WS_CONVERSIONS_OF(uint, unsigned, mode, rounding)                                            \
  __WS_CONVERSIONS_OF(ll, long long, mode, rounding)                                             \
  __WS_CONVERSIONS_OF(ull, unsigned long long, mode, rounding)                                   \
  __WS_CONVERT(__double2float_##mode, float, double, )                                           \
  __device__ float __fsqrt_##mode(float) __WS_LIBDEVICE(sqrtf);                                  \
  __device__ double __dsqrt_##mode(double) __WS_LIBDEVICE(sqrt);                                 \
  __WS_DEVICE float __fmaf_##mode(float a, float b, float c) { return __builtin_fmaf(a, b, c); } \
  __WS_DEVICE double __fma_##mode(double a, double b, double c) { return __builtin_fma(a, b, c); }
__WS_ROUNDING_MODE(rn, rint)
__WS_ROUNDING_MODE(rz, trunc)
__WS_ROUNDING_MODE(ru, ceil)
__WS_ROUNDING_MODE(rd, floor)
#define __fmaf_ieee_rn __fmaf_rn
