// Each rule's check, defined in the file of its name. rules.cpp lists them.
#pragma once

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

using Findings = std::vector<Finding>;

// Completes a finding whose message is so far only the problem.
inline void add_remedy_to_message(Finding& finding) {
  if (!finding.remedy.empty()) finding.message += "; " + finding.remedy;
}

void check_atomic_contention(const KernelFacts& kernel, Findings& findings);
void check_bank_conflict(const KernelFacts& kernel, Findings& findings);
void check_deadlock(const KernelFacts& kernel, Findings& findings);
void check_divergent_barrier(const KernelFacts& kernel, Findings& findings);
void check_double_precision(const KernelFacts& kernel, Findings& findings);
void check_failed_assertion(const KernelFacts& kernel, Findings& findings);
void check_global_race(const KernelFacts& kernel, Findings& findings);
void check_host_pointer(const KernelFacts& kernel, Findings& findings);
void check_index_overflow(const KernelFacts& kernel, Findings& findings);
void check_invalid_launch(const KernelFacts& kernel, Findings& findings);
void check_local_memory(const KernelFacts& kernel, Findings& findings);
void check_low_occupancy(const KernelFacts& kernel, Findings& findings);
void check_misaligned_access(const KernelFacts& kernel, Findings& findings);
void check_out_of_bounds(const KernelFacts& kernel, Findings& findings);
void check_partial_warp(const KernelFacts& kernel, Findings& findings);
void check_register_spill(const KernelFacts& kernel, Findings& findings);
void check_shared_race(const KernelFacts& kernel, Findings& findings);
void check_small_grid(const KernelFacts& kernel, Findings& findings);
void check_uncoalesced_access(const KernelFacts& kernel, Findings& findings);
void check_uninitialized_read(const KernelFacts& kernel, Findings& findings);
void check_use_after_free(const KernelFacts& kernel, Findings& findings);
void check_warp_divergence(const KernelFacts& kernel, Findings& findings);
void check_warp_mask(const KernelFacts& kernel, Findings& findings);
void check_wrong_stream(const KernelFacts& kernel, Findings& findings);

}  // namespace warpsight
