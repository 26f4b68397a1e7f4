// The contents of memory, as far as they are known.
#pragma once

#include <vector>

#include "analyzers/warp/warp_state.h"

namespace warpsight {

class Bytes {
 public:
  void reset(int64_t size);  // all unknown
  void forget(int64_t offset, int64_t size);
  void write(int64_t offset, int size, Argument value);
  std::optional<Argument> read(int64_t offset, int size) const;
  int64_t size() const { return static_cast<int64_t>(data_.size()); }

 private:
  static constexpr uint8_t kKnown = 0x80;

  std::vector<uint8_t> data_;
  std::vector<uint8_t> state_;  // kKnown, and the value's taint
};

// Parameters, constants, and one cluster's shared and private memory. Of global memory, only tensor
// maps are known.
class Memory {
 public:
  Memory(const KernelPlan& plan, const ConcreteLaunch& launch);

  void start();
  void forget_shared(int rank, int64_t offset = 0, std::optional<int64_t> bytes = {});
  void forget_local(int warp);

  void read(const Instruction& read, const Warp& warp, Value& out);
  void write(const Instruction& write, const Warp& warp);  // or an Increase, or a Clobber
  // `thread` counts through the cluster.
  std::optional<Argument> read_lane(uint64_t address, int size, int thread, int rank = 0) const;

  // The value for lanes that agree on data which we do not know. A plan for all stored values uses
  // `identity` instead, which differs where the data may.
  void stand_in(const Instruction& instruction, uint64_t key, uint64_t identity, uint8_t taint,
                Value& out);
  bool used_stand_in() const { return used_stand_in_; }

 private:
  void forget_object(int object, uint64_t region, const Warp& warp);

  const KernelPlan& plan_;
  const ConcreteLaunch& launch_;
  int64_t local_bytes_ = 0;  // a thread
  Bytes parameters_;
  std::vector<Bytes> shared_;  // by rank
  Bytes local_;
  std::vector<const MemoryObject*> variables_;  // by region
  bool used_stand_in_ = false;
};

bool has_dynamic_shared(const KernelProgram& program);

// Static and dynamic shared memory together, but no more than any GPU has.
int64_t shared_window_bytes(const KernelProgram& program, const ConcreteLaunch& launch);

}  // namespace warpsight
