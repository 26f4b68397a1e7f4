// What a Python expression stands for, as far as constants tell.
#pragma once

#include <optional>
#include <set>

#include "analyzers/python/traced_text.h"

namespace warpsight::python {

struct Value {
  enum class Kind : uint8_t {
    Unknown,
    Number,
    Formula,   // a whole number, as C++ over `unknowns`. One that is a single name may be anything.
    Quotient,  // of its two items, not yet rounded
    Word,      // a real number, True, False or None, which only its spelling stands for
    Text,
    Template,
    List,
    Dict,    // `keys` are parallel to `items`
    Module,  // compiled from `program`
    Kernel,  // `text` is its name
  };

  Kind kind = Kind::Unknown;
  int64_t number = 0;
  std::string formula;
  std::set<std::string> unknowns;
  TracedText text;
  std::vector<Value> items;
  std::vector<std::string> keys;
  std::optional<size_t> program;

  bool is(Kind other) const { return kind == other; }
  bool is_whole() const { return is(Kind::Number) || is(Kind::Formula); }
  bool is_known_text() const { return is(Kind::Text) && text.is_known(); }
  bool is_name() const { return is(Kind::Formula) && unknowns.contains(formula); }

  const Value& operator[](const std::string& key) const;  // of a list or a dict; else unknown
  void set(const std::string& key, Value value);
  std::string in_cpp() const;  // of a whole number
  TracedText printed() const;  // as str() gives it; a hole if that is not known
};

Value number_value(int64_t number);
Value text_value(TracedText text);
Value named_unknown(std::string_view expression);

// `a OPERATION b`, for Python's arithmetic, comparisons, `and` and `or`, and for "min" and "max".
Value combine(const Value& a, std::string_view operation, const Value& b);
Value rounded_up(const Value& dividend, const Value& divisor);

// The arguments of a call.
struct CallArguments {
  std::vector<Value> positional;
  Value named{Value::Kind::Dict};
  bool is_open = false;  // it has `*rest` or `**rest` whose value is not known

  bool has(const std::string& name) const;
  const Value& get(size_t position, const std::string& name = "") const;
};

}  // namespace warpsight::python
