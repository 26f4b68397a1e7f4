#include "analyzers/python/kernel_tuner.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/python/evaluator.h"

namespace warpsight::python {
namespace {

using Kind = Value::Kind;

constexpr size_t kMostCombinations = 4096;
constexpr int64_t kDefaultBlockX = 256;
constexpr std::string_view kAxes = "xyz";

// An expression in a string, over the parameters.
Value value_in(const Value& expression, const Value& parameters) {
  if (!expression.is_known_text()) return expression;
  const Syntax syntax(expression.text.text);
  const std::vector<const Node*>& statements = syntax.root().children;
  if (statements.size() != 1 || statements.front()->children.size() != 1) return {};
  Evaluator evaluator(syntax, [](auto&&...) { return std::nullopt; }, parameters);
  const Value value = evaluator.value_of(*statements.front()->children.front());
  return value.is(Kind::Number) ? value : Value{};
}

std::vector<Value> items_of(const Value& value) {
  return value.is(Kind::List) ? value.items : std::vector{value};
}

// Nothing past the last.
std::optional<Value> combination(const Value& choices, size_t index) {
  Value chosen = choices;
  for (Value& item : chosen.items) {
    const std::vector<Value> values = items_of(item);
    if (values.empty()) return std::nullopt;
    item = values[index % values.size()];
    index /= values.size();
  }
  return index == 0 ? std::optional(chosen) : std::nullopt;
}

std::optional<Value> first_allowed(const Value& choices, const CallArguments& arguments) {
  for (size_t index = 0; index < kMostCombinations; ++index) {
    std::optional<Value> chosen = combination(choices, index);
    if (!chosen || !arguments.has("restrictions")) return chosen;
    bool allowed = true;
    for (const Value& restriction : items_of(arguments.named["restrictions"])) {
      const Value holds = value_in(restriction, *chosen);
      if (!holds.is(Kind::Number)) return std::nullopt;
      allowed &= holds.number != 0;
    }
    if (allowed) return chosen;
  }
  return std::nullopt;
}

}  // namespace

Tuning read_tuning(const CallArguments& arguments) {
  const Value& choices = arguments.get(4, arguments.has("params") ? "params" : "tune_params");
  const std::optional<Value> allowed =
      choices.is(Kind::Dict) ? first_allowed(choices, arguments) : std::nullopt;
  if (!allowed) return {.is_known = false};
  Value parameters = *allowed;
  Tuning tuning{.defines = {"kernel_tuner=1"},
                .launch = {.grid = {Kind::List},
                           .block = {Kind::List},
                           .arguments = arguments.get(3, "arguments")},
                .has_others = combination(choices, 1).has_value()};
  const std::vector<Value> problem = items_of(arguments.get(2, "problem_size"));
  for (size_t axis = 0; axis < kAxes.size(); ++axis) {
    const Value& renamed = arguments.named["block_size_names"][std::to_string(axis)];
    const std::string name =
        renamed.is_known_text() ? renamed.text.text : fmt::format("block_size_{}", kAxes[axis]);
    if (std::ranges::count(parameters.keys, name) == 0)
      parameters.set(name, number_value(axis == 0 ? kDefaultBlockX : 1));
    tuning.launch.block.items.push_back(parameters[name]);

    const std::string divisors = fmt::format("grid_div_{}", kAxes[axis]);
    Value divisor = arguments.has(divisors) ? number_value(1) : parameters[name];
    if (arguments.has(divisors)) {
      for (const Value& factor : items_of(arguments.named[divisors]))
        divisor = combine(divisor, "*", value_in(factor, parameters));
    }
    tuning.launch.grid.items.push_back(
        axis < problem.size() ? rounded_up(value_in(problem[axis], parameters), divisor)
                              : number_value(1));
  }
  if (arguments.get(2, "problem_size").is_name()) tuning.launch.grid = {};
  if (arguments.has("smem_args")) tuning.launch.shared_bytes = arguments.named["smem_args"]["size"];
  for (const std::string& name : parameters.keys) {
    const TracedText value = parameters[name].printed();
    tuning.is_known &= value.is_known();
    if (value.is_known()) tuning.defines.push_back(name + '=' + value.text);
  }
  return tuning;
}

}  // namespace warpsight::python
