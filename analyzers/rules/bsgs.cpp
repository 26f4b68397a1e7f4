#include "analyzers/rules/bsgs.h"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "analyzers/model/units.h"

namespace warpsight {
namespace {

// One modular product, or a 256-bit addition twice over. Division by a magic number takes fewer.
constexpr int kLeastLimbOperations = 8;

// The most points that each weakness takes off. Probes that go to DRAM cost the most.
constexpr double kPointsForMisses = 40;
constexpr double kPointsForProbes = 30;
constexpr double kPointsForLocalLimbs = 30;
constexpr double kPointsADoubling = 10;  // of the probes in a step
constexpr double kLimbBytes = 8;         // each limb in local memory takes a point

// The allocation, among the kernel's arguments, that the table's accesses lead into.
std::optional<int64_t> table_bytes(const KernelFacts& kernel, const MemoryAccess& access) {
  if (access.object != kNone) return kernel.program.objects[access.object].bytes;
  for (size_t i = 0; i < kernel.program.fields.size(); ++i) {
    if (kernel.program.fields[i].address != access.pointer_parameter) continue;
    const auto buffer = kernel.site.buffers.find(region_of(kernel.launch.arguments[i].value));
    if (buffer != kernel.site.buffers.end()) return kernel.terms.value(buffer->second.bytes);
  }
  return std::nullopt;
}

// The address of the entry that an access is to, whichever of its fields that is.
Reg entry_of(const KernelProgram& program, size_t access) {
  const std::vector<Instruction>& code = program.blocks[program.accesses[access].block].code;
  Reg address =
      std::ranges::find_if(code, [&](const Instruction& instruction) {
        return instruction.op == Op::Access && instruction.imm == static_cast<int64_t>(access);
      })->a;
  for (auto block = program.blocks.rbegin(); block != program.blocks.rend(); ++block) {
    for (auto step = block->code.rbegin(); step != block->code.rend(); ++step) {
      if (step->dst == address && step->op == Op::Add) address = step->a;
    }
  }
  return address;
}

// Whether the numbers choose where in the table an access goes, and not only what it stores.
bool is_keyed(const KernelFacts& kernel, size_t access) {
  if (kernel.runs.empty()) return false;
  const AccessCounts& counts = kernel.runs.back().accesses[access].counts;
  return counts.costed < counts.requests;
}

// Table entries touched for each time round the outermost loop that holds them, which is one step.
std::optional<double> accesses_per_step(const KernelFacts& kernel, std::span<const size_t> table) {
  if (kernel.runs.empty()) return std::nullopt;
  const KernelProgram& program = kernel.program;
  const LaunchFacts& run = kernel.runs.back();
  double lanes = 0;
  double steps = 0;
  std::set<Reg> entries;
  for (const size_t access : table) {
    // In an unrolled loop, each later step has more arithmetic behind it.
    if (program.accesses[access].limb_operations != program.accesses[table.front()].limb_operations)
      continue;
    if (!entries.insert(entry_of(program, access)).second) continue;
    int block = program.accesses[access].block;
    int loop = program.blocks[block].loop;
    for (; loop != kNone; loop = program.loops[loop].parent) block = program.loops[loop].header;
    lanes += run.accesses[access].counts.lanes;
    steps = std::max(steps, run.blocks[block].lanes);
  }
  return steps > 0 ? std::optional(lanes / steps) : std::nullopt;
}

void advise(BsgsReport& report, const KernelFacts& kernel) {
  double score = 100;
  if (report.probes_per_step == 0) {
    report.advice.emplace_back(
        "it fills its table in order, so the table's size costs nothing until it is probed");
  } else if (!report.table_bytes) {
    report.advice.emplace_back(
        "the table's size is not in the source, so the score leaves it out; its accesses are "
        "random, and cheap only while it fits in L2");
  } else if (*report.table_bytes > report.l2_bytes) {
    const double misses =
        1 - static_cast<double>(report.l2_bytes) / static_cast<double>(*report.table_bytes);
    score -= kPointsForMisses * misses;
    report.advice.push_back(fmt::format(
        "the table of {} exceeds the {} of L2, so about {:.0f}% of its accesses go to "
        "DRAM; put a filter that fits in L2 in front of it",
        format_bytes(*report.table_bytes), format_bytes(report.l2_bytes), 100 * misses));
  }
  if (report.probes_per_step >= 2) {
    score -= std::min(kPointsForProbes, kPointsADoubling * std::log2(*report.probes_per_step));
    report.advice.push_back(fmt::format(
        "a step makes up to {} accesses to the table, each to a sector of its own; keep "
        "a key's bits or slots in one 32-byte block",
        format_number(*report.probes_per_step)));
  }
  if (report.local_limb_bytes > 0) {
    score -=
        std::min(kPointsForLocalLimbs, static_cast<double>(report.local_limb_bytes) / kLimbBytes);
    report.advice.push_back(fmt::format(
        "{} of private arrays a thread are in local memory; unroll the loops over limbs "
        "so that they stay in registers",
        format_bytes(report.local_limb_bytes)));
  }
  if (kernel.program.left_rolled && !kernel.compiled.stack_bytes) {
    report.advice.emplace_back(
        "the arithmetic is too large to unroll here; --compile tells what stays in local memory");
  }
  report.score = static_cast<int>(std::lround(score));
}

}  // namespace

std::optional<BsgsReport> recognise_bsgs(const KernelFacts& kernel, std::string_view name) {
  const KernelProgram& program = kernel.program;
  std::vector<size_t> writes;
  std::vector<size_t> probes;
  std::set<int> indexed_arrays;
  for (size_t i = 0; i < program.accesses.size(); ++i) {
    const MemoryAccess& access = program.accesses[i];
    if (access.limb_operations >= kLeastLimbOperations)
      (access.kind == AccessKind::Load ? probes : writes).push_back(i);
    if (access.space == MemorySpace::Local && access.dynamic_index && access.object != kNone)
      indexed_arrays.insert(access.object);
  }
  if (writes.empty() && probes.empty()) return std::nullopt;

  // Building a table may probe it for a free slot, but searching one never writes to it.
  const bool keyed =
      std::ranges::any_of(writes, [&](size_t write) { return is_keyed(kernel, write); });
  if (!keyed && !probes.empty()) writes.clear();  // they only hand back the result
  const std::vector<size_t>& table = writes.empty() ? probes : writes;
  const MemoryAccess& first = program.accesses[table.front()];
  const Site& site = program.sites[first.site];
  BsgsReport report{
      .role = writes.empty() ? "giant_steps" : "baby_steps",
      .table_bytes = table_bytes(kernel, first),
      .l2_bytes = kernel.gpu.product.l2_bytes,
      .probes_per_step = keyed || writes.empty() ? accesses_per_step(kernel, table) : 0};
  report.evidence.push_back(fmt::format(
      "multi-limb or modular arithmetic feeds the {} `{}` (line {})",
      keyed || writes.empty() ? "address of" : "values stored to", site.text, site.range.line));
  std::string folded(name);
  for (char& c : folded) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const std::string_view word : {"bsgs", "baby", "giant"}) {
    if (folded.find(word) != std::string::npos)
      report.evidence.push_back(fmt::format("its name contains \"{}\"", word));
  }
  for (const int array : indexed_arrays)
    report.local_limb_bytes += program.objects[array].bytes.value_or(0);
  report.local_limb_bytes = kernel.compiled.stack_bytes.value_or(report.local_limb_bytes);
  advise(report, kernel);
  return report;
}

void drop_unsupported_bsgs(std::span<KernelReport> kernels) {
  const auto searches = [](const KernelReport& kernel) {
    return kernel.bsgs && kernel.bsgs->role == "giant_steps";
  };
  if (std::ranges::any_of(kernels, searches)) return;
  for (KernelReport& kernel : kernels) {
    if (kernel.bsgs && kernel.bsgs->probes_per_step == 0 && kernel.bsgs->evidence.size() == 1)
      kernel.bsgs.reset();
  }
}

}  // namespace warpsight
