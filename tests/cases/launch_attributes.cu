// arch: sm_90
// Attributes that decide a launch, and launches and addresses that only look right.
__device__ float table[256];

__global__ void child(int* flags) { flags[threadIdx.x] = 1; }
__global__ void parent(int* flags) {
  if (threadIdx.x == 0) child<<<1, 2048>>>(flags);  // expect: invalid-launch
}

__global__ void fill(float* data) { data[threadIdx.x] = 1; }
__global__ void __block_size__((128, 1, 1)) sized(float* data) { data[blockIdx.x * 128 + threadIdx.x] = 1; }
__global__ void __cluster_dims__(2, 1, 1) paired(float* data) { data[blockIdx.x * 128 + threadIdx.x] = 1; }

__global__ void counted_by_a_byte(float* out, const float* in, const unsigned char* counts) {
  float kept[32] = {};
  const int t = blockIdx.x * 128 + threadIdx.x;
  const int count = counts[t];
  for (int i = 0; i < count; ++i) kept[i] = in[i * 4096 + t];  // expect: local-memory
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum = sum * 0.5f + kept[i];
  out[t] = sum;
}

void run(int* flags, float* host, float* data, const unsigned char* counts) {
  parent<<<1, 32>>>(flags);
  cudaMemcpy(table, host, sizeof table, cudaMemcpyHostToDevice);  // expect: invalid-copy
  fill<<<1, 256>>>(table);                                        // expect: host-pointer
  sized<<<64>>>(data);                                            // launch: 64 128
  paired<<<64, 128>>>(data);
  paired<<<63, 128>>>(data);  // expect: invalid-launch
  counted_by_a_byte<<<32, 128>>>(data, host, counts);
}
