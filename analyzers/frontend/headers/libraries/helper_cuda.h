// A stub for the helpers of NVIDIA's samples, old and new, which projects include from wherever
// those are installed. A project's own copy comes first.
#pragma once

#define checkCudaErrors(...) (void)(__VA_ARGS__)
#define getLastCudaError(message) (void)cudaGetLastError()
#define CUDA_SAFE_CALL checkCudaErrors
#define CUDA_SAFE_CALL_NO_SYNC checkCudaErrors
#define CUT_SAFE_CALL checkCudaErrors
#define cutilSafeCall checkCudaErrors
#define cutilCheckError checkCudaErrors
#define CUT_CHECK_ERROR getLastCudaError
#define cutilCheckMsg getLastCudaError
#define CUT_DEVICE_INIT(...)
#define CUT_EXIT(...)
#define EXIT_WAIVED 2
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

class StopWatchInterface;
int findCudaDevice(...), gpuDeviceInit(...), gpuGetMaxGflopsDeviceId(),
    _ConvertSMVer2Cores(int, int), getCmdLineArgumentInt(...);
bool checkCmdLineFlag(...), getCmdLineArgumentString(...), sdkCreateTimer(...), sdkDeleteTimer(...),
    sdkResetTimer(...), sdkStartTimer(...), sdkStopTimer(...), cutCreateTimer(...),
    cutDeleteTimer(...), cutResetTimer(...), cutStartTimer(...), cutStopTimer(...);
float getCmdLineArgumentFloat(...), sdkGetTimerValue(...), sdkGetAverageTimerValue(...),
    cutGetTimerValue(...);
