#include "analyzers/results/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace warpsight {
namespace {

using enum NumberType;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kHeaderAlignment = 64;
constexpr std::string_view kSpace = " \t\r\n";

constexpr std::pair<std::string_view, NumberType> kKinds[] = {
    {"b1", Bool}, {"u1", U8},  {"i1", S8},  {"u2", U16}, {"i2", S16}, {"u4", U32}, {"i4", S32},
    {"u8", U64},  {"i8", S64}, {"f2", F16}, {"f4", F32}, {"f8", F64}, {"c8", F32}, {"c16", F64}};

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kSpace), text.size()));
}

// The header is a Python dict. This gives what follows `key` and its colon.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', std::min(header.find(key), header.size()));
  return colon == std::string_view::npos ? "" : trimmed(header.substr(colon + 1));
}

std::optional<int64_t> take_number(std::string_view& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text.remove_prefix(end - text.begin());
  return number;
}

std::optional<std::vector<int64_t>> shape_in(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  std::vector<int64_t> shape;
  for (text = trimmed(text.substr(1)); !text.starts_with(')');) {
    const std::optional<int64_t> size = take_number(text);
    if (!size) return std::nullopt;
    shape.push_back(*size);
    // Python 2 ends long numbers with L.
    text.remove_prefix(std::min(text.find_first_not_of("L, \t\r\n"), text.size()));
  }
  return shape;
}

std::vector<uint8_t> from_column_order(const Array& array, int64_t item_bytes) {
  std::vector<uint8_t> bytes(array.bytes.size());
  for (int64_t from = 0; from * item_bytes < std::ssize(bytes); ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (const int64_t size : array.shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::copy_n(&array.bytes[from * item_bytes], item_bytes, &bytes[to * item_bytes]);
  }
  return bytes;
}

}  // namespace

NumberType Array::type() const {
  const auto* known =
      std::ranges::find(kKinds, kind, &std::pair<std::string_view, NumberType>::first);
  return known == std::end(kKinds) ? Unknown : known->second;
}

std::string kind_for(NumberType type) {
  const auto* known =
      std::ranges::find(kKinds, type, &std::pair<std::string_view, NumberType>::second);
  return known == std::end(kKinds) ? "" : std::string(known->first);
}

Result<Array> parse_npy(std::string_view file) {
  if (file.starts_with("PK")) return Error{"is a .npz archive; save the one array with numpy.save"};
  if (!file.starts_with(kMagic) || file.size() < kMagic.size() + 6)
    return Error{"is not a .npy file"};
  const int version = static_cast<uint8_t>(file[kMagic.size()]);
  if (version < 1 || version > 3)
    return Error{fmt::format("has version {} of the format, which is not known", version)};
  file.remove_prefix(kMagic.size() + 2);
  const size_t digits = version == 1 ? 2 : 4;
  size_t length = 0;
  for (size_t i = 0; i < digits; ++i) length |= size_t{static_cast<uint8_t>(file[i])} << 8 * i;
  if (length > file.size() - digits) return Error{"is cut short in its header"};
  const std::string_view header = file.substr(digits, length);
  const std::string_view data = file.substr(digits + length);

  std::string_view type = value_of(header, "descr");
  const auto shape = shape_in(value_of(header, "shape"));
  if (type.starts_with('['))
    return Error{"holds records; save their bytes instead, as array.view('u1')"};
  if (type.size() < 2 || !shape) return Error{"has a header that cannot be read"};
  type = type.substr(1, type.find(type.front(), 1) - 1);
  const bool big_endian = type.starts_with('>');
  Array array{std::string(type.substr(std::min(type.find_first_not_of("<>|="), type.size()))),
              *shape};
  std::string_view size = std::string_view(array.kind).substr(array.kind.empty() ? 0 : 1);
  const int64_t item_bytes = take_number(size).value_or(0);
  if ((array.type() == Unknown && !array.kind.starts_with('V')) || item_bytes == 0 || !size.empty())
    return Error{fmt::format("holds '{}', which is no type of number", array.kind.substr(0, 16))};
  int64_t wanted = item_bytes;
  for (const int64_t extent : array.shape) {
    if (__builtin_mul_overflow(wanted, extent, &wanted))
      return Error{"has a shape that is too large"};
  }
  if (wanted != std::ssize(data))
    return Error{fmt::format("has {} bytes of data, but its shape needs {}", data.size(), wanted)};
  array.bytes.assign(data.begin(), data.end());
  for (int64_t at = 0, step = bytes_of(array.type()); big_endian && at < wanted; at += step)
    std::reverse(array.bytes.begin() + at, array.bytes.begin() + at + step);
  if (value_of(header, "fortran_order").starts_with("True"))
    array.bytes = from_column_order(array, item_bytes);
  return array;
}

std::string write_npy(const Array& array) {
  const bool has_order = array.type() != Unknown && bytes_of(array.type()) > 1;
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   has_order ? '<' : '|', array.kind, fmt::join(array.shape, ", "),
                                   array.shape.size() == 1 ? "," : "");
  const size_t used = kMagic.size() + 4 + header.size() + 1;
  header +=
      std::string((kHeaderAlignment - used % kHeaderAlignment) % kHeaderAlignment, ' ') + '\n';
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file.append(header).append(array.bytes.begin(), array.bytes.end());
}

}  // namespace warpsight
