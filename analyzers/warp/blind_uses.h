// Judges accesses to shared memory whose addresses are not known. One is harmless only if nothing
// between the same two barriers could race with it.
#pragma once

#include "analyzers/warp/events.h"

namespace warpsight {

class BlindUses {
 public:
  explicit BlindUses(const KernelProgram& program)
      : program_(&program), uses_(program.objects.size() + 1) {}

  // `lanes` is 0 for an access that no one thread makes.
  void note(int index, int warp, LaneMask lanes, bool blind);
  void end_interval(FaultLog& faults);
  // Whether what has been noted of this interval leaves room for a race with such an access.
  bool may_race(size_t object, size_t kind) const;

 private:
  static constexpr int kSeveral = -2;

  // What was done to one object.
  struct Use {
    std::array<int, 3> thread{kNone, kNone, kNone};  // by AccessKind; kSeveral if more than one
    std::array<int, 3> blind{kNone, kNone, kNone};   // an access whose address was unknown
  };

  const KernelProgram* program_;
  std::vector<Use> uses_;  // by object; the last is for accesses that may be to any
  bool has_blind_use_ = false;
};

inline constexpr std::string_view kBlindUse =
    "its address in shared memory is not known, so it may race";

}  // namespace warpsight
