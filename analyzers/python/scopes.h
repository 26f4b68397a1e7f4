// Which statement gave a name its value, as far as that can be told without running the file.
#pragma once

#include <map>
#include <optional>

#include "analyzers/python/syntax.h"

namespace warpsight::python {

struct Definition {
  enum class Kind : uint8_t {
    Assigned,   // `value`, or its item number `item`
    Updated,    // by the augmented assignment `statement`
    ItemSet,    // by the assignment `statement`, to a subscript
    Appended,   // `value`, by a call of append()
    Parameter,  // number `item` of the function `scope`; `value` is its default, if any
    Function,
    Opaque,
  };

  Kind kind = Kind::Opaque;
  const Node* statement = nullptr;
  const Node* value = nullptr;
  std::optional<size_t> item;
  const Node* scope = nullptr;
};

class Scopes {
 public:
  explicit Scopes(const Syntax& syntax);

  // `name` is plain, or such as `self.size`. Null if no binding, or more than one, may reach `use`.
  const Definition* find(std::string_view name, const Node& use) const;

  // The first call in the file that names `function`; null if there is none.
  const Node* first_call_of(const Node& function) const;

 private:
  void bind(const Node& target, Definition binding);
  void bind_parameters(const Node& function);

  std::map<std::pair<const Node*, std::string_view>, std::vector<Definition>>
      bindings_;  // by scope
  std::map<std::string_view, const Node*> first_calls_;
};

// The function, class or module in which `node` lies.
const Node* scope_of(const Node& node);

// The last name of what a call calls: `RawKernel` for `cp.RawKernel(...)`.
std::string_view callee_name(const Node& call);

bool is_method(const Node& function);

}  // namespace warpsight::python
