// Races, barriers and masks: each fault beside the sound code that looks most like it.
__global__ void tree(float* data) {
  __shared__ float sums[256];
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) *data = sums[0];
}

__global__ void tree_without_barrier(float* data) {
  __shared__ float sums[256];
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) {
      const float other = sums[threadIdx.x + half];
      sums[threadIdx.x] += other;  // expect: shared-race
    }
  }
}

// A long loop is sampled, and skipping an odd number of turns must not confuse the buffers.
__global__ void double_buffered(float* data, int turns) {
  __shared__ float buffers[2][256];
  float sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    buffers[turn & 1][threadIdx.x] = data[turn * 256 + threadIdx.x];
    __syncthreads();
    sum += buffers[turn & 1][255 - threadIdx.x];
  }
  data[(turns + blockIdx.x) * 256 + threadIdx.x] = sum;
}

__global__ void one_value(float* data) {
  __shared__ float scale;
  __shared__ float rows[8];
  scale = data[0];
  rows[threadIdx.x / 32] = data[threadIdx.x / 32];
  __syncthreads();
  data[threadIdx.x] = scale * rows[1];
}

__global__ void many_values(float* data) {
  __shared__ float last;
  last = data[threadIdx.x];  // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = last;
}

__global__ void tail_returns(float* data, int n) {
  __shared__ float own[256];
  if (threadIdx.x >= n) return;
  own[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = own[n - 1 - threadIdx.x];
}

__global__ void two_barriers(float* data) {
  if (threadIdx.x < 128) {
    data[threadIdx.x] = 1;
    __syncthreads();  // expect: divergent-barrier
  } else {
    __syncthreads();
    data[threadIdx.x] = 2;
  }
}

__global__ void uneven_turns(float* data) {
  float sum = 0;
  for (int i = threadIdx.x; i < 300; i += 256) {
    sum += data[i];
    __syncthreads();  // expect: divergent-barrier
  }
  data[threadIdx.x] = sum;
}

__global__ void half_a_warp(float* data) {
  float v = data[threadIdx.x];
  if (threadIdx.x % 32 < 16) v += __shfl_down_sync(~0u, v, 8);  // expect: warp-mask
  data[threadIdx.x] = v;
}

__global__ void voted_mask(float* data) {
  float v = data[threadIdx.x];
  const unsigned mask = __ballot_sync(~0u, threadIdx.x % 32 < 16);
  if (threadIdx.x % 32 < 16) v += __shfl_down_sync(mask, v, 8);
  data[threadIdx.x] = v;
}

__global__ void handed_over(float* data) {
  __shared__ volatile int ready;
  __shared__ volatile float message;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 255) {
    message = *data;
    __threadfence_block();
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) {
    }
    *data = message;
  }
}

void run(float* data) {
  tree<<<1, 256>>>(data);
  tree_without_barrier<<<1, 256>>>(data);
  double_buffered<<<1, 256>>>(data, 1001);
  double_buffered<<<2, 256>>>(data, 1002);
  one_value<<<1, 256>>>(data);
  many_values<<<1, 256>>>(data);
  tail_returns<<<1, 256>>>(data, 200);
  two_barriers<<<1, 256>>>(data);
  uneven_turns<<<1, 256>>>(data);
  half_a_warp<<<1, 256>>>(data);
  voted_mask<<<1, 256>>>(data);
  handed_over<<<1, 256>>>(data);
}

// `width` bounds the loop only through a sum with the block's start, and is large all the same.
__global__ void tiles_of_a_row(float* data, int width) {
  __shared__ float tile[256];
  float sum = 0;
  for (int at = blockIdx.x * width; at < blockIdx.x * width + width; at += 256) {
    tile[threadIdx.x] = data[at + threadIdx.x];  // expect: shared-race
    __syncthreads();
    sum += tile[255 - threadIdx.x];
  }
  data[blockIdx.x * width + threadIdx.x] = sum;
}

void run_tiles(float* data, int width) { tiles_of_a_row<<<8, 256>>>(data, width); }
