// The flags that choose the language and the target. The prelude is precompiled under these too.
#pragma once

#include <string>
#include <vector>

#include "analyzers/compile/machine.h"

namespace warpsight {

// Without `sm`, it is the host's pass.
inline std::vector<std::string> language_flags(bool cxx20, int sm, bool specific) {
  const std::string device = "nvptx64-nvidia-cuda";
  const std::string host = kProcessor + "-unknown-linux-gnu";
  std::vector<std::string> flags{"-triple", sm == 0 ? host : device, "-aux-triple",
                                 sm == 0 ? device : host};
  if (sm != 0) {
    flags.insert(flags.end(), {"-fcuda-is-device", "-target-cpu",
                               "sm_" + std::to_string(sm) + (specific ? "a" : ""),
                               "-target-feature", sm == 88 || sm == 110 ? "+ptx90" : "+ptx88"});
  }
  flags.insert(flags.end(),
               {cxx20 ? "-std=gnu++20" : "-std=gnu++17", "-target-sdk-version=12.9",
                "-fgnuc-version=4.2.1", "-fcxx-exceptions", "-fexceptions", "-fdeclspec",
                "-fcuda-allow-variadic-functions", "-fgpu-rdc", "-nostdsysteminc", "-nobuiltininc",
                "-ferror-limit", "0", "-Wno-everything", "-fno-spell-checking",
                // As for -O3, since lower levels mark loops as not to be unrolled.
                "-O3", "-ffp-contract=fast", "-debug-info-kind=line-tables-only",
                "-fdebug-compilation-dir=/", "-D_GNU_SOURCE", "-D__CUDACC__", "-D__NVCC__",
                "-U_FORTIFY_SOURCE", "-D__NO_INLINE__"});
  return flags;
}

}  // namespace warpsight
