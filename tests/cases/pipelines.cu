// arch: sm_90a
// Tensor maps, clusters and the library's barriers, from C++ down.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda.h>

#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
namespace cde = cuda::device::experimental;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void fetch(float* tile, const CUtensorMap* map, Barrier& full, int bytes) {
  if (threadIdx.x == 0) init(&full, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) {
    cde::cp_async_bulk_tensor_2d_global_to_shared(tile, map, 0, 0, full);
    cuda::device::barrier_expect_tx(full, bytes);
  }
}

__global__ void right_bytes(const __grid_constant__ CUtensorMap map, float* out) {
  __shared__ alignas(128) float tile[256];
  __shared__ Barrier full;
  fetch(tile, &map, full, sizeof tile);
  full.arrive_and_wait();
  out[threadIdx.x] = tile[255 - threadIdx.x];
}

__global__ void wrong_bytes(const CUtensorMap* map, float* out) {
  __shared__ alignas(128) float tile[256];
  __shared__ Barrier full;
  fetch(tile, map, full, 2 * sizeof tile);
  full.arrive_and_wait();  // expect: deadlock
  out[threadIdx.x] = tile[255 - threadIdx.x];
}

__global__ void never_waits(const __grid_constant__ CUtensorMap map, float* out) {
  __shared__ alignas(128) float tile[256];
  __shared__ Barrier full;
  fetch(tile, &map, full, sizeof tile);
  __syncthreads();
  out[threadIdx.x] = tile[255 - threadIdx.x];  // expect: shared-race
}

CUtensorMap map_of(float* data) {
  CUtensorMap map;
  const cuuint64_t sizes[] = {1024, 1024}, strides[] = {4096};
  const cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, data, sizes, strides, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

// More stages than a sampled loop's period, and more turns than are run.
template <int kPending>
__global__ void stages(const float* in, float* out) {
  constexpr int kStages = 6;
  __shared__ float ring[kStages][128];
  float sum = 0;
  int write = 0, read = 0;
  for (int turn = 0; turn < 4000; ++turn) {
    __pipeline_memcpy_async(&ring[write][threadIdx.x], &in[turn * 128 + threadIdx.x], 4);
    __pipeline_commit();
    write = write == kStages - 1 ? 0 : write + 1;
    if (turn < 4) continue;
    __pipeline_wait_prior(kPending);
    __syncthreads();
    if (kPending == 4) sum += ring[read][127 - threadIdx.x];
    if (kPending == 5) sum += ring[read][127 - threadIdx.x];  // expect: shared-race
    read = read == kStages - 1 ? 0 : read + 1;
  }
  out[threadIdx.x] = sum;
}

__global__ void group_copy(const float* in, float* out) {
  __shared__ float tile[256];
  cg::memcpy_async(cg::this_thread_block(), tile, in, sizeof tile);
  cg::wait(cg::this_thread_block());
  out[threadIdx.x] = tile[255 - threadIdx.x];
}

template <bool kStays>
__global__ void __cluster_dims__(2) neighbours(float* out) {
  __shared__ float own[64];
  const cg::cluster_group cluster = cg::this_cluster();
  own[threadIdx.x] = threadIdx.x;
  cluster.sync();
  const float* other = cluster.map_shared_rank(own, cluster.block_rank() ^ 1);
  if (kStays) out[blockIdx.x * 64 + threadIdx.x] = other[threadIdx.x];
  if (!kStays) out[blockIdx.x * 64 + threadIdx.x] = other[threadIdx.x];  // expect: shared-race
  if (kStays) cluster.sync();
}

// One lane feeds the rest of its own warp, so they cannot wait for it to leave its branch.
__global__ void one_warp_two_roles(float* out) {
  __shared__ float value;
  __shared__ Barrier turns;
  if (threadIdx.x == 0) init(&turns, 32);
  __syncwarp();
  float sum = 0;
  if (threadIdx.x == 0) {
    for (int turn = 0; turn < 100; ++turn) {
      value = turn;
      turns.arrive_and_wait();
      turns.arrive_and_wait();
    }
  } else {
    for (int turn = 0; turn < 100; ++turn) {
      turns.arrive_and_wait();
      sum += value;
      turns.arrive_and_wait();
    }
  }
  out[threadIdx.x] = __shfl_xor_sync(~0u, sum, 1);
}

void run(float* in, float* out) {
  const CUtensorMap map = map_of(in);
  CUtensorMap* on_device;
  cudaMalloc(&on_device, sizeof map);
  cudaMemcpy(on_device, &map, sizeof map, cudaMemcpyHostToDevice);
  right_bytes<<<1, 256>>>(map, out);
  wrong_bytes<<<1, 256>>>(on_device, out);
  never_waits<<<1, 256>>>(map, out);
  stages<4><<<1, 128>>>(in, out);
  stages<5><<<1, 128>>>(in, out);
  group_copy<<<1, 256>>>(in, out);
  neighbours<true><<<256, 64>>>(out);
  neighbours<false><<<256, 64>>>(out);
  one_warp_two_roles<<<1, 32>>>(out);
  cudaFree(on_device);
}
