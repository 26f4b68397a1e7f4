// A stub for PyTorch's warp helpers.
#pragma once

#include "../../common/shuffle.h"
#include "../c10/scalars.h"

#define __WS_TORCH_SHUFFLE(name, function)                                         \
  template <class _Tp>                                                             \
  __WS_DEVICE _Tp name(_Tp value, int lane, int width = 32, unsigned mask = ~0u) { \
    return __warpsight::function(mask, value, lane, width);                        \
  }
__WS_TORCH_SHUFFLE(WARP_SHFL, __shuffle)
__WS_TORCH_SHUFFLE(WARP_SHFL_UP, __shuffle_up)
__WS_TORCH_SHUFFLE(WARP_SHFL_DOWN, __shuffle_down)
__WS_TORCH_SHUFFLE(WARP_SHFL_XOR, __shuffle_xor)
__WS_DEVICE unsigned WARP_BALLOT(int vote, unsigned mask = ~0u) {
  return __ballot_sync(mask, vote);
}
__WS_DEVICE unsigned ACTIVE_MASK() { return __activemask(); }
