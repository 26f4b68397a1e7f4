// The CUDA programs that a Python file holds in strings.
//
// Invariant: whatever was not followed is among a program's `unfollowed`.
#pragma once

#include "analyzers/model/gap.h"
#include "analyzers/python/traced_text.h"

namespace warpsight::python {

struct Unfollowed {
  GapKind kind;
  Span span;
  std::string message;
};

struct Program {
  TracedText source;               // with host code for the launches that Python makes
  std::vector<std::string> flags;  // as nvcc takes them
  std::vector<Unfollowed> unfollowed;
};

// The same text always gives the same programs, in the same order.
std::vector<Program> find_programs(std::string text);

}  // namespace warpsight::python
