// Text that Python would build, in which each byte remembers where in the file it came from.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analyzers/python/syntax.h"

namespace warpsight::python {

// Stands for a part whose value is not known.
inline constexpr char kHole = '\x01';

struct Origin {
  Span span;
  bool is_literal = false;  // false: it is the value of what `span` holds, and cannot be edited
};

struct TracedText {
  std::string text;
  std::vector<Origin> origins;  // one for each byte

  void append(std::string_view more, Origin origin);
  void append(const TracedText& other, size_t from = 0, size_t to = std::string::npos);
  // A word takes the place of its placeholder. Statements keep their own places.
  void substitute(const TracedText& value, Span placeholder);

  Span span_of(size_t from, size_t to) const;
  bool is_known() const { return text.find(kHole) == std::string::npos; }
};

// What a `string` node holds. `interpolate` gives the value of each field of an f-string.
TracedText read_literal(const Node& string, const Syntax& syntax,
                        const std::function<TracedText(const Node&)>& interpolate);

// The value for a placeholder, which a name or a number chooses. It is a hole if there is none.
using Fields = std::function<TracedText(const std::string& key)>;

TracedText format_braces(const TracedText& pattern, const Fields& fields);   // str.format
TracedText format_percent(const TracedText& pattern, const Fields& fields);  // the % operator
TracedText format_dollars(const TracedText& pattern, const Fields& fields);  // string.Template
TracedText replace_all(const TracedText& text, const std::string& old, const TracedText& value);

TracedText hole(Span span = {});

}  // namespace warpsight::python
