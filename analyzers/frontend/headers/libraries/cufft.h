// A stub for cuFFT: enough for the host code around launches to parse.
#pragma once
#define _CUFFT_H_
#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1

#include <cuComplex.h>

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef cufftComplex (*cufftCallbackLoadC)(void*, size_t, void*, void*);
typedef void (*cufftCallbackStoreC)(void*, size_t, cufftComplex, void*, void*);

// clang-format off
typedef enum cufftResult_t {
  CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR, CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA, CUFFT_INCOMPLETE_PARAMETER_LIST, CUFFT_INVALID_DEVICE, CUFFT_PARSE_ERROR,
  CUFFT_NO_WORKSPACE, CUFFT_NOT_IMPLEMENTED, CUFFT_LICENSE_ERROR, CUFFT_NOT_SUPPORTED,
  CUFFT_MISSING_DEPENDENCY, CUFFT_NVRTC_FAILURE, CUFFT_NVJITLINK_FAILURE, CUFFT_NVSHMEM_FAILURE
} cufftResult;
typedef enum cufftType_t {
  CUFFT_C2C = 0x29, CUFFT_R2C, CUFFT_C2R = 0x2c, CUFFT_Z2Z = 0x69, CUFFT_D2Z, CUFFT_Z2D = 0x6c
} cufftType;
enum cufftXtCallbackType { CUFFT_CB_LD_COMPLEX, CUFFT_CB_ST_COMPLEX = 4 };
enum cufftXtSubFormat { CUFFT_XT_FORMAT_INPUT, CUFFT_XT_FORMAT_OUTPUT, CUFFT_XT_FORMAT_INPLACE };
enum cufftXtCopyType {
  CUFFT_COPY_HOST_TO_DEVICE, CUFFT_COPY_DEVICE_TO_HOST, CUFFT_COPY_DEVICE_TO_DEVICE
};
// clang-format on

struct cudaXtDesc {
  int nGPUs, GPUs[64];
  void* data[64];
  size_t size[64];
};
struct cudaLibXtDesc {
  cudaXtDesc* descriptor;
};

extern "C" cufftResult cufftCreate(...), cufftDestroy(...), cufftExecC2C(...), cufftExecC2R(...),
    cufftExecD2Z(...), cufftExecR2C(...), cufftExecZ2D(...), cufftExecZ2Z(...), cufftGetSize(...),
    cufftMakePlan1d(...), cufftMakePlan2d(...), cufftMakePlan3d(...), cufftMakePlanMany(...),
    cufftPlan1d(...), cufftPlan2d(...), cufftPlan3d(...), cufftPlanMany(...),
    cufftSetAutoAllocation(...), cufftSetStream(...), cufftSetWorkArea(...), cufftXtExec(...),
    cufftXtExecDescriptorC2C(...), cufftXtFree(...), cufftXtMakePlanMany(...), cufftXtMalloc(...),
    cufftXtMemcpy(...), cufftXtSetCallback(...), cufftXtSetGPUs(...);
