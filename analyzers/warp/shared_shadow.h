// What has been done to each part of a cluster's shared and tensor memory.
//
// It is sparse: a 16-byte chunk gets a cell when it is first touched, and finer cells only once
// something touches less than all of it.
#pragma once

#include "analyzers/warp/events.h"

namespace warpsight {

struct Cell {
  Touch write;                  // a time of 0: it was never written
  std::array<Touch, 2> others;  // reads and atomics; two, so that one differs from any third thread
  uint64_t value = 0;
  uint32_t more = 0;  // one more than the index of its list of further others
  bool has_value = false;
  bool set = false;  // by an atomic that overwrites it
};

class SharedShadow {
 public:
  SharedShadow(int chunks, int granule_bytes)
      : chunks_(chunks), cells_a_chunk_(kChunkBytes / granule_bytes) {}

  void clear() {
    std::ranges::fill(chunks_, Chunk{});
    cells_.clear();
    lists_used_ = 0;
  }

  // These two stay valid until the next call of either.
  std::span<Cell> whole(size_t index) {
    Chunk& chunk = chunks_[index];
    if (chunk.first == kNone) chunk.first = allocate(1);
    return {&cells_[chunk.first], static_cast<size_t>(chunk.split ? cells_a_chunk_ : 1)};
  }

  Cell* parts(size_t index) {
    if (!chunks_[index].split) split(chunks_[index]);
    return &cells_[chunks_[index].first];
  }

  // For a chunk whose cells are all alike again.
  void unite(size_t index) { chunks_[index].split = false; }

  std::vector<Touch>& more(Cell& cell) {
    if (cell.more == 0) {
      if (lists_used_ == lists_.size()) lists_.emplace_back();
      lists_[lists_used_].clear();
      cell.more = ++lists_used_;
    }
    return lists_[cell.more - 1];
  }

 private:
  struct Chunk {
    int first = kNone;
    bool split = false;
    bool has_room = false;  // for all its finer cells
  };

  int allocate(int count) {
    cells_.resize(cells_.size() + count);
    return static_cast<int>(cells_.size()) - count;
  }

  void split(Chunk& chunk) {
    const bool touched = chunk.first != kNone;
    const Cell original = touched ? cells_[chunk.first] : Cell{};
    if (!chunk.has_room) chunk.first = allocate(cells_a_chunk_);
    chunk.split = chunk.has_room = true;
    if (!touched) return;
    const std::vector<Touch> list =
        original.more == 0 ? std::vector<Touch>{} : lists_[original.more - 1];
    for (Cell& cell : std::span(cells_).subspan(chunk.first, cells_a_chunk_)) {
      const uint32_t own = cell.more;
      cell = original;
      cell.more = own;
      if (own != 0 || !list.empty()) more(cell) = list;
    }
  }

  std::vector<Chunk> chunks_;
  int cells_a_chunk_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Touch>> lists_;
  uint32_t lists_used_ = 0;
};

}  // namespace warpsight
