// A stub for Thrust's algorithms, which launch no kernel of the user's. They are host-only
// here: a kernel that calls one is better reported as not analysed than analysed without it.
#pragma once

#include "types.h"

namespace thrust {

struct __policy {
  __policy on(cudaStream_t) const;
  __policy operator()(__warpsight::__anything) const;
};
constexpr __policy host, device, seq;
namespace cuda {
constexpr __policy par, par_nosync;
}
namespace system {
namespace cuda = thrust::cuda;
}

// A result that becomes whichever iterator or number it is used as.
struct __position {
  template <class _Tp>
  operator _Tp() const {
    throw;
  }
  template <class _Iterator>
  ptrdiff_t operator-(const _Iterator&) const {
    throw;
  }
  template <class _Iterator>
  bool operator==(const _Iterator&) const {
    throw;
  }
  template <class _Iterator>
  bool operator!=(const _Iterator&) const {
    throw;
  }
};
template <class _Iterator>
ptrdiff_t distance(const _Iterator&, const __position&) {
  throw;
}
using __positions = pair<__position, __position>;

#define __WS_THRUST(result, name) \
  template <class... _Args>       \
  result name(_Args&&...) {       \
    throw;                        \
  }

// For results whose type follows from the arguments after the policy.
#define __WS_THRUST_TYPED(result, name, ...)                                              \
  template <class _Iterator, class _Tp = typename iterator_traits<_Iterator>::value_type, \
            class... _Rest>                                                               \
  result name(_Iterator, _Iterator, ##__VA_ARGS__, _Rest...) {                            \
    throw;                                                                                \
  }                                                                                       \
  template <class _Iterator, class _Tp = typename iterator_traits<_Iterator>::value_type, \
            class... _Rest>                                                               \
  result name(__policy, _Iterator, _Iterator, ##__VA_ARGS__, _Rest...) {                  \
    throw;                                                                                \
  }

// clang-format off
__WS_THRUST(void, fill) __WS_THRUST(void, fill_n) __WS_THRUST(void, for_each)
__WS_THRUST(void, for_each_n) __WS_THRUST(void, generate) __WS_THRUST(void, replace)
__WS_THRUST(void, replace_if) __WS_THRUST(void, reverse) __WS_THRUST(void, scatter)
__WS_THRUST(void, scatter_if) __WS_THRUST(void, sequence) __WS_THRUST(void, shuffle)
__WS_THRUST(void, sort) __WS_THRUST(void, sort_by_key) __WS_THRUST(void, stable_sort)
__WS_THRUST(void, stable_sort_by_key) __WS_THRUST(void, tabulate)
__WS_THRUST(void, uninitialized_fill)
__WS_THRUST(bool, all_of) __WS_THRUST(bool, any_of) __WS_THRUST(bool, none_of)
__WS_THRUST(bool, binary_search) __WS_THRUST(bool, equal) __WS_THRUST(bool, is_sorted)
__WS_THRUST(ptrdiff_t, count) __WS_THRUST(ptrdiff_t, count_if)
__WS_THRUST(__position, adjacent_difference) __WS_THRUST(__position, copy)
__WS_THRUST(__position, copy_if) __WS_THRUST(__position, copy_n)
__WS_THRUST(__position, exclusive_scan) __WS_THRUST(__position, exclusive_scan_by_key)
__WS_THRUST(__position, gather) __WS_THRUST(__position, inclusive_scan)
__WS_THRUST(__position, inclusive_scan_by_key) __WS_THRUST(__position, merge)
__WS_THRUST(__position, remove_copy_if) __WS_THRUST(__position, transform)
__WS_THRUST(__position, transform_if) __WS_THRUST(__position, transform_exclusive_scan)
__WS_THRUST(__position, transform_inclusive_scan) __WS_THRUST(__position, unique_copy)
__WS_THRUST(__position, lower_bound) __WS_THRUST(__position, upper_bound)
__WS_THRUST(__positions, reduce_by_key) __WS_THRUST(__positions, unique_by_key)
__WS_THRUST(__positions, unique_by_key_copy)

template <class _Iterator>
using __two = pair<_Iterator, _Iterator>;
__WS_THRUST_TYPED(_Iterator, find) __WS_THRUST_TYPED(_Iterator, find_if)
__WS_THRUST_TYPED(_Iterator, max_element) __WS_THRUST_TYPED(_Iterator, min_element)
__WS_THRUST_TYPED(_Iterator, partition) __WS_THRUST_TYPED(_Iterator, stable_partition)
__WS_THRUST_TYPED(_Iterator, remove) __WS_THRUST_TYPED(_Iterator, remove_if)
__WS_THRUST_TYPED(_Iterator, unique) __WS_THRUST_TYPED(__two<_Iterator>, minmax_element)
__WS_THRUST_TYPED(_Tp, reduce, _Tp = {})
__WS_THRUST_TYPED(_Tp, transform_reduce, __warpsight::__anything, _Tp)
__WS_THRUST_TYPED(_Tp, inner_product, __warpsight::__anything, _Tp)
    // clang-format on

    inline namespace random {
  struct default_random_engine {
    unsigned __state;
    constexpr default_random_engine(unsigned seed = 1) : __state(seed) {}
    __WS_BOTH void seed(unsigned seed = 1) { __state = seed; }
    __WS_BOTH void discard(unsigned long long) { (*this)(); }
    __WS_BOTH unsigned operator()() { return __state = __warpsight_unknown(); }
  };
  using minstd_rand = default_random_engine;

  template <class _Tp = double>
  struct uniform_real_distribution {
    constexpr uniform_real_distribution(_Tp = 0, _Tp = 1) {}
    __WS_BOTH _Tp operator()(default_random_engine& engine) const { return engine(); }
  };
  template <class _Tp = int>
  using uniform_int_distribution = uniform_real_distribution<_Tp>;
  template <class _Tp = double>
  using normal_distribution = uniform_real_distribution<_Tp>;

}  // namespace random
}  // namespace thrust
