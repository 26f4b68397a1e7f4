// The rules. Severity settings and suppression comments are applied later, centrally.
//
// A finding's fixes leave here as candidates, best first and without their effect. The worker
// keeps one only after analysing the changed text.
#pragma once

#include <span>

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

enum class RuleCategory : uint8_t { Kernel, Memory, Performance };

// How a rule's fix is accepted, beyond the finding being gone and no other appearing.
struct FixTerms {
  enum class Measure : uint8_t { Findings, Wavefronts, Fp64 };

  Measure measure = Measure::Findings;  // what its effect quotes
  bool may_cost_more = false;           // right addresses may need more traffic than wrong ones
  // It edits a launch that did no work, so what the kernel then does is nothing worse.
  bool starts_kernel = false;
};

struct RuleInfo {
  std::string_view id;
  std::string_view summary;
  std::string_view page;     // docs/rules/ID.md
  bool correctness = false;  // else it is about speed
  RuleCategory category = RuleCategory::Kernel;
  FixTerms fix;
};

std::span<const RuleInfo> all_rules();
const RuleInfo* find_rule(std::string_view id);

std::vector<Finding> check_launch(const KernelFacts& kernel);
std::vector<Finding> check_validity(const KernelFacts& kernel);  // needs no run
std::vector<Finding> check_faults(const KernelFacts& kernel);    // only what its runs' faults show
std::vector<Finding> check_host(std::span<const HostFault> faults);

// Whether a GPU accepts its grid and its block.
bool has_valid_shape(const ConcreteLaunch& launch);

}  // namespace warpsight
