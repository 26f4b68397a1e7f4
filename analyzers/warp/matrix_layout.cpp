// PTX ISA, "Shared Memory Matrix Layout" and "Matrix Descriptor Format". All sizes are in chunks.
#include "analyzers/warp/matrix_layout.h"

namespace warpsight {
namespace {

constexpr int kCoreRows = 8;  // of the blocks that a layout is built from

// The width of a swizzled row; 1 for no swizzle, and 0 for a mode that is not modelled.
int swizzle_width(Footprint footprint, uint64_t descriptor) {
  constexpr int kWidths[] = {1, 8, 4, 2};
  if (footprint == Footprint::TensorCoreMatrix && (descriptor >> 61 & 1) != 0) return 0;
  return kWidths[descriptor >> 62];
}

}  // namespace

bool add_matrix_chunks(const MemoryAccess& access, const MatrixPart& part,
                       std::vector<int>& chunks) {
  const auto field = [&](int first_bit) {
    return static_cast<int>(part.descriptor >> first_bit & 0x3FFF);
  };
  const int start = field(0);
  const int leading = field(16);
  const int stride = field(32);
  const int width = swizzle_width(access.footprint, part.descriptor);
  if (width == 0 || part.rows > 256) return false;
  const auto add = [&](int offset) {
    const int chunk = start + offset;
    chunks.push_back(chunk ^ (chunk / kCoreRows & (width - 1)));
  };

  const int end_row = part.first_row + part.rows;
  if (!part.transposed) {
    for (int row = part.first_row; row < end_row; ++row) {
      for (int k = 0; k < access.bytes / 16; ++k)
        add(row % kCoreRows * width + row / kCoreRows * stride + k * (width == 1 ? leading : 1));
    }
    return true;
  }
  const int per_chunk = 16 / access.element_bytes;
  for (int k = 0; k < access.bytes / access.element_bytes; ++k) {
    for (int along = part.first_row / per_chunk; along < end_row / per_chunk; ++along) {
      add(k % kCoreRows * width + k / kCoreRows * (width == 1 ? leading : stride) + along % width +
          along / width * (width == 1 ? stride : leading));
    }
  }
  return true;
}

}  // namespace warpsight
