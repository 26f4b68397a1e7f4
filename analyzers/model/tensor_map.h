// A tensor map as host code that we followed leaves it. The real contents are opaque, so no kernel
// can tell. Only the first word is kept, unless the kernel is to be run for its results.
#pragma once

#include <cstdint>

#include "analyzers/model/numbers.h"

namespace warpsight {

inline constexpr int kMostTensorRank = 5;

struct TensorMap {
  uint64_t mark = 0;  // kTensorMapMark, and the bytes of its box in the low half
  uint64_t address = 0;
  uint8_t data_type = 0;  // these three as the driver numbers them
  uint8_t swizzle = 0;
  uint8_t fills_with_nan = 0;
  uint8_t rank = 0;  // 0: the rest is not known
  uint32_t unused = 0;
  struct Axis {
    uint32_t size = 0;
    uint16_t box = 0;
    uint16_t step = 0;
    uint64_t stride_bytes = 0;
  } axes[kMostTensorRank];
};

// By CUtensorMapDataType. The sub-byte types that follow these are left unknown.
inline constexpr NumberType kTensorTypes[] = {
    NumberType::U8,  NumberType::U16, NumberType::U32, NumberType::S32, NumberType::U64,
    NumberType::S64, NumberType::F16, NumberType::F32, NumberType::F64, NumberType::BF16,
    NumberType::F32, NumberType::F32, NumberType::F32};

}  // namespace warpsight
