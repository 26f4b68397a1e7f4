#include "analyzers/python/launches.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace warpsight::python {
namespace {

using Kind = Value::Kind;

class HostFunction {
 public:
  explicit HostFunction(const Launch& launch)
      : launch_(launch), kernel_("::" + launch.kernel.text.text) {}

  std::string code(size_t number) {
    const std::string shape =
        fmt::format("{}, {}, {}", size(launch_.grid, "grid"), size(launch_.block, "block"),
                    whole(launch_.shared_bytes, "shared_bytes"));
    std::string checks;
    for (const Value& condition : launch_.conditions)
      checks += fmt::format("  if (!{}) return;\n", whole(condition, ""));
    std::string helper;
    std::string body;
    if (launch_.arguments.is(Kind::List)) {
      body = fmt::format("{}<<<{}>>>({});", kernel_, shape, fmt::join(arguments(), ", "));
    } else {
      helper = fmt::format(
          "template <class... P> static void __python_call_{}(void (*k)(P...), dim3 g, dim3 b, "
          "int s) {{ k<<<g, b, s>>>(__python_any<P>()...); }}\n",
          number);
      body = fmt::format("__python_call_{}({}, {});", number, kernel_, shape);
    }
    std::string hidden;
    std::vector<std::string> parameters;
    for (const auto& [name, type] : types_) {
      hidden += fmt::format("#undef {}\n", name);
      parameters.push_back(fmt::format("{} {}", type, name));
    }
    return fmt::format("{}{}void __python_launch_{}({}) {{\n{}  {}\n}}\n", hidden, helper, number,
                       fmt::join(parameters, ", "), checks, body);
  }

 private:
  // A new parameter, with `name` if that is free.
  std::string unknown(std::string name, const std::string& type) {
    while (types_.contains(name)) name += '_';
    types_[name] = type;
    return name;
  }

  std::string whole(const Value& value, const std::string& name) {
    if (!value.is_whole()) return unknown(name, "int");
    for (const std::string& each : value.unknowns) types_[each] = "int";
    return value.in_cpp();
  }

  // A single unknown name may stand for a tuple.
  std::string size(const Value& value, const std::string& name) {
    if (value.is_whole() && !value.is_name()) return fmt::format("dim3({})", whole(value, name));
    if (!value.is(Kind::List) || value.items.empty() || value.items.size() > 3)
      return unknown("python_" + name, "dim3");
    std::vector<std::string> extents;
    extents.reserve(value.items.size());
    for (const Value& extent : value.items)
      extents.push_back(whole(extent, fmt::format("{}_{}", name, "xyz"[extents.size()])));
    return fmt::format("dim3({})", fmt::join(extents, ", "));
  }

  std::vector<std::string> arguments() {
    const std::vector<Value>& given = launch_.arguments.items;
    for (const Value& argument : given) {
      if (argument.is_whole() && !argument.is_name()) whole(argument, "");
    }
    std::vector<std::string> all;
    for (const Value& argument : given) {
      const std::string type =
          fmt::format("decltype(__python_parameter<{}>({}))", all.size(), kernel_);
      const bool is_flag = argument.formula == "True" || argument.formula == "False";
      if (argument.is(Kind::Word) && (is_flag || argument.formula == "None")) {
        all.push_back(fmt::format("({}){:d}", type, argument.formula == "True"));
      } else if (argument.is_whole() && (!argument.is_name() || is_integer(argument.formula))) {
        all.push_back(fmt::format("({}){}", type, argument.in_cpp()));
      } else {
        all.push_back(unknown(
            argument.is_name() ? argument.formula : fmt::format("argument_{}", all.size()), type));
      }
    }
    return all;
  }

  bool is_integer(const std::string& name) const {
    const auto found = types_.find(name);
    return found != types_.end() && found->second == "int";
  }

  const Launch& launch_;
  std::string kernel_;
  std::map<std::string, std::string> types_;  // of its parameters, by name
};

bool leaves(const Node* block) {
  return block && !block->children.empty() &&
         (block->children.back()->type == "raise_statement" ||
          block->children.back()->type == "return_statement");
}

}  // namespace

std::string launch_prelude() {
  return "\ntemplate <int I, class P, class... R> struct __python_nth : __python_nth<I - 1, R...> "
         "{};\n"
         "template <class P, class... R> struct __python_nth<0, P, R...> { typedef P type; };\n"
         "template <int I, class... P>\n"
         "typename __python_nth<I, P...>::type __python_parameter(void (*)(P...));\n"
         "template <class P> P __python_any();\n";
}

std::string launch_code(const Launch& launch, size_t number) {
  return HostFunction(launch).code(number);
}

std::vector<std::pair<const Node*, bool>> conditions_of(const Node& call) {
  std::vector<std::pair<const Node*, bool>> conditions;
  for (const Node* at = &call; at->parent && at->type != "function_definition"; at = at->parent) {
    const Node& owner = *at->parent;
    if (const Node* condition = owner.field("condition");
        condition && at != condition && owner.type != "while_statement")
      conditions.emplace_back(condition, at->role == "consequence");
    for (const Node* earlier : owner.children) {
      if (earlier == at) break;
      if (earlier->type == "assert_statement" && !earlier->children.empty())
        conditions.emplace_back(earlier->children.front(), true);
      if (earlier->type == "if_statement" && leaves(earlier->field("consequence")))
        conditions.emplace_back(earlier->field("condition"), false);
    }
  }
  std::erase_if(conditions, [](const auto& condition) { return !condition.first; });
  return conditions;
}

}  // namespace warpsight::python
