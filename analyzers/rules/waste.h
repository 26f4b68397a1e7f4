// What uncoalesced-access and bank-conflict share: weighing an access's waste under every set of
// stand-ins, and describing how its lanes are spread.
#pragma once

#include "analyzers/rules/kernel_facts.h"

namespace warpsight {

struct Waste {
  AccessGroup group;
  const LaunchFacts* run = nullptr;
  double cost = 0;  // a request, on average
  double ideal = 0;
  double share = 0;  // of the cost of all the kernel's accesses to that space

  double ratio() const { return cost / ideal; }
  // The commonest distance in bytes between neighbouring lanes that differ; 0 if none do.
  int64_t stride() const;
};

struct WasteRule {
  MemorySpace space;
  std::function<std::optional<Severity>(const Waste&)> judge;
  std::function<void(const Waste&, Finding&)>
      explain;  // writes the cause as its message, and the rest
};

// Warns only of what holds under every set of stand-ins. What holds only where an unknown that
// may be 1 is large earns a hint, which names the setting that would settle it.
void check_waste(const KernelFacts& kernel, const WasteRule& rule, std::vector<Finding>& findings);

// "`depth` elements", or "4096 bytes".
std::string describe_stride(const KernelFacts& kernel, const Waste& waste);

}  // namespace warpsight
