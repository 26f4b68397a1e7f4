#include <fmt/core.h>

#include <utility>

#include "analyzers/model/units.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/rules.h"

// The rules about host code's use of memory. Each only words a fault that the front end found.
namespace warpsight {
namespace {

std::string name_of(const Buffer& buffer) {
  return buffer.name.empty() ? "the buffer" : fmt::format("`{}`", buffer.name);
}

void add_history(const Buffer& buffer, Finding& finding) {
  if (buffer.freed_at) finding.related.push_back({*buffer.freed_at, "freed here"});
  if (buffer.allocation.line != 0 && buffer.allocation != finding.range) {
    finding.related.push_back({buffer.allocation, "allocated here"});
  }
}

Finding word(const HostFault& fault) {
  const std::string buffer = name_of(fault.buffer);
  const std::string& function = fault.function;
  const auto finding = [&](const char* rule, Severity severity, std::string problem,
                           std::string remedy = {}) {
    return Finding{.rule = rule,
                   .severity = severity,
                   .range = fault.range,
                   .message = std::move(problem),
                   .remedy = std::move(remedy)};
  };
  switch (fault.kind) {
    case HostFaultKind::Overrun:
      return finding(
          "invalid-copy", Severity::Error,
          fmt::format("{} touches {} of {}{}, which has only {}", function,
                      format_count(fault.bytes, "byte"), buffer,
                      fault.offset == 0 ? "" : fmt::format(" from byte {}", fault.offset),
                      fault.limit),
          "correct the size");
    case HostFaultKind::WrongSide: {
      const bool on_device = fault.buffer.residence == Residence::Device;
      return finding(
          "invalid-copy", Severity::Error,
          fmt::format("{} takes {} to be {} memory, but it is on the {}", function, buffer,
                      on_device ? "host" : "device", on_device ? "device" : "host"),
          "correct the direction or the order of the pointers");
    }
    case HostFaultKind::SymbolAddress:
      return finding("invalid-copy", Severity::Error,
                     fmt::format("{} is given the host's address of {}, a variable on the device",
                                 function, buffer),
                     "use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or the address from "
                     "cudaGetSymbolAddress");
    case HostFaultKind::UseAfterFree:
      return finding("use-after-free", Severity::Error,
                     fmt::format("{} uses {} after it was freed", function, buffer),
                     "free it later");
    case HostFaultKind::DoubleFree:
      return finding("use-after-free", Severity::Error,
                     fmt::format("{} frees {} a second time", function, buffer));
    case HostFaultKind::Leak:
      return finding(
          "memory-leak", Severity::Warning,
          fmt::format("{} is still allocated when `{}` returns, and nothing keeps its address",
                      buffer, function),
          "free it");
    case HostFaultKind::LeakAtExit:
      return finding("memory-leak", Severity::Hint,
                     fmt::format("{} is never freed before the program ends", buffer));
    case HostFaultKind::AllocationInLoop: {
      Finding result = finding(
          "allocation-in-loop", Severity::Hint,
          fmt::format(
              "{} is allocated and freed on every turn of a loop, and each {} waits for the "
              "device",
              buffer, function),
          "allocate it once, or use cudaMallocAsync");
      result.related.push_back(
          {std::exchange(result.range, fault.buffer.allocation), "freed here"});
      return result;
    }
    case HostFaultKind::BlockingCopyInLoop:
      return finding("blocking-copy-in-loop", Severity::Hint,
                     fmt::format("{} makes the host wait on every turn of a loop", function),
                     "copy once outside it, or asynchronously");
    case HostFaultKind::PageableAsyncCopy:
      return finding(
          "pageable-async-copy", Severity::Hint,
          fmt::format("{} cannot overlap other work, because {} is pageable", function, buffer),
          "allocate it with cudaMallocHost");
  }
  return {};
}

// Reports each buffer that `is_faulty` picks and that the kernel really accesses.
void check_buffers(const KernelFacts& kernel, Findings& findings, bool (*is_faulty)(const Buffer&),
                   std::string_view problem, const std::string& remedy) {
  if (kernel.runs.empty()) return;
  const std::vector<AccessFacts>& accesses = kernel.runs.front().accesses;
  for (const auto& [region, buffer] : kernel.site.buffers) {
    if (!is_faulty(buffer)) continue;
    const auto access = std::ranges::find(
        accesses, region, [](const AccessFacts& each) { return region_of(each.highest); });
    if (access == accesses.end()) continue;
    const Site& site =
        kernel.program.sites[kernel.program.accesses[access - accesses.begin()].site];
    Finding finding = finding_at_launch(kernel, Severity::Error,
                                        {fmt::format("the kernel's `{}` accesses {}, which {}",
                                                     site.text, name_of(buffer), problem),
                                         remedy});
    add_history(buffer, finding);
    finding.related.push_back({site.range, "accessed here"});
    findings.push_back(std::move(finding));
  }
}

}  // namespace

std::vector<Finding> check_host(std::span<const HostFault> faults) {
  Findings findings;
  for (const HostFault& fault : faults) {
    Finding finding = word(fault);
    add_remedy_to_message(finding);
    finding.assumptions = fault.assumptions;
    finding.evidence = fault.assumptions.empty() ? Evidence::Exact : Evidence::Assumed;
    add_history(fault.buffer, finding);
    findings.push_back(std::move(finding));
  }
  return findings;
}

void check_host_pointer(const KernelFacts& kernel, Findings& findings) {
  check_buffers(
      kernel, findings, [](const Buffer& buffer) { return buffer.residence == Residence::Symbol; },
      "is a variable on the device, but was passed by its address on the host",
      "name it in the kernel, or pass the address from cudaGetSymbolAddress");
  if (kernel.gpu.product_named && kernel.gpu.product.shares_host_memory) return;
  check_buffers(
      kernel, findings,
      [](const Buffer& buffer) { return buffer.residence == Residence::Pageable; },
      "is ordinary host memory", "pass memory from cudaMalloc or cudaMallocManaged");
}

void check_use_after_free(const KernelFacts& kernel, Findings& findings) {
  check_buffers(
      kernel, findings, [](const Buffer& buffer) { return buffer.freed_at.has_value(); },
      "has been freed", "free it after the launch");
}

}  // namespace warpsight
