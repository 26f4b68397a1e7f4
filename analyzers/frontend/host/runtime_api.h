// The functions of CUDA's runtime and driver whose effects host code is followed through. Any
// other is a call that we cannot see into.
#pragma once

#include <string_view>

#include "analyzers/model/launch.h"

namespace warpsight {

enum class RuntimeRole : uint8_t {
  Allocate,
  Free,
  Copy,
  Set,
  Pin,  // page-locks host memory
  Launch,
  KernelHandle,     // gives another name for a kernel
  OptIn,            // sets an attribute of the kernel that it is given
  UnreadableOptIn,  // the same, with its arguments in an order that is not read
  DeviceProperties,
  DeviceAttribute,
  SetDevice,
  FreeAll,
};

// Where a call has its arguments.
enum class RuntimeForm : uint8_t {
  Plain,
  Rows,  // with a pitch, a width and a height
  Peer,  // with a device after each pointer
  ToSymbol,
  FromSymbol,
  Opaque,  // arrays, volumes and batches, whose bytes are not followed
  Cooperative,
  Configured,       // a cudaLaunchConfig_t, the kernel, and an array of arguments
  ConfiguredTyped,  // the same, with the arguments written out
};

struct RuntimeFunction {
  std::string_view name;
  RuntimeRole role;
  unsigned least_arguments = 0;
  RuntimeForm form = RuntimeForm::Plain;
  Residence residence = Residence::Device;  // of what it allocates

  bool is_async() const { return name.ends_with("Async"); }
};

const RuntimeFunction* find_runtime_function(std::string_view name);  // null if it is none

}  // namespace warpsight
