#include "analyzers/python/evaluator.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "analyzers/python/builtins.h"

namespace warpsight::python {
namespace {

using Kind = Value::Kind;

// In bytes of text and in values made. It bounds the time and the memory for any file.
constexpr int64_t kMostWork = 20'000'000;
constexpr int64_t kWorkOfAValue = 20;
constexpr int kDeepest = 1000;  // expressions within expressions, and names within names
constexpr size_t kDeepestCall = 8;

int64_t work_of(const Value& value) {
  int64_t work = kWorkOfAValue + std::ssize(value.text.text);
  for (const Value& item : value.items) work += work_of(item);
  return work;
}

Value integer(std::string_view spelling) {
  std::string digits(spelling);
  std::erase(digits, '_');
  char* end = nullptr;
  const int64_t number = std::strtoll(digits.c_str(), &end, 0);
  return *end == 0 && number != INT64_MAX ? number_value(number) : Value{};
}

const Node* without_parentheses(const Node* node) {
  while (node && node->type == "parenthesized_expression" && !node->children.empty())
    node = node->children.front();
  return node;
}

std::string_view sign_of(const Node* node) {
  const Node* sign = node ? node->field("operator") : nullptr;
  return sign ? sign->text : "";
}

void add_returns(const Node& node, std::vector<const Node*>& returns) {
  if (node.type == "return_statement" && !node.children.empty())
    returns.push_back(node.children.front());
  for (const Node* child : node.children) {
    if (child->type != "function_definition") add_returns(*child, returns);
  }
}

}  // namespace

Evaluator::Evaluator(const Syntax& syntax, Library library, Value given)
    : syntax_(syntax),
      scopes_(syntax),
      library_(std::move(library)),
      given_(std::move(given)),
      work_left_(kMostWork) {}

Value Evaluator::value_of(const Node& node) {
  if (is_exhausted() || depth_ > kDeepest) return {};
  // A value that depends on itself finds the unknown that waits here.
  const auto [entry, is_new] = frames_.back().known.try_emplace(&node);
  if (is_new) {
    ++depth_;
    Value value = evaluate(node);
    --depth_;
    if (is_exhausted()) return {};
    const bool can_be_named = node.type == "identifier" || node.type == "attribute" ||
                              node.type == "subscript" || node.type == "call";
    entry->second =
        value.is(Kind::Unknown) && can_be_named ? named_unknown(node.text) : std::move(value);
  }
  work_left_ -= work_of(entry->second);
  return entry->second;
}

Value Evaluator::value_after(const Node& update) {
  const Node& left = *update.field("left");
  const std::string_view sign = sign_of(&update);
  const Node* right = update.field("right");
  return right ? operation(left, value_of(left), sign.substr(0, sign.size() - 1), *right) : Value{};
}

Value Evaluator::evaluate(const Node& node) {
  const std::string_view type = node.type;
  const std::vector<const Node*>& parts = node.children;
  if (type == "integer") return integer(node.text);
  if (type == "float" || type == "true" || type == "false" || type == "none")
    return {.kind = Kind::Word, .formula = std::string(node.text)};
  if (type == "string") {
    return text_value(read_literal(
        node, syntax_, [&](const Node& field) { return interpolation(field).printed(); }));
  }
  if (type == "identifier" || type == "attribute") return name(node, node);
  if (type == "tuple" || type == "list" || type == "expression_list") return sequence(node);
  if (type == "dictionary") return dictionary(node);
  if (type == "list_comprehension") return comprehension(node);
  if (type == "call") return call(node);
  if (type == "unary_operator") return negation(node);
  if (type == "assignment") return value_of(node.field("right"));
  if (parts.empty()) return {};
  if (type == "parenthesized_expression") return value_of(parts.front());
  if (type == "not_operator") return combine(value_of(parts.front()), "==", number_value(0));
  if (type == "concatenated_string") {
    TracedText whole;
    for (const Node* part : parts) whole.append(text_of(*part));
    return text_value(std::move(whole));
  }
  if (type == "subscript") return value_of(parts.front())[value_of(parts.back()).printed().text];
  if (parts.size() != 3) return {};
  if (type == "binary_operator" || type == "boolean_operator" || type == "comparison_operator")
    return operation(*parts[0], value_of(parts[0]), parts[1]->text, *parts[2]);
  if (type == "conditional_expression") {
    const Value condition = value_of(parts[1]);
    if (condition.is(Kind::Number)) return value_of(parts[condition.number != 0 ? 0 : 2]);
    if (condition.formula == "True" || condition.formula == "False")
      return value_of(parts[condition.formula == "True" ? 0 : 2]);
  }
  return {};
}

TracedText Evaluator::text_of(const Node& node) {
  TracedText text;
  const Value value = value_of(node);
  if (value.is(Kind::Text) && std::ranges::all_of(value.text.origins, [](const Origin& origin) {
        return origin.span != Span{};
      }))
    return value.text;
  text.substitute(value.printed(), node.span);
  return text;
}

Value Evaluator::interpolation(const Node& node) {
  const Node* format = node.field("format_specifier");
  const bool is_plain = !format || format->text == ":d" || format->text == ":s";
  const Value value = value_of(node.field("expression"));
  return is_plain || value.is(Kind::Word) ? value : Value{};
}

// As `use` would read it at the place of `at`.
Value Evaluator::name(const Node& use, const Node& at) {
  for (const Frame& frame : std::views::reverse(frames_)) {
    if (frame.function && frame.function->type == "list_comprehension" &&
        frame.function->span.holds(use.span) && frame.arguments.has(std::string(use.text)))
      return frame.arguments.named[std::string(use.text)];
  }
  const Definition* binding = scopes_.find(use.text, at);
  return binding ? bound(*binding, use) : given_[std::string(use.text)];
}

Value Evaluator::bound(const Definition& binding, const Node& use) {
  const Node& statement = *binding.statement;
  const auto earlier = [&] {
    if (scopes_.find(use.text, statement) == &binding || depth_ > kDeepest) return Value{};
    ++depth_;
    Value value = name(use, statement);
    --depth_;
    return value;
  };
  switch (binding.kind) {
    case Definition::Kind::Assigned: {
      Value value = value_of(binding.value);
      // The driver's functions return a status and a kernel.
      if (binding.item && !value.is(Kind::Kernel)) value = value[std::to_string(*binding.item)];
      // An unknown takes the name that it is first given.
      const bool is_new = value.is_name() && binding.value->type != "identifier" &&
                          value.formula == named_unknown(binding.value->text).formula;
      return is_new ? Value{} : value;
    }
    case Definition::Kind::Updated: return value_after(statement);
    case Definition::Kind::ItemSet: {
      Value whole = earlier();
      const TracedText key = value_of(statement.field("left")->children.back()).printed();
      if (!whole.is(Kind::Dict) || !key.is_known()) return {};
      whole.set(key.text, value_of(binding.value));
      return whole;
    }
    case Definition::Kind::Appended: {
      Value whole = earlier();
      whole.items.push_back(value_of(binding.value));
      return whole.is(Kind::List) ? whole : Value{};
    }
    case Definition::Kind::Parameter: return parameter(binding);
    default: return {};
  }
}

// Outside any call that is being followed, the file's first call of the function stands for all.
Value Evaluator::parameter(const Definition& binding) {
  const auto frame =
      std::ranges::find(frames_.rbegin(), frames_.rend(), binding.scope, &Frame::function);
  const Node* call = scopes_.first_call_of(*binding.scope);
  if (frame == frames_.rend() && !call) return value_of(binding.value);
  const CallArguments arguments = frame != frames_.rend() ? frame->arguments : arguments_of(*call);
  const std::string name(binding.statement->text);
  const std::string_view form = binding.statement->parent->type;
  if (form == "dictionary_splat_pattern") return arguments.is_open ? Value{} : arguments.named;
  if (form == "list_splat_pattern" || (binding.item == 0 && is_method(*binding.scope))) return {};
  const size_t position = *binding.item - (is_method(*binding.scope) ? 1 : 0);
  if (position >= arguments.positional.size() && !arguments.has(name))
    return arguments.is_open ? Value{} : value_of(binding.value);
  // The function's own names for unknowns are the ones that its reader knows.
  const Value& given = arguments.get(position, name);
  return frame == frames_.rend() && given.is(Kind::Formula) ? Value{} : given;
}

Value Evaluator::operation(const Node& left, const Value& a, std::string_view sign,
                           const Node& right) {
  const Value b = value_of(right);
  if (sign == "%" && a.is(Kind::Text)) return format_with_percent(a.text, b);
  if (sign == "+" && (a.is(Kind::Text) || b.is(Kind::Text))) {
    TracedText whole = a.is(Kind::Text) ? a.text : hole(left.span);
    for (Origin& origin : whole.origins) {
      if (origin.span == Span{}) origin.span = left.span;
    }
    whole.append(text_of(right));
    return text_value(std::move(whole));
  }
  if (sign == "+" && a.is(Kind::List) && b.is(Kind::List)) {
    Value whole = a;
    whole.items.insert(whole.items.end(), b.items.begin(), b.items.end());
    return whole;
  }
  return combine(a, sign, b);
}

Value Evaluator::negation(const Node& node) {
  const Node* operand = without_parentheses(node.field("argument"));
  if (sign_of(&node) != "-" || !operand) return {};
  // `-(-a // b)` rounds up.
  if (const Node* left = operand->field("left");
      sign_of(operand) == "//" && sign_of(left) == "-" && left->type == "unary_operator")
    return rounded_up(value_of(left->field("argument")), value_of(operand->field("right")));
  Value value = value_of(operand);
  if (value.is(Kind::Word)) return {.kind = Kind::Word, .formula = '-' + value.formula};
  return value.is(Kind::Number) ? number_value(-value.number) : Value{};
}

Value Evaluator::sequence(const Node& node) {
  Value list{Kind::List};
  for (const Node* item : node.children) {
    if (item->type == "list_splat") return {};
    list.items.push_back(value_of(item));
  }
  return list;
}

Value Evaluator::comprehension(const Node& node) {
  const std::vector<const Node*>& parts = node.children;
  const Node* variable = parts.size() > 1 ? parts[1]->field("left") : nullptr;
  const bool is_filtered =
      parts.size() == 3 && parts[2]->type == "if_clause" && !parts[2]->children.empty();
  if (!variable || variable->type != "identifier" || (parts.size() != 2 && !is_filtered)) return {};
  const Value source = value_of(parts[1]->field("right"));
  Value list{source.is(Kind::List) ? Kind::List : Kind::Unknown};
  for (const Value& item : source.items) {
    frames_.push_back({&node});
    frames_.back().arguments.named.set(std::string(variable->text), item);
    const Value kept = is_filtered ? value_of(parts[2]->children.front()) : number_value(1);
    if (kept.number != 0) list.items.push_back(value_of(parts[0]));
    frames_.pop_back();
    if (!kept.is(Kind::Number)) return {};
  }
  return list;
}

Value Evaluator::dictionary(const Node& node) {
  Value dict{Kind::Dict};
  for (const Node* pair : node.children) {
    const TracedText key = value_of(pair->field("key")).printed();
    if (!key.is_known()) return {};
    dict.set(key.text, value_of(pair->field("value")));
  }
  return dict;
}

CallArguments Evaluator::arguments_of(const Node& call) {
  CallArguments arguments;
  const Node* list = call.field("arguments");
  if (!list || list->type != "argument_list") return {.is_open = true};
  for (const Node* argument : list->children) {
    if (const Node* name = argument->field("name"); name && argument->type == "keyword_argument") {
      arguments.named.set(std::string(name->text), value_of(argument->field("value")));
    } else if (argument->type.ends_with("_splat") && !argument->children.empty()) {
      const Value more = value_of(argument->children.front());
      arguments.is_open |= !more.is(Kind::List) && !more.is(Kind::Dict);
      for (const std::string& key : more.keys) arguments.named.set(key, more[key]);
      if (more.is(Kind::List) && !arguments.is_open)
        std::ranges::copy(more.items, std::back_inserter(arguments.positional));
    } else if (!arguments.is_open) {
      arguments.positional.push_back(value_of(argument));
    }
  }
  return arguments;
}

Value Evaluator::call(const Node& node) {
  const Node& function = *node.field("function");
  const Value object = value_of(function.field("object"));
  const CallArguments arguments = arguments_of(node);
  if (object.is(Kind::Text) || object.is(Kind::Template))
    return call_text_method(object, callee_name(node), arguments, node.span);
  const Definition* own = scopes_.find(function.text, node);
  if (own && own->kind == Definition::Kind::Function) return call_own(*own->statement, arguments);
  if (std::optional<Value> result = library_(node, value_of(function), object, arguments))
    return std::move(*result);
  return call_builtin(callee_name(node), arguments);
}

Value Evaluator::call_own(const Node& function, CallArguments arguments) {
  std::vector<const Node*> returns;
  add_returns(function, returns);
  // A function that only checks a status passes its kernel on.
  if (returns.size() > 1 && arguments.positional.size() == 1 && arguments.get(0).is(Kind::Kernel))
    return arguments.get(0);
  if (returns.size() != 1 || frames_.size() > kDeepestCall) return {};
  frames_.push_back({&function, std::move(arguments)});
  Value result = value_of(returns.front());
  frames_.pop_back();
  return result.is_name() ? Value{} : result;
}

}  // namespace warpsight::python
