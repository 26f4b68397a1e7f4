// Runs the instructions of a program that computes real values: its reads, writes and routines.
//
// An asynchronous copy or multiply takes effect as it is issued. Where that differs from a GPU, the
// kernel has a race, which the listeners find.
#pragma once

#include "analyzers/warp/events.h"
#include "analyzers/warp/functions.h"
#include "analyzers/warp/storage.h"

namespace warpsight {

// What lasts from one block to the next.
struct Computation {
  DataBuffers& buffers;
  uint64_t jitter = 0;  // as encode() takes it
  std::string printed;
  bool printed_too_much = false;
};

class ValueUnit {
 public:
  ValueUnit(const Observatory& at, Computation& computation);

  void start_cluster();
  void evaluate(const Instruction& instruction, const Warp& warp, Value& out);
  void perform(const Instruction& instruction, Warp& warp);
  [[noreturn]] void refuse(const Instruction& instruction) const;

  Storage& storage() { return storage_; }
  const Storage& storage() const { return storage_; }

 private:
  // value_unit.cpp
  const LaneFunction& function_of(const Instruction& instruction) const;
  Lanes& slot(int number, const Warp& warp);
  uint64_t update(const Instruction& instruction, const Warp& warp, int lane, uint64_t address,
                  NumberType type, uint64_t operand);
  void copy(const Instruction& instruction, const Warp& warp, int lane);
  void vote(const Instruction& instruction, Warp& warp);

  // boxes.cpp
  void move_box(const Instruction& instruction, const Warp& warp, int lane);

  // matrices.cpp
  void multiply(const Routine& routine, const Warp& warp);
  void multiply_in_warpgroup(const Instruction& instruction, const Warp& warp);
  void read_described(const Instruction& instruction, const Warp& warp, bool is_a,
                      std::vector<double>& out);
  void accumulate(const Routine& routine, bool negates);
  void move_fragment(const Instruction& instruction, const Warp& warp);

  // printing.cpp
  void print(const Instruction& instruction, const Warp& warp, int lane);
  std::string text_at(uint64_t address, const Warp& warp, int lane, int site);

  const Observatory& at_;
  const std::vector<Routine>& routines_;
  Computation& computation_;
  Storage storage_;
  std::vector<LaneFunction> functions_;  // by routine
  std::vector<Lanes> slots_;
  std::vector<Lanes> carries_;                // by warp
  std::vector<size_t> ballots_;               // by warp: how many votes it has counted
  std::vector<std::vector<uint64_t>> votes_;  // by rank and ballot
  std::vector<uint8_t> moving_;
  std::vector<double> a_, b_, c_;  // of a multiply, by rows; B as its transpose
};

// The address in the block of another rank.
constexpr uint64_t in_block(uint64_t shared_address, int rank) {
  return (shared_address & ~kRankBits) | kRankFlag | static_cast<uint64_t>(rank) << kRankShift;
}

}  // namespace warpsight
