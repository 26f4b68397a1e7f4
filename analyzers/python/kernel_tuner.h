// Kernel Tuner compiles a kernel once for each combination of its parameters' values.
#pragma once

#include "analyzers/python/launches.h"

namespace warpsight::python {

struct Tuning {
  std::vector<std::string> defines;  // of the first combination that its restrictions allow
  Launch launch;                     // without its call and its kernel
  bool is_known = true;              // false: the parameters or the restrictions were not followed
  bool has_others = false;
};

// Of a call of tune_kernel or run_kernel.
Tuning read_tuning(const CallArguments& arguments);

}  // namespace warpsight::python
