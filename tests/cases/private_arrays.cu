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

#define SQUARES \
  {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 3, 24, 47, 72, 2, 31, 62, 95, 33, 70, 12, 53, 96, 44, \
      91, 43, 94, 50, 8, 65, 27, 88, 54, 22, 89, 61, 35, 11, 86, 66, 48, 32, 18, 6, 93, 85, 79, \
      75, 73, 73, 75, 79, 85, 93, 6, 18, 32, 48, 66, 86, 11, 35, 61, 89, 22, 54, 88, 27, 65, 8, \
      50, 94}

__global__ void private_table(int* data) {
  const int squares[72] = SQUARES;
  data[threadIdx.x] = squares[data[threadIdx.x]];  // expect: local-memory
}

__global__ void common_table(int* data) {
  static const int squares[72] = SQUARES;
  data[threadIdx.x] = squares[data[threadIdx.x]];
}

void look_up(int* data) {
  private_table<<<1, 256>>>(data);
  common_table<<<1, 256>>>(data);
}
