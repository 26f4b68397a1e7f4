// The contents of global and constant memory, while a kernel is run for its results.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analyzers/model/numbers.h"

namespace warpsight {

// Its bytes are made as the kernel reaches them, since its size is seldom known.
struct DataBuffer {
  std::string name;
  ElementLayout layout;
  int64_t limit = 0;  // bytes
  std::vector<uint8_t> bytes;
  // Makes the bytes from an offset on, which is at the start of an element. Without it they are 0.
  std::function<void(int64_t offset, std::span<uint8_t>)> fill;
  bool may_read = true;  // if not, the run stops there
  bool may_write = true;

  int64_t reached = 0;  // the end of the furthest access within the limit
  int64_t wanted = 0;   // and of any
  bool was_read = false;
  bool was_added_to = false;  // by an atomic
  std::vector<int> writers;   // for each `granule` bytes, one more than the site that last wrote

  int granule() const { return layout.members.size() == 1 ? bytes_of(layout.only_type()) : 1; }
  bool was_written() const { return !writers.empty(); }
  int writer_at(int64_t offset) const {
    const auto index = static_cast<size_t>(offset / granule());
    return index < writers.size() ? writers[index] - 1 : -1;
  }
  void make(int64_t size);  // at least so many bytes
  void note_write(int64_t offset, int64_t size, int site);
};

using DataBuffers = std::map<uint64_t, DataBuffer>;  // by region

}  // namespace warpsight
