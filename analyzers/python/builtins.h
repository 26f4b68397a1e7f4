// Python's own functions and the methods of its strings, on values that may be known only in part.
#pragma once

#include "analyzers/python/value.h"

namespace warpsight::python {

// `name` is the last part of what is called, so `math.ceil` and `np.ceil` are one.
Value call_builtin(std::string_view name, const CallArguments& arguments);

// `object` is text or a template. A hole in the result that has no other place gets `place`.
Value call_text_method(const Value& object, std::string_view name, const CallArguments& arguments,
                       Span place);

Value format_with_percent(const TracedText& pattern, const Value& values);

}  // namespace warpsight::python
