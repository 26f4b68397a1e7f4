// The operations of kernel programs and of symbolic host values, and what the pure ones compute.
//
// A value is held in 64 bits, zero-extended from its width; a float is its IEEE bit pattern.
// Every operation is total: division by zero and oversized shifts give 0.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace warpsight {

// clang-format off
#define WARPSIGHT_PURE_OPS(X)                                                                     \
  X(Copy) X(SExt) X(Add) X(Sub) X(Mul) X(UDiv) X(SDiv) X(URem) X(SRem) X(Shl) X(LShr) X(AShr)    \
  X(And) X(Or) X(Xor) X(Eq) X(Ne) X(Ult) X(Ule) X(Slt) X(Sle) X(SMin) X(SMax) X(UMin) X(UMax)    \
  X(UMulHi) X(SMulHi) X(Popcount) X(Clz) X(Ctz) X(BitReverse) X(FAdd) X(FSub) X(FMul) X(FDiv)    \
  X(FMin) X(FMax) X(FEq) X(FLt) X(FLe) X(FFloor) X(FCeil) X(FSqrt) X(FLog2) X(FPow) X(FConvert)  \
  X(SIntToFloat) X(UIntToFloat) X(FloatToInt)
// clang-format on

enum class Op : uint8_t {
#define WARPSIGHT_OP(name) name,
  WARPSIGHT_PURE_OPS(WARPSIGHT_OP)
#undef WARPSIGHT_OP
      Select,  // a ? b : c

  // Only in symbolic values.
  Constant,
  Symbol,

  // Only in kernel programs; see Instruction.
  Offset,
  Special,
  Region,
  Opaque,
  Unknown,
  Access,
  Read,
  Write,
  Increase,
  Clobber,
  Shuffle,
  Ballot,
  Match,
  WarpSync,
  Barrier,
  Sync,
  Exit,
  Evaluate,
  Perform,
};

constexpr bool is_pure(Op op) { return op < Op::Select; }
constexpr bool is_comparison(Op op) { return op >= Op::Eq && op <= Op::Sle; }

constexpr uint64_t low_bits(int bits) { return ~uint64_t{0} >> (64 - bits); }

constexpr int64_t to_signed(uint64_t value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

constexpr double to_real(uint64_t value, int bits) {
  return bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(value))
                    : std::bit_cast<double>(value);
}

constexpr uint64_t from_real(double value, int bits) {
  return bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                    : std::bit_cast<uint64_t>(value);
}

// `from` is the operands' width and `bits` the result's, to which the caller cuts it. Always
// inlined, so that a loop over lanes with a constant `op` is left with one case.
[[gnu::always_inline]] inline uint64_t apply_uncut(Op op, int bits, int from, uint64_t a,
                                                   uint64_t b) {
  const int64_t sa = to_signed(a, from);
  const int64_t sb = to_signed(b, from);
  const auto x = [&] { return to_real(a, from); };
  const auto y = [&] { return to_real(b, from); };
  switch (op) {
    case Op::Copy: return a;
    case Op::SExt: return sa;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::UDiv: return b == 0 ? 0 : a / b;
    case Op::SDiv: return b == 0 ? 0 : sb == -1 ? 0 - a : sa / sb;
    case Op::URem: return b == 0 ? 0 : a % b;
    case Op::SRem: return b == 0 || sb == -1 ? 0 : sa % sb;
    case Op::Shl: return b < 64 ? a << b : 0;
    case Op::LShr: return b < 64 ? a >> b : 0;
    case Op::AShr: return sa >> std::min<uint64_t>(b, 63);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::Ult: return a < b;
    case Op::Ule: return a <= b;
    case Op::Slt: return sa < sb;
    case Op::Sle: return sa <= sb;
    case Op::SMin: return std::min(sa, sb);
    case Op::SMax: return std::max(sa, sb);
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    case Op::UMulHi: return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> from);
    case Op::SMulHi: return static_cast<uint64_t>(static_cast<__int128_t>(sa) * sb >> from);
    case Op::Popcount: return std::popcount(a);
    case Op::Clz: return std::countl_zero(a) - (64 - from);
    case Op::Ctz: return std::min(std::countr_zero(a), from);
    case Op::BitReverse: return __builtin_bitreverse64(a) >> (64 - from);
    case Op::FAdd: return from_real(x() + y(), bits);
    case Op::FSub: return from_real(x() - y(), bits);
    case Op::FMul: return from_real(x() * y(), bits);
    case Op::FDiv: return from_real(x() / y(), bits);
    case Op::FMin: return from_real(std::fmin(x(), y()), bits);
    case Op::FMax: return from_real(std::fmax(x(), y()), bits);
    case Op::FEq: return x() == y();
    case Op::FLt: return x() < y();
    case Op::FLe: return x() <= y();
    case Op::FFloor: return from_real(std::floor(x()), bits);
    case Op::FCeil: return from_real(std::ceil(x()), bits);
    case Op::FSqrt: return from_real(std::sqrt(x()), bits);
    case Op::FLog2: return from_real(std::log2(x()), bits);
    case Op::FPow: return from_real(std::pow(x(), y()), bits);
    case Op::FConvert: return from_real(x(), bits);
    case Op::SIntToFloat: return from_real(static_cast<double>(sa), bits);
    case Op::UIntToFloat: return from_real(static_cast<double>(a), bits);
    case Op::FloatToInt: return std::fabs(x()) < 9e18 ? static_cast<int64_t>(x()) : 0;
    default: return 0;
  }
}

inline uint64_t apply(Op op, int bits, int from, uint64_t a, uint64_t b) {
  return apply_uncut(op, bits, from, a, b) & low_bits(bits);
}

// An address is a region in its top 24 bits and a place within it. A region's first byte lies
// midway, so an index that strays either way stays in its region, and the low 32 bits are the
// offset, as a shared address in inline PTX needs.
constexpr uint64_t region_of(uint64_t address) { return address >> 40; }
constexpr uint64_t region_start(uint64_t region) { return region << 40 | uint64_t{1} << 39; }
constexpr int64_t offset_of(uint64_t address) {
  return static_cast<int64_t>(address - region_start(region_of(address)));
}

inline constexpr uint64_t kSharedRegion = 1;
inline constexpr uint64_t kLocalRegion = 2;
inline constexpr uint64_t kParameterRegion = 3;
inline constexpr uint64_t kFirstHostRegion = 16;            // objects and allocations of host code
inline constexpr uint64_t kFirstArgumentRegion = 1U << 21;  // pointer arguments of unknown origin
inline constexpr uint64_t kFirstVariableRegion = 1U << 22;  // __device__ and __constant__ data
inline constexpr uint64_t kFirstLoadedRegion = 1U << 23;    // stand-ins for loaded pointers

}  // namespace warpsight
