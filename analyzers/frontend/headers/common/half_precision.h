// What the two 16-bit formats have in common, as macros that cuda_fp16.h and cuda_bf16.h apply.
//
// `type` and `pair` are the structs, `word` is how function names spell the type (half), `native`
// is Clang's type of that format and `ptx` is its suffix in instructions.
#pragma once
#pragma clang system_header

#include "basics.h"

#define __WS_HALF_FROM(type, native, source) \
  __WS_CONSTEXPR type(source value) : __x(__builtin_bit_cast(unsigned short, native(value))) {}
#define __WS_HALF_TO(native, target) \
  __WS_CONSTEXPR operator target() const { return (target) __builtin_bit_cast(native, __x); }
#define __WS_HALF_FROM_AND_TO(type, native, other) \
  __WS_HALF_FROM(type, native, other) __WS_HALF_TO(native, other)

#define __WS_HALF_TYPES(type, pair, native)                                                       \
  struct __align__(2) type##_raw {                                                                \
    unsigned short x;                                                                             \
  };                                                                                              \
  struct __align__(4) pair##_raw {                                                                \
    unsigned short x, y;                                                                          \
  };                                                                                              \
  struct __align__(2) type {                                                                      \
    unsigned short __x;                                                                           \
    type() = default;                                                                             \
    __WS_CONSTEXPR type(const type##_raw& raw) : __x(raw.x) {}                                    \
    __WS_CONSTEXPR operator type##_raw() const { return {__x}; }                                  \
    template <class _Tp,                                                                          \
              class = __warpsight::__if<__is_same(_Tp, __half) || __is_same(_Tp, __nv_bfloat16)>> \
    __WS_BOTH explicit type(const _Tp& other) : type(float(other)) {}                             \
    __WS_HALF_FROM(type, native, double)                                                          \
    __WS_HALF_FROM_AND_TO(type, native, float)                                                    \
    __WS_HALF_FROM_AND_TO(type, native, short)                                                    \
    __WS_HALF_FROM_AND_TO(type, native, unsigned short)                                           \
    __WS_HALF_FROM_AND_TO(type, native, int)                                                      \
    __WS_HALF_FROM_AND_TO(type, native, unsigned)                                                 \
    __WS_HALF_FROM_AND_TO(type, native, long)                                                     \
    __WS_HALF_FROM_AND_TO(type, native, unsigned long)                                            \
    __WS_HALF_FROM_AND_TO(type, native, long long)                                                \
    __WS_HALF_FROM_AND_TO(type, native, unsigned long long)                                       \
    __WS_HALF_TO(native, char)                                                                    \
    __WS_HALF_TO(native, signed char)                                                             \
    __WS_HALF_TO(native, unsigned char)                                                           \
    __WS_HALF_TO(native, bool)                                                                    \
    template <class _Tp, class = __warpsight::__if<__is_same(_Tp, double)>>                       \
    __WS_CONSTEXPR operator _Tp() const {                                                         \
      return operator float();                                                                    \
    }                                                                                             \
    template <class _Tp, class = __warpsight::__if<__is_same(_Tp, float)>>                        \
    __WS_BOTH operator _Tp() const volatile {                                                     \
      return __builtin_bit_cast(native, (unsigned short)__x);                                     \
    }                                                                                             \
    template <class = void>                                                                       \
    __WS_BOTH void operator=(const type& other) volatile {                                        \
      __x = other.__x;                                                                            \
    }                                                                                             \
  };                                                                                              \
  struct __align__(4) pair {                                                                      \
    type x, y;                                                                                    \
    pair() = default;                                                                             \
    __WS_CONSTEXPR pair(const type& x, const type& y) : x(x), y(y) {}                             \
    __WS_CONSTEXPR pair(const pair##_raw& raw) : x(type##_raw{raw.x}), y(type##_raw{raw.y}) {}    \
    __WS_CONSTEXPR operator pair##_raw() const { return {x.__x, y.__x}; }                         \
  };

// One instruction whose result we cannot know.
#define __WS_HALF_OPERATION1(type, bits, reg, name, instruction)                      \
  __WS_BOTH type name(type a) {                                                       \
    bits result;                                                                      \
    asm(instruction " %0, %1;" : "=" reg(result) : reg(__builtin_bit_cast(bits, a))); \
    return __builtin_bit_cast(type, result);                                          \
  }
#define __WS_HALF_OPERATION2(type, bits, reg, name, instruction)               \
  __WS_BOTH type name(type a, type b) {                                        \
    bits result;                                                               \
    asm(instruction " %0, %1, %2;"                                             \
        : "=" reg(result)                                                      \
        : reg(__builtin_bit_cast(bits, a)), reg(__builtin_bit_cast(bits, b))); \
    return __builtin_bit_cast(type, result);                                   \
  }
#define __WS_HALF_OPERATION3(type, bits, reg, name, instruction)              \
  __WS_BOTH type name(type a, type b, type c) {                               \
    bits result;                                                              \
    asm(instruction " %0, %1, %2, %3;"                                        \
        : "=" reg(result)                                                     \
        : reg(__builtin_bit_cast(bits, a)), reg(__builtin_bit_cast(bits, b)), \
          reg(__builtin_bit_cast(bits, c)));                                  \
    return __builtin_bit_cast(type, result);                                  \
  }
#define __WS_HALF_OPERATION(operands, type, pair, ptx, name, suffix, instruction)             \
  __WS_HALF_OPERATION##operands(type, unsigned short, "h", name##suffix, instruction "." ptx) \
      __WS_HALF_OPERATION##operands(pair, unsigned, "r", name##2##suffix,                     \
                                    instruction "." ptx "x2")
#define __WS_HALF_ROUNDED(type, pair, ptx, name)                       \
  __WS_HALF_OPERATION(2, type, pair, ptx, __h##name, , #name)          \
  __WS_HALF_OPERATION(2, type, pair, ptx, __h##name, _rn, #name ".rn") \
  __WS_HALF_OPERATION(2, type, pair, ptx, __h##name, _sat, #name ".sat")

#define __WS_HALF_THROUGH_FLOAT(type, pair, name)                \
  __WS_DEVICE type h##name(type a) { return name##f(float(a)); } \
  __WS_DEVICE pair h2##name(pair a) { return {h##name(a.x), h##name(a.y)}; }

#define __WS_HALF_COMPARISON(type, pair, name, test)                          \
  __WS_BOTH bool __h##name(type left, type right) {                           \
    const float a = left, b = right;                                          \
    return test;                                                              \
  }                                                                           \
  __WS_BOTH pair __h##name##2(pair a, pair b) {                               \
    return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};          \
  }                                                                           \
  __WS_BOTH bool __hb##name##2(pair a, pair b) {                              \
    return __h##name(a.x, b.x) & __h##name(a.y, b.y);                         \
  }                                                                           \
  __WS_BOTH unsigned __h##name##2_mask(pair a, pair b) {                      \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }

#define __WS_HALF_FUNCTIONS(type, pair, ptx)                                                \
  __WS_HALF_ROUNDED(type, pair, ptx, add)                                                   \
  __WS_HALF_ROUNDED(type, pair, ptx, sub)                                                   \
  __WS_HALF_ROUNDED(type, pair, ptx, mul)                                                   \
  __WS_HALF_OPERATION(1, type, pair, ptx, __hneg, , "neg")                                  \
  __WS_HALF_OPERATION(1, type, pair, ptx, __habs, , "abs")                                  \
  __WS_HALF_OPERATION(2, type, pair, ptx, __hmin, , "min")                                  \
  __WS_HALF_OPERATION(2, type, pair, ptx, __hmax, , "max")                                  \
  __WS_HALF_OPERATION(2, type, pair, ptx, __hmin, _nan, "min.NaN")                          \
  __WS_HALF_OPERATION(2, type, pair, ptx, __hmax, _nan, "max.NaN")                          \
  __WS_HALF_OPERATION(3, type, pair, ptx, __hfma, , "fma.rn")                               \
  __WS_HALF_OPERATION(3, type, pair, ptx, __hfma, _sat, "fma.rn.sat")                       \
  __WS_HALF_OPERATION(3, type, pair, ptx, __hfma, _relu, "fma.rn.relu")                     \
  __WS_BOTH type __hdiv(type a, type b) { return float(a) / float(b); }                     \
  __WS_BOTH pair __h2div(pair a, pair b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }   \
  __WS_DEVICE type hrcp(type a) { return 1 / float(a); }                                    \
  __WS_DEVICE pair h2rcp(pair a) { return {hrcp(a.x), hrcp(a.y)}; }                         \
  __WS_BOTH bool __hisnan(type a) { return __builtin_isnan(float(a)); }                     \
  __WS_BOTH pair __hisnan2(pair a) { return {float(__hisnan(a.x)), float(__hisnan(a.y))}; } \
  __WS_BOTH int __hisinf(type a) { return __builtin_isinf_sign(float(a)); }                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, ceil)                                                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, cos)                                                  \
  __WS_HALF_THROUGH_FLOAT(type, pair, exp)                                                  \
  __WS_HALF_THROUGH_FLOAT(type, pair, exp10)                                                \
  __WS_HALF_THROUGH_FLOAT(type, pair, exp2)                                                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, floor)                                                \
  __WS_HALF_THROUGH_FLOAT(type, pair, log)                                                  \
  __WS_HALF_THROUGH_FLOAT(type, pair, log10)                                                \
  __WS_HALF_THROUGH_FLOAT(type, pair, log2)                                                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, rint)                                                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, rsqrt)                                                \
  __WS_HALF_THROUGH_FLOAT(type, pair, sin)                                                  \
  __WS_HALF_THROUGH_FLOAT(type, pair, sqrt)                                                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, tanh)                                                 \
  __WS_HALF_THROUGH_FLOAT(type, pair, trunc)                                                \
  __WS_HALF_COMPARISON(type, pair, eq, a == b)                                              \
  __WS_HALF_COMPARISON(type, pair, ne, a<b || a> b)                                         \
  __WS_HALF_COMPARISON(type, pair, lt, a < b)                                               \
  __WS_HALF_COMPARISON(type, pair, le, a <= b)                                              \
  __WS_HALF_COMPARISON(type, pair, gt, a > b)                                               \
  __WS_HALF_COMPARISON(type, pair, ge, a >= b)                                              \
  __WS_HALF_COMPARISON(type, pair, equ, !(a < b || a > b))                                  \
  __WS_HALF_COMPARISON(type, pair, neu, a != b)                                             \
  __WS_HALF_COMPARISON(type, pair, ltu, !(a >= b))                                          \
  __WS_HALF_COMPARISON(type, pair, leu, !(a > b))                                           \
  __WS_HALF_COMPARISON(type, pair, gtu, !(a <= b))                                          \
  __WS_HALF_COMPARISON(type, pair, geu, !(a < b))                                           \
  __WS_HALF_SHUFFLE(type, pair, __shfl_sync)                                                \
  __WS_HALF_SHUFFLE(type, pair, __shfl_up_sync)                                             \
  __WS_HALF_SHUFFLE(type, pair, __shfl_down_sync)                                           \
  __WS_HALF_SHUFFLE(type, pair, __shfl_xor_sync)

#define __WS_HALF_SHUFFLE(type, pair, name)                                                   \
  __WS_DEVICE type name(unsigned mask, type value, int lane, int width = 32) {                \
    return type##_raw{(unsigned short)name(mask, int(value.__x), lane, width)};               \
  }                                                                                           \
  __WS_DEVICE pair name(unsigned mask, pair value, int lane, int width = 32) {                \
    return __builtin_bit_cast(pair, name(mask, __builtin_bit_cast(int, value), lane, width)); \
  }

// The pair is added as one word, so that it is one atomic access of four bytes.
#define __WS_HALF_ATOMICS(type, pair, native)                                                      \
  template <class = void>                                                                          \
  __WS_DEVICE type atomicAdd(type* address, type value) {                                          \
    return __builtin_bit_cast(                                                                     \
        type, __atomic_fetch_add((native*)address, __builtin_bit_cast(native, value),              \
                                 __ATOMIC_RELAXED));                                               \
  }                                                                                                \
  template <class = void>                                                                          \
  __WS_DEVICE pair atomicAdd(pair* address, pair value) {                                          \
    if (__warpsight_computes())                                                                    \
      return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};                   \
    return __builtin_bit_cast(pair, atomicAdd((float*)address, __builtin_bit_cast(float, value))); \
  }

#define __WS_HALF_INTEGER(type, word, mode, rounding, name, integer)                       \
  __WS_BOTH integer __##word##2##name##_##mode(type a) { return __builtin_##rounding(a); } \
  __WS_BOTH type __##name##2##word##_##mode(integer a) { return a; }
#define __WS_HALF_DIRECTED(type, word, mode, ptx)                               \
  __WS_BOTH type __float2##word##_##mode(float a) {                             \
    unsigned short result;                                                      \
    asm("cvt." ptx "." __WS_PTX_##word ".f32 %0, %1;" : "=h"(result) : "f"(a)); \
    return type##_raw{result};                                                  \
  }
#define __WS_PTX_half "f16"
#define __WS_PTX_bfloat16 "bf16"
#define __WS_HALF_MODE(type, word, mode, rounding)                      \
  __WS_HALF_INTEGER(type, word, mode, rounding, short, short)           \
  __WS_HALF_INTEGER(type, word, mode, rounding, ushort, unsigned short) \
  __WS_HALF_INTEGER(type, word, mode, rounding, int, int)               \
  __WS_HALF_INTEGER(type, word, mode, rounding, uint, unsigned)         \
  __WS_HALF_INTEGER(type, word, mode, rounding, ll, long long)          \
  __WS_HALF_INTEGER(type, word, mode, rounding, ull, unsigned long long)

#define __WS_HALF_CONVERSIONS(type, pair, word)                                            \
  __WS_HALF_MODE(type, word, rn, rintf)                                                    \
  __WS_HALF_MODE(type, word, rz, truncf)                                                   \
  __WS_HALF_MODE(type, word, ru, ceilf)                                                    \
  __WS_HALF_MODE(type, word, rd, floorf)                                                   \
  __WS_HALF_DIRECTED(type, word, rz, "rz")                                                 \
  __WS_HALF_DIRECTED(type, word, ru, "rp")                                                 \
  __WS_HALF_DIRECTED(type, word, rd, "rm")                                                 \
  __WS_CONSTEXPR type __float2##word##_rn(float a) { return a; }                           \
  __WS_CONSTEXPR type __float2##word(float a) { return a; }                                \
  __WS_CONSTEXPR type __double2##word(double a) { return a; }                              \
  __WS_CONSTEXPR float __##word##2float(type a) { return a; }                              \
  __WS_BOTH pair __float2##word##2_rn(float a) { return {a, a}; }                          \
  __WS_BOTH pair __floats2##word##2_rn(float a, float b) { return {a, b}; }                \
  __WS_BOTH pair __float22##word##2_rn(float2 a) { return {a.x, a.y}; }                    \
  __WS_BOTH float2 __##word##22float2(pair a) { return {a.x, a.y}; }                       \
  __WS_BOTH pair __##word##2##word##2(type a) { return {a, a}; }                           \
  __WS_BOTH pair __halves2##word##2(type a, type b) { return {a, b}; }                     \
  __WS_BOTH pair make_##word##2(type a, type b) { return {a, b}; }                         \
  __WS_BOTH float __low2float(pair a) { return a.x; }                                      \
  __WS_BOTH float __high2float(pair a) { return a.y; }                                     \
  __WS_BOTH type __low2##word(pair a) { return a.x; }                                      \
  __WS_BOTH type __high2##word(pair a) { return a.y; }                                     \
  __WS_BOTH pair __low2##word##2(pair a) { return {a.x, a.x}; }                            \
  __WS_BOTH pair __high2##word##2(pair a) { return {a.y, a.y}; }                           \
  __WS_BOTH pair __lows2##word##2(pair a, pair b) { return {a.x, b.x}; }                   \
  __WS_BOTH pair __highs2##word##2(pair a, pair b) { return {a.y, b.y}; }                  \
  __WS_BOTH pair __lowhigh2highlow(pair a) { return {a.y, a.x}; }                          \
  __WS_BOTH short __##word##_as_short(type a) { return a.__x; }                            \
  __WS_BOTH unsigned short __##word##_as_ushort(type a) { return a.__x; }                  \
  __WS_CONSTEXPR type __short_as_##word(short a) { return type##_raw{(unsigned short)a}; } \
  __WS_CONSTEXPR type __ushort_as_##word(unsigned short a) { return type##_raw{a}; }

#define __WS_HALF_ARITHMETIC(type, symbol, function)                               \
  __WS_BOTH type operator symbol(const type& a, const type& b) __WS_REDEFINABLE {  \
    return function(a, b);                                                         \
  }                                                                                \
  __WS_BOTH type& operator symbol## = (type & a, const type& b) __WS_REDEFINABLE { \
    return a = function(a, b);                                                     \
  }
#define __WS_HALF_RELATION(type, symbol, function)                                \
  __WS_BOTH bool operator symbol(const type& a, const type& b) __WS_REDEFINABLE { \
    return function(a, b);                                                        \
  }
#define __WS_HALF_OPERATORS(type, count, all, divide)   \
  __WS_HALF_ARITHMETIC(type, +, __hadd##count)          \
  __WS_HALF_ARITHMETIC(type, -, __hsub##count)          \
  __WS_HALF_ARITHMETIC(type, *, __hmul##count)          \
  __WS_HALF_ARITHMETIC(type, /, divide)                 \
  __WS_HALF_RELATION(type, ==, __h##all##eq##count)     \
  __WS_HALF_RELATION(type, !=, __h##all##neu##count)    \
  __WS_HALF_RELATION(type, <, __h##all##lt##count)      \
  __WS_HALF_RELATION(type, <=, __h##all##le##count)     \
  __WS_HALF_RELATION(type, >, __h##all##gt##count)      \
  __WS_HALF_RELATION(type, >=, __h##all##ge##count)     \
  __WS_BOTH type operator+(const type& a) { return a; } \
  __WS_BOTH type operator-(const type& a) { return __hneg##count(a); }

struct __half;
struct __nv_bfloat16;
