// Tells whether two outputs differ by more than rounding explains.
//
// No formula knows the types and the lengths of the sums behind an element, so the kernels are
// asked: each is run again with its roundings going up or down by chance, and how far an element
// then moves is its uncertainty.
#pragma once

#include <optional>

#include "analyzers/warp/buffers.h"

namespace warpsight {

struct Difference {
  int64_t index = 0;  // among the numbers of the buffer
  double tolerance = 0;
  int64_t count = 0;   // of elements that differ
  bool gross = false;  // no further run could explain it
};

// One output of two kernels, which may hold it in different types.
class OutputPair {
 public:
  OutputPair(DataBuffer& before, DataBuffer& after);

  // The same output of another run of one kernel.
  void add_sample(DataBuffer& sample, bool is_after);

  std::optional<Difference> first_difference() const;
  // Whether some element only agrees because it is too uncertain to tell anything.
  bool is_inconclusive() const;

  int64_t compared() const { return compared_; }  // written, and finite in the first kernel
  int64_t not_finite() const { return not_finite_; }

  struct Number {
    int64_t offset;
    NumberType type;
    uint64_t bits;
  };
  static Number number_at(const DataBuffer& buffer, int64_t index);

 private:
  // Elements whose bits differ.
  struct Suspect {
    int64_t index;
    double before;
    double after;
    NumberType type;  // the coarser of the two
  };

  double tolerance_of(const Suspect& suspect) const;

  const DataBuffer& before_;
  const DataBuffer& after_;
  int64_t count_ = 0;
  int64_t compared_ = 0;
  int64_t not_finite_ = 0;
  double typical_size_ = 0;
  std::vector<Suspect> suspects_;
  std::vector<float> spreads_;  // by element, beyond its last rounding
  double typical_spread_ = 0;
  double typical_relative_spread_ = 0;
  double widest_spread_ = 0;
};

// The one of two types of one kind that holds less.
NumberType coarser(NumberType a, NumberType b);

}  // namespace warpsight
