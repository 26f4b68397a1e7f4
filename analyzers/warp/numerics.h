// Between the bits of each number format and the numbers that they stand for.
#pragma once

#include "analyzers/model/routine.h"

namespace warpsight {

double decode(uint64_t bits, NumberType type);

// Rounds and limits `value` as `routine` says, to its type.
//
// With a `jitter` other than 0, a value that must be rounded goes up or down by chance, which shows
// how much of a result is owed to rounding. Equal values go the same way, and exact ones stay.
uint64_t encode(double value, const Routine& routine, uint64_t jitter = 0);
uint64_t encode(double value, NumberType type);

// The distance between neighbouring numbers of a real type, near `value`.
double spacing(double value, NumberType type);

}  // namespace warpsight
