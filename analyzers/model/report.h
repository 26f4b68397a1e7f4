// What a worker answers for one translation unit.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analyzers/model/basics.h"
#include "analyzers/model/finding.h"
#include "analyzers/model/gap.h"
#include "analyzers/model/job.h"

namespace warpsight {

// A number, or the source expression where it is not known: "(n + 255) / 256".
using Size = std::variant<int64_t, std::string>;

// The most wasteful request that an access made.
struct LanePattern {
  uint32_t active = 0;                // a bit for each lane that took part
  std::array<int64_t, 32> offsets{};  // in bytes, from a 128-byte boundary; 0 for inactive lanes
  int cost = 0;
  int ideal = 0;
};
BOOST_DESCRIBE_STRUCT(LanePattern, (), (active, offsets, cost, ideal))

// Totals over one launch, for one access in the source. Cost is in sectors for global and local
// memory, wavefronts for shared memory and distinct addresses for constant memory.
struct AccessReport {
  SourceRange range;
  std::string text;  // as the source spells it
  MemorySpace space = MemorySpace::Global;
  AccessKind kind = AccessKind::Load;
  int bytes = 0;         // a lane
  int instructions = 1;  // copies of it after inlining and unrolling
  int64_t requests = 0;
  std::optional<int64_t> cost;
  std::optional<int64_t> ideal;
  Evidence evidence = Evidence::Exact;
  std::optional<std::string> reason;  // why the cost is unknown
  std::vector<SourceRange> frames;    // the inlining chain, innermost first, in users' files
  std::optional<LanePattern> lanes;
};
BOOST_DESCRIBE_STRUCT(AccessReport, (),
                      (range, text, space, kind, bytes, instructions, requests, cost, ideal,
                       evidence, reason, frames, lanes))

struct Registers {
  int value = 0;
  Evidence evidence = Evidence::Estimated;
  int low = 0;  // the range of an estimate; both equal `value` otherwise
  int high = 0;
};
BOOST_DESCRIBE_STRUCT(Registers, (), (value, evidence, low, high))

struct Occupancy {
  double percent = 0;
  int blocks_per_sm = 0;
  std::vector<std::string> limiters;  // of "warps", "registers", "shared_memory", "blocks"
  std::optional<std::string> cliff;   // the nearest change that gains a block
};
BOOST_DESCRIBE_STRUCT(Occupancy, (), (percent, blocks_per_sm, limiters, cliff))

// Warp instructions of one class that one line runs over a launch.
struct MixEntry {
  std::string file;
  int line = 0;
  InstructionClass kind = InstructionClass::Integer;
  int64_t count = 0;
};
BOOST_DESCRIBE_STRUCT(MixEntry, (), (file, line, kind, count))

struct Roofline {
  std::string gpu;                  // whose peak rates these figures use
  int64_t bytes_requested = 0;      // in global sectors, before any cache
  int64_t bytes_moved = 0;          // the part of those that DRAM cannot avoid
  int64_t operations = 0;           // floating point; a fused multiply-add is two
  std::optional<double> intensity;  // operations a byte moved
  double floor_ns = 0;
  std::string bottleneck;  // "memory", "fp32" or "fp64"
  double peak_bytes_per_ns = 0;
  double peak_operations_per_ns = 0;  // FP64 if that takes longer than the FP32 work, else FP32
  Evidence evidence = Evidence::Estimated;
};
BOOST_DESCRIBE_STRUCT(Roofline, (),
                      (gpu, bytes_requested, bytes_moved, operations, intensity, floor_ns,
                       bottleneck, peak_bytes_per_ns, peak_operations_per_ns, evidence))

// What can limit a launch. The last two are not rates: waiting that too few warps fail to hide, and
// the cost of starting the kernel and its blocks.
BOOST_DEFINE_ENUM_CLASS(Bottleneck, Dram, L2, L1, SharedMemory, Atomics, Issue, Integer, Fp32, Fp64,
                        SpecialFunction, Tensor, Latency, Launch)

std::string_view name_of(Bottleneck bottleneck);  // as messages spell it

struct TimeLimit {
  Bottleneck bottleneck = Bottleneck::Dram;
  double ns = 0;  // if nothing else took any time
};
BOOST_DESCRIBE_STRUCT(TimeLimit, (), (bottleneck, ns))

struct LineTime {
  std::string file;
  int line = 0;
  double share = 0;  // from 0 to 1
};
BOOST_DESCRIBE_STRUCT(LineTime, (), (file, line, share))

struct Prediction {
  double ns = 0;
  double low_ns = 0;
  double high_ns = 0;
  Bottleneck bottleneck = Bottleneck::Dram;
  int64_t dram_bytes = 0;
  int64_t instructions = 0;  // of warps, as ptxas would issue them
  Evidence evidence = Evidence::Estimated;
  std::string gpu;
  int64_t shared_load_wavefronts = 0;  // after ptxas has merged and reused loads
  int64_t spill_bytes = 0;             // a thread
  int64_t input_bytes = 0;             // the distinct bytes of global memory that it reads
  int64_t output_bytes = 0;            // and writes
  // Where the grid is assumed: what its blocks would take as part of one that fills the GPU.
  std::optional<double> scaled_ns;
  std::vector<TimeLimit> limits;  // the longest first
  std::vector<LineTime> lines;    // the largest share first
};
BOOST_DESCRIBE_STRUCT(Prediction, (),
                      (ns, low_ns, high_ns, bottleneck, dram_bytes, instructions, evidence, gpu,
                       shared_load_wavefronts, spill_bytes, input_bytes, output_bytes, scaled_ns,
                       limits, lines))

struct LaunchReport {
  LaunchOrigin origin = LaunchOrigin::Source;
  SourceRange range;  // the launch, or the kernel's name where there is none
  std::vector<std::string> assumptions;
  std::array<Size, 3> grid;
  std::array<Size, 3> block;
  Size shared_bytes;  // static plus dynamic
  Registers registers;
  std::optional<Occupancy> occupancy;
  std::vector<AccessReport> accesses;
  std::vector<MixEntry> mix;
  std::optional<Roofline> roofline;
  std::vector<std::string> unchecked;  // in words, the gaps that leave its races open
  // The numbers chosen for integer arguments that matter and are not known, named as --launch and
  // [[kernel]] tables name them.
  std::map<std::string, int64_t> stand_ins;
  std::optional<int64_t> spill_bytes;  // stores plus loads, if ptxas has said
  std::optional<Prediction> predicted;
  std::optional<Prediction>
      predicted_as_profiled;  // on the profiles' GPU, if that is not the target
};
BOOST_DESCRIBE_STRUCT(LaunchReport, (),
                      (origin, range, assumptions, grid, block, shared_bytes, registers, occupancy,
                       accesses, mix, roofline, unchecked, stand_ins, spill_bytes, predicted,
                       predicted_as_profiled))

// `overall` and `grade` are each absent where a gap could change them.
struct Score {
  std::optional<int> overall;
  std::optional<std::string> grade;
  std::optional<int> occupancy;
  std::optional<int> coalescing;
  std::vector<std::string> left_out;  // what was unknown
  std::optional<int> low;  // with the costs that are unknown at their worst, and at their best
  std::optional<int> high;
};
BOOST_DESCRIBE_STRUCT(Score, (), (overall, grade, occupancy, coalescing, left_out, low, high))

struct Complexity {
  int instructions = 0;  // after inlining and unrolling
  int cyclomatic = 0;
  int loop_depth = 0;
};
BOOST_DESCRIBE_STRUCT(Complexity, (), (instructions, cyclomatic, loop_depth))

// A kernel's part in a baby-step giant-step search.
struct BsgsReport {
  std::string role;  // "baby_steps" stores to the table; "giant_steps" probes it
  std::vector<std::string> evidence;
  std::optional<int64_t> table_bytes;
  int64_t l2_bytes = 0;
  std::optional<double> probes_per_step;
  int64_t local_limb_bytes = 0;
  int score = 0;
  std::vector<std::string> advice;
};
BOOST_DESCRIBE_STRUCT(BsgsReport, (),
                      (role, evidence, table_bytes, l2_bytes, probes_per_step, local_limb_bytes,
                       score, advice))

struct KernelReport {
  std::string name;        // canonical
  std::string symbol;      // mangled; empty if the kernel did not compile that far
  SourceRange range;       // the name in its definition, which instantiations share
  SourceRange definition;  // all of it
  KernelStatus status = KernelStatus::Analyzed;  // these two follow from `gaps`
  std::optional<std::string> reason;
  Score score;
  std::optional<Complexity> complexity;
  std::optional<BsgsReport> bsgs;
  std::vector<LaunchReport> launches;
  std::vector<Finding> findings;
  std::vector<Gap> gaps;
  std::vector<std::string> preconditions;  // what it takes for granted of sizes that nothing checks
};
BOOST_DESCRIBE_STRUCT(KernelReport, (),
                      (name, symbol, range, definition, status, reason, score, complexity, bsgs,
                       launches, findings, gaps, preconditions))

// Orders the gaps, sets the status and the reason, and takes away a grade that they could change.
void derive_from_gaps(KernelReport& kernel);

// The prediction for its longest launch; null if none has one.
const Prediction* longest_prediction(const KernelReport& kernel);

struct DeviceFunction {
  std::string name;
  SourceRange range;
};
BOOST_DESCRIBE_STRUCT(DeviceFunction, (), (name, range))

BOOST_DEFINE_ENUM_CLASS(MemoryOperationKind, Allocate, Free, Copy, Set)
BOOST_DEFINE_ENUM_CLASS(CopyDirection, HostToHost, HostToDevice, DeviceToHost, DeviceToDevice,
                        Default)

struct MemoryOperation {
  SourceRange range;
  MemoryOperationKind kind = MemoryOperationKind::Allocate;
  std::string function;  // such as "cudaMemcpyAsync"
  std::optional<CopyDirection> direction;
  std::optional<int64_t> bytes;
  bool async = false;
};
BOOST_DESCRIBE_STRUCT(MemoryOperation, (), (range, kind, function, direction, bytes, async))

struct ParseError {
  SourceRange range;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(ParseError, (), (range, message))

struct FileReport {
  std::string file;
  std::vector<ParseError> errors;
  std::vector<std::string> missing_includes;
  std::vector<std::string> dependencies;  // every file read from disk, system headers apart
  bool used_toolkit = false;
  std::vector<KernelReport> kernels;
  std::vector<DeviceFunction> device_functions;
  std::vector<MemoryOperation> memory_operations;
  std::vector<Finding> host_findings;

  // Identifiers of functions and kernels whose callers, if another file has any, would settle
  // a launch that this unit leaves open.
  std::vector<std::string> wants_callers_of;
  std::vector<ExternalCall> external_calls;

  // Stated launches that name a kernel here but cannot apply, such as an unknown argument.
  std::vector<std::string> usage_errors;
  // Those that were avoided here, since the argument is an unknown of the host code. They are no
  // errors at the kernel's other launches either.
  std::vector<std::string> excused_errors;
  // Names of stated launches that only the compiler could match to a kernel, as with enumerators.
  std::vector<std::string> resolved_names;

  std::vector<Gap> gaps;  // those of no one kernel

  // Where the job's target is only a default: the one that the code needs instead, and why.
  std::string needed_arch;
  std::string needed_for;

  std::vector<std::string> runnables;  // each a packed Runnable, and not part of the JSON
};
BOOST_DESCRIBE_STRUCT(FileReport, (),
                      (file, errors, missing_includes, dependencies, used_toolkit, kernels,
                       device_functions, memory_operations, host_findings, wants_callers_of,
                       external_calls, usage_errors, excused_errors, resolved_names, gaps,
                       needed_arch, needed_for))

}  // namespace warpsight
