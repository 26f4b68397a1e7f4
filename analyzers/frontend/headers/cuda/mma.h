// Warp matrix functions. Which lane holds which element is not documented, so loads
// yield unknown values.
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

  alignas(4) alignas(storage_element_type) storage_element_type x[num_storage_elements];
};

// A fragment's registers.
template <class _Fragment>
struct __words {
  unsigned at[sizeof(_Fragment) / 4];
};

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
