#include "analyzers/rules/rules.h"

#include "analyzers/model/embedded.h"
#include "analyzers/rules/checks.h"

namespace warpsight {

std::span<const EmbeddedFile> rule_pages();

namespace {

struct Rule {
  std::string_view id;
  bool correctness;
  RuleCategory category;
  void (*check)(const KernelFacts&, Findings&);  // null: only host_memory.cpp reports it
  std::string_view summary;
  FixTerms fix;
};

using enum RuleCategory;

constexpr Rule kRules[] = {
    {"allocation-in-loop", false, Memory, nullptr,
     "A loop allocates and frees device memory on every turn"},
    {"atomic-contention", false, Performance, check_atomic_contention,
     "The lanes of a warp queue at one address"},
    {"bank-conflict",
     false,
     Memory,
     check_bank_conflict,
     "Lanes ask one bank of shared memory for different words",
     {.measure = FixTerms::Measure::Wavefronts}},
    {"blocking-copy-in-loop", false, Memory, nullptr,
     "A loop waits for a copy across the bus on every turn"},
    {"deadlock", true, Kernel, check_deadlock, "Threads wait for a barrier that never completes"},
    {"divergent-barrier", true, Kernel, check_divergent_barrier,
     "Only some threads of a block reach a barrier"},
    {"double-precision",
     false,
     Performance,
     check_double_precision,
     "A literal drags float arithmetic into double precision",
     {.measure = FixTerms::Measure::Fp64}},
    {"failed-assertion", true, Kernel, check_failed_assertion,
     "An assertion fails when the kernel is run on real data"},
    {"global-race", true, Kernel, check_global_race,
     "Two threads use global memory with nothing to order them"},
    {"host-pointer", true, Memory, check_host_pointer, "A kernel is given ordinary host memory"},
    {"index-overflow",
     true,
     Kernel,
     check_index_overflow,
     "An index does not fit in 32 bits",
     {.may_cost_more = true}},
    {"invalid-copy", true, Memory, nullptr,
     "A copy is larger than its buffer, or goes the wrong way"},
    {"invalid-launch",
     true,
     Kernel,
     check_invalid_launch,
     "The GPU will refuse a launch",
     {.may_cost_more = true, .starts_kernel = true}},
    {"local-memory", false, Memory, check_local_memory,
     "A private array lives in memory rather than in registers"},
    {"low-occupancy", false, Performance, check_low_occupancy, "Few warps fit on a multiprocessor"},
    {"memory-leak", true, Memory, nullptr, "Device or pinned memory is never freed"},
    {"misaligned-access", true, Memory, check_misaligned_access,
     "An address is not a multiple of its access's width"},
    {"out-of-bounds", true, Memory, check_out_of_bounds,
     "An access falls outside its array or buffer"},
    {"pageable-async-copy", false, Memory, nullptr,
     "An asynchronous copy uses pageable memory, and so blocks"},
    {"partial-warp", false, Performance, check_partial_warp,
     "The block size leaves lanes of a warp idle"},
    {"register-spill", false, Performance, check_register_spill,
     "The compiler moved registers to memory"},
    {"shared-race", true, Kernel, check_shared_race,
     "Two threads use shared memory with no barrier between them"},
    {"small-grid", false, Performance, check_small_grid,
     "A long launch leaves most multiprocessors idle"},
    {"uncoalesced-access", false, Memory, check_uncoalesced_access,
     "A warp's global access touches more sectors than it needs"},
    {"uninitialized-read", true, Memory, check_uninitialized_read,
     "A result depends on memory that nothing has written"},
    {"use-after-free", true, Memory, check_use_after_free,
     "Memory is used or freed after it was freed"},
    {"warp-divergence", false, Performance, check_warp_divergence,
     "A branch leaves many lanes idle"},
    {"warp-mask", true, Kernel, check_warp_mask,
     "A warp operation's mask does not match the lanes that run it"},
    {"wrong-stream", true, Kernel, check_wrong_stream,
     "A PyTorch extension launches on another stream or device than its caller's"},
};

void apply(const Rule& rule, const KernelFacts& kernel, Findings& findings) {
  const size_t first = findings.size();
  if (rule.check) rule.check(kernel, findings);
  for (Finding& finding : std::span(findings).subspan(first)) {
    finding.rule = rule.id;
    add_remedy_to_message(finding);
  }
}

}  // namespace

std::span<const RuleInfo> all_rules() {
  static const std::vector<RuleInfo> rules = [] {
    std::vector<RuleInfo> list;
    for (const Rule& rule : kRules) {
      list.push_back({rule.id, rule.summary, {}, rule.correctness, rule.category, rule.fix});
      for (const EmbeddedFile& page : rule_pages()) {
        if (page.name == std::string(rule.id) + ".md") list.back().page = page.text;
      }
    }
    return list;
  }();
  return rules;
}

const RuleInfo* find_rule(std::string_view id) {
  const auto rule = std::ranges::find(all_rules(), id, &RuleInfo::id);
  return rule == all_rules().end() ? nullptr : &*rule;
}

std::vector<Finding> check_launch(const KernelFacts& kernel) {
  Findings findings;
  for (const Rule& rule : kRules) apply(rule, kernel, findings);
  return findings;
}

std::vector<Finding> check_faults(const KernelFacts& kernel) {
  Findings findings;
  for (const auto check :
       {check_deadlock, check_divergent_barrier, check_failed_assertion, check_global_race,
        check_index_overflow, check_misaligned_access, check_out_of_bounds, check_shared_race,
        check_uninitialized_read, check_warp_mask}) {
    apply(*std::ranges::find(kRules, check, &Rule::check), kernel, findings);
  }
  return findings;
}

std::vector<Finding> check_validity(const KernelFacts& kernel) {
  Findings findings;
  apply(*std::ranges::find(kRules, &check_invalid_launch, &Rule::check), kernel, findings);
  return findings;
}

}  // namespace warpsight
