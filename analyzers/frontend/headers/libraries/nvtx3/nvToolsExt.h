// A stub for NVTX.
#pragma once
#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)

typedef unsigned long long nvtxRangeId_t;
typedef struct nvtxDomainRegistration* nvtxDomainHandle_t;
enum { NVTX_COLOR_ARGB = 1, NVTX_MESSAGE_TYPE_ASCII = 1 };

struct nvtxEventAttributes_t {
  unsigned short version, size;
  unsigned category, color;
  int colorType, messageType;
  union {
    const char* ascii;
  } message;
};

extern "C" {
int nvtxRangePush(...), nvtxRangePushA(...), nvtxRangePushEx(...), nvtxRangePop(),
    nvtxDomainRangePushEx(...), nvtxDomainRangePop(...);
nvtxRangeId_t nvtxRangeStart(...), nvtxRangeStartA(...), nvtxRangeStartEx(...);
nvtxDomainHandle_t nvtxDomainCreateA(...);
void nvtxRangeEnd(...), nvtxMark(...), nvtxMarkA(...), nvtxMarkEx(...), nvtxDomainDestroy(...),
    nvtxNameOsThreadA(...), nvtxNameCudaDeviceA(...), nvtxNameCudaEventA(...),
    nvtxNameCudaStreamA(...);
}

namespace nvtx3 {
struct scoped_range {
  scoped_range(...);
};
}  // namespace nvtx3
#define NVTX3_FUNC_RANGE()
