// Follows constants, concatenation, formatting and the file's own simple functions. What it cannot
// follow is unknown, and in text it is a hole.
#pragma once

#include <functional>

#include "analyzers/python/scopes.h"
#include "analyzers/python/value.h"

namespace warpsight::python {

class Evaluator {
 public:
  // What a call of a library gives, if the caller knows that library. `callee` is the value of what
  // is called, and `object` that of its owner, if it is a method.
  using Library = std::function<std::optional<Value>(const Node& call, const Value& callee,
                                                     const Value& object, const CallArguments&)>;

  // `given` is a dict of names that the file itself does not bind.
  Evaluator(const Syntax& syntax, Library library, Value given = {});

  Value value_of(const Node& node);
  Value value_after(const Node& update);  // of the name that an augmented assignment changes
  bool is_exhausted() const { return work_left_ <= 0; }

 private:
  // One call of a function of the file, or one turn of a comprehension.
  struct Frame {
    const Node* function = nullptr;
    CallArguments arguments;
    std::map<const Node*, Value> known;
  };

  Value evaluate(const Node& node);
  Value value_of(const Node* node) { return node ? value_of(*node) : Value{}; }
  TracedText text_of(const Node& node);
  Value name(const Node& use, const Node& at);
  Value bound(const Definition& binding, const Node& use);
  Value parameter(const Definition& binding);
  Value operation(const Node& left, const Value& a, std::string_view sign, const Node& right);
  Value negation(const Node& node);
  Value sequence(const Node& node);
  Value dictionary(const Node& node);
  Value comprehension(const Node& node);
  Value interpolation(const Node& node);
  CallArguments arguments_of(const Node& call);
  Value call(const Node& node);
  Value call_own(const Node& function, CallArguments arguments);

  const Syntax& syntax_;
  Scopes scopes_;
  Library library_;
  Value given_;
  std::deque<Frame> frames_{1};
  int depth_ = 0;
  int64_t work_left_;
};

}  // namespace warpsight::python
