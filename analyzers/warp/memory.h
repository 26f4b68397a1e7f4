// The contents of memory, as far as they are known.
#pragma once

#include <vector>

#include "analyzers/warp/plan.h"
#include "analyzers/warp/value.h"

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

// Parameters, constants, and one block's shared and private memory. Global memory is never known.
class Memory {
 public:
  Memory(const KernelPlan& plan, const ConcreteLaunch& launch);

  void start_block();
  void forget_shared() { shared_.forget(0, shared_.size()); }
  void forget_local(int warp);

  void read(const Instruction& read, int warp, const Value& address, LaneMask active, Value& out);
  // Lanes of `maybe` might not run it.
  void write(const Instruction& write, int warp, const Value& address, const Value& value,
             LaneMask active, LaneMask maybe);

  std::optional<Argument> read_lane(uint64_t address, int size, int thread) const;

  // The value for lanes that agree on data which we do not know. A plan for all stored values uses
  // `identity` instead, which differs where the data may.
  void stand_in(const Instruction& instruction, uint64_t key, uint64_t identity, uint8_t taint,
                Value& out);
  bool used_stand_in() const { return used_stand_in_; }

 private:
  void forget_object(int object, uint64_t region, int warp);

  const KernelPlan& plan_;
  const ConcreteLaunch& launch_;
  int64_t local_bytes_ = 0;  // a thread
  Bytes parameters_;
  Bytes shared_;
  Bytes local_;
  std::vector<const MemoryObject*> variables_;  // by region
  bool used_stand_in_ = false;
};

bool has_dynamic_shared(const KernelProgram& program);

// Static and dynamic shared memory together, but no more than any GPU has.
int64_t shared_window_bytes(const KernelProgram& program, const ConcreteLaunch& launch);

}  // namespace warpsight
