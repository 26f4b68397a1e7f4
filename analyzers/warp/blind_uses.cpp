#include "analyzers/warp/blind_uses.h"

namespace warpsight {

void BlindUses::note(int index, int warp, LaneMask lanes, bool blind) {
  const MemoryAccess& access = program_->accesses[index];
  Use& use = access.object == kNone ? uses_.back() : uses_[access.object];
  const auto kind = static_cast<size_t>(access.kind);
  const int thread =
      std::has_single_bit(lanes) ? warp * kWarpSize + std::countr_zero(lanes) : kSeveral;
  use.thread[kind] = use.thread[kind] == kNone || use.thread[kind] == thread ? thread : kSeveral;
  if (blind) use.blind[kind] = index;
  has_blind_use_ |= blind;
}

bool BlindUses::may_race(size_t object, size_t kind) const {
  const std::vector<MemoryObject>& objects = program_->objects;
  for (size_t other = 0; other < uses_.size(); ++other) {
    if (std::max(object, other) < objects.size() &&
        objects[object].address != objects[other].address) {
      continue;
    }
    for (size_t other_kind = 0; other_kind < 3; ++other_kind) {
      const int thread = uses_[other].thread[other_kind];
      const bool conflicts = kind != other_kind || kind == static_cast<size_t>(AccessKind::Store);
      if (conflicts && thread != kNone &&
          (thread == kSeveral || thread != uses_[object].thread[kind])) {
        return true;
      }
    }
  }
  return false;
}

void BlindUses::end_interval(FaultLog& faults) {
  for (size_t object = 0; has_blind_use_ && object < uses_.size(); ++object) {
    for (size_t kind = 0; kind < 3; ++kind) {
      const int access = uses_[object].blind[kind];
      if (access != kNone && may_race(object, kind))
        faults.gap(GapKind::RaceCheck, program_->accesses[access].site, kBlindUse);
    }
  }
  has_blind_use_ = false;
  std::ranges::fill(uses_, Use{});
}

}  // namespace warpsight
