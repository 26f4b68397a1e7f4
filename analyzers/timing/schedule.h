// What ptxas would issue for a kernel program. The program holds every step of the source; machine
// code folds offsets into addresses, unrolls loops, and merges and reuses loads.
#pragma once

#include "analyzers/timing/dataflow.h"

namespace warpsight {

// Warp instructions each time that a block runs, apart from accesses.
struct Issued {
  int site = 0;
  double integer = 0;
  double fp32 = 0;
  double fp64 = 0;
  double special = 0;  // with conversions, which use the same unit
  double tensor = 0;
  double shuffles = 0;
  double other = 0;  // branches and barriers
  double tensor_operations = 0;
  double valued = 0;  // those of the integer ones that go into results, and not into addresses

  double total() const { return integer + fp32 + fp64 + special + tensor + shuffles + other; }
};

struct IssuedAccess {
  Reg address = 0;
  double share = 1;  // of its requests that are still made
  int bytes = 0;     // a lane, once merged with its neighbours
};

struct Schedule {
  const KernelProgram* program = nullptr;
  std::vector<RegisterFacts> registers;
  std::vector<std::vector<Issued>> blocks;  // these three are parallel to the program's
  std::vector<IssuedAccess> accesses;
  std::vector<int> copies;  // of each loop's body, after unrolling
  std::vector<bool> rare;   // by block: it runs only if loaded data equals something
  std::vector<bool> live;   // by register: machine code computes it
  int kept_loads = 0;       // words that stay in registers so that they need not be loaded again
  int batched_loads = 0;    // the most words that one stretch of code could have in flight
};

// It points into the program.
Schedule make_schedule(const KernelProgram& program);

// Fills `accesses` and the counts of loads, given `copies`.
void merge_loads(Schedule& schedule);

}  // namespace warpsight
