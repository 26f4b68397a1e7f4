// A launch with a number for everything, and a buffer of its own behind each pointer.
#pragma once

#include "analyzers/model/job.h"
#include "analyzers/model/runnable.h"
#include "analyzers/results/npy.h"
#include "analyzers/warp/execute.h"

namespace warpsight {

// Memory whose contents come from outside the kernel: behind a parameter, behind a tensor map, or
// in a __device__ or __constant__ variable.
struct Slot {
  std::string name;
  uint64_t region = 0;
  ElementLayout layout;
  std::optional<int64_t> bytes;  // where host code or a declaration says
  bool is_variable = false;
  bool is_preset = false;  // it is a variable that the program itself gives its first contents
};

struct Binding {
  LaunchSite site;
  ConcreteLaunch launch;
  std::vector<Slot> slots;
  DataBuffers buffers;  // one for each slot, empty unless it is preset; and the tensor maps
  std::vector<uint64_t> numbers;  // the arguments as host code gave them

  std::map<std::string, int64_t> sizes;  // the integer arguments
  std::string text;                      // as --launch takes it
};

// `values` has every unknown that the launch and its arguments depend on.
Binding bind(const Runnable& kernel, const KernelPlan& plan, LaunchSite site, Terms& terms,
             const std::map<Term, uint64_t>& values, int64_t most_bytes);

// Makes an array a slot's contents. An Error completes "the file ...".
[[nodiscard]] std::optional<Error> load_array(const Array& array, DataBuffer& buffer);

// The first `bytes` of a buffer, in the type and the shape of `like` if there is one.
Array array_of(DataBuffer& buffer, int64_t bytes, const Array* like);

// Why a run stopped, and the setting that would let it go on, if any.
Error describe_stop(const Stop& stop, const KernelProgram& program, const WorkLimits& limits);

}  // namespace warpsight
