#include "analyzers/rules/witness.h"

#include <fmt/core.h>

namespace warpsight {
namespace {

std::string coordinates(const Dim3& at, const Dim3& size) {
  if (size[2] > 1) return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  return size[1] > 1 ? fmt::format("({}, {})", at[0], at[1]) : std::to_string(at[0]);
}

// The shared array that holds an address: a static one, else the dynamic one.
const MemoryObject* shared_object_at(const KernelProgram& program, uint64_t address) {
  const MemoryObject* found = nullptr;
  for (const MemoryObject& object : program.objects) {
    if (object.space != MemorySpace::Shared || address < object.address) continue;
    if (!object.bytes || address < object.address + *object.bytes) found = &object;
  }
  return found;
}

}  // namespace

std::vector<Fault> faults_of(const KernelFacts& kernel, FaultKind kind) {
  std::vector<Fault> faults;
  const std::vector<LaunchFacts>& runs = kernel.runs_with_faults();
  if (runs.empty()) return faults;
  for (const Fault& fault : runs.front().faults) {
    const auto shows = [&](const LaunchFacts& run) {
      return std::ranges::any_of(run.faults, [&](const Fault& other) {
        // Which wait is the first to stall may depend on the sizes.
        return other.kind == kind && (other.site == fault.site || kind == FaultKind::Deadlock);
      });
    };
    if (fault.kind == kind && std::ranges::all_of(runs, shows)) faults.push_back(fault);
  }
  return faults;
}

bool is_librarys_own(const KernelFacts& kernel, const Fault& fault) {
  if (fault.kind != FaultKind::Race && fault.kind != FaultKind::GlobalRace) return false;
  const Site& here = kernel.program.sites[fault.site];
  const Site& there = kernel.program.sites[fault.other_site];
  return here.in_library && there.in_library && here.frames == there.frames && fault.same_warp;
}

Finding finding_for(const KernelFacts& kernel, int site, Severity severity, bool depends_on_block,
                    Words words) {
  const bool guessed =
      kernel.assumed_instantiation || (depends_on_block && !kernel.launch.block_known);
  Finding finding = finding_at(kernel, site, guessed ? Severity::Hint : severity, std::move(words));
  // A witness is no estimate, even if it was found among samples.
  finding.evidence = finding.assumptions.empty() ? Evidence::Exact : Evidence::Assumed;
  if (kernel.site.origin == LaunchOrigin::Source)
    finding.related.push_back({kernel.site.range, "launched here"});
  return finding;
}

std::string thread_name(const KernelFacts& kernel, const Thread& thread) {
  return "thread " + coordinates(thread.thread, kernel.launch.block);
}

std::string block_name(const KernelFacts& kernel, const Thread& thread) {
  return "block " + coordinates(thread.block, kernel.launch.grid);
}

std::string actor_name(const KernelFacts& kernel, const Thread& thread, int turn) {
  const Dim3& size = kernel.launch.block;
  const Dim3& at = thread.thread;
  return fmt::format("{} (warp {}{})", thread_name(kernel, thread),
                     ((at[2] * size[1] + at[1]) * size[0] + at[0]) / kWarpSize,
                     turn == 0 ? "" : fmt::format(", turn {}", turn));
}

std::string line_name(const KernelFacts& kernel, int site, int from) {
  const SourceRange& range = home_of(kernel, site);
  if (range.file == home_of(kernel, from).file) return fmt::format("line {}", range.line);
  return fmt::format("line {} of {}", range.line, range.file.substr(range.file.rfind('/') + 1));
}

std::string_view action_of(AccessKind kind) {
  return kind == AccessKind::Load    ? "reads"
         : kind == AccessKind::Store ? "writes"
                                     : "atomically updates";
}

std::string shared_name(const KernelFacts& kernel, uint64_t address) {
  return element_name(kernel, {.bytes = sizeof(uint64_t)}, address);
}

const SourceRange& home_of(const KernelFacts& kernel, int site) {
  const KernelProgram& program = kernel.program;
  const Site& place = program.sites[site];
  // An ordinary access in a header is the user's own code, and is mended there.
  const bool ordinary = std::ranges::any_of(program.accesses, [&](const MemoryAccess& access) {
    return access.site == site && access.channel == Channel::Plain && !access.matrix_rows &&
           access.footprint == Footprint::Lanes;
  });
  const auto own = std::ranges::find(place.frames, kernel.range.file, &SourceRange::file);
  return ordinary || place.range.file == kernel.range.file || own == place.frames.end()
             ? place.range
             : *own;
}

Finding story_at(const KernelFacts& kernel, int site, Severity severity, Words words) {
  Finding finding = finding_for(kernel, site, severity, true, std::move(words));
  const SourceRange& home = home_of(kernel, site);
  const auto frame = std::ranges::find(finding.related, home, &RelatedLocation::range);
  if (frame == finding.related.end() || home == finding.range) return finding;
  for (auto inner = finding.related.begin(); inner != frame; ++inner)
    inner->message = "in this helper";
  *frame = {std::exchange(finding.range, home), "in this helper"};
  return finding;
}

void relate(const KernelFacts& kernel, int site, std::string message, Finding& finding) {
  const SourceRange& range = home_of(kernel, site);
  if (range != finding.range)
    finding.related.insert(finding.related.begin(), {range, std::move(message)});
}

std::string element_name(const KernelFacts& kernel, const MemoryAccess& access, uint64_t address) {
  const KernelProgram& program = kernel.program;
  const MemoryObject* holder = access.object != kNone ? &program.objects[access.object]
                               : region_of(address) == kSharedRegion
                                   ? shared_object_at(program, address)
                                   : nullptr;
  if (!holder) {
    // Several arguments may point into one allocation, so the nearest before it is meant.
    std::string name;
    int64_t offset = offset_of(address);
    for (size_t i = 0; i < program.fields.size() && region_of(address) >= kFirstHostRegion; ++i) {
      const uint64_t start = kernel.launch.arguments[i].value;
      if (program.fields[i].kind != ValueKind::Pointer || region_of(start) != region_of(address) ||
          start > address || (!name.empty() && static_cast<int64_t>(address - start) >= offset)) {
        continue;
      }
      name = fmt::format(" of `{}`", program.fields[i].name);
      offset = static_cast<int64_t>(address - start);
    }
    return fmt::format("byte {}{}", offset, name);
  }
  const MemoryObject& object = *holder;
  const auto offset = static_cast<int64_t>(address - object.address);
  if (object.extents.empty()) {
    return object.bytes <= access.bytes ? fmt::format("`{}`", object.name)
                                        : fmt::format("byte {} of `{}`", offset, object.name);
  }
  int64_t element = offset / object.element_bytes;
  std::string subscripts;
  for (size_t i = object.extents.size(); i-- > 0;) {
    const bool outermost = i == 0 || object.extents[i] == 0;
    subscripts.insert(0, fmt::format("[{}]", outermost ? element : element % object.extents[i]));
    if (!outermost) element /= object.extents[i];
  }
  return fmt::format("`{}{}`", object.name, subscripts);
}

}  // namespace warpsight
