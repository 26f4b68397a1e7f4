#include "analyzers/warp/numerics.h"

#include <llvm/ADT/APFloat.h>

#include "analyzers/warp/value.h"

namespace warpsight {
namespace {

using enum NumberType;

const llvm::fltSemantics& semantics_of(NumberType type) {
  switch (type) {
    case E4M3: return llvm::APFloat::Float8E4M3FN();
    case E5M2: return llvm::APFloat::Float8E5M2();
    case F16: return llvm::APFloat::IEEEhalf();
    case BF16: return llvm::APFloat::BFloat();
    case TF32: return llvm::APFloat::FloatTF32();
    default: return llvm::APFloat::IEEEsingle();
  }
}

template <NumberType type>
float look_up(uint64_t bits) {
  constexpr int kBits = format_of(type).bits;
  static const std::vector<float> table = [] {
    std::vector<float> values(size_t{1} << kBits);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = llvm::APFloat(semantics_of(type), llvm::APInt(kBits, i)).convertToFloat();
    return values;
  }();
  return table[bits & low_bits(kBits)];
}

double rounded(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Away: return std::round(value);
    case Rounding::Nearest: break;
  }
  return std::nearbyint(value);
}

// As PTX converts: NaN gives 0, and what is out of range gives the nearest number that is not.
uint64_t to_integer(double value, const Routine& routine) {
  const NumberFormat& format = format_of(routine.type);
  const int magnitude = format.bits - format.is_signed;
  const double end = std::ldexp(1, magnitude);
  value = std::isnan(value) ? 0 : rounded(value, routine.rounding);
  if (value >= end) return low_bits(magnitude);
  if (value >= 0) return static_cast<uint64_t>(value);
  return format.is_signed ? static_cast<int64_t>(std::max(value, -end)) & low_bits(format.bits) : 0;
}

double jittered(double value, NumberType type, uint64_t jitter) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t chance = scramble(bits ^ jitter);
  if (!std::isnormal(value)) return value;
  // It is rounded already, and only its last bits tell whether it had to be.
  if (type == F64)
    return (bits & 0xFFFF) == 0 ? value : std::bit_cast<double>(bits + chance % 3 - 1);
  return value +
         (std::ldexp(static_cast<double>(chance >> 48) + 0.5, -16) - 0.5) * spacing(value, type);
}

uint64_t through_library(double value, const Routine& routine) {
  using Mode = llvm::RoundingMode;
  constexpr Mode kModes[] = {Mode::NearestTiesToEven, Mode::TowardZero, Mode::TowardPositive,
                             Mode::TowardNegative, Mode::NearestTiesToAway};
  const llvm::fltSemantics& semantics = semantics_of(routine.type);
  llvm::APFloat number(value);
  bool inexact = false;
  number.convert(semantics, kModes[static_cast<int>(routine.rounding)], &inexact);
  if (routine.finite && !number.isFinite() && !std::isnan(value))
    number = llvm::APFloat::getLargest(semantics, value < 0);
  return routine.type == TF32 ? std::bit_cast<uint32_t>(number.convertToFloat())
                              : number.bitcastToAPInt().getZExtValue();
}

}  // namespace

double decode(uint64_t bits, NumberType type) {
  constexpr uint64_t kTf32Bits = 0xFFFFE000;
  switch (type) {
    case F32: return to_real(bits, 32);
    case F64: return to_real(bits, 64);
    case TF32: return to_real(bits & kTf32Bits, 32);
    case BF16: return to_real(bits << 16, 32);
    case F16: return look_up<F16>(bits);
    case E4M3: return look_up<E4M3>(bits);
    case E5M2: return look_up<E5M2>(bits);
    default: break;
  }
  const NumberFormat& format = format_of(type);
  return format.is_signed ? static_cast<double>(to_signed(bits, format.bits))
                          : static_cast<double>(bits & low_bits(format.bits));
}

double spacing(double value, NumberType type) {
  const NumberFormat& format = format_of(type);
  const int exponent = static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023;
  const int power = std::max(exponent, format.least_exponent) - format.fraction_bits;
  return std::bit_cast<double>(static_cast<uint64_t>(std::max(power + 1023, 1)) << 52);
}

uint64_t encode(double value, const Routine& routine, uint64_t jitter) {
  const NumberType type = routine.type;
  if (!is_real(type)) return to_integer(value, routine);
  if (routine.whole) value = rounded(value, routine.rounding);
  if (routine.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (routine.relu && value < 0) value = 0;
  if (routine.flushes && std::fabs(value) < std::ldexp(1, format_of(type).least_exponent))
    value = std::copysign(0, value);
  if (jitter != 0 && routine.rounding == Rounding::Nearest) value = jittered(value, type, jitter);
  if (type == F64) return from_real(value, 64);
  if (routine.rounding == Rounding::Nearest && !routine.finite) {
    if (type == F32) return from_real(value, 32);
    if (type == F16) return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  }
  return through_library(value, routine);
}

uint64_t encode(double value, NumberType type) { return encode(value, Routine{.type = type}); }

}  // namespace warpsight
