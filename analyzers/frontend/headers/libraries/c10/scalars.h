// A stub for PyTorch's scalar types and its checking macros.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "../../common/complex.h"

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 5
#define C10_HOST __host__
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_RESTRICT __restrict
#define C10_UNUSED
#define C10_API
#define TORCH_API
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) \
  if (!(condition)) {                 \
    __builtin_trap();                 \
  }

// Messages are dropped: they may print types that the stubs lack.
#define TORCH_CHECK(condition, ...) \
  if (!(condition)) {               \
    __builtin_trap();               \
  }
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...)
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_CHECK TORCH_CHECK
#define AT_ERROR(...) __builtin_trap()
#define TORCH_WARN(...) (void)0
#define TORCH_WARN_ONCE(...) (void)0
#define C10_CUDA_CHECK(...) (void)(__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define TORCH_CUDABLAS_CHECK C10_CUDA_CHECK

namespace c10 {

__WS_COMPLEX_NUMBERS
template <class _Tp>
struct scalar_value_type : __warpsight::__enable<true, _Tp> {};
template <class _Tp>
struct scalar_value_type<complex<_Tp>> : scalar_value_type<_Tp> {};

// With a float or a double the result is that type; with an integer it stays narrow.
#define __WS_TORCH_MIXED(type, symbol, other, wide, result)                            \
  __WS_BOTH result operator symbol(type a, other b) { return wide(a) symbol wide(b); } \
  __WS_BOTH result operator symbol(other a, type b) { return wide(a) symbol wide(b); }
#define __WS_TORCH_OPERATOR(type, symbol)                                                          \
  __WS_BOTH type operator symbol(const type& a, const type& b) {                                   \
    return float(a) symbol float(b);                                                               \
  }                                                                                                \
  __WS_BOTH type& operator symbol## = (type & a, const type& b) { return a = a symbol b; }         \
  __WS_BOTH float& operator symbol## = (float& a, const type& b) { return a symbol## = float(b); } \
  __WS_TORCH_MIXED(type, symbol, float, float, float)                                              \
  __WS_TORCH_MIXED(type, symbol, double, double, double)                                           \
  __WS_TORCH_MIXED(type, symbol, int, float, type)                                                 \
  __WS_TORCH_MIXED(type, symbol, int64_t, float, type)
#define __WS_TORCH_HALF(type, native, cuda_type)                                          \
  struct alignas(2) type {                                                                \
    unsigned short x;                                                                     \
    struct from_bits_t {};                                                                \
    static constexpr from_bits_t from_bits() { return {}; }                               \
    type() = default;                                                                     \
    constexpr type(unsigned short bits, from_bits_t) : x(bits) {}                         \
    constexpr type(float value) : x(__builtin_bit_cast(unsigned short, native(value))) {} \
    constexpr operator float() const { return __builtin_bit_cast(native, x); }            \
    __WS_BOTH type(const cuda_type& value) { __builtin_memcpy(&x, &value, 2); }           \
    template <class _Tp, class = __warpsight::__if<__is_same(_Tp, cuda_type)>>            \
    __WS_BOTH operator _Tp() const {                                                      \
      return cuda_type##_raw{x};                                                          \
    }                                                                                     \
  };                                                                                      \
  __WS_BOTH type operator-(const type& a) { return -float(a); }                           \
  __WS_TORCH_OPERATOR(type, +)                                                            \
  __WS_TORCH_OPERATOR(type, -)                                                            \
  __WS_TORCH_OPERATOR(type, *)                                                            \
  __WS_TORCH_OPERATOR(type, /)                                                            \
  __WS_TORCH_RELATION(type, ==)                                                           \
  __WS_TORCH_RELATION(type, !=)                                                           \
  __WS_TORCH_RELATION(type, <)                                                            \
  __WS_TORCH_RELATION(type, <=) __WS_TORCH_RELATION(type, >) __WS_TORCH_RELATION(type, >=)

// PyTorch builds with the toolkit's half operators off. Here they are on, and these win over them.
#define __WS_TORCH_RELATION(type, symbol)                                                       \
  template <class _Tp, class = __warpsight::__if<__is_arithmetic(_Tp) || __is_same(_Tp, type)>> \
  __WS_BOTH bool operator symbol(type a, _Tp b) {                                               \
    return float(a) symbol float(b);                                                            \
  }                                                                                             \
  template <class _Tp, class = __warpsight::__if<__is_arithmetic(_Tp)>>                         \
  __WS_BOTH bool operator symbol(_Tp a, type b) {                                               \
    return float(a) symbol float(b);                                                            \
  }

__WS_TORCH_HALF(Half, _Float16, __half)
__WS_TORCH_HALF(BFloat16, __bf16, __nv_bfloat16)

#define __WS_TORCH_BYTE(type)                                                    \
  struct type {                                                                  \
    unsigned char x;                                                             \
    struct from_bits_t {};                                                       \
    static constexpr from_bits_t from_bits() { return {}; }                      \
    type() = default;                                                            \
    constexpr type(unsigned char bits, from_bits_t) : x(bits) {}                 \
    constexpr type(float value) : x(Half(value).x >> 8) {}                       \
    constexpr operator float() const { return Half(x << 8, Half::from_bits()); } \
  };
// These only hold data, so one format stands for all.
__WS_TORCH_BYTE(Float8_e5m2)
__WS_TORCH_BYTE(Float8_e4m3fn)
__WS_TORCH_BYTE(Float8_e4m3fnuz)

#define __WS_SCALAR_TYPES(each)                                                                  \
  each(uint8_t, Byte) each(int8_t, Char) each(int16_t, Short) each(int, Int) each(int64_t, Long) \
      each(c10::Half, Half) each(float, Float) each(double, Double)                              \
          each(c10::complex<c10::Half>, ComplexHalf) each(c10::complex<float>, ComplexFloat)     \
              each(c10::complex<double>, ComplexDouble) each(bool, Bool)                         \
                  each(c10::BFloat16, BFloat16) each(c10::Float8_e5m2, Float8_e5m2)              \
                      each(c10::Float8_e4m3fn, Float8_e4m3fn)                                    \
                          each(c10::Float8_e4m3fnuz, Float8_e4m3fnuz) each(uint16_t, UInt16)     \
                              each(uint32_t, UInt32) each(uint64_t, UInt64)

#define __WS_ENUMERATOR(type, name) name,
// clang-format off
enum class ScalarType : int8_t {
  __WS_SCALAR_TYPES(__WS_ENUMERATOR) QInt8, QUInt8, QInt32, QUInt4x2, QUInt2x4, Undefined
};
// clang-format on
#define AT_FORALL_SCALAR_TYPES_WITH_COMPLEX __WS_SCALAR_TYPES

template <class _Tp>
struct CppTypeToScalarType;
namespace impl {
template <ScalarType>
struct ScalarTypeToCPPType;
template <ScalarType _Type>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<_Type>::type;
}  // namespace impl
#define __WS_SCALAR_TYPE(cpp_type, name)                                                          \
  constexpr ScalarType k##name = ScalarType::name;                                                \
  template <>                                                                                     \
  struct CppTypeToScalarType<cpp_type> : std::integral_constant<ScalarType, ScalarType::name> {}; \
  template <>                                                                                     \
  struct impl::ScalarTypeToCPPType<ScalarType::name> {                                            \
    using type = cpp_type;                                                                        \
  };
__WS_SCALAR_TYPES(__WS_SCALAR_TYPE)

constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kU8 = kByte,
                     kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong, kF16 = kHalf,
                     kF32 = kFloat, kF64 = kDouble;

constexpr ScalarType kQInt8 = ScalarType::QInt8, kQUInt8 = ScalarType::QUInt8,
                     kQInt32 = ScalarType::QInt32, kQUInt4x2 = ScalarType::QUInt4x2,
                     kQUInt2x4 = ScalarType::QUInt2x4;

size_t elementSize(ScalarType);
const char* toString(ScalarType);
bool isFloatingType(ScalarType), isQIntType(ScalarType);
ScalarType toUnderlying(ScalarType);

namespace cuda::compat {
using ::abs, ::ceil, ::exp, ::floor, ::log, ::max, ::min, ::pow, ::sqrt, ::tanh;
}

}  // namespace c10

namespace std {
using c10::abs, c10::arg, c10::conj, c10::exp, c10::norm;
}

#define __WS_TORCH_LIMITS(type, largest, smallest, step, infinite)        \
  template <>                                                             \
  struct std::numeric_limits<c10::type> : std::numeric_limits<float> {    \
    static constexpr c10::type max() { return largest; }                  \
    static constexpr c10::type lowest() { return -largest; }              \
    static constexpr c10::type min() { return smallest; }                 \
    static constexpr c10::type epsilon() { return step; }                 \
    static constexpr c10::type infinity() { return infinite; }            \
    static constexpr c10::type quiet_NaN() { return __builtin_nanf(""); } \
  };
__WS_TORCH_LIMITS(Half, 65504.f, 0x1p-14f, 0x1p-10f, __builtin_inff())
__WS_TORCH_LIMITS(BFloat16, 0x1.fep127f, 0x1p-126f, 0x1p-7f, __builtin_inff())
__WS_TORCH_LIMITS(Float8_e4m3fn, 448.f, 0x1p-6f, 0x1p-3f, 448.f)

namespace at {

using namespace c10;

template <class _Tp>
using opmath_type = std::conditional_t<__is_class(_Tp) && sizeof(_Tp) <= 2, float, _Tp>;
template <class _Tp, bool _OnDevice>
using acc_type = std::conditional_t<__is_integral(_Tp), int64_t, opmath_type<_Tp>>;

}  // namespace at

namespace torch {
using namespace at;
}
