// The formats in which kernels hold numbers.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsight {

enum class NumberType : uint8_t {
  Unknown,
  Pointer,
  Bool,
  U4,
  S4,
  U8,
  S8,
  U16,
  S16,
  U32,
  S32,
  U64,
  S64,
  E4M3,
  E5M2,
  F16,
  BF16,
  TF32,
  F32,
  F64,
};

struct NumberFormat {
  std::string_view ptx;   // its name in instructions
  std::string_view name;  // and in messages
  int bits = 0;           // that it takes up
  bool is_signed = false;
  int fraction_bits = 0;   // 0 for an integer
  int least_exponent = 0;  // of a normal number
};

// In the order of NumberType.
inline constexpr NumberFormat kNumberFormats[] = {
    {"", "unknown", 8},
    {"", "pointer", 64},
    {"pred", "bool", 8},
    {"u4", "uint4", 4},
    {"s4", "int4", 4, true},
    {"u8", "uint8", 8},
    {"s8", "int8", 8, true},
    {"u16", "uint16", 16},
    {"s16", "int16", 16, true},
    {"u32", "uint32", 32},
    {"s32", "int32", 32, true},
    {"u64", "uint64", 64},
    {"s64", "int64", 64, true},
    {"e4m3", "float8 e4m3", 8, true, 3, -6},
    {"e5m2", "float8 e5m2", 8, true, 2, -14},
    {"f16", "float16", 16, true, 10, -14},
    {"bf16", "bfloat16", 16, true, 7, -126},
    {"tf32", "tf32", 32, true, 10, -126},
    {"f32", "float32", 32, true, 23, -126},
    {"f64", "float64", 64, true, 52, -1022},
};

constexpr const NumberFormat& format_of(NumberType type) {
  return kNumberFormats[static_cast<size_t>(type)];
}
constexpr bool is_real(NumberType type) { return type >= NumberType::E4M3; }
constexpr int bytes_of(NumberType type) { return (format_of(type).bits + 7) / 8; }

// The narrowest that has so many bits.
constexpr NumberType integer_type(int bits, bool is_signed) {
  const NumberType wide = bits <= 8    ? NumberType::U8
                          : bits <= 16 ? NumberType::U16
                          : bits <= 32 ? NumberType::U32
                                       : NumberType::U64;
  return static_cast<NumberType>(static_cast<int>(wide) + is_signed);
}

// The numbers in one element of an array, which may be a struct.
struct ElementLayout {
  struct Member {
    int64_t offset = 0;
    NumberType type = NumberType::Unknown;

    bool operator==(const Member&) const = default;
  };

  int64_t bytes = 1;
  std::vector<Member> members{{}};  // one alone, at 0, wherever all have one type and leave no gap

  static ElementLayout of(NumberType type) { return {bytes_of(type), {{0, type}}}; }

  // Unknown if there are several.
  NumberType only_type() const {
    return members.size() == 1 ? members.front().type : NumberType::Unknown;
  }
  bool operator==(const ElementLayout&) const = default;
};

}  // namespace warpsight
