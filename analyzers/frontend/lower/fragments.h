// WMMA's loads and stores, as the requests that move their tiles.
//
// Which lane takes which element is not documented, but the bytes are, and a warp moves them as
// one. Narrow types go as ldmatrix takes them, and wide ones as mma lays out its accumulators.
#pragma once

#include "analyzers/frontend/lower/emitter.h"
#include "analyzers/frontend/lower/ptx_statement.h"

namespace warpsight {

// As it lies in memory: the elements of a row are neighbours.
struct Tile {
  int rows = 0;
  int columns = 0;
  int element_bits = 0;
};

// From a mnemonic such as "wmma.load.a.sync.aligned.row.m16n16k16.f16".
std::optional<Tile> tile_of(const PtxStatement& statement);

// `access` says what kind it is and where; `stride` is in elements.
void move_tile(Emitter& out, MemoryAccess access, const Tile& tile, Reg address, Reg stride,
               Reg predicate = 0);

}  // namespace warpsight
