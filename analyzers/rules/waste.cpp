#include "analyzers/rules/waste.h"

#include <fmt/format.h>

#include <map>

#include "analyzers/model/units.h"

namespace warpsight {
namespace {

double total_cost(const LaunchFacts& run, MemorySpace space) {
  double total = 0;
  for (const AccessFacts& access : run.accesses) {
    if (access.space == space)
      total += access.counts.cost + access.counts.requests - access.counts.costed;
  }
  return total;
}

// The free argument that the stride is a multiple of, if one is.
std::string free_argument(const KernelFacts& kernel, const Waste& waste) {
  const ConcreteLaunch& launch = waste.run->launch;
  const int bytes = kernel.program.accesses[waste.group.worst].bytes;
  std::string name;
  for (const int field : launch.free_fields) {
    const auto value = static_cast<int64_t>(launch.arguments[field].value);
    if (value == waste.stride() / bytes) return kernel.program.fields[field].name;
    if (name.empty() && value > 1 && waste.stride() % value == 0)
      name = kernel.program.fields[field].name;
  }
  return name;
}

}  // namespace

int64_t Waste::stride() const {
  std::map<int64_t, int> counts;
  const Request& request = group.facts.worst;
  std::optional<uint64_t> previous;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if ((request.active >> lane & 1) == 0) continue;
    const uint64_t address = request.addresses[lane];
    if (previous && address != *previous)
      ++counts[std::abs(static_cast<int64_t>(address - *previous))];
    previous = address;
  }
  const auto commonest =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return commonest == counts.end() ? 0 : commonest->first;
}

// The one unknown argument that the stride is, in elements; else empty.
static std::string stride_argument(const KernelFacts& kernel, const Waste& waste) {
  const int bytes = kernel.program.accesses[waste.group.worst].bytes;
  std::vector<std::string> names;
  for (size_t i = 0; i < kernel.program.fields.size(); ++i) {
    // Under one set of stand-ins, an argument may equal the stride by chance.
    const auto is_stride = [&](const LaunchFacts& run) {
      const Argument& argument = run.launch.arguments[i];
      const Waste there{sum_accesses(run, waste.group.members)};
      return (argument.taint & there.group.facts.taint & kStandIn) != 0 &&
             static_cast<int64_t>(argument.value) * bytes == there.stride();
    };
    if (std::ranges::all_of(kernel.runs, is_stride)) {
      names.push_back(kernel.program.fields[i].name);
    }
  }
  return names.size() == 1 ? names.front() : "";
}

std::string describe_stride(const KernelFacts& kernel, const Waste& waste) {
  const std::string name = stride_argument(kernel, waste);
  return name.empty() ? format_count(waste.stride(), "byte") : fmt::format("`{}` elements", name);
}

void check_waste(const KernelFacts& kernel, const WasteRule& rule, std::vector<Finding>& findings) {
  if (kernel.runs.empty()) return;
  std::vector<double> totals;
  totals.reserve(kernel.runs.size());
  for (const LaunchFacts& run : kernel.runs) totals.push_back(total_cost(run, rule.space));

  for (std::vector<int>& members : group_accesses(kernel.program, kernel.runs.back(), false)) {
    // A library's own use of shared memory is not the user's to change.
    std::erase_if(members, [&](int member) {
      const MemoryAccess& access = kernel.program.accesses[member];
      return rule.space == MemorySpace::Shared && kernel.program.sites[access.site].in_library &&
             access.kind != AccessKind::Atomic;
    });
    if (members.empty() || kernel.runs.back().accesses[members.front()].space != rule.space)
      continue;
    std::optional<Waste> quoted;
    Severity severity = Severity::Warning;
    bool always = true;
    for (size_t set = 0; set < kernel.runs.size(); ++set) {
      Waste waste{sum_accesses(kernel.runs[set], members), &kernel.runs[set]};
      const AccessCounts& counts = waste.group.facts.counts;
      if (kernel.runs[set].launch.cramped && (waste.group.facts.taint & kStandIn) != 0) continue;
      if (counts.costed == 0) {
        // Where it does not run with every free unknown at 1, nothing shows that they are large.
        always &= set > 0 ||
                  (sum_accesses(kernel.runs.back(), members).facts.taint & (kFree | kData)) == 0;
        continue;
      }
      waste.cost = counts.cost / counts.costed;
      waste.ideal = counts.ideal / counts.costed;
      waste.share = (counts.cost - counts.ideal) / totals[set];
      const std::optional<Severity> verdict = rule.judge(waste);
      always &= verdict.has_value();
      if (!verdict) continue;
      // Lanes that data picks one by one may be few, and then cost little.
      const bool sure =
          counts.scattered < counts.requests / 2 && counts.costed >= counts.requests / 2;
      severity = std::max(severity, sure ? *verdict : Severity::Hint);
      if (!quoted) quoted = std::move(waste);
    }
    if (!quoted) continue;
    const AccessFacts& facts = quoted->group.facts;
    const std::string argument =
        always || (facts.taint & kFree) == 0 ? "" : free_argument(kernel, *quoted);
    if (!always && (argument.empty() || quoted->run == &kernel.runs.front())) continue;

    Finding finding = finding_at(kernel, kernel.program.accesses[quoted->group.worst].site,
                                 always ? severity : Severity::Hint, {});
    finding.evidence = evidence_of(kernel, *quoted->run, facts);
    finding.assumptions = assumptions_of(kernel, quoted->run->launch);
    if (facts.counts.maybe > 0)
      finding.assumptions.emplace_back("branches on loaded data go both ways");
    if ((facts.taint & kData) != 0)
      finding.assumptions.emplace_back("a stand-in for loaded data that all lanes share");
    finding.waste = quoted->share;
    rule.explain(*quoted, finding);
    const MemoryAccess& access = kernel.program.accesses[quoted->group.worst];
    const std::string cost = fmt::format(
        "{} `{}` takes {} {} a request where {} would do", verb_of(access.kind),
        kernel.program.sites[access.site].text, format_number(quoted->cost),
        rule.space == MemorySpace::Shared ? "wavefronts" : "sectors", format_number(quoted->ideal));
    if (always) {
      finding.message = cost + ": " + finding.message;
      if (const std::string name = stride_argument(kernel, *quoted); !name.empty())
        finding.arguments = {name};
    } else {
      finding.fixes.clear();
      finding.arguments = {argument};
      finding.message = fmt::format("if `{}` is large, {}", argument, cost);
      finding.remedy = fmt::format(
          "to settle it, give this kernel a [[kernel]] table in .warpsight.toml with "
          "`arguments = {{ {} = 1 }}`",
          argument.find_first_of(".[") == std::string::npos ? argument : '"' + argument + '"');
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
