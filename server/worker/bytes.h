// Plain data to bytes and back, for another process of the same build. Structs are walked member
// by member, so none can be forgotten.
#pragma once

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>
#include <cstdint>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <variant>

namespace warpsight {
namespace bytes_detail {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Optional = boost::mp11::mp_similar<T, std::optional<int>>::value;
template <class T>
concept Variant = boost::mp11::mp_similar<T, std::variant<int>>::value;
template <class T>
concept Pair = boost::mp11::mp_similar<T, std::pair<int, int>>::value;

}  // namespace bytes_detail

// Members of the type `Omitted` are left out. Pointers are followed, and cannot be unpacked.
template <class Omitted = void, class T>
void pack(const T& value, std::string& out) {
  using namespace bytes_detail;
  const auto pack_part = [&](const auto& part) { pack<Omitted>(part, out); };
  if constexpr (std::is_same_v<T, Omitted>) {
  } else if constexpr (Number<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Optional<T> || std::is_pointer_v<T>) {
    pack_part(static_cast<bool>(value));
    if (value) pack_part(*value);
  } else if constexpr (Variant<T>) {
    pack_part(static_cast<uint8_t>(value.index()));
    std::visit(pack_part, value);
  } else if constexpr (Pair<T>) {
    pack_part(value.first);
    pack_part(value.second);
  } else if constexpr (std::ranges::range<T>) {
    pack_part(static_cast<uint32_t>(value.size()));
    if constexpr (std::is_same_v<T, std::string>) {
      out += value;
    } else {
      for (const auto& element : value) pack_part(element);
    }
  } else {
    boost::pfr::for_each_field(value, pack_part);
  }
}

template <class Omitted = void, class... Values>
std::string packed(const Values&... values) {
  std::string out;
  (pack<Omitted>(values, out), ...);
  return out;
}

// Visits each Part within `value`, at any depth.
template <class Part, class T, class Visit>
void for_each_part(T& value, const Visit& visit) {
  using namespace bytes_detail;
  const auto enter = [&](auto& inner) { for_each_part<Part>(inner, visit); };
  if constexpr (std::is_same_v<T, Part>) {
    visit(value);
  } else if constexpr (Optional<T>) {
    if (value) enter(*value);
  } else if constexpr (Variant<T>) {
    std::visit(enter, value);
  } else if constexpr (Pair<T>) {
    enter(value.first);
    enter(value.second);
  } else if constexpr (std::ranges::range<T>) {
    for (auto& element : value) enter(element);
  } else if constexpr (!Number<T>) {
    boost::pfr::for_each_field(value, enter);
  }
}

inline std::string_view take_bytes(std::string_view& in, size_t count) {
  if (count > in.size()) throw std::length_error("it is cut short");
  const std::string_view taken = in.substr(0, count);
  in.remove_prefix(count);
  return taken;
}

// Takes a T from the front of `in`. Throws if there are too few bytes.
template <class T>
T unpack(std::string_view& in) {
  using namespace bytes_detail;
  T value{};
  const auto unpack_part = [&]<class Part>(Part& part) { part = unpack<Part>(in); };
  if constexpr (std::is_same_v<T, bool>) {
    value = unpack<uint8_t>(in) != 0;
  } else if constexpr (Number<T>) {
    take_bytes(in, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (Optional<T>) {
    if (unpack<bool>(in)) value = unpack<typename T::value_type>(in);
  } else if constexpr (Variant<T>) {
    constexpr size_t kKinds = std::variant_size_v<T>;
    boost::mp11::mp_with_index<kKinds>(unpack<uint8_t>(in) % kKinds, [&](auto index) {
      unpack_part(value.template emplace<index>());
    });
  } else if constexpr (Pair<T>) {
    unpack_part(value.first);
    unpack_part(value.second);
  } else if constexpr (std::ranges::range<T>) {
    auto count = unpack<uint32_t>(in);
    if constexpr (std::is_same_v<T, std::string>) {
      value = take_bytes(in, count);
    } else if constexpr (requires { typename T::mapped_type; }) {
      using Entry = std::pair<typename T::key_type, typename T::mapped_type>;
      for (; count > 0; --count) value.insert(value.end(), unpack<Entry>(in));
    } else if constexpr (requires { value.clear(); }) {
      for (; count > 0; --count) value.push_back(unpack<typename T::value_type>(in));
    } else {
      for (auto& element : value) unpack_part(element);
    }
  } else {
    boost::pfr::for_each_field(value, unpack_part);
  }
  return value;
}

template <class T>
T unpacked(std::string_view bytes) {
  return unpack<T>(bytes);
}

}  // namespace warpsight
