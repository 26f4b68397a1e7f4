#include "server/mcp/unknowns.h"

#include <algorithm>

#include "analyzers/names/names.h"
#include "server/mcp/report_entries.h"
#include "server/mcp/subjects.h"
#include "server/render/style.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kMaxNamed = 4;
constexpr const char* kMendTheCode =
    "mend the code, or give what it lacks in `defines` or `includeDirs`";

std::string some_of(std::vector<std::string> names) {
  if (names.size() <= kMaxNamed) return joined(names);
  const size_t more = names.size() - kMaxNamed;
  names.resize(kMaxNamed);
  return fmt::format("{} and {} more", joined(names), more);
}

Entry unknown(const std::string& what, const std::string& settle) {
  return Entry().add("what", what).add("settle", settle);
}

bool is_open(const LaunchReport& launch) {
  return launch.origin == LaunchOrigin::Assumed || !known_size(launch.grid) ||
         !known_size(launch.block) || launch.shared_bytes.index() != 0 || !launch.stand_ins.empty();
}

// With the stand-ins as its numbers, and with the shape only if those would not settle it.
std::string launch_to_state(const KernelReport& kernel, const LaunchReport& launch) {
  std::vector<std::string> arguments;
  arguments.reserve(launch.stand_ins.size());
  for (const auto& [name, value] : launch.stand_ins) {
    arguments.push_back(fmt::format("{}={}", name, value));
  }
  const bool shared_known = launch.shared_bytes.index() == 0;
  const bool needs_shape = launch.origin == LaunchOrigin::Assumed || arguments.empty() ||
                           !known_size(launch.block) || !shared_known;
  return kernel.name +
         (!needs_shape   ? ""
          : shared_known ? "<<<GRID,BLOCK>>>"
                         : "<<<GRID,BLOCK,SHARED_BYTES>>>") +
         (arguments.empty() ? "" : "(" + joined(arguments) + ")");
}

// An agent has tools and arguments where a person has flags and a terminal.
std::string how_to_settle(const Gap& gap, const KernelReport* kernel) {
  switch (gap.kind) {
    case GapKind::MissingInclude:
      return gap.remedy + ", in `includeDirs`; a folder outside the root needs a wider --root";
    case GapKind::CompileError: return kMendTheCode;
    case GapKind::NoInstantiation:
    case GapKind::InstantiationLimit:
      return "name the instantiation, with its template arguments, to explain_kernel";
    case GapKind::InactiveCode:
    case GapKind::InactiveKernel: return gap.remedy + ", in `computeCapability` or `defines`";
    case GapKind::NoValidLaunch:
    case GapKind::UnreachedCode: return gap.remedy + ", in `launches`";
    case GapKind::UnmodelledAccess:
    case GapKind::DataDependent: return profiling_advice(kernel);
    default: return gap.setting.empty() ? gap.remedy : gap.remedy + " in .warpsight.toml";
  }
}

void add_file_gap(const Gap& gap, const Workbench& bench, Entries& unknowns) {
  const std::string name = bench.display(gap.range.file);
  const std::string what = gap.kind <= GapKind::FileFailed
                               ? fmt::format("{} was not analysed: {}", name, gap.message)
                               : fmt::format("{}:{}: {}, which may hide kernels or launches", name,
                                             gap.range.line, gap.message);
  unknowns.push_back(unknown(what, how_to_settle(gap, nullptr)).add("gap", gap.kind));
}

void add_kernel(const KernelReport& kernel, Entries& unknowns) {
  const auto add = [&](const std::string& what, const std::string& settle) -> Entry& {
    return unknowns.emplace_back(unknown(what, settle).add("kernel", kernel.name));
  };
  for (auto gap = kernel.gaps.begin(); gap != kernel.gaps.end();) {
    const Gap& first = *gap;
    std::vector<std::string> messages;
    for (; gap != kernel.gaps.end() && gap->kind == first.kind; ++gap) {
      messages.push_back(gap->range == kernel.range
                             ? gap->message
                             : fmt::format("{} (line {})", gap->message, gap->range.line));
    }
    const KernelStatus status = info_of(first.kind).status;
    add((status == KernelStatus::Skipped   ? "not analysed: "
         : status == KernelStatus::Partial ? "analysed in part: "
                                           : "") +
            some_of(std::move(messages)),
        how_to_settle(first, &kernel))
        .add("gap", first.kind);
  }
  if (is_skipped(kernel)) return;
  if (const auto open = std::ranges::find_if(kernel.launches, is_open);
      open != kernel.launches.end()) {
    add(open->origin == LaunchOrigin::Assumed ? "no launch was found, so one is assumed"
                                              : "its launch has sizes that are assumed",
        fmt::format("give `{}` in `launches`, with the real numbers",
                    launch_to_state(kernel, *open)));
  }
}

bool has_estimated_registers(const KernelReport* kernel) {
  return figure_of(*kernel, Metric::Registers).evidence == Evidence::Estimated;
}

}  // namespace

Entries unknowns_of(const Report& report, std::span<const KernelReport* const> kernels,
                    const Workbench& bench) {
  Entries unknowns;
  for (const Gap& gap : report.gaps) add_file_gap(gap, bench, unknowns);
  for (const KernelReport* kernel : kernels) {
    if (is_skipped(*kernel)) add_kernel(*kernel, unknowns);
  }
  for (const KernelReport* kernel : kernels) {
    if (!is_skipped(*kernel)) add_kernel(*kernel, unknowns);
  }
  if (std::ranges::any_of(kernels, has_estimated_registers)) {
    unknowns.push_back(unknown(
        "registers are estimates, and so is occupancy",
        fmt::format("run `nvcc -arch={} -Xptxas -v -c FILE 2> ptxas.log`, then import_profile",
                    report.arch)));
  }
  return unknowns;
}

std::string profiling_advice(const KernelReport* kernel) {
  std::string filter;
  if (kernel) {
    // It goes into a command, so whatever a shell might read becomes the pattern's wildcard.
    std::string name = kernel_identifier(kernel->name);
    const auto is_odd = [](unsigned char c) { return !std::isalnum(c) && c != '_'; };
    const bool odd = std::ranges::any_of(name, is_odd);
    std::ranges::replace_if(name, is_odd, '.');
    filter = fmt::format(" -k {}{} -c 1", odd ? "regex:" : "", name);
  }
  return fmt::format(
      "build with -lineinfo, run `ncu --set full{} -o run PROGRAM`, then import_profile "
      "run.ncu-rep",
      filter);
}

}  // namespace warpsight::mcp
