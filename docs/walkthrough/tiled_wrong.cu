// As tiled.cu, with a deliberate mistake: it reads the wrong tile of `b`.

#include <cassert>

#define TILE 32
#define ROWS 1  // how many elements of the result each thread computes

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y * ROWS;
  const int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float sum[ROWS] = {};
  for (int start = 0; start < n; start += TILE) {
    for (int r = 0; r < ROWS; ++r) {
      tile_a[y + r][x] = a[(row + r) * n + start + x];
      tile_b[y + r][x] = b[(row + r) * n + col];
    }
    __syncthreads();
    for (int k = 0; k < TILE; ++k)
      for (int r = 0; r < ROWS; ++r) sum[r] += tile_a[y + r][k] * tile_b[k][x];
    __syncthreads();
  }
  for (int r = 0; r < ROWS; ++r) c[(row + r) * n + col] = sum[r];
}

void launch(float* c, const float* a, const float* b, int n) {
  assert(n % TILE == 0 && n <= 16384);
  multiply<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE / ROWS)>>>(c, a, b, n);
}
