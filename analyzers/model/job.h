// Everything a worker needs to analyse one translation unit. The answer, a FileReport, depends
// only on the job and on the files that it lists as dependencies.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/basics.h"

namespace warpsight {

// What survives of a compiler's command line. Nothing here can make us run a program.
struct CompileOptions {
  std::vector<std::string> include_dirs;  // absolute, like every path here
  std::vector<std::string> system_include_dirs;
  std::vector<std::string> forced_includes;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::string> undefines;
  std::string standard;   // such as "c++20"; empty: C++17, then C++20 if that parses better
  int max_registers = 0;  // -maxrregcount; 0: none
  bool relocatable = false;
  bool fast_math = false;
};
BOOST_DESCRIBE_STRUCT(CompileOptions, (),
                      (include_dirs, system_include_dirs, forced_includes, defines, undefines,
                       standard, max_registers, relocatable, fast_math))

// A launch from --launch, a [[kernel]] table or a profile. What it leaves out comes from the
// kernel's launches in the source, so one with only `arguments` settles those arguments.
struct StatedLaunch {
  std::string kernel;  // in any spelling; without template arguments, every instantiation
  LaunchOrigin origin = LaunchOrigin::User;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<int64_t> dynamic_shared_bytes;
  std::map<std::string, int64_t> arguments;  // by parameter, or `parameter.field`
  // The least and the most that each of these can be, named in the same way.
  std::optional<std::map<std::string, std::array<int64_t, 2>>> ranges;
  std::optional<double> max_time_us;  // a budget for each of its launches
  std::optional<std::map<std::string, double>> real_arguments;
  std::optional<std::string> file;  // only the kernels that this file defines
  std::optional<int> line;          // of its table in the settings

  bool applies_in(const std::string& defining_file) const {
    return !file || *file == defining_file;
  }
};
BOOST_DESCRIBE_STRUCT(StatedLaunch, (),
                      (kernel, origin, grid, block, dynamic_shared_bytes, arguments, ranges,
                       max_time_us, real_arguments, file, line))

// What a profile, a build log or nvcc says of a kernel's resources.
struct StatedResources {
  std::string kernel;  // in any spelling
  Evidence evidence = Evidence::Compiled;
  std::optional<int> registers;
  std::optional<int64_t> static_shared_bytes;
  std::optional<int64_t> stack_bytes;
  std::optional<int64_t> spill_store_bytes;
  std::optional<int64_t> spill_load_bytes;
  // By source line, from the machine code: how many instructions the loop that holds the line has
  // for each that accesses memory or computes in floating point.
  std::vector<std::pair<int, double>> instructions_an_operation;
};
BOOST_DESCRIBE_STRUCT(StatedResources, (),
                      (kernel, evidence, registers, static_shared_bytes, stack_bytes,
                       spill_store_bytes, spill_load_bytes))

struct KnownArgument {
  int parameter = 0;
  int64_t offset = 0;  // in bytes, within a struct passed by value or by reference
  int bytes = 0;
  int64_t value = 0;

  auto operator<=>(const KnownArgument&) const = default;
};
BOOST_DESCRIBE_STRUCT(KnownArgument, (), (parameter, offset, bytes, value))

// A call of a host function, or a launch of a kernel, that another file defines.
struct ExternalCall {
  std::string symbol;  // mangled
  SourceRange range;
  std::vector<KnownArgument> arguments;
  std::optional<Dim3> grid;  // these three for launches, where known
  std::optional<Dim3> block;
  std::optional<int64_t> dynamic_shared_bytes;

  auto operator<=>(const ExternalCall&) const = default;
};
BOOST_DESCRIBE_STRUCT(ExternalCall, (),
                      (symbol, range, arguments, grid, block, dynamic_shared_bytes))

// Members are named as the settings under [limits] are.
struct WorkLimits {
  int64_t source_bytes = int64_t{16} << 20;
  int64_t steps = 4'000'000;                 // warp instructions a launch, sampled
  int64_t exhaustive_steps = 1'000'000'000;  // the same under --exhaustive
  int64_t instantiation_work = 1'000'000;    // for all instantiations of one template in a file
  int64_t cache_bytes = int64_t{512} << 20;
  int64_t host_steps = 2'000'000;        // statements of host code, from each entry point
  int64_t launches = 32;                 // of one kernel that are run; all are judged valid or not
  int64_t search_steps = 2'000'000;      // warp instructions a launch, to find sizes that break it
  int64_t run_steps = 1'000'000'000;     // warp instructions a launch that is run for its results
  int64_t run_block_steps = 50'000'000;  // the same for one of its blocks
  int64_t run_bytes = int64_t{128} << 20;  // in one of its buffers, unless that comes from a file
};
BOOST_DESCRIBE_STRUCT(WorkLimits, (),
                      (source_bytes, steps, exhaustive_steps, instantiation_work, cache_bytes,
                       host_steps, launches, search_steps, run_steps, run_block_steps, run_bytes))

struct Thresholds {
  int occupancy = 75;  // percent
  int coalescing = 80;
  int slower = 10;  // by which a kernel's predicted time may rise under --since
};
BOOST_DESCRIBE_STRUCT(Thresholds, (), (occupancy, coalescing, slower))

struct Job {
  std::string file;
  std::map<std::string, std::string> unsaved;  // path to text, read in place of the disk
  CompileOptions options;
  std::string gpu;              // anything that find_gpu accepts
  bool gpu_is_default = false;  // so the code may ask for a newer one
  std::string profiled_gpu;     // the one on which profiles were taken, if it is known
  std::string toolkit;          // the toolkit's root folder; empty: use none
  int toolkit_version = 0;      // as CUDART_VERSION; 0: the newest
  bool exhaustive = false;

  // A kernel that this unit launches is always reported. One that it does not launch is
  // reported, under an assumed launch, only if it is defined in `file` or in one of these.
  std::vector<std::string> owned_headers;
  // If not empty, report only the kernels that are defined or launched in one of these. Sorted.
  std::vector<std::string> only_in;

  std::optional<std::vector<std::string>> argv;  // main's, after the program's name
  std::vector<StatedLaunch> launches;
  std::vector<StatedResources> resources;

  // If not empty, analyse no kernel: only report this unit's calls of functions with these
  // identifiers, as FileReport::external_calls.
  std::vector<std::string> find_calls_of;
  std::vector<ExternalCall> callers;  // what such jobs found in other files

  // If not empty, analyse no kernel: only make those with these symbols ready to be run, as
  // FileReport::runnables.
  std::vector<std::string> to_run;

  bool verify_fixes = true;  // false: offer none, which saves reparsing
  bool search = true;        // for sizes that break a kernel
  WorkLimits limits;
  Thresholds thresholds;

  // If not empty, files count as missing unless, with links resolved, they lie under one of these
  // or are system or toolkit headers.
  std::vector<std::string> readable_roots;
  std::string cache_folder;  // for reports; empty: keep none
};

}  // namespace warpsight
