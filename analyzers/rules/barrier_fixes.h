// Candidate fixes that put a barrier, and perhaps a wait, before an access.
#pragma once

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

struct BarrierText {
  std::string_view name;
  std::vector<std::string_view> statements;
  bool may_be_safe =
      false;  // it compiles for every target, and cannot block where all threads pass
};

// Adds one for each place that every thread passes on its way to `site`, the nearest first.
void propose_barrier(const KernelFacts& kernel, int site, const BarrierText& what,
                     Finding& finding);

}  // namespace warpsight
