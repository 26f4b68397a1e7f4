// What a launch and its kernel show that they expect of a size.
#pragma once

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

// How a kernel uses the argument that a size is part of.
struct ArgumentUse {
  Term term = 0;
  bool bounds_index = false;
  uint64_t divisor = 1;
  bool has_tail = false;
};

struct Belief {
  bool any_size = false;  // it rounds its grid up or guards a tail, so every size is meant to work
  uint64_t multiple = 1;  // it divides by this, and never looks at what is left
};

Belief belief_about(Term size, const LaunchSite& site, const Terms& terms,
                    std::span<const ArgumentUse> uses);

// Checks `condition` before the launch. `in_words` follows "Check that" in the fix's title.
Fix host_check(const KernelFacts& kernel, const std::string& condition,
               const std::string& in_words);

}  // namespace warpsight
