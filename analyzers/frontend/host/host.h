// Runs host code on the AST to find launches and memory operations. What stays unknown stays a
// named symbol.
#pragma once

#include "analyzers/frontend/parse.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/model/launch.h"
#include "analyzers/model/report.h"

namespace warpsight {

struct HostLaunch {
  const clang::FunctionDecl* kernel = nullptr;
  LaunchSite site;
};

struct HostResults {
  std::vector<HostLaunch> launches;
  std::vector<MemoryOperation> memory_operations;
  std::vector<HostFault> faults;
  std::vector<ExternalCall> external_calls;
  std::vector<std::pair<const clang::FunctionDecl*, Gap>> gaps;  // of a kernel; null: of the file
};

enum class HostPurpose : uint8_t {
  Check,
  // For running kernels: tensor maps are whole, static variables start as they are initialised, and
  // what may be a size is a symbol that remembers how it was written.
  Run,
  RunWrappers,  // the same, from each function that launches rather than from its callers
};

HostResults run_host_code(Parse& parse, const Job& job, const Target& gpu, Terms& terms,
                          HostPurpose purpose = HostPurpose::Check);

}  // namespace warpsight
