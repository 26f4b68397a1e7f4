#include "analyzers/warp/race_detector.h"

#include <utility>

namespace warpsight {

RaceDetector::RaceDetector(const KernelPlan& plan, int64_t shared_bytes, FaultLog& faults)
    : plan_(plan),
      faults_(faults),
      cells_(shared_bytes / plan.shared_granule_bytes),
      uses_(plan.uses_shared ? plan.program->objects.size() + 1 : 0) {}

void RaceDetector::barrier() {
  if (std::exchange(has_blind_use_, false)) check_blind_uses();
  std::ranges::fill(uses_, Use{});
  ++phase_;
}

void RaceDetector::note_use(int index, int warp, LaneMask lanes, bool blind) {
  const MemoryAccess& access = plan_.program->accesses[index];
  Use& use = access.object == kNone ? uses_.back() : uses_[access.object];
  const auto kind = static_cast<size_t>(access.kind);
  const int thread = std::has_single_bit(lanes) ? warp * 32 + std::countr_zero(lanes) : kSeveral;
  use.thread[kind] = use.thread[kind] == kNone || use.thread[kind] == thread ? thread : kSeveral;
  if (blind) use.blind[kind] = index;
  has_blind_use_ |= blind;
}

// An access at an unknown address is harmless only if nothing in its interval could race with it.
void RaceDetector::check_blind_uses() {
  const KernelProgram& program = *plan_.program;
  const auto may_overlap = [&](size_t a, size_t b) {
    return std::max(a, b) == program.objects.size() ||
           program.objects[a].address == program.objects[b].address;
  };
  for (size_t object = 0; object < uses_.size(); ++object) {
    for (size_t kind = 0; kind < 3; ++kind) {
      const Use& use = uses_[object];
      for (size_t other = 0; use.blind[kind] != kNone && other < uses_.size(); ++other) {
        for (size_t other_kind = 0; other_kind < 3; ++other_kind) {
          const int thread = uses_[other].thread[other_kind];
          const bool conflicts =
              kind != other_kind || kind == static_cast<size_t>(AccessKind::Store);
          if (conflicts && thread != kNone && (thread == kSeveral || thread != use.thread[kind]) &&
              may_overlap(object, other)) {
            faults_.gap(GapKind::RaceCheck, program.accesses[use.blind[kind]].site,
                        "its address in shared memory is not known, so it may race");
          }
        }
      }
    }
  }
}

void RaceDetector::start_block() {
  first_phase_ = ++phase_;
  skips_.fill(0);
  written_objects_.assign(plan_.program->objects.size(), false);
  exit_site_ = kNone;
  all_writes_seen_ = true;
  stopped_ = false;
}

void RaceDetector::note_exit(int site, int thread) {
  if (exit_site_ != kNone) return;
  exit_site_ = site;
  exited_thread_ = thread;
}

bool RaceDetector::are_unordered(const Touch& earlier, const Touch& now) {
  return earlier.phase == now.phase && earlier.thread != now.thread && earlier.skips == now.skips &&
         (earlier.thread / 32 != now.thread / 32 || earlier.warp_epoch == now.warp_epoch);
}

void RaceDetector::check(const Touch& earlier, const Touch& now, uint64_t address) {
  if (!are_unordered(earlier, now)) return;
  const bool same_warp = earlier.thread / 32 == now.thread / 32;
  const auto& accesses = plan_.program->accesses;
  if (earlier.maybe && now.maybe) {
    return faults_.gap(GapKind::RaceCheck, accesses[now.access].site,
                       "it races if loaded data sends two threads through these branches");
  }
  faults_.add({.kind = FaultKind::Race,
               .site = accesses[now.access].site,
               .other_site = accesses[earlier.access].site,
               .access = now.access,
               .other_access = earlier.access,
               .thread = faults_.thread(now.thread),
               .other = faults_.thread(earlier.thread),
               .address = address,
               .same_warp = same_warp});
}

void RaceDetector::remember(Witnesses& witnesses, const Touch& now) const {
  const Touch& first = witnesses[0];
  const bool superseded =
      first.thread / 32 == now.thread / 32 && first.warp_epoch != now.warp_epoch;
  if (first.phase != phase_ || superseded) {
    witnesses[0] = now;
  } else if (first.thread != now.thread) {
    witnesses[1] = now;
  }
}

void RaceDetector::check_written(const Cell& cell, const Touch& now, uint64_t address) {
  const int object = plan_.program->accesses[now.access].object;
  if (!all_writes_seen_ || now.maybe || object == kNone || !written_objects_[object]) return;
  if (cell.write.phase >= first_phase_ || cell.atomics[0].phase >= first_phase_) return;
  faults_.add({.kind = FaultKind::ExitBeforeBarrier,
               .site = exit_site_,
               .access = now.access,
               .thread = faults_.thread(now.thread),
               .other = faults_.thread(exited_thread_),
               .address = address});
}

void RaceDetector::request(int index, int warp, const Lanes& addresses, const Value& stored,
                           LaneMask active, LaneMask maybe, LaneMask blind) {
  if (stopped_) return;
  const MemoryAccess& access = plan_.program->accesses[index];
  if (access.kind != AccessKind::Load && access.object != kNone) {
    written_objects_[access.object] = true;
  }
  const int shift = std::countr_zero(static_cast<unsigned>(plan_.shared_granule_bytes));
  const auto granules = static_cast<size_t>(access.bytes >> shift);
  const LaneMask has_value = plan_.all_stored_values ? kAllLanes
                             : !plan_.knows_stored[index] || (stored.taint & kData) != 0
                                 ? 0
                                 : stored.known;
  const LaneMask lanes = active | blind;
  for_each_lane(active, [&](int lane) {
    const uint64_t address = addresses[lane];
    const auto first = static_cast<size_t>(offset_of(address) >> shift);
    if (first >= cells_.size() || first + granules > cells_.size()) {
      // Past an array of known size, it is out of bounds instead.
      if (access.object == kNone || !plan_.program->objects[access.object].bytes)
        blind |= 1U << lane;
      return;
    }
    const Touch now{phase_,       warp_epochs_[warp],
                    index,        static_cast<uint16_t>(warp * 32 + lane),
                    skips_[warp], (maybe >> lane & 1) != 0};
    for (size_t granule = 0; granule < granules; ++granule) {
      if ((access.unused_bytes >> (granule << shift) & 1) != 0) continue;
      Cell& cell = cells_[first + granule];
      const bool stores = access.kind == AccessKind::Store;
      if (stores && (!cell.has_value || (has_value >> lane & 1) == 0)) {
        wants_values_ |= are_unordered(cell.write, now);
      } else if (!stores || cell.value != stored.lanes[lane]) {
        check(cell.write, now, address);
      }
      if (access.kind != AccessKind::Load) {
        for (const Touch& read : cell.reads) check(read, now, address);
      }
      if (access.kind != AccessKind::Atomic) {
        for (const Touch& atomic : cell.atomics) check(atomic, now, address);
      }
      if (access.kind == AccessKind::Store) {
        cell.write = now;
        cell.value = stored.lanes[lane];
        cell.has_value = (has_value >> lane & 1) != 0;
      } else if (access.kind == AccessKind::Atomic) {
        remember(cell.atomics, now);
      } else {
        if (exit_site_ != kNone) check_written(cell, now, address);
        remember(cell.reads, now);
      }
    }
  });
  note_use(index, warp, lanes, blind != 0);
}

}  // namespace warpsight
