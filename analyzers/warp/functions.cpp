#include "analyzers/warp/functions.h"

#include <cfenv>

#include "analyzers/gpu/vectorised.h"
#include "analyzers/warp/numerics.h"
#include "analyzers/warp/value.h"

namespace warpsight {
namespace {

using Vector = LaneFunction::Vector;

__int128_t whole_number(uint64_t bits, NumberType type) {
  const NumberFormat& format = format_of(type);
  return format.is_signed ? __int128_t{to_signed(bits, format.bits)}
                          : __int128_t{bits & low_bits(format.bits)};
}

uint64_t compare(uint64_t a, uint64_t b, uint64_t, const Routine& routine) {
  const std::partial_ordering order =
      is_real(routine.from) ? decode(a, routine.from) <=> decode(b, routine.from)
                            : whole_number(a, routine.from) <=> whole_number(b, routine.from);
  const Outcome outcome = order < 0    ? kLess
                          : order > 0  ? kGreater
                          : order == 0 ? kEqual
                                       : kUnordered;
  return (routine.number & outcome) != 0;
}

uint64_t convert_integer(uint64_t a, uint64_t, uint64_t, const Routine& routine) {
  const NumberFormat& format = format_of(routine.type);
  const __int128_t most = low_bits(format.bits - format.is_signed);
  const __int128_t value = whole_number(a, routine.from);
  return static_cast<uint64_t>(
      routine.saturates ? std::clamp(value, format.is_signed ? -most - 1 : 0, most) : value);
}

// The bits of `number` are LLVM's: two of NaN, and then the classes from -infinity upwards.
uint64_t classify(uint64_t a, uint64_t, uint64_t, const Routine& routine) {
  const double value = decode(a, routine.from);
  if (std::isnan(value)) return (routine.number & 3) != 0;
  const bool normal = std::fabs(value) >= std::ldexp(1, format_of(routine.from).least_exponent);
  const int size = std::isinf(value) ? 3 : normal ? 2 : value != 0 ? 1 : 0;
  return routine.number >> (std::signbit(value) ? 5 - size : 6 + size) & 1;
}

template <Vector kind>
[[gnu::always_inline]] inline void each_float(const uint64_t* __restrict a,
                                              const uint64_t* __restrict b,
                                              const uint64_t* __restrict c,
                                              uint64_t* __restrict out) {
  const auto real = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const float x = real(a[lane]);
    const float y = real(b[lane]);
    out[lane] = std::bit_cast<uint32_t>(kind == Vector::Add   ? x + y
                                        : kind == Vector::Sub ? x - y
                                        : kind == Vector::Mul ? x * y
                                                              : std::fma(x, y, real(c[lane])));
  }
}

// A double holds each result all but exactly. Chance is added to the bits that a float lacks, which
// are then cut off.
template <Vector kind>
[[gnu::always_inline]] inline void each_float_jittered(const uint64_t* __restrict a,
                                                       const uint64_t* __restrict b,
                                                       const uint64_t* __restrict c,
                                                       uint64_t* __restrict out, uint64_t jitter) {
  constexpr int kSpareBits = 29;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const double x = to_real(a[lane], 32);
    const double y = to_real(b[lane], 32);
    const auto bits = std::bit_cast<uint64_t>(kind == Vector::Add   ? x + y
                                              : kind == Vector::Sub ? x - y
                                              : kind == Vector::Mul ? x * y
                                                                    : x * y + to_real(c[lane], 32));
    const uint32_t mixed = static_cast<uint32_t>(bits ^ bits >> 32 ^ jitter) * 0x9E3779B1U;
    const uint32_t chance = (mixed ^ mixed >> 15) * 0x85EBCA6BU >> (32 - kSpareBits);
    out[lane] = from_real(std::bit_cast<double>((bits + chance) & ~low_bits(kSpareBits)), 32);
  }
}

}  // namespace

WARPSIGHT_VECTORISED void compute_floats(Vector kind, const uint64_t* a, const uint64_t* b,
                                         const uint64_t* c, uint64_t* out, uint64_t jitter) {
  switch (kind) {
#define WARPSIGHT_CASE(name)                                    \
  case Vector::name:                                            \
    return jitter == 0 ? each_float<Vector::name>(a, b, c, out) \
                       : each_float_jittered<Vector::name>(a, b, c, out, jitter);
    WARPSIGHT_CASE(Add)
    WARPSIGHT_CASE(Sub)
    WARPSIGHT_CASE(Mul)
    WARPSIGHT_CASE(Fma)
#undef WARPSIGHT_CASE
    case Vector::None: break;
  }
}

LaneFunction::LaneFunction(Routine routine, uint64_t jitter)
    : routine_(std::move(routine)), jitter_(jitter) {
  const std::string& name = routine_.name;
  const bool converts = routine_.task == Task::Convert;
  if (routine_.task != Task::Function && routine_.task != Task::Compare && !converts)
    routine_.from = routine_.type;
  if (name == "shfl.valid" || routine_.task == Task::Compare) routine_.type = NumberType::Bool;
  if (routine_.type == NumberType::Unknown ||
      (routine_.from == NumberType::Unknown && name != "shfl.valid"))
    return;
  if (routine_.task == Task::Compare) {
    integer_ = compare;
  } else if (converts && (is_real(routine_.from) || is_real(routine_.type))) {
    real_ = [](double x, double, double) { return x; };
  } else if (converts) {
    integer_ = convert_integer;
  } else if (name == "fpclass") {
    integer_ = classify;
  } else if (is_real(routine_.from) && name != "exch" && name != "keep") {
    real_ = real_function(name);
  } else {
    integer_ = integer_function(name);
  }
  if (routine_ == Routine{.name = name, .type = NumberType::F32, .from = NumberType::F32}) {
    vector_ = name == "add"   ? Vector::Add
              : name == "sub" ? Vector::Sub
              : name == "mul" ? Vector::Mul
              : name == "fma" ? Vector::Fma
                              : Vector::None;
  }
}

uint64_t LaneFunction::operator()(uint64_t a, uint64_t b, uint64_t c) const {
  if (integer_) return integer_(a, b, c, routine_) & low_bits(format_of(routine_.type).bits);
  const NumberType from = routine_.from;
  return encode(real_(decode(a, from), decode(b, from), decode(c, from)), routine_, jitter_);
}

void LaneFunction::apply(const Lanes& a, const Lanes& b, const Lanes& c, Lanes& out) const {
  if (vector_ != Vector::None)
    return compute_floats(vector_, a.data(), b.data(), c.data(), out.data(), jitter_);
  // Rounding twice in one direction is the same as doing so once.
  constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
  const int mode =
      routine_.task == Task::Function ? kModes[static_cast<int>(routine_.rounding)] : FE_TONEAREST;
  if (mode != FE_TONEAREST) std::fesetround(mode);
  for (int lane = 0; lane < kWarpSize; ++lane) out[lane] = (*this)(a[lane], b[lane], c[lane]);
  if (mode != FE_TONEAREST) std::fesetround(FE_TONEAREST);
}

}  // namespace warpsight
