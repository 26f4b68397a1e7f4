#include "analyzers/python/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace warpsight::python {
namespace {

using Kind = Value::Kind;

constexpr int64_t kLargestOperand = int64_t{1} << 31;  // so that no product overflows
constexpr size_t kLongestFormula = 2000;
constexpr size_t kLongestName = 40;

const Value kUnknown;

// Those of C++ that are not Python's too.
bool is_keyword(std::string_view name) {
  constexpr std::string_view kKeywords =
      " auto bool case catch char const default delete dim3 do double enum explicit export extern"
      " false float friend goto inline int long namespace new operator private public register"
      " short signed sizeof static struct switch template this throw true typename union unsigned"
      " using virtual void volatile ";
  return kKeywords.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

std::optional<int64_t> compute(int64_t a, std::string_view operation, int64_t b) {
  const std::map<std::string_view, int64_t> exact{
      {"==", a == b},          {"!=", a != b},         {"<", a < b},
      {"<=", a <= b},          {">", a > b},           {">=", a >= b},
      {"and", a != 0 ? b : a}, {"or", a != 0 ? a : b}, {"&", a & b},
      {"min", std::min(a, b)}, {"|", a | b},           {"max", std::max(a, b)}};
  if (const auto found = exact.find(operation); found != exact.end()) return found->second;
  if (std::max(a, b) > kLargestOperand || std::min(a, b) < -kLargestOperand) return std::nullopt;
  if (operation == "+") return a + b;
  if (operation == "-") return a - b;
  if (operation == "*") return a * b;
  if (b < 0) return std::nullopt;
  if (operation == "<<" && b < 32) return a * (int64_t{1} << b);
  if (operation == ">>" && b < 64) return a >> b;
  if (operation == "**" && b < 64) {
    std::optional<int64_t> power = 1;
    while (power && b-- > 0) power = compute(*power, "*", a);
    return power;
  }
  if (b == 0) return std::nullopt;
  const int64_t remainder = (a % b + b) % b;
  if (operation == "%") return remainder;
  if (operation == "//") return (a - remainder) / b;
  return std::nullopt;
}

}  // namespace

const Value& Value::operator[](const std::string& key) const {
  size_t index = std::ranges::find(keys, key) - keys.begin();
  if (is(Kind::List)) {
    int64_t position = std::ssize(items);
    std::from_chars(key.data(), key.data() + key.size(), position);
    index = position < 0 ? position + std::ssize(items) : position;
  }
  return (is(Kind::List) || is(Kind::Dict)) && index < items.size() ? items[index] : kUnknown;
}

void Value::set(const std::string& key, Value value) {
  const size_t index = std::ranges::find(keys, key) - keys.begin();
  if (index == keys.size()) keys.push_back(key);
  items.resize(keys.size());
  items[index] = std::move(value);
}

std::string Value::in_cpp() const { return is(Kind::Number) ? std::to_string(number) : formula; }

TracedText Value::printed() const {
  if (is(Kind::Text)) return text;
  if (!is(Kind::Number) && !is(Kind::Word)) return hole();
  TracedText digits;
  digits.append(is(Kind::Word) ? formula : in_cpp(), Origin{});
  return digits;
}

Value number_value(int64_t number) { return {Kind::Number, number}; }

Value text_value(TracedText text) { return {.kind = Kind::Text, .text = std::move(text)}; }

Value named_unknown(std::string_view expression) {
  std::string name;
  for (const char letter : expression.substr(expression.starts_with("self.") ? 5 : 0)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      name += letter;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.size() > kLongestName)
    name = fmt::format("{:.24}_{:x}", name, std::hash<std::string>()(name) % 0x10000);
  if (name.ends_with('_')) name.pop_back();
  if (name.empty() || std::isdigit(name.front()) != 0 || is_keyword(name)) name.insert(0, "the_");
  return {.kind = Kind::Formula, .formula = name, .unknowns = {name}};
}

Value combine(const Value& a, std::string_view operation, const Value& b) {
  if (!a.is_whole() || !b.is_whole()) return {};
  if (operation == "/") return {.kind = Kind::Quotient, .items = {a, b}};
  if (a.is(Kind::Number) && b.is(Kind::Number)) {
    const std::optional<int64_t> result = compute(a.number, operation, b.number);
    return result ? number_value(*result) : Value{};
  }
  // Sizes are not negative, so C++ divides them as Python does.
  static const std::map<std::string_view, std::string_view> kInCpp{
      {"//", "/"},  {"and", "&&"}, {"or", "||"}, {"+", "+"},   {"-", "-"},
      {"*", "*"},   {"%", "%"},    {"<<", "<<"}, {">>", ">>"}, {"&", "&"},
      {"|", "|"},   {"<", "<"},    {">", ">"},   {"<=", "<="}, {">=", ">="},
      {"==", "=="}, {"!=", "!="},  {"min", "<"}, {"max", ">"}};
  const auto found = kInCpp.find(operation);
  if (found == kInCpp.end() || a.formula.size() + b.formula.size() > kLongestFormula) return {};
  Value result{.kind = Kind::Formula,
               .formula = fmt::format("({} {} {})", a.in_cpp(), found->second, b.in_cpp()),
               .unknowns = a.unknowns};
  if (operation == "min" || operation == "max")
    result.formula = fmt::format("({} ? {} : {})", result.formula, a.in_cpp(), b.in_cpp());
  result.unknowns.insert(b.unknowns.begin(), b.unknowns.end());
  return result;
}

Value rounded_up(const Value& dividend, const Value& divisor) {
  return combine(combine(combine(dividend, "+", divisor), "-", number_value(1)), "//", divisor);
}

bool CallArguments::has(const std::string& name) const {
  return std::ranges::count(named.keys, name) > 0;
}

const Value& CallArguments::get(size_t position, const std::string& name) const {
  return position < positional.size() ? positional[position] : named[name];
}

}  // namespace warpsight::python
