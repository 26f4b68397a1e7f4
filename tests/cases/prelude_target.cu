// arch: sm_90a
// The prelude is precompiled for another target, and must leave none of that target's macros.
#if __CUDA_ARCH__ != 900 || !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error the wrong target
#endif

__global__ void fill(float* out) {
#if __CUDA_ARCH__ == 900 && defined(__CUDA_ARCH_FEAT_SM90_ALL)
  out[32 * (blockIdx.x * 256 + threadIdx.x)] = 1;  // expect: uncoalesced-access
#endif
}

void run(float* out) { fill<<<4096, 256>>>(out); }
