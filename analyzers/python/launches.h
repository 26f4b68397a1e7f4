// Launches that Python makes, written as C++ host code so that they are analysed like any other.
#pragma once

#include "analyzers/python/value.h"

namespace warpsight::python {

struct Launch {
  const Node* call = nullptr;
  Value kernel;
  Value grid;
  Value block;
  Value shared_bytes = number_value(0);
  Value arguments;                // a list, if they are known
  std::vector<Value> conditions;  // that hold when the call is reached
};

// What the functions of launch_code() need before them.
std::string launch_prelude();

// A function whose parameters are the launch's unknowns. `number` tells it from the others.
std::string launch_code(const Launch& launch, size_t number);

// The conditions of the `if`s around a call, and of the checks before it, each with whether it
// holds.
std::vector<std::pair<const Node*, bool>> conditions_of(const Node& call);

}  // namespace warpsight::python
