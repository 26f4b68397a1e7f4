// Estimates a thread's registers, and what does not fit in them, without a compiler.
#pragma once

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/report.h"
#include "analyzers/timing/schedule.h"

namespace warpsight {

struct RegisterUse {
  Registers registers;
  int spilled_words = 0;
};

// `max_registers` is -maxrregcount, or 0. The kernel's own attributes come before it.
RegisterUse estimate_registers(const Schedule& schedule, const Architecture& arch,
                               int max_registers);

}  // namespace warpsight
