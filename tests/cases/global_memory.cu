// Races between blocks, and buffers that nothing has written.
#include <cooperative_groups.h>

__global__ void shift_in_place(float* data) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  const float next = data[i + 256];
  data[i] = next;  // expect: global-race
}

__global__ void same_answer(float* out, const float* in) { out[0] = 2 * in[0]; }

__global__ void warp_total(float* out, const float* in) {
  float sum = in[blockIdx.x * 32 + threadIdx.x];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  out[blockIdx.x] = sum;
}

__global__ void counts(int* total) { atomicAdd(total + threadIdx.x, 1); }

__global__ void counts_in_block(int* total) {
  atomicAdd_block(total + threadIdx.x, 1);  // expect: global-race
}

__global__ void clears_too_late(int* total) {
  if (blockIdx.x == 0) total[threadIdx.x] = 0;
  atomicAdd(total + threadIdx.x, 1);  // expect: global-race
}

template <bool kFenced>
__global__ void last_block_sums(float* parts, unsigned* tickets, float* out) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    if (kFenced) parts[blockIdx.x] = blockIdx.x;
    if (!kFenced) parts[blockIdx.x] = blockIdx.x;  // expect: global-race
    if (kFenced) __threadfence();
    last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x == 1) out[0] = parts[gridDim.x - 1];
}

__global__ void two_steps(float* data, float* out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  data[i] = i;
  cooperative_groups::this_grid().sync();
  out[i] = data[(i + 256) % 1024];
}

// With made-up sizes its rows overlap, which says nothing of the real ones.
__global__ void rows(float* out, int columns, int pitch) {
  for (int column = threadIdx.x; column < columns; column += 256) out[blockIdx.x * pitch + column] = column;
}

__global__ void accumulates(float* sums) {
  sums[threadIdx.x] += 1;  // expect: uninitialized-read
}
__global__ void accumulates_after_clearing(float* sums) { sums[threadIdx.x] += 1; }
__global__ void accumulates_after_a_kernel(float* sums) { sums[threadIdx.x] += 1; }
__global__ void accumulates_after_a_call(float* sums) { sums[threadIdx.x] += 1; }

__global__ void writes_first(float* out, float keep) {
  out[threadIdx.x] = keep == 0 ? 1 : keep * out[threadIdx.x];
  __syncthreads();
  out[256 + threadIdx.x] = out[255 - threadIdx.x];
}

void fill_elsewhere();

void run(float* a, float* b, int* total, unsigned* tickets, int columns, int pitch) {
  shift_in_place<<<1024, 256>>>(a);
  same_answer<<<1024, 256>>>(a, b);
  warp_total<<<1024, 32>>>(a, b);
  counts<<<1024, 256>>>(total);
  counts_in_block<<<1024, 256>>>(total);
  clears_too_late<<<1024, 256>>>(total);
  last_block_sums<true><<<2, 64>>>(a, tickets, b);
  last_block_sums<false><<<2, 64>>>(a, tickets, b);
  void* arguments[] = {&a, &b};
  cudaLaunchCooperativeKernel((void*)two_steps, 4, 256, arguments);
  rows<<<1024, 256>>>(a, columns, pitch);
}

void allocate() {
  float *raw, *cleared, *filled, *lent;
  cudaMalloc(&raw, 1024);
  cudaMalloc(&cleared, 1024);
  cudaMalloc(&filled, 2048);
  cudaMalloc(&lent, 1024);
  cudaMemset(cleared, 0, 1024);
  accumulates<<<1, 256>>>(raw);
  accumulates_after_clearing<<<1, 256>>>(cleared);
  writes_first<<<1, 256>>>(filled, 0);
  accumulates_after_a_kernel<<<1, 256>>>(filled);
  fill_elsewhere();
  accumulates_after_a_call<<<1, 256>>>(lent);
  cudaFree(raw), cudaFree(cleared), cudaFree(filled), cudaFree(lent);
}
