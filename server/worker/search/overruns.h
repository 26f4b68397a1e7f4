// Looks for overruns that need no uneven size: of an array that a size outgrows, of a buffer at
// every size, and of one whose sizes are taken for each other.
//
// An overrun at round sizes most often means that the sizes are tied in a way that the code does
// not state. So each is reported only once other runs have ruled out such a tie.
#pragma once

#include "server/worker/search/prober.h"

namespace warpsight {

// `base` is the probe of `round`, and has finished.
void find_overruns(Prober& prober, const Wish& round, const Probe& base);

}  // namespace warpsight
