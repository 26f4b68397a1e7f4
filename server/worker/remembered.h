// The steps of a kernel's analysis, each taken from the memo if its inputs are as they were.
#pragma once

#include "analyzers/frontend/frontend.h"
#include "analyzers/warp/evaluate.h"
#include "server/worker/memo.h"

namespace warpsight {

// As unit.lower(kernel).
[[nodiscard]] OrGap<KernelProgram> remembered_program(ParsedUnit& unit, size_t kernel, Memo& memo);

// Neither step reads a position, so a kernel that has only moved keeps its results.
class RememberedPlan {
 public:
  RememberedPlan(const KernelProgram& program, Memo& memo);

  const KernelPlan& plan() const { return plan_; }
  ConcreteLaunch stand_ins(const LaunchSite& site, const Terms& terms, int set) const;
  LaunchFacts facts(const ConcreteLaunch& launch, const Effort& effort) const;

 private:
  KernelPlan plan_;
  std::string key_;
  Memo& memo_;
};

}  // namespace warpsight
