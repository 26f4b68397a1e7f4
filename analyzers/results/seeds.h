// Made-up inputs. An element depends only on its buffer's seed and its index, so two kernels get
// the same wherever they look, in whatever type each takes it.
#pragma once

#include "analyzers/warp/buffers.h"

namespace warpsight {

struct InputStyle {
  bool positive_reals = false;  // for a kernel that takes logarithms or roots
  // Not negative, and of every magnitude. A kernel that stays in bounds on these takes no indices.
  bool any_integers = false;
  double scale =
      1;  // of real numbers; with `positive_reals`, a negative one makes them all negative

  bool operator==(const InputStyle&) const = default;
};

bool can_be_made_up(const ElementLayout& layout);

// Gives `buffer` its contents. `coarsest`, unless it is Unknown, is the type in which another
// kernel takes the same numbers.
void seed(DataBuffer& buffer, uint64_t key, NumberType coarsest, const InputStyle& style);

// For an argument: from 0.5 to 1.5, and exact in every format that has 16 bits or more.
double made_up_real(uint64_t key);

}  // namespace warpsight
