// Ways in which work can go unseen. Each must leave a gap, or be seen after all.
__device__ void elsewhere(float* data);

__global__ void calls_out(float* data) {  // status: partial
  elsewhere(data);                        // gap: unseen_call
}

__global__ void calls_through_pointer(float* data, void (*step)(float*)) {  // status: partial
  step(data);                                                               // gap: unseen_call
}

__global__ void strange_ptx(float* data) {                     // status: partial
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(data));  // gap: unknown_ptx
}

__global__ void switched_off(float* data) {
#ifdef FAST_PATH  // gap: inactive_code
  data[threadIdx.x * 64] = 1;
#endif
}

#if 0
__global__ void never_compiled(float* data) { data[0] = 1; }  // status: skipped // gap: inactive_kernel
#endif

__global__ void scatters_in_shared(float* data, const int* slot) {
  __shared__ float bins[256];
  bins[slot[threadIdx.x]] = data[threadIdx.x];  // gap: race_check // gap: data_dependent
  __syncthreads();
  data[threadIdx.x] = bins[threadIdx.x];
}

__global__ void one_odd_block(float* data) {
  __shared__ float row[64];
  row[threadIdx.x] = 0;
  if (blockIdx.x == 31337) row[threadIdx.x + 64] = 1;  // expect: out-of-bounds
  __syncthreads();
  data[blockIdx.x * 64 + threadIdx.x] = row[threadIdx.x];
}

__global__ void one_block_skips_the_barrier(float* data) {
  __shared__ float row[64];
  row[threadIdx.x] = threadIdx.x;  // expect: shared-race
  if (blockIdx.x % 997 != 41) __syncthreads();
  data[blockIdx.x * 64 + threadIdx.x] = row[63 - threadIdx.x];
}

__global__ void one_turn_skips_the_barrier(float* data) {
  __shared__ float row[64];
  float sum = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    row[threadIdx.x] = turn;
    __syncthreads();
    sum += row[63 - threadIdx.x];
    if (turn != 2777) __syncthreads();  // gap: unreached_code
  }
  data[threadIdx.x] = sum;
}

__global__ void data_skips_the_barrier(float* data, const int* wanted) {
  __shared__ float row[64];
  row[threadIdx.x] = threadIdx.x;
  if (*wanted) __syncthreads();  // gap: race_check
  data[threadIdx.x] = row[63 - threadIdx.x];
}

__global__ void far_blocks_meet(float* data) {
  data[(blockIdx.x * 64 + threadIdx.x) % (777 * 64)] += 1;  // expect: global-race
}

__global__ void three_of_four(float* out, const float4* in) {
  const float4* mine = in + (blockIdx.x * 256 + threadIdx.x) * 16;
  out[blockIdx.x * 256 + threadIdx.x] = mine->x + mine->y + mine->z;  // expect: uncoalesced-access
}

__global__ void touch(float* data) { data[threadIdx.x] = 0; }

void run(float* data, const int* slot, const float4* wide, void (*step)(float*)) {
  calls_out<<<1, 64>>>(data);
  calls_through_pointer<<<1, 64>>>(data, step);
  strange_ptx<<<1, 64>>>(data);
  switched_off<<<1, 64>>>(data);
  scatters_in_shared<<<1, 256>>>(data, slot);
  one_odd_block<<<100000, 64>>>(data);
  one_block_skips_the_barrier<<<100000, 64>>>(data);
  one_turn_skips_the_barrier<<<1, 64>>>(data);
  data_skips_the_barrier<<<1, 64>>>(data, slot);
  far_blocks_meet<<<4096, 64>>>(data);
  three_of_four<<<4096, 256>>>(data, wide);
  for (int turn = 0; turn <= 1000; ++turn)
    touch<<<1, turn < 1000 ? 64 : 2048>>>(data);  // expect: invalid-launch
}
