// Cooperative groups, with their reductions, scans and copies.
#pragma once
#define _COOPERATIVE_GROUPS_H_

#include "../common/functors.h"
#include "../common/shuffle.h"
#include "cuda_pipeline.h"

namespace cooperative_groups {

// Every kind of group converts to this, so it holds all that tells them apart. Once inlined, the
// members are constants or plain arithmetic.
class thread_group {
 public:
  enum __extent { __warp, __block, __grid, __several_warps, __several_blocks };

  __WS_DEVICE thread_group(__extent extent, unsigned long long rank, unsigned long long size,
                           unsigned mask = ~0u)
      : __kind(extent), __mask(mask), __rank(rank), __size(size) {}

  __WS_DEVICE unsigned long long thread_rank() const { return __rank; }
  __WS_DEVICE unsigned long long num_threads() const { return __size; }
  __WS_DEVICE unsigned long long size() const { return __size; }
  __WS_DEVICE void sync() const {
    if (__kind == __warp) __syncwarp(__mask);
    if (__kind == __block || __kind == __grid) __syncthreads();
    if (__kind == __grid) __warpsight_grid_barrier();
    if (__kind == __several_warps) __warpsight_unmodelled_sync();
    if (__kind == __several_blocks) barrier_wait(barrier_arrive());
  }

  // Only a cluster's barrier is really in two parts.
  struct arrival_token {};
  __WS_DEVICE arrival_token barrier_arrive() const {
    if (__kind == __several_blocks) __cluster_barrier_arrive();
    return {};
  }
  __WS_DEVICE void barrier_wait(arrival_token = {}) const {
    if (__kind == __several_blocks) __cluster_barrier_wait();
    if (__kind == __block || __kind == __grid) __syncthreads();
    if (__kind == __grid) __warpsight_grid_barrier();
  }

  __extent __kind;
  unsigned __mask;
  unsigned long long __rank, __size;
};

class thread_block : public thread_group {
 public:
  __WS_DEVICE thread_block() : thread_group(__block, thread_rank(), size()) {}
  static __WS_DEVICE void sync() { __syncthreads(); }
  static __WS_DEVICE unsigned thread_rank() { return __warpsight::__block_rank(); }
  static __WS_DEVICE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static __WS_DEVICE unsigned size() { return num_threads(); }
  static __WS_DEVICE dim3 group_index() { return blockIdx; }
  static __WS_DEVICE dim3 thread_index() { return threadIdx; }
  static __WS_DEVICE dim3 dim_threads() { return blockDim; }
  static __WS_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  __WS_DEVICE grid_group() : thread_group(__grid, thread_rank(), size()) {}
  static __WS_DEVICE void sync() {
    __syncthreads();
    __warpsight_grid_barrier();
  }
  static __WS_DEVICE bool is_valid() { return true; }
  static __WS_DEVICE unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __WS_DEVICE unsigned long long num_blocks() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z;
  }
  static __WS_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static __WS_DEVICE unsigned long long num_threads() {
    return num_blocks() * thread_block::size();
  }
  static __WS_DEVICE unsigned long long size() { return num_threads(); }
  static __WS_DEVICE dim3 block_index() { return blockIdx; }
  static __WS_DEVICE dim3 dim_blocks() { return gridDim; }
  static __WS_DEVICE dim3 group_dim() { return gridDim; }
  static __WS_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __WS_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

class cluster_group : public thread_group {
 public:
  __WS_DEVICE cluster_group() : thread_group(__several_blocks, thread_rank(), size()) {}

  static __WS_DEVICE arrival_token barrier_arrive() {
    return __cluster_barrier_arrive(), arrival_token();
  }
  static __WS_DEVICE void barrier_wait(arrival_token = {}) { __cluster_barrier_wait(); }
  static __WS_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  static __WS_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static __WS_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static __WS_DEVICE unsigned thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static __WS_DEVICE unsigned num_threads() { return num_blocks() * thread_block::size(); }
  static __WS_DEVICE unsigned size() { return num_threads(); }
  static __WS_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  static __WS_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __WS_DEVICE unsigned query_shared_rank(const void* address) {
    return __cluster_query_shared_rank(address);
  }
  template <class _Tp>
  static __WS_DEVICE _Tp* map_shared_rank(_Tp* address, int rank) {
    return (_Tp*)__cluster_map_shared_rank(address, rank);
  }
};

// What tiles and coalesced groups share: they are one of the parts of a parent.
class __part : public thread_group {
 public:
  __WS_DEVICE __part(__extent extent, unsigned rank, unsigned size, unsigned mask, unsigned index,
                     unsigned parts)
      : thread_group(extent, rank, size, mask), __index(index), __parts(parts) {}
  __WS_DEVICE __part(const thread_group& parent, unsigned size)
      : __part(size <= 32 ? __warp : __several_warps, unsigned(parent.__rank) % size, size,
               __warpsight::__segment_mask(size), unsigned(parent.__rank) / size,
               (unsigned(parent.__size) + size - 1) / size) {}

  __WS_DEVICE unsigned thread_rank() const { return __rank; }
  __WS_DEVICE unsigned meta_group_rank() const { return __index; }
  __WS_DEVICE unsigned meta_group_size() const { return __parts; }
  __WS_DEVICE int any(int vote) const {
    return __size > 32 ? __exchange(vote) : __any_sync(__mask, vote);
  }
  __WS_DEVICE int all(int vote) const {
    return __size > 32 ? __exchange(vote) : __all_sync(__mask, vote);
  }

  // For a value that passes between the threads in a way that is not followed.
  template <class _Tp>
  __WS_DEVICE _Tp __exchange(const _Tp&) const {
    if (__kind != __warp) __warpsight_unmodelled_sync();
    return __warpsight::__unknown<_Tp>();
  }

  unsigned __index, __parts;
};

template <unsigned _Size, class _Parent = void>
class thread_block_tile : public thread_block_tile<_Size> {
 public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _Size>
class thread_block_tile<_Size, void> : public __part {
 public:
  __WS_DEVICE explicit thread_block_tile(const thread_group& parent) : __part(parent, _Size) {}
  __WS_DEVICE void sync() const {
    if constexpr (_Size > 32) return __warpsight_unmodelled_sync();
    __syncwarp(__mask);
  }
  static __WS_CONSTEXPR unsigned size() { return _Size; }
  static __WS_CONSTEXPR unsigned num_threads() { return _Size; }

  template <class _Tp>
  __WS_DEVICE _Tp shfl(_Tp value, int rank) const {
    return _Size > 32 ? __exchange(value) : __warpsight::__shuffle(__mask, value, rank, _Size);
  }
  template <class _Tp>
  __WS_DEVICE _Tp shfl_up(_Tp value, int delta) const {
    return __warpsight::__shuffle_up(__mask, value, delta, _Size);
  }
  template <class _Tp>
  __WS_DEVICE _Tp shfl_down(_Tp value, int delta) const {
    return __warpsight::__shuffle_down(__mask, value, delta, _Size);
  }
  template <class _Tp>
  __WS_DEVICE _Tp shfl_xor(_Tp value, int lanes) const {
    return __warpsight::__shuffle_xor(__mask, value, lanes, _Size);
  }
  __WS_DEVICE unsigned ballot(int vote) const { return __own_bits(__ballot_sync(__mask, vote)); }
  template <class _Tp>
  __WS_DEVICE unsigned match_any(_Tp value) const {
    return __own_bits(__match_any_sync(__mask, value));
  }
  template <class _Tp>
  __WS_DEVICE unsigned match_all(_Tp value, int& all_equal) const {
    return __own_bits(__match_all_sync(__mask, value, &all_equal));
  }

 private:
  __WS_DEVICE unsigned __own_bits(unsigned lanes) const {
    return (lanes & __mask) >> __warpsight::__lane() / _Size * _Size;
  }
};

class coalesced_group : public __part {
 public:
  __WS_DEVICE explicit coalesced_group(unsigned mask, unsigned index = 0, unsigned parts = 1)
      : __part(__warp, __popc(mask & ((1u << __warpsight::__lane()) - 1)), __popc(mask), mask,
               index, parts) {}
  __WS_DEVICE void sync() const { __syncwarp(__mask); }
  __WS_DEVICE unsigned size() const { return __size; }
  __WS_DEVICE unsigned num_threads() const { return __size; }

  template <class _Tp>
  __WS_DEVICE _Tp shfl(_Tp value, int rank) const {
    if (__warpsight_computes())
      return __warpsight::__shuffle(__mask, value, __fns(__mask, 0, rank + 1));
    return rank == 0 ? __warpsight::__shuffle(__mask, value, __ffs(__mask) - 1) : __exchange(value);
  }
  template <class _Tp>
  __WS_DEVICE _Tp shfl_up(_Tp value, int delta) const {
    if (__warpsight_computes()) return shfl(value, __rank < delta ? __rank : __rank - delta);
    return __exchange(value);
  }
  template <class _Tp>
  __WS_DEVICE _Tp shfl_down(_Tp value, int delta) const {
    if (__warpsight_computes())
      return shfl(value, __rank + delta < __size ? __rank + delta : __rank);
    return __exchange(value);
  }
  __WS_DEVICE unsigned ballot(int vote) const {
    if (__warpsight_computes())
      return __fold(vote ? 1u << __rank : 0, __size, [](unsigned a, unsigned b) { return a | b; });
    return __warpsight_unknown();
  }

  // Combines the values of the first `count` threads.
  template <class _Tp, class _Op>
  __WS_DEVICE _Tp __fold(_Tp value, unsigned count, _Op op) const {
    _Tp total = count == 0 ? _Tp() : value;
    for (unsigned rank = 0; rank < __size; ++rank) {
      const _Tp next = shfl(value, rank);
      if (rank < count) total = rank == 0 ? next : op(total, next);
    }
    return total;
  }
  __WS_DEVICE unsigned match_any(__warpsight::__anything) const { return __warpsight_unknown(); }
};

template <unsigned _MaxThreads = 1024>
struct block_tile_memory {
  unsigned long long __words[_MaxThreads / 32];
};

__WS_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _MaxThreads>
__WS_DEVICE thread_block this_thread_block(block_tile_memory<_MaxThreads>&) {
  return {};
}
__WS_DEVICE grid_group this_grid() { return {}; }
__WS_DEVICE cluster_group this_cluster() { return {}; }
__WS_DEVICE thread_block_tile<1> this_thread() { return thread_block_tile<1>(thread_block()); }
__WS_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned _Size, class _Parent>
__WS_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent& parent) {
  return thread_block_tile<_Size, _Parent>(parent);
}
__WS_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return __part(parent, size);
}
__WS_DEVICE coalesced_group tiled_partition(const coalesced_group&, unsigned) {
  return coalesced_group(__warpsight_unknown(), __warpsight_unknown(), __warpsight_unknown());
}
__WS_DEVICE coalesced_group binary_partition(const __part& parent, bool side) {
  const unsigned votes = __ballot_sync(parent.__mask, side);
  return coalesced_group(side ? votes : parent.__mask & ~votes, side, 2);
}
template <class _Tp>
__WS_DEVICE coalesced_group labeled_partition(const __part& parent, _Tp label) {
  return coalesced_group(__match_any_sync(parent.__mask, label), __warpsight_unknown(),
                         __warpsight_unknown());
}

template <class _Group>
__WS_DEVICE void sync(const _Group& group) {
  group.sync();
}
template <class _Group>
__WS_DEVICE void synchronize(const _Group& group) {
  group.sync();
}
template <class _Group>
__WS_DEVICE auto thread_rank(const _Group& group) {
  return group.thread_rank();
}
template <class _Group>
__WS_DEVICE auto group_size(const _Group& group) {
  return group.size();
}

// Unlike the standard's, less and greater yield the lesser and the greater value.
__WS_TYPED_FUNCTOR(plus, _Tp, a + b)
__WS_TYPED_FUNCTOR(less, _Tp, b < a ? b : a)
__WS_TYPED_FUNCTOR(greater, _Tp, a < b ? b : a)
__WS_TYPED_FUNCTOR(bit_and, _Tp, (a & b))
__WS_TYPED_FUNCTOR(bit_or, _Tp, a | b)
__WS_TYPED_FUNCTOR(bit_xor, _Tp, a ^ b)

template <unsigned _Size, class _Tp, class _Op>
__WS_DEVICE _Tp reduce(const thread_block_tile<_Size>& tile, _Tp value, _Op op) {
  if constexpr (_Size > 32) return tile.__exchange(value);
#pragma unroll
  for (unsigned lanes = _Size / 2; lanes > 0; lanes /= 2)
    value = op(value, tile.shfl_xor(value, lanes));
  return value;
}
template <unsigned _Size, class _Tp, class _Op = plus<_Tp>>
__WS_DEVICE _Tp inclusive_scan(const thread_block_tile<_Size>& tile, _Tp value, _Op op = {}) {
  if constexpr (_Size > 32) return tile.__exchange(value);
  return __warpsight::__inclusive_scan<_Size>(tile.__mask, value, op);
}
template <unsigned _Size, class _Tp, class _Op = plus<_Tp>>
__WS_DEVICE _Tp exclusive_scan(const thread_block_tile<_Size>& tile, _Tp value, _Op op = {}) {
  if constexpr (_Size > 32) return tile.__exchange(value);
  const _Tp lower = tile.shfl_up(inclusive_scan(tile, value, op), 1);
  return tile.thread_rank() == 0 ? _Tp() : lower;
}
#define __WS_COALESCED(name, count)                                            \
  template <class _Tp, class _Op = plus<_Tp>>                                  \
  __WS_DEVICE _Tp name(const coalesced_group& group, _Tp value, _Op op = {}) { \
    if (__warpsight_computes()) return group.__fold(value, group.count, op);   \
    return group.__exchange(value);                                            \
  }
__WS_COALESCED(reduce, size())
__WS_COALESCED(inclusive_scan, thread_rank() + 1)
__WS_COALESCED(exclusive_scan, thread_rank())

template <class _Group, class _Function, class... _Args>
__WS_DEVICE void invoke_one(const _Group& group, _Function&& function, _Args&&... arguments) {
  if (group.thread_rank() == 0) function(arguments...);
}

// How a group shares out a copy is the library's choice. Each call is one group of copies.
template <class _Group, class _Tp, class _Size>
__WS_DEVICE void memcpy_async(const _Group& group, _Tp* to, const _Tp* from, const _Size& bytes) {
  __warpsight::__copy_share<cuda::__copy_width<_Tp, _Size>>(to, from, bytes, group.thread_rank(),
                                                            group.size());
  __pipeline_commit();
}

template <class _Group, class _Tp>
__WS_DEVICE void memcpy_async(const _Group& group, _Tp* to, size_t room, const _Tp* from,
                              size_t count) {
  memcpy_async(group, to, from, (room < count ? room : count) * sizeof(_Tp));
}

template <unsigned _Pending, class _Group>
__WS_DEVICE void wait_prior(const _Group& group) {
  __pipeline_wait_prior(_Pending);
  group.sync();
}

template <class _Group>
__WS_DEVICE void wait(const _Group& group) {
  wait_prior<0>(group);
}

namespace experimental {
using cooperative_groups::block_tile_memory;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups
