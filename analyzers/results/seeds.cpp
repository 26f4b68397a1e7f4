#include "analyzers/results/seeds.h"

#include <cstring>

#include "analyzers/warp/numerics.h"
#include "analyzers/warp/value.h"

namespace warpsight {
namespace {

constexpr int64_t kLargestSmallInteger = 100;  // sums of products of these stay within 32 bits
constexpr double kLeastPositive = 1.0 / 16;

uint64_t made_up_integer(uint64_t chance, NumberType type, const InputStyle& style) {
  const NumberFormat& format = format_of(type);
  if (type == NumberType::Bool) return chance & 1;
  if (format.bits == 8)
    return format.is_signed && !style.any_integers ? to_signed(chance, 8)
                                                   : chance & low_bits(8 - format.is_signed);
  if (format.is_signed && !style.any_integers)
    return chance % (2 * kLargestSmallInteger + 1) - kLargestSmallInteger;
  const int most = format.bits - format.is_signed;
  const uint64_t choice = scramble(chance);
  if (choice % 16 == 0) return 0;
  return chance & low_bits(choice % 2 == 0 ? most : static_cast<int>((choice >> 8) % most) + 1);
}

}  // namespace

bool can_be_made_up(const ElementLayout& layout) {
  return std::ranges::all_of(layout.members, [](const ElementLayout::Member& member) {
    return member.type > NumberType::Pointer;
  });
}

void seed(DataBuffer& buffer, uint64_t key, NumberType coarsest, const InputStyle& style) {
  buffer.fill = [=, layout = buffer.layout](int64_t start, std::span<uint8_t> bytes) {
    uint64_t index = scramble(key + 1) + start / layout.bytes * layout.members.size();
    Routine rounding;
    for (size_t element = 0; element + layout.bytes <= bytes.size(); element += layout.bytes) {
      for (const auto& [offset, type] : layout.members) {
        const uint64_t chance = scramble(index++);
        rounding.type = coarsest == NumberType::Unknown ? type : coarsest;
        uint64_t bits = 0;
        if (is_real(type)) {
          const double unit = static_cast<double>(chance >> 11) * 0x1p-53;
          bits = encode(style.scale * (style.positive_reals ? kLeastPositive + unit : 2 * unit - 1),
                        rounding);
          if (const NumberType from = std::exchange(rounding.type, type); from != type)
            bits = encode(decode(bits, from), rounding);
        } else {
          bits = made_up_integer(chance, rounding.type, style);
        }
        std::memcpy(&bytes[element + offset], &bits, bytes_of(type));
      }
    }
  };
}

double made_up_real(uint64_t key) {
  // Neither 1 nor the same as its neighbours, so that a factor which is dropped or swapped shows.
  constexpr int kSixtyFourths[] = {48, 80, 40, 88, 56, 72, 36, 92, 44, 84, 52, 76, 60, 68};
  return kSixtyFourths[key % std::size(kSixtyFourths)] / 64.0;
}

}  // namespace warpsight
