// All the memory that a kernel which computes real values can reach.
//
// Invariant: every address is checked here against the bytes that stand for it. A stray read gives
// 0 and a stray write is dropped, so no fault in a kernel can touch our own memory.
#pragma once

#include "analyzers/warp/buffers.h"
#include "analyzers/warp/warp_state.h"

namespace warpsight {

// Thrown to end a run that cannot go on.
struct Stop {
  enum class Kind : uint8_t {
    Refused,
    NoContents,
    Trapped,
    Deadlock,
    Faulted,
    BlockSteps,
    Steps,
    Cancelled
  };

  Kind kind = Kind::Refused;
  int site = 0;
  std::string message;  // what was refused, or the name of the buffer that has no contents
};

// An access that was in no buffer, or outside its own.
struct Stray {
  int site = 0;
  uint64_t address = 0;
};

class Storage {
 public:
  enum class Use : uint8_t { Read, Write, Update, Add };

  Storage(const KernelProgram& program, const ConcreteLaunch& launch, DataBuffers& buffers);

  void start_cluster();
  void read(const Instruction& read, const Warp& warp, Value& out);
  void write(const Instruction& write, const Warp& warp);

  // The bytes that a lane addresses; null if they are not all there. Valid until the next call.
  uint8_t* at(uint64_t address, int64_t size, const Warp& warp, int lane, Use use, int site);

  const std::optional<Stray>& stray() const { return stray_; }

 private:
  DataBuffer* buffer_of(uint64_t region) {
    Recent& recent = recent_[region % recent_.size()];
    return recent.region == region ? recent.buffer : find(region);
  }
  DataBuffer* find(uint64_t region);
  // As much of a region as can be used with no further ado.
  std::span<uint8_t> window(uint64_t region, const Warp& warp);
  uint8_t* in_buffer(DataBuffer& buffer, int64_t offset, int64_t size, Use use, int site);

  struct Recent {
    uint64_t region = 0;
    DataBuffer* buffer = nullptr;
  };

  DataBuffers& buffers_;
  std::array<Recent, 64> recent_{};
  std::vector<uint8_t> parameters_;
  std::vector<uint8_t> parameter_taints_;
  std::vector<std::vector<uint8_t>> shared_;  // by rank
  std::vector<uint8_t> local_;
  int64_t local_bytes_;  // a thread
  std::optional<Stray> stray_;
};

}  // namespace warpsight
