// The C interfaces to asynchronous copies and to mbarriers.
#pragma once

// The last `zeros` of the bytes are cleared instead of copied.
__WS_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                         size_t zeros = 0) {
  const unsigned shared = __cvta_generic_to_shared(to);
  const unsigned read = bytes - zeros;
  if (bytes == 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared), "l"(from),
                 "r"(read));
  if (bytes == 8)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared), "l"(from),
                 "r"(read));
  if (bytes == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from),
                 "r"(read));
}
__WS_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;"); }

// The documented limit is 8 groups.
template <int _Most = 8>
__WS_DEVICE void __pipeline_wait_prior(size_t pending) {
  if constexpr (_Most > 0) {
    if (pending < _Most) return __pipeline_wait_prior<_Most - 1>(pending);
  }
  asm volatile("cp.async.wait_group %0;" ::"n"(_Most));
}

typedef unsigned long long __mbarrier_t, __mbarrier_token_t;

__WS_DEVICE void __pipeline_arrive_on(__mbarrier_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(barrier) : "memory");
}
__WS_DEVICE unsigned __mbarrier_maximum_count() { return (1 << 20) - 1; }
__WS_DEVICE void __mbarrier_init(__mbarrier_t* barrier, unsigned count) {
  asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(count) : "memory");
}
__WS_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) {
  asm volatile("mbarrier.inval.b64 [%0];" ::"l"(barrier) : "memory");
}
__WS_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  __mbarrier_token_t token;
  asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(token) : "l"(barrier) : "memory");
  return token;
}
__WS_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  __mbarrier_token_t token;
  asm volatile("mbarrier.arrive_drop.b64 %0, [%1];" : "=l"(token) : "l"(barrier) : "memory");
  return token;
}

#define __WS_MBARRIER_TEST(name, form, type)                                                  \
  __WS_DEVICE bool name(__mbarrier_t* barrier, type phase, unsigned = 0) {                    \
    unsigned passed;                                                                          \
    asm volatile("{ .reg .pred p; mbarrier." form ".b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
                 : "=r"(passed)                                                               \
                 : "l"(barrier), "l"(__mbarrier_token_t(phase))                               \
                 : "memory");                                                                 \
    return passed;                                                                            \
  }
__WS_MBARRIER_TEST(__mbarrier_test_wait, "test_wait", __mbarrier_token_t)
__WS_MBARRIER_TEST(__mbarrier_try_wait, "test_wait", __mbarrier_token_t)
__WS_MBARRIER_TEST(__mbarrier_test_wait_parity, "test_wait.parity", bool)
__WS_MBARRIER_TEST(__mbarrier_try_wait_parity, "test_wait.parity", bool)

namespace __warpsight {

// Thread `rank` of `size` copies its share, in pieces of _Width bytes.
template <size_t _Width>
__WS_DEVICE void __copy_share(void* to, const void* from, size_t bytes, unsigned rank,
                              unsigned size) {
  constexpr size_t width = _Width >= 16 ? 16 : _Width;
  struct alignas(width) piece {
    char bytes[width];
  };
  for (size_t at = rank; at < bytes / width; at += size) {
    if (width >= 4 && __isShared(to) && !__isShared(from)) {
      __pipeline_memcpy_async((piece*)to + at, (const piece*)from + at, width);
    } else {
      ((piece*)to)[at] = ((const piece*)from)[at];
    }
  }
}

}  // namespace __warpsight

namespace cuda {

template <size_t _Bytes>
struct aligned_size_t {
  static constexpr size_t align = _Bytes;
  size_t value;
  __WS_CONSTEXPR explicit aligned_size_t(size_t bytes) : value(bytes) {}
  __WS_CONSTEXPR operator size_t() const { return value; }
};

// What a copy of _Tp with a size of type _Size may take its alignment to be.
template <class _Tp, class _Size>
constexpr size_t __copy_width = alignof(__warpsight::__choose<__is_void(_Tp), char, _Tp>);
template <class _Tp, size_t _Bytes>
constexpr size_t __copy_width<_Tp, aligned_size_t<_Bytes>> = _Bytes;

}  // namespace cuda
