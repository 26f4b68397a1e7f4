// Integer instructions that are not plain arithmetic, as the PTX ISA defines them, and what atomics
// do to integers.
#include <map>

#include "analyzers/warp/functions.h"
#include "analyzers/warp/value.h"

namespace warpsight {
namespace {

using Word = uint64_t;

int64_t part_of(Word word, int index, int bits, bool is_signed) {
  const Word part = word >> index * bits & low_bits(bits);
  return is_signed ? to_signed(part, bits) : static_cast<int64_t>(part);
}

bool is_less(Word a, Word b, const Routine& routine) {
  const NumberFormat& format = format_of(routine.type);
  return format.is_signed ? to_signed(a, format.bits) < to_signed(b, format.bits) : a < b;
}

Word extract_field(Word a, Word first, Word length, const Routine& routine) {
  const NumberFormat& format = format_of(routine.type);
  const int start = std::min<int>(static_cast<int>(first & 255), format.bits);
  const int count = std::min<int>(static_cast<int>(length & 255), format.bits - start);
  if (count == 0)
    return format.is_signed && (length & 255) != 0 ? to_signed(a, format.bits) >> 63 : 0;
  return part_of(a >> start, 0, count, format.is_signed);
}

// `place` holds the first bit, and above it the length.
Word insert_field(Word field, Word into, Word place, const Routine&) {
  const auto start = static_cast<int>(place & 255);
  const auto count = static_cast<int>(std::min<Word>(place >> 8, 64));
  if (start >= 64 || count == 0) return into;
  const Word mask = low_bits(count) << start;
  return (into & ~mask) | (field << start & mask);
}

Word highest_bit(Word a, Word, Word, const Routine& routine) {
  const NumberFormat& format = format_of(routine.type);
  if (format.is_signed && to_signed(a, format.bits) < 0) a = ~a & low_bits(format.bits);
  const auto width = static_cast<int>(std::bit_width(a));
  return a == 0 ? low_bits(32) : routine.name.ends_with("amt") ? format.bits - width : width - 1;
}

Word nth_set_bit(Word mask, Word base, Word offset, const Routine&) {
  int64_t left = to_signed(offset, 32);
  if (base >= 32 || left == 0) return base < 32 && (mask >> base & 1) != 0 ? base : low_bits(32);
  const int step = left > 0 ? 1 : -1;
  for (auto at = static_cast<int>(base); at >= 0 && at < 32; at += step) {
    if ((mask >> at & 1) != 0) left -= step;
    if (left == 0) return at;
  }
  return low_bits(32);
}

Word permute(Word low, Word high, Word selector, const Routine&) {
  Word result = 0;
  for (int i = 0; i < 4; ++i) {
    const int64_t byte =
        part_of(high << 32 | low, static_cast<int>(selector >> 4 * i & 7), 8, true);
    result |= (((selector >> 4 * i & 8) != 0 ? byte >> 7 : byte) & 255) << 8 * i;
  }
  return result;
}

Word look_up_bits(Word a, Word b, Word c, const Routine& routine) {
  Word result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((routine.number >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

template <int count, int first_byte>
Word dot_product(Word a, Word b, Word c, const Routine& routine) {
  for (int i = 0; i < count; ++i) {
    c += part_of(a, i, 32 / count, format_of(routine.from).is_signed) *
         part_of(b, first_byte + i, 8, format_of(routine.second).is_signed);
  }
  return c;
}

template <bool left, bool clamps>
Word funnel_shift(Word low, Word high, Word count, const Routine&) {
  count = clamps ? std::min<Word>(count, 32) : count & 31;
  return left ? (high << 32 | low) << count >> 32 : (high << 32 | low) >> count;
}

Word source_is_valid(Word lane, Word source, Word clamp, const Routine& routine) {
  const auto mode = static_cast<ShuffleMode>(routine.number);
  const Word segment = clamp >> 8 & 31;
  const bool is_own = mode == ShuffleMode::Index ? (source & 31 & ~segment) == (lane & ~segment)
                                                 : (source & 31) == 0;
  return is_own ||
         shuffle_source(mode, static_cast<int>(lane), source, clamp) != static_cast<int>(lane);
}

// CUDA's functions on packed parts, whose names end as `vaddus4` does: in whether they saturate or
// are signed, and in how many parts there are.
template <int64_t (*combine)(int64_t, int64_t)>
Word packed(Word a, Word b, Word, const Routine& routine) {
  std::string_view name = routine.name;
  const int bits = name.back() == '4' ? 8 : 16;
  name.remove_suffix(1);
  const bool saturates = name.ends_with("ss") ? name != "vabs" : name.ends_with("us");
  const bool is_signed = name.ends_with('s') && !name.ends_with("us");
  const int64_t most = static_cast<int64_t>(low_bits(bits - is_signed));
  Word result = 0;
  for (int i = 0; i < 32 / bits; ++i) {
    int64_t part = combine(part_of(a, i, bits, is_signed), part_of(b, i, bits, is_signed));
    if (saturates) part = std::clamp(part, is_signed ? -most - 1 : 0, most);
    if (name.starts_with("vcmp")) part = -part;
    result |= (part & low_bits(bits)) << i * bits;
  }
  return result;
}

LaneFunction::Integer packed_function(std::string_view name) {
#define WARPSIGHT_PACKED(start, value)                                                    \
  {                                                                                       \
    start, packed<[](int64_t x, [[maybe_unused]] int64_t y) -> int64_t { return value; }> \
  }
  static constexpr std::pair<std::string_view, LaneFunction::Integer> kStems[] = {
      WARPSIGHT_PACKED("absdiff", std::abs(x - y)),
      WARPSIGHT_PACKED("abs", std::abs(x)),
      WARPSIGHT_PACKED("add", x + y),
      WARPSIGHT_PACKED("sub", x - y),
      WARPSIGHT_PACKED("neg", -x),
      WARPSIGHT_PACKED("avg", (x + y + (x + y >= 0)) >> 1),
      WARPSIGHT_PACKED("hadd", (x + y) >> 1),
      WARPSIGHT_PACKED("max", std::max(x, y)),
      WARPSIGHT_PACKED("min", std::min(x, y)),
      WARPSIGHT_PACKED("eq", x == y),
      WARPSIGHT_PACKED("ne", x != y),
      WARPSIGHT_PACKED("ge", x >= y),
      WARPSIGHT_PACKED("gt", x > y),
      WARPSIGHT_PACKED("le", x <= y),
      WARPSIGHT_PACKED("lt", x < y)};
#undef WARPSIGHT_PACKED
  if (!name.starts_with('v') || (name.back() != '2' && name.back() != '4')) return nullptr;
  name.remove_prefix(name.starts_with("vcmp") || name.starts_with("vset") ? 4 : 1);
  for (const auto& [stem, function] : kStems) {
    if (name.starts_with(stem)) return function;
  }
  return nullptr;
}

}  // namespace

LaneFunction::Integer integer_function(std::string_view name) {
#define WARPSIGHT_INTEGER(name, value)                                                \
  {                                                                                   \
    name,                                                                             \
        []([[maybe_unused]] Word a, [[maybe_unused]] Word b, [[maybe_unused]] Word c, \
           [[maybe_unused]] const Routine& routine) -> Word { return value; }         \
  }
  static const std::map<std::string_view, LaneFunction::Integer> kFunctions{
      WARPSIGHT_INTEGER("add", a + b),
      WARPSIGHT_INTEGER("sub", a - b),
      WARPSIGHT_INTEGER("and", a & b),
      WARPSIGHT_INTEGER("nand", ~(a & b)),
      WARPSIGHT_INTEGER("or", a | b),
      WARPSIGHT_INTEGER("xor", a ^ b),
      WARPSIGHT_INTEGER("min", is_less(a, b, routine) ? a : b),
      WARPSIGHT_INTEGER("max", is_less(a, b, routine) ? b : a),
      WARPSIGHT_INTEGER("sad", c + (is_less(a, b, routine) ? b - a : a - b)),
      WARPSIGHT_INTEGER("inc", a >= b ? 0 : a + 1),
      WARPSIGHT_INTEGER("dec", a == 0 || a > b ? b : a - 1),
      WARPSIGHT_INTEGER("cas", a == b ? c : a),
      WARPSIGHT_INTEGER("exch", b),
      WARPSIGHT_INTEGER("keep", a),
      {"bfe", extract_field},
      {"bfi", insert_field},
      {"bfind", highest_bit},
      {"bfind.shiftamt", highest_bit},
      {"dp2a.lo", dot_product<2, 0>},
      {"dp2a.hi", dot_product<2, 2>},
      {"dp4a", dot_product<4, 0>},
      {"fns", nth_set_bit},
      {"lop3", look_up_bits},
      {"prmt", permute},
      {"shf.l.clamp", funnel_shift<true, true>},
      {"shf.l.wrap", funnel_shift<true, false>},
      {"shf.r.clamp", funnel_shift<false, true>},
      {"shf.r.wrap", funnel_shift<false, false>},
      {"shfl.valid", source_is_valid},
      WARPSIGHT_INTEGER("byte_perm", permute(a, b, c & 0x7777, routine)),
      WARPSIGHT_INTEGER("bswap", __builtin_bswap64(a) >> (64 - format_of(routine.type).bits)),
  };
#undef WARPSIGHT_INTEGER
  const auto function = kFunctions.find(name);
  return function == kFunctions.end() ? packed_function(name) : function->second;
}

}  // namespace warpsight
