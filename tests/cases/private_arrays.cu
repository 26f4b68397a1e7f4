// Whether a private array stays in local memory. Each verdict is that of `ptxas -v` for sm_80.

// The second loop's body runs once, though its `break` hides that from a plain count of trips.
__global__ void scale_first_row(float* data, const float* in, const float* scale, int steps) {
  float sums[1][16] = {};
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < 16; ++i) sums[0][i] += in[(step * 16 + i) * 32 + threadIdx.x];
  }
#pragma unroll
  for (int first = 0; first < 1; first += 4) {
    const int row = first + threadIdx.y;
    if (row >= 1) break;
    for (int i = 0; i < 16; ++i) sums[row][i] *= *scale;
  }
  for (int i = 0; i < 16; ++i) {
    data[((blockIdx.x * 4 + threadIdx.y) * 16 + i) * 32 + threadIdx.x] = sums[0][i];
  }
}

__global__ void count_by_step(float* data, const float* in, int steps) {
  float sums[16] = {};
  for (int step = 0; step < steps; ++step) {
    sums[(step + threadIdx.x) % 16] += in[step * 128 + threadIdx.x];  // expect: local-memory
  }
  for (int i = 0; i < 16; ++i) data[(blockIdx.x * 16 + i) * 128 + threadIdx.x] = sums[i];
}

void run(float* data, const float* in, const float* scale) {
  scale_first_row<<<1024, dim3(32, 4)>>>(data, in, scale, 8);
  count_by_step<<<1024, 128>>>(data, in, 64);
}
