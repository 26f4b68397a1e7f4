// The one report that every view presents: all units' answers, merged and judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/compile/toolkit.h"
#include "analyzers/model/report.h"
#include "analyzers/profiles/measured.h"

namespace warpsight {

inline bool is_skipped(const KernelReport& kernel) {
  return kernel.status == KernelStatus::Skipped;
}

// A unit, or an included file that holds kernels.
struct FileSummary {
  std::string file;
  std::string unit;  // the file that was parsed to reach it
  std::string arch;
  std::vector<ParseError> errors;
  std::vector<std::string> missing_includes;
  bool used_toolkit = false;
  std::optional<std::string> failure;  // why its worker gave no answer
};
BOOST_DESCRIBE_STRUCT(FileSummary, (),
                      (file, unit, arch, errors, missing_includes, used_toolkit, failure))

// See identity.h.
struct FindingIdentity {
  std::string id;  // unique within a report
  std::string rule;
  Severity severity = Severity::Hint;
  std::string file;
  std::string kernel;  // the identifier of the one whose definition holds it, if any
  std::string code;    // without spaces and comments; empty if it concerns the whole kernel
  std::string line_digest;
  std::string context_digest;  // of its line and those around it
};
BOOST_DESCRIBE_STRUCT(FindingIdentity, (),
                      (id, rule, severity, file, kernel, code, line_digest, context_digest))

// The worst of the findings that share a rule and a range.
struct GroupedFinding : Finding {
  std::vector<std::string> also_in;  // the other kernels and instantiations that have it

  // Only a review fills these in.
  std::optional<FindingIdentity> identity;
  std::vector<std::string> archs;  // the targets that have it
};
BOOST_DESCRIBE_STRUCT(GroupedFinding, (Finding), (also_in, identity, archs))

// What the check found to work with.
struct Setup {
  std::string settings_file;
  std::string arch_source;  // "--arch", "the settings", ...; empty for the default
  std::optional<Toolkit> toolkit;
  std::vector<std::string> databases;
  std::vector<std::string> profiles;
};

struct Report {
  std::string arch;  // of most units
  std::string gpu;   // the product whose size and peak rates are used
  Score score;
  std::vector<FileSummary> files;
  std::vector<KernelReport> kernels;  // by place, then name; each keeps its own findings
  std::vector<DeviceFunction> device_functions;
  std::vector<MemoryOperation> memory_operations;
  std::vector<GroupedFinding> findings;  // the most pressing first
  int suppressed = 0;                    // findings that comments silenced
  std::vector<std::string> notes;        // troubles that did not stop the check
  std::vector<Gap> gaps;                 // of files; a kernel's are its own
  bool arch_is_default = false;          // nothing named a target

  ProfileLinks links;  // the JSON has these with their kernels

  // Not described, so not part of the JSON.
  Setup setup;
  std::vector<std::string> usage_errors;  // stated launches that could not apply
  std::vector<std::string> dependencies;  // sorted: the sources whose change may change this
};
BOOST_DESCRIBE_STRUCT(Report, (),
                      (arch, gpu, score, files, kernels, device_functions, memory_operations,
                       findings, suppressed, notes, gaps, arch_is_default))

}  // namespace warpsight
