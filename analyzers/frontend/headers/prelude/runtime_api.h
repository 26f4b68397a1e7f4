// The runtime's calls. Those that size a launch or move memory have their documented parameters,
// which the host evaluator reads by position. The rest take anything: we do not check calls.
#pragma once

#define __WS_API __host__ __device__ cudaError_t

extern "C" {
// Clang turns <<<...>>> into calls of these: on the host, and within a kernel.
__host__ __device__ unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block = 1,
                                                         size_t shared = 0,
                                                         cudaStream_t stream = 0);
cudaError_t cudaConfigureCall(dim3 grid, dim3 block = 1, size_t shared = 0,
                              cudaStream_t stream = 0);
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block,
                                        unsigned shared, cudaStream_t stream);

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream);
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);

__host__ __device__ const char* cudaGetErrorString(cudaError_t error);
__host__ __device__ const char* cudaGetErrorName(cudaError_t error);
__WS_API cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize();
__WS_API cudaGetDevice(int* device), cudaGetDeviceCount(int* count);
__WS_API cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
__WS_API cudaDeviceGetLimit(size_t* value, cudaLimit limit);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device), cudaDeviceReset();

__WS_API cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
__WS_API cudaStreamDestroy(cudaStream_t stream);
__WS_API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
__WS_API cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__WS_API cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);
__WS_API cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaStreamCreate(cudaStream_t* stream), cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

__WS_API cudaMalloc(void** pointer, size_t bytes), cudaFree(void* pointer);
cudaError_t cudaMallocHost(void** pointer, size_t bytes), cudaFreeHost(void* pointer);
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags);
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal);
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream);
cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent);
cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height = 0, unsigned flags = 0);
cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags = 0);
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
__WS_API cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                         cudaStream_t stream = 0);
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream = 0);
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind);
__WS_API cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                           size_t width, size_t height, cudaMemcpyKind kind,
                           cudaStream_t stream = 0);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy);
__WS_API cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream = 0);
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind);
cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemset(void* to, int value, size_t bytes);
__WS_API cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream = 0);
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height);
__WS_API cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                           cudaStream_t stream = 0);
cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent);
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream = 0);

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);
cudaChannelFormatDesc cudaCreateChannelDescHalf(), cudaCreateChannelDescHalf2(),
    cudaCreateChannelDescHalf4();

cudaError_t cudaArrayGetInfo(...), cudaChooseDevice(...), cudaCreateSurfaceObject(...),
    cudaCreateTextureObject(...), cudaCtxResetPersistingL2Cache(...), cudaDestroySurfaceObject(...),
    cudaDestroyTextureObject(...), cudaDeviceCanAccessPeer(...), cudaDeviceDisablePeerAccess(...),
    cudaDeviceEnablePeerAccess(...), cudaDeviceGetByPCIBusId(...), cudaDeviceGetCacheConfig(...),
    cudaDeviceGetP2PAttribute(...), cudaDeviceGetPCIBusId(...), cudaDeviceGetSharedMemConfig(...),
    cudaDeviceGetStreamPriorityRange(...), cudaDeviceSetCacheConfig(...), cudaDeviceSetLimit(...),
    cudaDeviceSetSharedMemConfig(...), cudaDriverGetVersion(...), cudaEventQuery(...),
    cudaEventRecordWithFlags(...), cudaFreeMipmappedArray(...), cudaFuncGetAttributes(...),
    cudaFuncSetCacheConfig(...), cudaFuncSetSharedMemConfig(...), cudaGetChannelDesc(...),
    cudaGetDeviceFlags(...), cudaGetDriverEntryPoint(...), cudaGetDriverEntryPointByVersion(...),
    cudaGetFuncBySymbol(...), cudaGetMipmappedArrayLevel(...), cudaHostGetDevicePointer(...),
    cudaHostGetFlags(...), cudaHostRegister(...), cudaHostUnregister(...), cudaInitDevice(...),
    cudaIpcCloseMemHandle(...), cudaIpcGetEventHandle(...), cudaIpcGetMemHandle(...),
    cudaIpcOpenEventHandle(...), cudaIpcOpenMemHandle(...), cudaMallocMipmappedArray(...),
    cudaMemAdvise(...), cudaMemPrefetchAsync(...), cudaMemRangeGetAttribute(...),
    cudaMemcpy2DArrayToArray(...), cudaMemcpy2DFromArrayAsync(...), cudaMemcpy2DToArrayAsync(...),
    cudaMemcpyToArrayAsync(...), cudaOccupancyAvailableDynamicSMemPerBlock(...),
    cudaOccupancyMaxActiveClusters(...), cudaOccupancyMaxPotentialClusterSize(...),
    cudaPointerGetAttributes(...), cudaProfilerStart(...), cudaProfilerStop(...),
    cudaRuntimeGetVersion(...), cudaSetDeviceFlags(...), cudaStreamAddCallback(...),
    cudaStreamAttachMemAsync(...), cudaStreamCreateWithPriority(...), cudaStreamGetAttribute(...),
    cudaStreamGetFlags(...), cudaStreamGetPriority(...), cudaStreamQuery(...),
    cudaStreamSetAttribute(...);
}  // extern "C"

// The C++ forms. Each has a body, without which it could not be called with a local type.
#define __WS_TYPED(name, ...)     \
  template <class _Tp>            \
  cudaError_t name(__VA_ARGS__) { \
    return cudaSuccess;           \
  }
template <class _Tp>
__WS_API cudaMalloc(_Tp** pointer, size_t bytes) {
  return cudaMalloc((void**)pointer, bytes);
}
__WS_TYPED(cudaMallocHost, _Tp** pointer, size_t bytes, unsigned flags = 0)
__WS_TYPED(cudaHostAlloc, _Tp** pointer, size_t bytes, unsigned flags)
__WS_TYPED(cudaMallocManaged, _Tp** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal)
__WS_TYPED(cudaMallocPitch, _Tp** pointer, size_t* pitch, size_t width, size_t height)
__WS_TYPED(cudaMallocAsync, _Tp** pointer, size_t bytes, cudaStream_t stream)
__WS_TYPED(cudaMallocAsync, _Tp** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
__WS_TYPED(cudaMallocFromPoolAsync, _Tp** pointer, size_t bytes, cudaMemPool_t pool,
           cudaStream_t stream)
__WS_TYPED(cudaMemcpyToSymbol, const _Tp& symbol, const void* from, size_t bytes, size_t offset = 0,
           cudaMemcpyKind kind = cudaMemcpyHostToDevice)
__WS_TYPED(cudaMemcpyToSymbolAsync, const _Tp& symbol, const void* from, size_t bytes,
           size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
__WS_TYPED(cudaMemcpyFromSymbol, void* to, const _Tp& symbol, size_t bytes, size_t offset = 0,
           cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
__WS_TYPED(cudaMemcpyFromSymbolAsync, void* to, const _Tp& symbol, size_t bytes, size_t offset = 0,
           cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
__WS_TYPED(cudaGetSymbolAddress, void** pointer, const _Tp& symbol)
__WS_TYPED(cudaGetSymbolSize, size_t* bytes, const _Tp& symbol)
__WS_TYPED(cudaFuncSetAttribute, _Tp* kernel, cudaFuncAttribute attribute, int value)
__WS_TYPED(cudaLaunchKernel, _Tp* kernel, dim3 grid, dim3 block, void** arguments,
           size_t shared = 0, cudaStream_t stream = 0)
__WS_TYPED(cudaLaunchCooperativeKernel, _Tp* kernel, dim3 grid, dim3 block, void** arguments,
           size_t shared = 0, cudaStream_t stream = 0)
__WS_TYPED(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, _Tp kernel, int block_size,
           size_t shared)
__WS_TYPED(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, _Tp kernel,
           int block_size, size_t shared, unsigned flags)
__WS_TYPED(cudaOccupancyMaxPotentialBlockSize, int* grid_size, int* block_size, _Tp kernel,
           size_t shared = 0, int block_size_limit = 0)
__WS_TYPED(cudaOccupancyMaxPotentialBlockSizeWithFlags, int* grid_size, int* block_size, _Tp kernel,
           size_t shared = 0, int block_size_limit = 0, unsigned flags = 0)
__WS_TYPED(cudaOccupancyMaxPotentialBlockSizeVariableSMem, int* grid_size, int* block_size,
           _Tp kernel, __warpsight::__anything shared_of_block_size, int block_size_limit = 0)

template <class... _Parameters, class... _Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(_Parameters...),
                               _Args&&... arguments) {
  return cudaSuccess;
}

template <class _Tp>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  return {};
}
