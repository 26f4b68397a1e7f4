// Fetches the next tiles while it multiplies these. It has a deliberate mistake: a race.

#include <cuda_pipeline.h>

#include <cassert>

#define TILE 32
#define ROWS 4  // how many elements of the result each thread computes

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ __align__(16) float tile_a[2][TILE][TILE], tile_b[2][TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y * ROWS;
  const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  const auto fetch = [&](int stage, int start) {
    for (int i = 4 * (threadIdx.y * TILE + x); i < TILE * TILE; i += 4 * TILE * TILE / ROWS) {
      const int r = i / TILE, k = i % TILE;
      __pipeline_memcpy_async(&tile_a[stage][r][k], &a[(row - y + r) * n + start + k], 16);
      __pipeline_memcpy_async(&tile_b[stage][r][k], &b[(start + r) * n + col - x + k], 16);
    }
  };
  float sum[ROWS] = {};
  fetch(0, 0);
  __pipeline_commit();
  for (int start = 0, stage = 0; start < n; start += TILE, stage ^= 1) {
    if (start + TILE < n) fetch(stage ^ 1, start + TILE);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; ++k)
      for (int r = 0; r < ROWS; ++r) sum[r] += tile_a[stage][y + r][k] * tile_b[stage][k][x];
  }
  for (int r = 0; r < ROWS; ++r) c[(row + r) * n + col] = sum[r];
}

void launch(float* c, const float* a, const float* b, int n) {
  assert(n % TILE == 0 && n <= 16384);
  multiply<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE / ROWS)>>>(c, a, b, n);
}
