// The part of ValueUnit for printf.
#include <fmt/printf.h>

#include <cstring>

#include "analyzers/warp/value_unit.h"

namespace warpsight {
namespace {

constexpr size_t kMostPrintedBytes = 1 << 20;  // as a GPU's own buffer holds by default
constexpr size_t kLongestText = 1 << 16;
constexpr size_t kLongestWidth = 3;  // in digits

bool has_long_number(std::string_view form) {
  size_t digits = 0;
  return std::ranges::any_of(form, [&](char c) {
    return (digits = c >= '0' && c <= '9' ? digits + 1 : 0) > kLongestWidth;
  });
}

}  // namespace

std::string ValueUnit::text_at(uint64_t address, const Warp& warp, int lane, int site) {
  if (address == 0) return "(null)";
  std::string text;
  while (text.size() < kLongestText) {
    const uint8_t* letter =
        storage_.at(address + text.size(), 1, warp, lane, Storage::Use::Read, site);
    if (!letter || *letter == 0) break;
    text += static_cast<char>(*letter);
  }
  return text;
}

// The arguments lie one after another, each aligned to its size.
void ValueUnit::print(const Instruction& instruction, const Warp& warp, int lane) {
  std::string& out = computation_.printed;
  if (computation_.printed_too_much |= out.size() >= kMostPrintedBytes;
      computation_.printed_too_much)
    return;
  const std::string format =
      text_at(warp.registers[instruction.a].lanes[lane], warp, lane, instruction.site);
  uint64_t next = warp.registers[instruction.b].lanes[lane];
  const auto argument = [&](int size) {
    next = (next + size - 1) / size * size;
    uint64_t value = 0;
    if (const uint8_t* from = storage_.at(std::exchange(next, next + size), size, warp, lane,
                                          Storage::Use::Read, instruction.site))
      std::memcpy(&value, from, size);
    return value;
  };
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t end = format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*hlzjt", at + 1)
                                         : std::string::npos;
    if (end == std::string::npos || format[end] == '%') {
      out += format[at];
      if (end != std::string::npos) at = end;
      continue;
    }
    std::string form;
    for (const char letter : format.substr(at, end + 1 - at))
      form += letter == '*' ? std::to_string(to_signed(argument(4), 32)) : std::string(1, letter);
    const char kind = format[at = end];
    try {
      if (has_long_number(form)) throw fmt::format_error("too wide");
      out += std::strchr("aAeEfFgG", kind) ? fmt::sprintf(form, to_real(argument(8), 64))
             : kind == 's' ? fmt::sprintf(form, text_at(argument(8), warp, lane, instruction.site))
             : kind == 'p' ? fmt::format("{:#x}", argument(8))
             : form.find_first_of("lzjt") != std::string::npos
                 ? fmt::sprintf(form, static_cast<int64_t>(argument(8)))
                 : fmt::sprintf(form, static_cast<int32_t>(argument(4)));
    } catch (const fmt::format_error&) {
      out += form;  // as a GPU prints a form that it does not know
    }
  }
}

}  // namespace warpsight
