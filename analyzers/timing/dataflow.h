// What a compiler can tell of each register of a kernel program, before any launch.
#pragma once

#include <boost/container/small_vector.hpp>

#include "analyzers/model/program.h"

namespace warpsight {

// A sum of multiples of registers and a constant, taken never to wrap.
struct Linear {
  using Terms = boost::container::small_vector<std::pair<Reg, int64_t>, 4>;
  Terms terms;  // by rising register
  int64_t constant = 0;
};

// How a value changes from one turn to the next of the innermost loop that defines it.
enum class Change : uint8_t { None, ByConstant, ByInvariant, Otherwise };

struct RegisterFacts {
  const Instruction* definition = nullptr;  // none for a constant, or where moves write it
  std::vector<Reg> sources;                 // of those moves
  int block = 0;
  int uses = 0;
  Linear form;
  Change change = Change::None;
  int64_t step = 0;        // of a loop's counter that changes by a constant
  uint8_t block_axes = 0;  // a bit for each axis of blockIdx that it depends on
  bool loaded = false;     // it depends on the contents of global memory

  bool is_constant() const { return form.terms.empty(); }
};

// By register. It points into the program.
std::vector<RegisterFacts> find_dataflow(const KernelProgram& program);

inline bool holds(const Loop& loop, int block) {
  return block >= loop.header && block <= loop.latch;
}

}  // namespace warpsight
