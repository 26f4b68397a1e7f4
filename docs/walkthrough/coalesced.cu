// As naive.cu, but neighbouring threads take neighbouring columns.

#include <cassert>

#define TILE 32

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  const int row = blockIdx.y * TILE + threadIdx.y;
  const int col = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

void launch(float* c, const float* a, const float* b, int n) {
  assert(n % TILE == 0 && n <= 16384);
  multiply<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(c, a, b, n);
}
