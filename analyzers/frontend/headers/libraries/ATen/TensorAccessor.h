// A stub for PyTorch's accessors, with their real layout: data, sizes, strides.
#pragma once

#include "../c10/scalars.h"

namespace at {

template <class _Tp>
struct DefaultPtrTraits {
  typedef _Tp* PtrType;
};
template <class _Tp>
struct RestrictPtrTraits {
  typedef _Tp* __restrict__ PtrType;
};

// The members that both kinds have. Indexing the last dimension gives an element.
#define __WS_ACCESSOR                                                                             \
  constexpr _Index size(_Index dimension) const { return sizes_[dimension]; }                     \
  constexpr _Index stride(_Index dimension) const { return strides_[dimension]; }                 \
  constexpr _Tp* data() const { return data_; }                                                   \
  __WS_CONSTEXPR decltype(auto) operator[](_Index i) const {                                      \
    if constexpr (_Rank == 1) {                                                                   \
      return data_[strides_[0] * i];                                                              \
    } else {                                                                                      \
      return TensorAccessor<_Tp, _Rank - 1, _Traits, _Index>{data_ + strides_[0] * i, sizes_ + 1, \
                                                             strides_ + 1};                       \
    }                                                                                             \
  }

template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct TensorAccessor {
  _Tp* data_;
  const _Index* sizes_;
  const _Index* strides_;
  __WS_ACCESSOR
};

template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct GenericPackedTensorAccessor {
  _Tp* data_;
  _Index sizes_[_Rank];
  _Index strides_[_Rank];
  __WS_ACCESSOR
};

template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<_Tp, _Rank, _Traits, _Index>;
template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<_Tp, _Rank, _Traits, int32_t>;
template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<_Tp, _Rank, _Traits, int64_t>;

// What projects derive accessors of their own from.
template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct TensorAccessorBase : TensorAccessor<_Tp, _Rank, _Traits, _Index> {
  constexpr TensorAccessorBase(_Tp* data, const _Index* sizes, const _Index* strides)
      : TensorAccessor<_Tp, _Rank, _Traits, _Index>{data, sizes, strides} {}
};
template <class _Tp, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct GenericPackedTensorAccessorBase : GenericPackedTensorAccessor<_Tp, _Rank, _Traits, _Index> {
  template <class _Given>
  constexpr GenericPackedTensorAccessorBase(_Tp* data, const _Given* sizes, const _Given* strides)
      : GenericPackedTensorAccessor<_Tp, _Rank, _Traits, _Index>{data} {
    for (size_t i = 0; i < _Rank; ++i) this->sizes_[i] = sizes[i], this->strides_[i] = strides[i];
  }
};

}  // namespace at
