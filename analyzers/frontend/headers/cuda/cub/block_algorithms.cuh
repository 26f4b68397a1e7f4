// CUB's block-wide reductions, scans and sorts. Every algorithm choice gets the same simple body,
// with the barriers of the algorithm chosen and the storage of about the default.
#pragma once

#include "block_io.cuh"

namespace cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

// The lanes of this warp that a block of _Threads has.
template <int _Threads>
__WS_DEVICE unsigned __present_lanes(int rank) {
  return _Threads % 32 == 0 || rank < _Threads / 32 * 32 ? ~0u : (1u << _Threads % 32) - 1;
}

// Only the first thread's result is defined.
template <class _Tp, int _DimX, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int _DimY = 1,
          int _DimZ = 1, int = 0>
struct BlockReduce {
  static constexpr int __threads = _DimX * _DimY * _DimZ;
  static constexpr int __warps = (__threads + 31) / 32;
  struct __storage {
    _Tp totals[__warps + 1];
  };
  __WS_BLOCK_PRIMITIVE(BlockReduce)

  template <class _Op>
  __WS_DEVICE _Tp Reduce(_Tp value, _Op op, int valid = __threads) {
#pragma unroll
    for (int step = 1; step < 32; step *= 2) {
      const int lane = __rank % 32;
      const bool has_partner = lane + step < 32 && __rank + step < min(valid, __threads);
      const _Tp higher = __warpsight::__shuffle(__present_lanes<__threads>(__rank), value,
                                                has_partner ? lane + step : lane);
      if (has_partner) value = op(value, higher);
    }
    // As in CUB, the first warp's total needs no slot.
    if (__rank % 32 == 0 && __rank > 0) __shared.Alias().totals[__rank / 32] = value;
    __syncthreads();
    if (__rank != 0) return value;
#pragma unroll
    for (int warp = 1; warp < __warps; ++warp) {
      if (warp * 32 < valid) value = op(value, __shared.Alias().totals[warp]);
    }
    return value;
  }
  template <int _Items, class _Op>
  __WS_DEVICE _Tp Reduce(const _Tp (&items)[_Items], _Op op) {
    return Reduce(ThreadReduce(items, op), op);
  }
  __WS_DEVICE _Tp Sum(_Tp value, int valid = __threads) { return Reduce(value, cub::Sum(), valid); }
  template <int _Items>
  __WS_DEVICE _Tp Sum(const _Tp (&items)[_Items]) {
    return Reduce(items, cub::Sum());
  }
};

// The last argument of a scan, if any, either receives the block's total or is called with it by
// the first warp, for a prefix.
template <class _Tp, int _DimX, BlockScanAlgorithm _Algorithm = BLOCK_SCAN_RAKING, int _DimY = 1,
          int _DimZ = 1, int = 0>
struct BlockScan {
  static constexpr int __threads = _DimX * _DimY * _DimZ;
  static constexpr int __warps = (__threads + 31) / 32;
  struct __storage {
    _Tp totals[_Algorithm == BLOCK_SCAN_WARP_SCANS ? __warps : __threads + 32];
    _Tp prefix;
  };
  __WS_BLOCK_PRIMITIVE(BlockScan)

  template <class _In, class _Out, class _Op, class... _Last>
  __WS_DEVICE void InclusiveScan(_In&& in, _Out& out, _Op op, _Last&... last) {
    __scan<true>(in, out, op, _Tp(), false, last...);
  }
  template <class _In, class _Out, class _Op, class... _Last>
  __WS_DEVICE auto ExclusiveScan(_In&& in, _Out& out, _Tp initial, _Op op, _Last&... last)
      -> decltype(void(op(initial, initial))) {
    __scan<false>(in, out, op, initial, true, last...);
  }
  template <class _In, class _Out, class _Op, class... _Last,
            class = __warpsight::__if<!__is_convertible(_Op, _Tp)>>
  __WS_DEVICE void ExclusiveScan(_In&& in, _Out& out, _Op op, _Last&... last) {
    __scan<false>(in, out, op, _Tp(), false, last...);
  }
  template <class _In, class _Out, class... _Last>
  __WS_DEVICE void InclusiveSum(_In&& in, _Out& out, _Last&... last) {
    InclusiveScan(in, out, Sum(), last...);
  }
  template <class _In, class _Out, class... _Last>
  __WS_DEVICE void ExclusiveSum(_In&& in, _Out& out, _Last&... last) {
    __scan<false>(in, out, Sum(), _Tp(), true, last...);
  }

 private:
  template <bool _Inclusive, class... _Args>
  __WS_DEVICE void __scan(_Tp in, _Tp& out, _Args&&... arguments) {
    _Tp items[1] = {in};
    __scan<_Inclusive>(items, items, arguments...);
    out = items[0];
  }

  // `prefix` gathers all that comes before this thread's next item, if `any` of it does.
  template <bool _Inclusive, int _Items, class _Op, class... _Last>
  __WS_DEVICE void __scan(const _Tp (&in)[_Items], _Tp (&out)[_Items], _Op op, _Tp prefix, bool any,
                          _Last&... last) {
    const auto append = [&](const _Tp& value) {
      prefix = any ? _Tp(op(prefix, value)) : value;
      any = true;
    };
    __storage& shared = __shared.Alias();
    const unsigned lanes = __present_lanes<__threads>(__rank);
    const _Tp in_warp = __warpsight::__inclusive_scan<32>(lanes, ThreadReduce(in, op), op);
    const _Tp lower_lanes = __warpsight::__shuffle_up(lanes, in_warp, 1);
    if (__rank % 32 == 31 || __rank == __threads - 1) shared.totals[__rank / 32] = in_warp;
    __syncthreads();
    _Tp total = shared.totals[0];
#pragma unroll
    for (int warp = 1; warp < __warps; ++warp) {
      if (warp == __rank / 32) append(total);
      total = op(total, shared.totals[warp]);
    }
    if (__rank % 32 > 0) append(lower_lanes);

    constexpr bool calls_back = (!__is_same(_Last, _Tp) || ...);
    if constexpr (!calls_back) {
      ((last = total), ...);
    } else if (__rank < 32) {
      const _Tp block_prefix = (last(total), ...);
      if (__rank == 0) shared.prefix = block_prefix;
    }
    // Warp scans end by reading the storage, so its next use needs a barrier of the caller's.
    if constexpr (calls_back || _Algorithm != BLOCK_SCAN_WARP_SCANS) __syncthreads();
    if constexpr (calls_back) {
      prefix = any ? _Tp(op(shared.prefix, prefix)) : shared.prefix;
      any = true;
    }
    __WS_EACH_ITEM {
      const _Tp item = in[i];
      if (!_Inclusive) out[i] = prefix;
      append(item);
      if (_Inclusive) out[i] = prefix;
    }
  }
};

// A slot for each thread, in segments that one warp's lanes can walk without bank conflicts.
template <class _Tp, int _Threads, int = 0>
struct BlockRakingLayout {
  static constexpr int SHARED_ELEMENTS = _Threads;
  static constexpr int SEGMENT_LENGTH = (_Threads + 31) / 32;
  static constexpr int RAKING_THREADS = (_Threads + SEGMENT_LENGTH - 1) / SEGMENT_LENGTH;
  static constexpr bool UNGUARDED = _Threads % RAKING_THREADS == 0;
  static constexpr int __pitch = SEGMENT_LENGTH + (SEGMENT_LENGTH % 2 == 0 && SEGMENT_LENGTH > 2);
  struct alignas(16) __storage {
    _Tp slots[RAKING_THREADS * __pitch];
  };
  struct TempStorage : Uninitialized<__storage> {};

  static __WS_DEVICE _Tp* RakingPtr(TempStorage& storage, unsigned rank) {
    return storage.Alias().slots + rank * __pitch;
  }
  static __WS_DEVICE _Tp* PlacementPtr(TempStorage& storage, unsigned rank) {
    return RakingPtr(storage, rank / SEGMENT_LENGTH) + rank % SEGMENT_LENGTH;
  }
};

// What these compute depends on data, so their outputs are unknown.
template <class _Tp>
__WS_DEVICE void __scramble(_Tp&) {}
template <class _Tp, int _Items>
__WS_DEVICE void __scramble(_Tp (&items)[_Items]) {
  __WS_EACH_ITEM items[i] = __warpsight::__unknown<_Tp>();
}
// The write keeps the storage among the kernel's shared memory.
#define __WS_OPAQUE_STEP(name)                              \
  template <class... _Args>                                 \
  __WS_DEVICE void name(_Args&&... arguments) {             \
    __syncthreads();                                        \
    if (__rank == 0) *(volatile char*)__shared.storage = 0; \
    __syncthreads();                                        \
    (__scramble(arguments), ...);                           \
  }

template <class _Key, int _DimX, int _Items, class _Value = NullType, int _RadixBits = 4,
          bool = true, BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS,
          cudaSharedMemConfig = cudaSharedMemBankSizeFourByte, int _DimY = 1, int _DimZ = 1,
          int = 0>
struct BlockRadixSort {
  union __storage {
    typename BlockExchange<_Key, _DimX, _Items, false, _DimY, _DimZ>::TempStorage keys;
    typename BlockExchange<_Value, _DimX, _Items, false, _DimY, _DimZ>::TempStorage values;
    unsigned short digit_counts[_DimX * _DimY * _DimZ][(1 << _RadixBits) + 2];
  };
  __WS_BLOCK_PRIMITIVE(BlockRadixSort)
  __WS_OPAQUE_STEP(Sort)
  __WS_OPAQUE_STEP(SortDescending)
  __WS_OPAQUE_STEP(SortBlockedToStriped)
  __WS_OPAQUE_STEP(SortDescendingBlockedToStriped)
};

template <class _Key, int _DimX, int _Items, class _Value = NullType, int _DimY = 1, int _DimZ = 1>
struct BlockMergeSort {
  union __storage {
    _Key keys[_DimX * _DimY * _DimZ * _Items + 1];
    _Value values[_DimX * _DimY * _DimZ * _Items + 1];
  };
  __WS_BLOCK_PRIMITIVE(BlockMergeSort)
  __WS_OPAQUE_STEP(Sort)
  __WS_OPAQUE_STEP(StableSort)
};

}  // namespace cub
