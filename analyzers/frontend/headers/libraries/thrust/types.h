// A stub for Thrust's containers, pointers, iterators and function objects.
#pragma once
#define THRUST_VERSION 200802

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "../../common/complex.h"
#include "../../common/functors.h"

namespace thrust {

using std::get, std::make_pair, std::make_tuple, std::max, std::min, std::pair, std::tie,
    std::tuple;
using std::tuple_element, std::tuple_size, std::iterator_traits;
using system_error = std::runtime_error;
__WS_COMPLEX_NUMBERS

template <class _Tp>
__WS_BOTH void swap(_Tp& a, _Tp& b) {
  const _Tp old = a;
  a = b, b = old;
}

// Gives an iterator its arithmetic. _Self has `__at`, a position, and operator[].
template <class _Self, class _Tp>
struct __iterator {
  using value_type = _Tp;
  using difference_type = ptrdiff_t;
  using pointer = _Tp*;
  using reference = _Tp&;
  using iterator_category = std::random_access_iterator_tag;

  constexpr decltype(auto) operator*() const { return static_cast<const _Self&>(*this)[0]; }
  friend constexpr _Self& operator+=(_Self& a, ptrdiff_t n) { return a.__at += n, a; }
  friend constexpr _Self& operator-=(_Self& a, ptrdiff_t n) { return a += -n; }
  friend constexpr _Self& operator++(_Self& a) { return a += 1; }
  friend constexpr _Self& operator--(_Self& a) { return a -= 1; }
  friend constexpr _Self operator++(_Self& a, int) { return ++a - 1; }
  friend constexpr _Self operator+(_Self a, ptrdiff_t n) { return a += n; }
  friend constexpr _Self operator-(_Self a, ptrdiff_t n) { return a -= n; }
  friend constexpr ptrdiff_t operator-(const _Self& a, const _Self& b) { return a.__at - b.__at; }
  friend constexpr bool operator==(const _Self& a, const _Self& b) { return a - b == 0; }
  friend constexpr bool operator!=(const _Self& a, const _Self& b) { return a - b != 0; }
  friend constexpr bool operator<(const _Self& a, const _Self& b) { return a - b < 0; }
};

template <class _Tp>
struct device_ptr : __iterator<device_ptr<_Tp>, _Tp> {
  _Tp* __at;
  constexpr device_ptr(_Tp* address = nullptr) : __at(address) {}
  template <class _Up>
  constexpr device_ptr(const device_ptr<_Up>& other) : __at((_Tp*)other.__at) {}
  constexpr _Tp* get() const { return __at; }
  constexpr device_ptr base() const { return *this; }
  constexpr _Tp& operator[](ptrdiff_t i) const { return __at[i]; }
};

template <class _Tp>
constexpr _Tp* raw_pointer_cast(_Tp* address) {
  return address;
}
template <class _Tp>
constexpr _Tp* raw_pointer_cast(const device_ptr<_Tp>& address) {
  return address.get();
}
template <class _Tp>
constexpr device_ptr<_Tp> device_pointer_cast(_Tp* address) {
  return address;
}
template <class _Tp = char>
device_ptr<_Tp> device_malloc(size_t) {
  return {};
}
void device_free(__warpsight::__anything);

template <class _Tp, class _Allocator = void>
struct host_vector : std::vector<_Tp> {
  using std::vector<_Tp>::vector;
  host_vector() = default;
  template <class _Vector, class = typename _Vector::iterator>
  host_vector(const _Vector&) {}
};

template <class _Tp, class _Allocator = void>
struct device_vector : host_vector<_Tp> {
  using host_vector<_Tp>::host_vector;
  device_vector() = default;
  device_vector(const host_vector<_Tp>& __other) : host_vector<_Tp>(__other.size()) {}
  using iterator = device_ptr<_Tp>;
  using const_iterator = iterator;
  iterator data() const { return {}; }
  iterator begin() const { return {}; }
  iterator end() const { return {}; }
  iterator cbegin() const { return {}; }
  iterator cend() const { return {}; }
  iterator erase(iterator, iterator = {}) { return {}; }
};
template <class _Tp>
using universal_vector = device_vector<_Tp>;

template <class _Tp, class... _Options>
struct counting_iterator : __iterator<counting_iterator<_Tp, _Options...>, _Tp> {
  _Tp __at;
  constexpr counting_iterator(_Tp first = 0) : __at(first) {}
  constexpr _Tp operator[](ptrdiff_t i) const { return __at + i; }
};
template <class _Tp, class... _Options>
struct constant_iterator : __iterator<constant_iterator<_Tp, _Options...>, _Tp> {
  _Tp __value;
  ptrdiff_t __at = 0;
  constexpr constant_iterator(_Tp value) : __value(value) {}
  constexpr _Tp operator[](ptrdiff_t) const { return __value; }
};
template <class _Op, class _Base, class... _Options>
struct transform_iterator : __iterator<transform_iterator<_Op, _Base, _Options...>, int> {
  _Base __at;
  _Op __op;
  constexpr transform_iterator(_Base base, _Op op) : __at(base), __op(op) {}
  constexpr auto operator[](ptrdiff_t i) const { return __op(__at[i]); }
};
template <class _Values, class _Indices>
struct permutation_iterator : __iterator<permutation_iterator<_Values, _Indices>, int> {
  _Values __values;
  _Indices __at;
  constexpr permutation_iterator(_Values values, _Indices indices)
      : __values(values), __at(indices) {}
  constexpr decltype(auto) operator[](ptrdiff_t i) const { return __values[__at[i]]; }
};
// These are only ever handed to algorithms.
template <class... _Options>
struct __opaque_iterator : __iterator<__opaque_iterator<_Options...>, int> {
  ptrdiff_t __at = 0;
  constexpr __opaque_iterator(__warpsight::__anything = {}) {}
};
template <class _Tuple>
using zip_iterator = __opaque_iterator<_Tuple>;
template <class _Tp = void>
using discard_iterator = __opaque_iterator<_Tp>;

template <class _Tp>
constexpr counting_iterator<_Tp> make_counting_iterator(_Tp first) {
  return first;
}
template <class _Tp>
constexpr constant_iterator<_Tp> make_constant_iterator(_Tp value) {
  return value;
}
template <class _Base, class _Op>
constexpr transform_iterator<_Op, _Base> make_transform_iterator(_Base base, _Op op) {
  return {base, op};
}
template <class _Values, class _Indices>
constexpr permutation_iterator<_Values, _Indices> make_permutation_iterator(_Values values,
                                                                            _Indices indices) {
  return {values, indices};
}
template <class... _Iterators>
constexpr __opaque_iterator<_Iterators...> make_zip_iterator(_Iterators...) {
  return {};
}
constexpr discard_iterator<> make_discard_iterator(ptrdiff_t = 0) { return {}; }
template <class _Iterator>
constexpr ptrdiff_t distance(_Iterator first, _Iterator last) {
  return last - first;
}

template <class _Argument, class _Result>
struct unary_function {};
template <class _First, class _Second, class _Result>
struct binary_function {};
template <class _Tp = void>
struct identity {};
template <class _Tp = void>
struct negate {};
__WS_TYPED_FUNCTOR(plus, _Tp, a + b)
__WS_TYPED_FUNCTOR(minus, _Tp, a - b)
__WS_TYPED_FUNCTOR(multiplies, _Tp, (a * b))
__WS_TYPED_FUNCTOR(divides, _Tp, a / b)
__WS_TYPED_FUNCTOR(modulus, _Tp, a % b)
__WS_TYPED_FUNCTOR(minimum, _Tp, b < a ? b : a)
__WS_TYPED_FUNCTOR(maximum, _Tp, a < b ? b : a)
__WS_TYPED_FUNCTOR(equal_to, bool, a == b)
__WS_TYPED_FUNCTOR(not_equal_to, bool, a != b)
__WS_TYPED_FUNCTOR(less, bool, a < b)
__WS_TYPED_FUNCTOR(less_equal, bool, a <= b)
__WS_TYPED_FUNCTOR(greater, bool, b < a)
__WS_TYPED_FUNCTOR(greater_equal, bool, a >= b)
__WS_TYPED_FUNCTOR(logical_and, bool, (a && b))
__WS_TYPED_FUNCTOR(logical_or, bool, a || b)

}  // namespace thrust
