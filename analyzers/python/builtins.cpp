#include "analyzers/python/builtins.h"

#include <algorithm>

namespace warpsight::python {
namespace {

using Kind = Value::Kind;

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

Value joined(const TracedText& separator, const Value& list, Span place) {
  if (!list.is(Kind::List)) return {};
  TracedText out;
  for (const Value& item : list.items) {
    if (&item != list.items.data()) out.append(separator);
    out.append(item.is(Kind::Text) ? item.text : hole(place));
  }
  return text_value(std::move(out));
}

Value range(const std::vector<Value>& bounds) {
  constexpr int64_t kLongest = 4096;
  constexpr int64_t kLargest = int64_t{1} << 40;
  const auto is_plain = [](const Value& bound) {
    return bound.is(Kind::Number) && bound.number >= 0 && bound.number < kLargest;
  };
  if (bounds.empty() || bounds.size() > 3 || !std::ranges::all_of(bounds, is_plain)) return {};
  const int64_t start = bounds.size() > 1 ? bounds[0].number : 0;
  const int64_t stop = bounds[bounds.size() > 1 ? 1 : 0].number;
  const int64_t step = bounds.size() > 2 ? bounds[2].number : 1;
  if (step == 0 || (stop - start) / step > kLongest) return {};
  Value list{Kind::List};
  for (int64_t number = start; number < stop; number += step)
    list.items.push_back(number_value(number));
  return list;
}

}  // namespace

Value call_builtin(std::string_view name, const CallArguments& arguments) {
  if (is_any(name, {"dict", "OrderedDict"}) && arguments.positional.empty())
    return arguments.is_open ? Value{} : arguments.named;
  if (name == "range") return range(arguments.positional);
  const Value& first = arguments.get(0);
  if (is_any(name, {"min", "max"}) && arguments.positional.size() == 2)
    return combine(first, name, arguments.get(1));
  if (is_any(name, {"cdiv", "ceil_div", "ceildiv"})) return rounded_up(first, arguments.get(1));
  if (name == "Template" && first.is(Kind::Text))
    return {.kind = Kind::Template, .text = first.text};
  if (name == "len" && first.is(Kind::List)) return number_value(std::ssize(first.items));
  if (name == "str" && !first.is(Kind::Unknown)) return text_value(first.printed());
  if (is_any(name, {"dedent", "cleandoc", "encode", "bytes"}) && first.is(Kind::Text)) return first;
  if (is_any(name, {"tuple", "list"}) && first.is(Kind::List)) return first;
  if (is_any(name, {"float", "float32", "float64"}) && first.is(Kind::Word)) return first;
  const bool is_integer_type = is_any(name, {"int", "floor", "intc", "int32", "uint32", "int64",
                                             "uint64", "c_int", "c_uint", "c_size_t"});
  if (first.is(Kind::Quotient)) {
    return name == "ceil"    ? rounded_up(first.items[0], first.items[1])
           : is_integer_type ? combine(first.items[0], "//", first.items[1])
                             : Value{};
  }
  return first.is_whole() && (is_integer_type || is_any(name, {"ceil", "float"})) ? first : Value{};
}

Value call_text_method(const Value& object, std::string_view name, const CallArguments& arguments,
                       Span place) {
  const Value& first = arguments.get(0);
  const Fields by_name = [&](const std::string& key) {
    return (arguments.has(key) ? arguments.named[key] : first[key]).printed();
  };
  if (object.is(Kind::Template)) {
    return name.ends_with("substitute") ? text_value(format_dollars(object.text, by_name))
                                        : Value{};
  }
  if (name == "format_map") return text_value(format_braces(object.text, by_name));
  if (name == "format") {
    const Value positional{.kind = Kind::List, .items = arguments.positional};
    return text_value(format_braces(object.text, [&](const std::string& key) {
      return (arguments.has(key) ? arguments.named[key] : positional[key]).printed();
    }));
  }
  if (name == "replace" && first.is_known_text() && arguments.positional.size() == 2)
    return text_value(replace_all(object.text, first.text.text, arguments.get(1).printed()));
  if (name == "join") return joined(object.text, first, place);
  // Space at its ends means nothing to a compiler.
  const bool trims = name.ends_with("strip") && arguments.positional.empty();
  return trims || is_any(name, {"encode", "decode"}) ? object : Value{};
}

Value format_with_percent(const TracedText& pattern, const Value& values) {
  const bool is_single = !values.is(Kind::List) && !values.is(Kind::Dict);
  return text_value(format_percent(pattern, [&](const std::string& key) {
    return (is_single && key == "0" ? values : values[key]).printed();
  }));
}

}  // namespace warpsight::python
