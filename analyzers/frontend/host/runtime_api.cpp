#include "analyzers/frontend/host/runtime_api.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace warpsight {
namespace {

using enum RuntimeRole;
using enum RuntimeForm;

// clang-format off
constexpr RuntimeFunction kFunctions[] = {
    {"cudaMalloc", Allocate, 2},
    {"cudaMallocAsync", Allocate, 2},
    {"cudaMallocFromPoolAsync", Allocate, 2},
    {"cudaMallocPitch", Allocate, 4, Rows},
    {"cudaMallocManaged", Allocate, 2, Plain, Residence::Managed},
    {"cudaMallocHost", Allocate, 2, Plain, Residence::Pinned},
    {"cudaHostAlloc", Allocate, 2, Plain, Residence::Pinned},
    {"cudaMalloc3D", Allocate, 2, Opaque},
    {"cudaMalloc3DArray", Allocate, 2, Opaque},
    {"cudaMallocArray", Allocate, 2, Opaque},
    {"cudaMallocMipmappedArray", Allocate, 2, Opaque},

    {"cudaFree", Free, 1},
    {"cudaFreeAsync", Free, 1},
    {"cudaFreeHost", Free, 1},
    {"cudaFreeArray", Free, 1},
    {"cudaFreeMipmappedArray", Free, 1},
    {"cudaDeviceReset", FreeAll},
    {"cudaThreadExit", FreeAll},

    {"cudaMemcpy", RuntimeRole::Copy, 3},
    {"cudaMemcpyAsync", RuntimeRole::Copy, 3},
    {"cudaMemcpy2D", RuntimeRole::Copy, 6, Rows},
    {"cudaMemcpy2DAsync", RuntimeRole::Copy, 6, Rows},
    {"cudaMemcpyPeer", RuntimeRole::Copy, 5, Peer},
    {"cudaMemcpyPeerAsync", RuntimeRole::Copy, 5, Peer},
    {"cudaMemcpyToSymbol", RuntimeRole::Copy, 3, ToSymbol},
    {"cudaMemcpyToSymbolAsync", RuntimeRole::Copy, 3, ToSymbol},
    {"cudaMemcpyFromSymbol", RuntimeRole::Copy, 3, FromSymbol},
    {"cudaMemcpyFromSymbolAsync", RuntimeRole::Copy, 3, FromSymbol},
    {"cudaMemcpyToArray", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpyToArrayAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpyFromArray", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpyFromArrayAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpyArrayToArray", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy2DToArray", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy2DToArrayAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy2DFromArray", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy2DFromArrayAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy2DArrayToArray", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy3D", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy3DAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy3DPeer", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy3DPeerAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpyBatchAsync", RuntimeRole::Copy, 1, Opaque},
    {"cudaMemcpy3DBatchAsync", RuntimeRole::Copy, 1, Opaque},

    {"cudaMemset", Set, 3},
    {"cudaMemsetAsync", Set, 3},
    {"cudaMemset2D", Set, 5, Rows},
    {"cudaMemset2DAsync", Set, 5, Rows},
    {"cudaMemset3D", Set, 3, Opaque},
    {"cudaMemset3DAsync", Set, 3, Opaque},

    {"cudaHostRegister", Pin, 1},
    {"cuMemHostRegister", Pin, 1},

    {"cudaLaunchKernel", RuntimeRole::Launch, 4},
    {"cudaLaunchCooperativeKernel", RuntimeRole::Launch, 4, Cooperative},
    {"cudaLaunchKernelExC", RuntimeRole::Launch, 2, Configured},
    {"cudaLaunchKernelEx", RuntimeRole::Launch, 2, ConfiguredTyped},
    {"cudaGetFuncBySymbol", KernelHandle, 2},
    {"cudaGetKernel", KernelHandle, 2},
    {"cudaFuncSetAttribute", OptIn, 3},
    {"cuFuncSetAttribute", OptIn, 3},
    {"cudaKernelSetAttributeForDevice", OptIn, 3},
    {"cuKernelSetAttribute", UnreadableOptIn},

    {"cudaGetDeviceProperties", DeviceProperties, 2},
    {"cudaDeviceGetAttribute", DeviceAttribute, 3},
    {"cudaSetDevice", SetDevice},
};
// clang-format on

}  // namespace

const RuntimeFunction* find_runtime_function(std::string_view name) {
  if (!name.starts_with("cu")) return nullptr;
  // With per-thread default streams, the toolkit's macros add these.
  llvm::StringRef plain = name;
  plain.consume_back("_ptsz");
  plain.consume_back("_ptds");
  const auto found = std::ranges::find(kFunctions, std::string_view(plain), &RuntimeFunction::name);
  return found == std::end(kFunctions) ? nullptr : found;
}

}  // namespace warpsight
