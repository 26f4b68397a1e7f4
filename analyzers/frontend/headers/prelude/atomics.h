// Atomic functions. The _block and _system forms call the plain ones; lowering knows them by name.
#pragma once

#define __WS_ATOMIC(name, builtin, type)                         \
  __WS_DEVICE type name(type* address, type value) {             \
    return __atomic_##builtin(address, value, __ATOMIC_RELAXED); \
  }
#define __WS_INTEGER_ATOMIC(name, builtin) \
  __WS_ATOMIC(name, builtin, int)          \
  __WS_ATOMIC(name, builtin, unsigned) __WS_ATOMIC(name, builtin, unsigned long long)
#define __WS_SIGNED_ATOMIC(name, builtin) \
  __WS_INTEGER_ATOMIC(name, builtin) __WS_ATOMIC(name, builtin, long long)
#define __WS_COMPARE_AND_SWAP(type)                                      \
  __WS_DEVICE type atomicCAS(type* address, type expected, type value) { \
    return __sync_val_compare_and_swap(address, expected, value);        \
  }

// clang-format off
__WS_INTEGER_ATOMIC(atomicAdd, fetch_add) __WS_ATOMIC(atomicAdd, fetch_add, float)
__WS_ATOMIC(atomicSub, fetch_sub, int) __WS_ATOMIC(atomicSub, fetch_sub, unsigned)
__WS_INTEGER_ATOMIC(atomicExch, exchange_n)
__WS_SIGNED_ATOMIC(atomicMin, fetch_min) __WS_SIGNED_ATOMIC(atomicMax, fetch_max)
__WS_SIGNED_ATOMIC(atomicAnd, fetch_and) __WS_SIGNED_ATOMIC(atomicOr, fetch_or)
__WS_SIGNED_ATOMIC(atomicXor, fetch_xor)
__WS_COMPARE_AND_SWAP(int) __WS_COMPARE_AND_SWAP(unsigned)
__WS_COMPARE_AND_SWAP(unsigned short) __WS_COMPARE_AND_SWAP(unsigned long long)

// A template, so that it yields to the definition that sources from before Pascal carry.
template <class = void>
__WS_ATOMIC(atomicAdd, fetch_add, double)
    // clang-format on

    __WS_DEVICE float atomicExch(float* address, float value) {
  return __int_as_float(atomicExch((int*)address, __float_as_int(value)));
}
__WS_DEVICE unsigned atomicInc(unsigned* address, unsigned limit) {
  return __nvvm_atom_inc_gen_ui(address, limit);
}
__WS_DEVICE unsigned atomicDec(unsigned* address, unsigned limit) {
  return __nvvm_atom_dec_gen_ui(address, limit);
}

#define __WS_SCOPED(name, scope)                                    \
  template <class _Tp, class... _Args>                              \
  __WS_DEVICE _Tp name##_##scope(_Tp* address, _Args... operands) { \
    return name(address, operands...);                              \
  }
#define __WS_SCOPES(name) __WS_SCOPED(name, block) __WS_SCOPED(name, system)
// clang-format off
__WS_SCOPES(atomicAdd) __WS_SCOPES(atomicSub) __WS_SCOPES(atomicExch) __WS_SCOPES(atomicMin)
__WS_SCOPES(atomicMax) __WS_SCOPES(atomicAnd) __WS_SCOPES(atomicOr) __WS_SCOPES(atomicXor)
__WS_SCOPES(atomicInc) __WS_SCOPES(atomicDec) __WS_SCOPES(atomicCAS)
    // clang-format on
