#include "analyzers/python/scopes.h"

#include <algorithm>
#include <ranges>

namespace warpsight::python {
namespace {

using Kind = Definition::Kind;

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_loop(const Node& node) { return is_any(node.type, {"for_statement", "while_statement"}); }

const Node* class_of(const Node& node) {
  const Node* scope = scope_of(node);
  while (scope && scope->type != "class_definition") scope = scope_of(*scope);
  return scope;
}

// `self.size` and `cls.size` are the `size` of their class.
std::optional<std::string_view> member_name(std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos || !is_any(name.substr(0, dot), {"self", "cls"})) return {};
  return name.substr(dot + 1);
}

// Whether `statement` has run whenever `use` is reached. A `try` is taken to succeed.
bool always_precedes(const Node& statement, const Node& use) {
  for (const Node* at = &statement; at->parent && !at->span.holds(use.span); at = at->parent) {
    const Node& owner = *at->parent;
    if (owner.type == "function_definition") break;
    if (at->type == "block" &&
        !is_any(owner.type, {"with_statement", "try_statement", "class_definition"}))
      return false;
  }
  return true;
}

bool share_a_loop(const Node& statement, const Node& use, const Node& binding) {
  for (const Node* at = statement.parent; at; at = at->parent) {
    if (is_loop(*at) && at->span.holds(use.span) && !at->span.holds(binding.span)) return true;
  }
  return false;
}

const Definition* reaching(const std::vector<Definition>& all, const Node& use) {
  // A function sees what its surroundings end with.
  const auto comes_before = [&](const Definition& binding) {
    return scope_of(*binding.statement) != scope_of(use) ||
           binding.statement->span.end <= use.span.begin;
  };
  const auto last = std::ranges::find_if(std::views::reverse(all), comes_before);
  if (last == all.rend()) return nullptr;
  const bool is_set_elsewhere = std::ranges::any_of(all, [&](const Definition& other) {
    return &other != &*last && (share_a_loop(*other.statement, use, *last->statement) ||
                                scope_of(*other.statement) != scope_of(*last->statement));
  });
  if (is_set_elsewhere) return nullptr;
  return all.size() == 1 || always_precedes(*last->statement, use) ? &*last : nullptr;
}

}  // namespace

const Node* scope_of(const Node& node) {
  const Node* at = node.parent;
  while (at && !is_any(at->type, {"function_definition", "lambda", "class_definition", "module"}))
    at = at->parent;
  return at;
}

std::string_view callee_name(const Node& call) {
  const Node* callee = call.field("function");
  if (callee && callee->type == "attribute") callee = callee->field("attribute");
  return callee ? callee->text : "";
}

bool is_method(const Node& function) {
  const Node* parameters = function.field("parameters");
  return parameters && !parameters->children.empty() &&
         is_any(parameters->children.front()->text, {"self", "cls"});
}

Scopes::Scopes(const Syntax& syntax) {
  for (const Node& node : syntax.nodes()) {
    const Node* left = node.field("left");
    if (node.type == "assignment" && left && node.field("right")) {
      bind(*left, {Kind::Assigned, &node, node.field("right")});
    } else if (node.type == "augmented_assignment" && left) {
      bind(*left, {Kind::Updated, &node});
    } else if (is_any(node.type, {"for_statement", "for_in_clause"}) && left) {
      bind(*left, {Kind::Opaque, left});
    } else if (node.type == "as_pattern_target" ||
               (node.role == "name" && node.parent->type == "named_expression")) {
      bind(node.children.empty() ? node : *node.children.front(), {Kind::Opaque, &node});
    } else if (is_any(node.type, {"function_definition", "lambda"})) {
      if (const Node* name = node.field("name"))
        bindings_[{scope_of(node), name->text}].push_back({Kind::Function, &node});
      bind_parameters(node);
    } else if (node.type == "call") {
      first_calls_.try_emplace(callee_name(node), &node);
      const Node* object = node.field("function")->field("object");
      const Node* arguments = node.field("arguments");
      if (!object || !arguments) continue;
      if (callee_name(node) == "append" && arguments->children.size() == 1)
        bind(*object, {Kind::Appended, &node, arguments->children.front()});
      if (is_any(callee_name(node), {"extend", "insert", "pop", "remove", "update", "clear"}))
        bind(*object, {Kind::Opaque, &node});
    }
  }
}

void Scopes::bind(const Node& target, Definition binding) {
  if (is_any(target.type, {"pattern_list", "tuple_pattern", "list_pattern"})) {
    if (binding.item || binding.kind != Kind::Assigned) binding.kind = Kind::Opaque;
    for (size_t i = 0; i < target.children.size(); ++i) {
      binding.item = i;
      bind(*target.children[i], binding);
    }
    return;
  }
  if (target.type == "subscript") {
    const bool is_plain = binding.kind == Kind::Assigned && !binding.item;
    binding.kind = is_plain ? Kind::ItemSet : Kind::Opaque;
    return bind(*target.field("value"), binding);
  }
  const std::optional<std::string_view> member = member_name(target.text);
  binding.scope = member ? class_of(target) : scope_of(target);
  // `global size` gives the assignment to the module.
  if (const Node* body = binding.scope ? binding.scope->field("body") : nullptr) {
    for (const Node* statement : body->children) {
      if (statement->type != "global_statement" ||
          std::ranges::count(statement->children, target.text, &Node::text) == 0)
        continue;
      while (const Node* outer = scope_of(*binding.scope)) binding.scope = outer;
    }
  }
  // `kernel = None` only keeps the place of what is made later.
  if (binding.value && binding.value->type == "none" && binding.kind == Kind::Assigned &&
      (member || (binding.scope && binding.scope->type != "function_definition")))
    return;
  bindings_[{binding.scope, member.value_or(target.text)}].push_back(binding);
}

void Scopes::bind_parameters(const Node& function) {
  const Node* parameters = function.field("parameters");
  for (size_t i = 0; parameters && i < parameters->children.size(); ++i) {
    const Node* parameter = parameters->children[i];
    const Node* name = parameter;
    while (!name->children.empty()) name = name->children.front();
    bindings_[{&function, name->text}].push_back(
        {Kind::Parameter, name, parameter->field("value"), i, &function});
  }
}

const Definition* Scopes::find(std::string_view name, const Node& use) const {
  const std::optional<std::string_view> member = member_name(name);
  for (const Node* scope = member ? class_of(use) : scope_of(use); scope;
       scope = member ? nullptr : scope_of(*scope)) {
    // Methods do not see their class's names.
    if (!member && scope->type == "class_definition" && scope != scope_of(use)) continue;
    const auto found = bindings_.find({scope, member.value_or(name)});
    if (found != bindings_.end()) return reaching(found->second, use);
  }
  return nullptr;
}

const Node* Scopes::first_call_of(const Node& function) const {
  const Node* name = function.field("name");
  if (name && name->text == "__init__" && class_of(function))
    name = class_of(function)->field("name");
  const auto found = name ? first_calls_.find(name->text) : first_calls_.end();
  return found == first_calls_.end() ? nullptr : found->second;
}

}  // namespace warpsight::python
