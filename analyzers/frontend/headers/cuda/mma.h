// Warp matrix functions. Which lane holds which element is not documented, so loads yield unknown
// values. A kernel that is run for its results gets the layout of mma.sync.
#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

template <class _Tp>
struct __element {
  using type = _Tp;
  static constexpr int packed = 1;
};
template <>
struct __element<precision::tf32> : __element<float> {};
template <>
struct __element<experimental::precision::u4> : __element<unsigned> {
  static constexpr int packed = 8;
};
template <>
struct __element<experimental::precision::s4> : __element<int> {
  static constexpr int packed = 8;
};
template <>
struct __element<experimental::precision::b1> : __element<unsigned> {
  static constexpr int packed = 32;
};

template <class _Tp>
constexpr int __format_of =
    __is_same(_Tp, __half)                        ? __warpsight::__f16
    : __is_same(_Tp, __nv_bfloat16)               ? __warpsight::__bf16_format
    : __is_same(_Tp, precision::tf32)             ? __warpsight::__tf32
    : __is_same(_Tp, float)                       ? __warpsight::__f32
    : __is_same(_Tp, double)                      ? __warpsight::__f64
    : __is_same(_Tp, int)                         ? __warpsight::__s32
    : __is_same(_Tp, signed char)                 ? __warpsight::__s8
    : __is_same(_Tp, unsigned char)               ? __warpsight::__u8
    : __is_same(_Tp, experimental::precision::s4) ? __warpsight::__s4
    : __is_same(_Tp, experimental::precision::u4) ? __warpsight::__u4
                                                  : __warpsight::__no_format;

template <class _Use, int _Rows, int _Columns, int _Depth, class _Tp, class _Layout = void>
struct fragment {
  using element_type = _Tp;
  using storage_element_type = typename __element<_Tp>::type;

  static constexpr int __rows = __is_same(_Use, matrix_b) ? _Depth : _Rows;
  static constexpr int __columns = __is_same(_Use, matrix_a) ? _Depth : _Columns;
  static constexpr int __bits = 8 * sizeof(storage_element_type) / __element<_Tp>::packed;
  static constexpr layout_t __layout =
      __is_same(_Layout, col_major) ? mem_col_major : mem_row_major;
  // Half-precision operands have 16 elements a lane, whatever their shape.
  static constexpr int num_elements = __is_same(_Use, accumulator) ? _Rows * _Columns / 32
                                      : __is_same(_Tp, __half)     ? 16
                                      : __is_same(_Use, matrix_a)  ? _Rows * _Depth / 32
                                                                   : _Columns * _Depth / 32;
  static constexpr int num_storage_elements = num_elements / __element<_Tp>::packed;

  static constexpr int __format = __format_of<_Tp>;
  static constexpr int __registers = __rows * __columns * __bits / (__bits == 64 ? 2048 : 1024);
  static constexpr bool __is_b = __is_same(_Use, matrix_b);
  static constexpr bool __accumulates = __is_same(_Use, accumulator);

  alignas(4) alignas(storage_element_type) storage_element_type x[num_storage_elements];
};

// A fragment's registers.
template <class _Fragment>
struct __words {
  unsigned at[sizeof(_Fragment) / 4];
};

// These three pass a fragment's registers through the machine's numbered slots.
template <class _Fragment>
__WS_DEVICE void __put(int first, const _Fragment& fragment) {
  constexpr int bytes = _Fragment::__bits == 64 ? 8 : 4;
#pragma unroll
  for (int i = 0; i < _Fragment::__registers; ++i) {
    unsigned long long word = 0;
    __builtin_memcpy(&word, (const char*)fragment.x + i * bytes, bytes);
    __warpsight_put(first + i, word);
  }
}
template <class _Fragment>
__WS_DEVICE void __get(_Fragment& fragment) {
  constexpr int bytes = _Fragment::__bits == 64 ? 8 : 4;
#pragma unroll
  for (int i = 0; i < int(sizeof(_Fragment)) / bytes; ++i) {
    const unsigned long long word = __warpsight_get(i % _Fragment::__registers);
    __builtin_memcpy((char*)fragment.x + i * bytes, &word, bytes);
  }
}
// B is held as its transpose.
template <class _Fragment>
__WS_DEVICE void __move(const void* at, unsigned stride, layout_t layout, bool stores) {
  constexpr bool b = _Fragment::__is_b;
  constexpr int rows = b ? _Fragment::__columns : _Fragment::__rows;
  constexpr int columns = b ? _Fragment::__rows : _Fragment::__columns;
  constexpr int flags = _Fragment::__accumulates;
  if ((layout == mem_col_major) != b) {
    __warpsight_fragment(at, stride, rows, columns, _Fragment::__format, flags | 2, stores);
  } else {
    __warpsight_fragment(at, stride, rows, columns, _Fragment::__format, flags, stores);
  }
}

template <class _Fragment>
__WS_DEVICE void fill_fragment(_Fragment& to,
                               const typename _Fragment::storage_element_type& value) {
#pragma unroll
  for (int i = 0; i < _Fragment::num_storage_elements; ++i) to.x[i] = value;
}

template <class _Fragment>
__WS_DEVICE void load_matrix_sync(_Fragment& to, const void* from, unsigned stride,
                                  layout_t layout = _Fragment::__layout) {
  if (layout == mem_row_major) {
    __warpsight_matrix_load(from, to.__rows, to.__columns, to.__bits, stride);
  } else {
    __warpsight_matrix_load(from, to.__columns, to.__rows, to.__bits, stride);
  }
  if (__warpsight_computes()) return __move<_Fragment>(from, stride, layout, false), __get(to);
  to = __warpsight::__unknown<_Fragment>();
}

// Keeps a fragment's registers in use up to here, with no instruction of its own.
template <class _Fragment>
__WS_DEVICE void __use(const _Fragment& fragment) {
  const auto words = __builtin_bit_cast(__words<_Fragment>, fragment);
#pragma unroll
  for (unsigned i = 0; i < sizeof(_Fragment) / 4; ++i) asm volatile("" ::"r"(words.at[i]));
}

template <class _Fragment>
__WS_DEVICE void store_matrix_sync(void* to, const _Fragment& from, unsigned stride,
                                   layout_t layout) {
  if (__warpsight_computes()) __put(0, from), __move<_Fragment>(to, stride, layout, true);
  __use(from);
  if (layout == mem_row_major) {
    __warpsight_matrix_store(to, from.__rows, from.__columns, from.__bits, stride);
  } else {
    __warpsight_matrix_store(to, from.__columns, from.__rows, from.__bits, stride);
  }
}

template <class _Result, class _Left, class _Right, class _Addend, class... _Options>
__WS_DEVICE void mma_sync(_Result& d, const _Left& a, const _Right& b, const _Addend& c,
                          _Options...) {
  if (__warpsight_computes()) {
    __put(0, a), __put(a.__registers, b), __put(a.__registers + b.__registers, c);
    __warpsight_multiply(d.__rows, d.__columns, a.__columns, d.__format, a.__format, c.__format);
    return __get(d);
  }
  __use(a), __use(b), __use(c);
  __words<_Result> result = __warpsight::__unknown<__words<_Result>>();
  asm volatile("wmma.mma.sync.aligned {%0};" : "+r"(result.at[0]));
  d = __builtin_bit_cast(_Result, result);
}
template <class... _Args>
__WS_DEVICE void bmma_sync(_Args&&... arguments) {
  mma_sync(arguments...);
}

__WS_DEVICE float __float_to_tf32(float x) {
  return __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu);
}

}  // namespace nvcuda::wmma
