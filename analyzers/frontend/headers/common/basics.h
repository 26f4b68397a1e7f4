// The macros, traits and hooks that all of our headers are written with. Names that users cannot
// see are reserved ones, so that a user's macro such as N or T cannot reach them.
#pragma once
#pragma clang system_header

#define __WS_DEVICE __attribute__((device, always_inline)) inline
#define __WS_BOTH __attribute__((host, device, always_inline)) inline
#define __WS_CONSTEXPR __attribute__((host, device, always_inline)) constexpr

// Gives a function a signature of its own, so that a project may define it once more.
#define __WS_REDEFINABLE __attribute__((enable_if(true, "")))

// These are never defined: the front end knows them by name.
extern "C" {
typedef int __warpsight_texel __attribute__((ext_vector_type(4)));
__attribute__((device)) __warpsight_texel __warpsight_texture(unsigned long long handle, float x,
                                                              float y, float z, int bytes);
__attribute__((device)) void __warpsight_surface_store(unsigned long long handle, float x, float y,
                                                       float z, int bytes);
__attribute__((device)) unsigned long long __warpsight_unknown();
__attribute__((device)) void __warpsight_matrix_load(const void*, int rows, int columns, int bits,
                                                     unsigned stride);
__attribute__((device)) void __warpsight_matrix_store(void*, int rows, int columns, int bits,
                                                      unsigned stride);
__attribute__((device)) void __warpsight_unmodelled_sync();
__attribute__((device)) void __warpsight_grid_barrier();

// Whether the kernel is being run for its results. The rest are only called if it is.
__attribute__((device)) bool __warpsight_computes();
__attribute__((device)) void __warpsight_put(int slot, unsigned long long word);
__attribute__((device)) unsigned long long __warpsight_get(int slot);
__attribute__((device, const)) unsigned long long __warpsight_convert(unsigned long long bits,
                                                                      int to, int from, int finite);
__attribute__((device)) void __warpsight_multiply(int m, int n, int k, int d, int ab, int c);
__attribute__((device)) void __warpsight_fragment(const void*, unsigned stride, int rows,
                                                  int columns, int type, int flags, int stores);
}

namespace __warpsight {

// Formats of numbers, as the front end's NumberType counts them.
enum __format {
  __no_format,
  __u4 = 3,
  __s4,
  __u8,
  __s8,
  __s32 = 10,
  __e4m3 = 13,
  __e5m2,
  __f16,
  __bf16_format,
  __tf32,
  __f32,
  __f64
};

template <bool, class _Tp = void>
struct __enable {};
template <class _Tp>
struct __enable<true, _Tp> {
  using type = _Tp;
};
template <bool _Condition, class _Tp = void>
using __if = typename __enable<_Condition, _Tp>::type;

// For a parameter that converts to _Tp rather than deducing it.
template <class _Tp>
using __same = typename __enable<true, _Tp>::type;

template <bool, class _Then, class _Else>
struct __choice : __enable<true, _Then> {};
template <class _Then, class _Else>
struct __choice<false, _Then, _Else> : __enable<true, _Else> {};
template <bool _Condition, class _Then, class _Else>
using __choose = typename __choice<_Condition, _Then, _Else>::type;

// Stands in an option or handle whose type does not matter: made from anything.
struct __anything {
  template <class... _Args>
  __WS_CONSTEXPR __anything(const _Args&...) {}
};

// A value of any type that differs by lane and cannot be known.
template <class _Tp>
__WS_DEVICE _Tp __unknown() {
  struct {
    unsigned long long words[(sizeof(_Tp) + 7) / 8];
  } bits;
#pragma unroll
  for (auto& word : bits.words) word = __warpsight_unknown();
  _Tp value;
  __builtin_memcpy(&value, &bits, sizeof(_Tp));
  return value;
}

}  // namespace __warpsight
