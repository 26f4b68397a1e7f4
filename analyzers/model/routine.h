// What a program that computes real values does, beyond the integer arithmetic of addresses.
//
// Op::Evaluate runs the tasks that only give a value, and Op::Perform the others. A task with more
// operands or results than an instruction has passes them through numbered slots.
#pragma once

#include <array>
#include <string>

#include "analyzers/model/numbers.h"

namespace warpsight {

enum class Rounding : uint8_t { Nearest, Zero, Up, Down, Away };

// The outcomes of comparing two real numbers, as bits in the order of LLVM's predicates.
enum Outcome : uint8_t { kEqual = 1, kGreater = 2, kLess = 4, kUnordered = 8 };

// Those that act on memory do so for the lanes where c holds, if there is a c.
enum class Task : uint8_t {
  Function,  // dst = name(a, b, c), of arguments in `from`, as a `type`
  Convert,   // dst = a, from `from` to `type`
  Compare,   // dst = whether a and b, in `from`, have one of the Outcomes in `number`
  Reduce,    // dst = name over a, in the lanes of mask b

  Put,     // slot `number` = a
  Get,     // dst = slot `number`
  Update,  // dst = the `type` at a, which becomes name(itself, b, d)
  // b bytes go to a, in each block of the mask in slot 0 if `number` is 1. The first e come from d,
  // and the rest are zeros. With a name, they update what is there.
  Copy,
  Fill,  // b bytes at a become d
  // The box of the tensor map at b, at the `number` coordinates in the slots, goes to a in shared
  // memory, in each block of the mask e; or it comes from there, and may update the tensor.
  LoadBox,
  StoreBox,
  // The slots hold A, B and C, in `from`, `second` and `addend`; they then hold D, in `type`.
  Multiply,
  // The slots hold D, and then A unless `number` says that a describes it. b describes B, d is
  // whether D is added to, and e holds the WarpgroupFlags.
  WarpgroupMultiply,
  // Between the slots and the matrix at a, whose stride is b. `number` holds the FragmentFlags.
  LoadFragment,
  StoreFragment,
  CastVote,    // counts the lanes where a holds, before a block barrier
  CountVotes,  // dst = that count over the block, after it
  Print,       // printf, with the format at a and the arguments at b
  Trap,
  Refuse,  // `name` says what cannot be computed
};

inline constexpr int kCarrySlot = -1;  // each warp has its own, which lasts

enum WarpgroupFlags : uint8_t { kNegateProduct = 1, kTransposeA = 2, kTransposeB = 4 };
enum FragmentFlags : uint8_t { kAccumulator = 1, kColumnMajor = 2 };

struct Routine {
  Task task = Task::Function;
  std::string name;
  NumberType type = NumberType::Unknown;
  NumberType from = NumberType::Unknown;
  NumberType second = NumberType::Unknown;
  NumberType addend = NumberType::Unknown;
  Rounding rounding = Rounding::Nearest;
  bool whole = false;      // it rounds to a whole number
  bool saturates = false;  // a real number to [0, 1], and an integer to its type
  bool finite = false;     // what is too large becomes the largest number
  bool relu = false;
  bool flushes = false;        // subnormal numbers become 0
  std::array<int, 3> shape{};  // m, n and k; of a fragment, its rows and columns
  int number = 0;

  auto operator<=>(const Routine&) const = default;
};

// How many registers of each lane hold a warp's `rows` by `columns` matrix.
constexpr int fragment_registers(int rows, int columns, NumberType type) {
  constexpr int kLanes = 32;
  const int bits = format_of(type).bits;
  return rows * columns * bits / (kLanes * (bits == 64 ? 64 : 32));
}

}  // namespace warpsight
