// Integer intrinsics. They feed addresses, so each is written out in plain arithmetic.
#pragma once

__WS_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__WS_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__WS_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__WS_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__WS_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__WS_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__WS_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__WS_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__WS_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  return __nvvm_fns(mask, base, offset);
}

// Operands are taken to fit in 24 bits, as callers intend; masking would hide that they are sizes.
__WS_DEVICE int __mul24(int a, int b) {
  if (__warpsight_computes()) a = int(unsigned(a) << 8) >> 8, b = int(unsigned(b) << 8) >> 8;
  return int(unsigned(a) * unsigned(b));
}
__WS_DEVICE unsigned __umul24(unsigned a, unsigned b) {
  if (__warpsight_computes()) a &= 0xffffff, b &= 0xffffff;
  return a * b;
}
__WS_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__WS_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__WS_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  const unsigned long long a0 = unsigned(a), a1 = a >> 32, b0 = unsigned(b), b1 = b >> 32;
  const unsigned long long middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + unsigned(middle)) >> 32);
}
__WS_DEVICE long long __mul64hi(long long a, long long b) {
  return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}
__WS_DEVICE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
__WS_DEVICE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
__WS_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (0ull + a + b) >> 1; }
__WS_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (1ull + a + b) >> 1; }
__WS_DEVICE unsigned __sad(int a, int b, unsigned c) { return c + (a < b ? b - a : a - b); }
__WS_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned c) {
  return c + (a < b ? b - a : a - b);
}

__WS_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned long long bytes = (unsigned long long)high << 32 | low;
  return (bytes >> (selector & 7) * 8 & 255) | (bytes >> (selector >> 4 & 7) * 8 & 255) << 8 |
         (bytes >> (selector >> 8 & 7) * 8 & 255) << 16 |
         (bytes >> (selector >> 12 & 7) * 8 & 255) << 24;
}
__WS_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
__WS_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) >> (shift < 32 ? shift : 32);
}
__WS_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
__WS_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

// Packed arithmetic works on data, never on addresses: one opaque instruction each.
#define __WS_DOT(name, instruction, word, left, right)                        \
  __WS_DEVICE word name(word a, word b, word c) {                             \
    asm(instruction " %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));           \
    return c;                                                                 \
  }                                                                           \
  __WS_DEVICE word name(left a, right b, word c) {                            \
    return name(__builtin_bit_cast(word, a), __builtin_bit_cast(word, b), c); \
  }
__WS_DOT(__dp4a, "dp4a.s32.s32", int, char4, char4)
__WS_DOT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
__WS_DOT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
__WS_DOT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
__WS_DOT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
__WS_DOT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)

#define __WS_PACKED(name, ...)                                         \
  __device__ unsigned __##name##2(__VA_ARGS__)__WS_LIBDEVICE(name##2); \
  __device__ unsigned __##name##4(__VA_ARGS__)__WS_LIBDEVICE(name##4);
#define __WS_PACKED1(name) __WS_PACKED(name, unsigned)
#define __WS_PACKED2(name) __WS_PACKED(name, unsigned, unsigned)
#define __WS_EITHER_SIGN(name) __WS_PACKED2(name##s) __WS_PACKED2(name##u)
#define __WS_COMPARISONS(name) \
  __WS_PACKED2(name##eq)       \
  __WS_PACKED2(name##ne)       \
  __WS_EITHER_SIGN(name##ge)   \
  __WS_EITHER_SIGN(name##gt) __WS_EITHER_SIGN(name##le) __WS_EITHER_SIGN(name##lt)
// clang-format off
__WS_PACKED1(vabs) __WS_PACKED1(vabsss) __WS_PACKED1(vneg) __WS_PACKED1(vnegss)
__WS_PACKED2(vadd) __WS_PACKED2(vaddss) __WS_PACKED2(vaddus) __WS_PACKED2(vhaddu)
__WS_PACKED2(vsub) __WS_PACKED2(vsubss) __WS_PACKED2(vsubus)
__WS_EITHER_SIGN(vabsdiff) __WS_EITHER_SIGN(vavg) __WS_EITHER_SIGN(vmax) __WS_EITHER_SIGN(vmin)
__WS_EITHER_SIGN(vsad) __WS_COMPARISONS(vcmp) __WS_COMPARISONS(vset)
// clang-format on

#define __WS_ADDRESS_SPACE(name, number)                                        \
  __WS_DEVICE size_t __cvta_generic_to_##name(const void* address) {            \
    return (size_t)(const __attribute__((address_space(number))) void*)address; \
  }                                                                             \
  __WS_DEVICE void* __cvta_##name##_to_generic(size_t address) {                \
    return (void*)(__attribute__((address_space(number))) void*)address;        \
  }
                __WS_ADDRESS_SPACE(global, 1) __WS_ADDRESS_SPACE(shared, 3)
                    __WS_ADDRESS_SPACE(constant, 4) __WS_ADDRESS_SPACE(local, 5) __WS_DEVICE
    unsigned __nvvm_get_smem_pointer(void* address) {
  return __cvta_generic_to_shared(address);
}
__WS_DEVICE unsigned __isGlobal(const void* address) { return __nvvm_isspacep_global(address); }
__WS_DEVICE unsigned __isShared(const void* address) { return __nvvm_isspacep_shared(address); }
__WS_DEVICE unsigned __isConstant(const void* address) { return __nvvm_isspacep_const(address); }
__WS_DEVICE unsigned __isLocal(const void* address) { return __nvvm_isspacep_local(address); }
