// Where the matrices that wgmma and tcgen05 read lie in shared memory.
#pragma once

#include <vector>

#include "analyzers/model/program.h"

namespace warpsight {

struct MatrixPart {
  uint64_t descriptor = 0;
  int first_row = 0;
  int rows = 0;             // along M or N
  bool transposed = false;  // neighbouring elements run along M or N rather than along K
};

// Appends the number of each 16-byte chunk. False if the layout is one that is not modelled.
bool add_matrix_chunks(const MemoryAccess& access, const MatrixPart& part,
                       std::vector<int>& chunks);

}  // namespace warpsight
