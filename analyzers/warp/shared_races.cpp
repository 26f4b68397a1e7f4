#include "analyzers/warp/shared_races.h"

#include "analyzers/gpu/vectorised.h"

namespace warpsight {
namespace {

constexpr size_t kMostSuspects = 256;

// Whether one wait that covers `later` covers `earlier` too.
bool shares_queue(const Touch& earlier, const Touch& later) {
  return later.channel != Channel::Plain && earlier.channel == later.channel &&
         (later.channel >= Channel::Warpgroup
              ? earlier.agent == later.agent
              : earlier.rank == later.rank && earlier.thread == later.thread);
}

// A warp's loads are released together, so its latest stands for them all.
bool shares_warp(const Touch& a, const Touch& b) {
  return a.channel == Channel::Plain && b.channel == Channel::Plain && a.rank == b.rank &&
         a.warp() == b.warp() && a.atomic == b.atomic;
}

// Those of `lanes` that have the address of the two before them, which are witnesses enough.
WARPSIGHT_VECTORISED LaneMask lanes_repeating(const Lanes& addresses, LaneMask lanes) {
  uint64_t same = 0;
#pragma clang loop vectorize(enable)
  for (uint64_t lane = 1; lane < kWarpSize; ++lane)
    same |= uint64_t{addresses[lane] == addresses[lane - 1]} << lane;
  same &= lanes & lanes << 1;
  return static_cast<LaneMask>(same & same << 1);
}

// The lanes whose granule has `stamp`. The last entry stands for all that lies past the others.
WARPSIGHT_VECTORISED LaneMask lanes_stamped(const Lanes& addresses,
                                            std::span<const uint64_t> stamps, int shift,
                                            uint64_t stamp) {
  uint64_t lanes = 0;
#pragma clang loop vectorize(enable)
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t granule = (addresses[lane] - region_start(kSharedRegion)) >> shift;
    lanes |= uint64_t{stamps[std::min(granule, stamps.size() - 1)] == stamp} << lane;
  }
  return static_cast<LaneMask>(lanes);
}

}  // namespace

SharedRaceListener::SharedRaceListener(const Observatory& at)
    : at_(at),
      program_(*at.plan.program),
      window_chunks_(window_chunks(program_, at.facts.launch)),
      chunks_a_block_(window_chunks_ +
                      (at.plan.uses_tensor_memory ? kTensorBands * kTensorColumns : 0)),
      keeps_all_readers_(at.plan.has_counted || at.plan.has_transfers),
      shadow_(chunks_a_block_ * static_cast<int>(volume(at.facts.launch.cluster)),
              at.plan.shared_granule_bytes),
      blind_uses_(volume(at.facts.launch.cluster), BlindUses(program_)) {
  if (!keeps_all_readers_ && blind_uses_.size() == 1)
    settled_.resize(window_chunks_ * kChunkBytes / at.plan.shared_granule_bytes + 1);
}

void SharedRaceListener::on_start() {
  shadow_.clear();
  ++era_;
  written_objects_.assign(program_.objects.size(), false);
  missed_objects_.assign(program_.objects.size() + 1, at_.plan.writes_unseen);
  signals_.assign(blind_uses_.size() * at_.ordering.warps_per_block(), {});
  suspects_.clear();
  visitors_.clear();
  proxy_fence_time_ = 0;
  ran_unmodelled_ = false;
  exit_site_ = kNone;
}

void SharedRaceListener::on_operation(const Operation& operation, const Warp& warp) {
  if (operation.action == Action::ProxyFence) proxy_fence_time_ = at_.ordering.tick();
  if (operation.action != Action::Unmodelled) return;
  ran_unmodelled_ = true;
  signal(warp);
}

void SharedRaceListener::on_lost_iterations(const PlannedLoop& loop) {
  if (loop.writes_shared) missed_objects_.back() = true;
}

void SharedRaceListener::on_barrier(int rank) {
  ++era_;
  judged_whole_.clear();
  judge_suspects(rank);
  blind_uses_[rank].end_interval(at_.faults);
  const int warps = at_.ordering.warps_per_block();
  for (Signal& signal : std::span(signals_).subspan(static_cast<size_t>(rank) * warps, warps))
    signal.since_barrier = false;
}

void SharedRaceListener::on_end(bool whole) {
  if (!whole && (at_.plan.has_unmodelled || at_.plan.polling_site != kNone)) suspects_.clear();
  for (int rank = 0; rank < std::ssize(blind_uses_); ++rank) on_barrier(rank);
  if (whole && !at_.ordering.is_lost() && !ran_unmodelled_) check_owners_stay();
}

// A block's memory lasts while one of its threads does, so one must end after each visit.
void SharedRaceListener::check_owners_stay() {
  const int warps = at_.ordering.warps_per_block();
  for (const auto& [key, visit] : visitors_) {
    Clock known;
    for (int warp = key.first * warps; warp < (key.first + 1) * warps; ++warp)
      at_.ordering.release(warp, kAllLanes, known);
    if (at_.ordering.covers(known, visit) || visit.maybe) continue;
    at_.faults.add({.kind = FaultKind::BlockGone,
                    .site = program_.accesses[visit.access].site,
                    .access = visit.access,
                    .thread = at_.faults.thread(visit.thread, visit.rank),
                    .other = at_.faults.thread(0, key.first)});
  }
}

void SharedRaceListener::note_exit(int site, const Thread& thread) {
  if (exit_site_ != kNone) return;
  exit_site_ = site;
  exited_thread_ = thread;
}

void SharedRaceListener::suspect(const Touch& earlier, const Touch& now, uint64_t address,
                                 Cause cause) {
  const int site = program_.accesses[now.access].site;
  if (earlier.maybe && now.maybe) {
    return at_.faults.gap(GapKind::RaceCheck, site,
                          "it races if loaded data sends two threads through these branches");
  }
  const Ordering& ordering = at_.ordering;
  const bool plain = earlier.channel == Channel::Plain;
  const bool same_warp =
      ordering.warp_of(earlier) == ordering.warp_of(now) &&
      (plain || (earlier.channel < Channel::Warpgroup && ordering.was_awaited(earlier)));
  const int other_site = program_.accesses[earlier.access].site;
  for (const Suspect& seen : suspects_) {
    if (seen.fault.site == site && seen.fault.other_site == other_site &&
        seen.fault.same_warp == same_warp) {
      return;
    }
  }
  if (suspects_.size() == kMostSuspects)
    return at_.faults.gap(GapKind::RaceCheck, suspects_.back().fault.site,
                          "more races were seen than are kept");
  suspects_.push_back({earlier,
                       now,
                       {.kind = FaultKind::Race,
                        .site = site,
                        .other_site = other_site,
                        .access = now.access,
                        .other_access = earlier.access,
                        .thread = at_.faults.thread(now.thread, now.rank),
                        .other = at_.faults.thread(earlier.thread, earlier.rank),
                        .address = address,
                        .same_warp = same_warp,
                        .cause = plain                           ? cause
                                 : ordering.was_awaited(earlier) ? Cause::NotPassedOn
                                                                 : Cause::NotAwaited,
                        .turn = now.turn,
                        .other_turn = earlier.turn}});
}

// Only now is it known what each warp went on to do. Either access may have been the first.
void SharedRaceListener::judge_suspects(int rank) {
  const auto may_hand_over = [&](const Touch& from, const Touch& to) {
    return to.observed && signals_[at_.ordering.warp_of(from)].time >= from.time;
  };
  std::erase_if(suspects_, [&](const Suspect& suspect) {
    const auto& [earlier, now, fault] = suspect;
    if (now.rank != rank) return false;
    const bool relayed = at_.plan.has_counted || earlier.channel != Channel::Plain;
    if (may_hand_over(earlier, now) || may_hand_over(now, earlier) ||
        (ran_unmodelled_ && relayed)) {
      at_.faults.gap(GapKind::RaceCheck, fault.site,
                     "it races unless synchronisation that is not modelled orders it");
    } else {
      at_.faults.add(fault);
    }
    return true;
  });
}

void SharedRaceListener::remember(Cell& cell, const Touch& now) {
  for (Touch& other : cell.others) {
    if (shares_queue(other, now) && other.atomic == now.atomic) return void(other = now);
  }
  const auto stands_for = [&](const Touch& other) {
    return at_.ordering.is_past(other, now) ||
           (other.atomic == now.atomic && at_.ordering.is_before(other, now));
  };
  for (Touch& other : cell.others) {
    if (stands_for(other)) return void(other = now);
  }
  auto& [first, second] = cell.others;
  if (shares_warp(second, now) || (shares_warp(first, second) && !keeps_all_readers_))
    return void(second = now);
  if (shares_warp(first, now)) return void(first = now);
  if (!keeps_all_readers_) return void(second = now);
  std::vector<Touch>& more = shadow_.more(cell);
  const auto alike = std::ranges::find_if(more, [&](const Touch& other) {
    return shares_warp(other, now) || shares_queue(other, now);
  });
  if (alike == more.end()) return more.push_back(now);
  *alike = now;
}

// Also for an atomic, which conflicts with plain reads as they do with it.
void SharedRaceListener::read(Cell& cell, const Touch& now, uint64_t address,
                              bool write_is_before) {
  if (!write_is_before) check(cell.write, now, address);
  const auto check_other = [&](const Touch& other) {
    if (other.atomic != now.atomic && !(other.loads && now.loads)) check(other, now, address);
  };
  std::ranges::for_each(cell.others, check_other);
  if (cell.more != 0) std::ranges::for_each(shadow_.more(cell), check_other);
  remember(cell, now);
}

void SharedRaceListener::write(Cell& cell, const Touch& now, uint64_t address,
                               std::optional<uint64_t> value) {
  const auto can_compare = [&](const Touch& touch) {
    return program_.accesses[touch.access].footprint == Footprint::Lanes;
  };
  if (!at_.ordering.is_before(cell.write, now)) {
    if (!can_compare(now) || !can_compare(cell.write) ||
        (value && cell.has_value && *value != cell.value)) {
      suspect(cell.write, now, address);
    } else if (!value || !cell.has_value) {
      wants_values_ = true;
    }
  }
  for (const Touch& other : cell.others) check(other, now, address);
  if (cell.more != 0) {
    for (const Touch& other : shadow_.more(cell)) check(other, now, address);
    shadow_.more(cell).clear();
  }
  cell.write = now;
  cell.value = value.value_or(0);
  cell.has_value = value.has_value();
  if (now.channel != Channel::Plain) cell.others = {};
}

bool SharedRaceListener::is_settled(const Cell& cell, const Touch& now) const {
  const auto is_witness = [&](const Touch& other) {
    return !at_.ordering.is_past(other, now) && !other.atomic && !other.maybe &&
           other.skips == now.skips;
  };
  return cell.write.time != 0 && at_.ordering.is_past(cell.write, now) &&
         std::ranges::all_of(cell.others, is_witness) &&
         cell.others[0].warp() != cell.others[1].warp();
}

bool SharedRaceListener::is_missed(int object) const {
  if (object == kNone || !program_.objects[object].bytes)
    return std::ranges::count(missed_objects_, true) > 0;
  return missed_objects_.back() || missed_objects_[object];
}

void SharedRaceListener::read_unwritten(const Touch& now, uint64_t address) {
  const int object = program_.accesses[now.access].object;
  if (now.maybe || is_missed(object)) return;
  wants_values_ = true;
  if (exit_site_ == kNone || object == kNone || !written_objects_[object]) return;
  at_.faults.add({.kind = FaultKind::ExitBeforeBarrier,
                  .site = exit_site_,
                  .access = now.access,
                  .thread = at_.faults.thread(now.thread, now.rank),
                  .other = exited_thread_,
                  .address = address});
}

void SharedRaceListener::on_request(const RequestEvent& request) {
  const MemoryAccess& access = request.access;
  if (request.space != MemorySpace::Shared || access.bounds_only || at_.ordering.is_lost()) return;
  const Warp& warp = request.warp;
  const LaneMask active = request.active & request.judged;
  const LaneMask certain = (request.address().taint & kData) != 0 ? 0 : request.known & active;
  LaneMask blind = active & ~certain;
  const bool stores = access.kind == AccessKind::Store && !access.strong;
  const bool loads = access.kind == AccessKind::Load;
  if (!loads && access.object != kNone) written_objects_[access.object] = true;

  const Value& stored = request.stored();
  const LaneMask has_value = at_.plan.all_stored_values             ? kAllLanes
                             : at_.plan.knows_stored[request.index] ? ~stored.unsure()
                                                                    : 0;
  const bool signals = is_flag(at_.plan, request);
  Touch now = request.touch;
  now.observed = signals_[warp.id].since_barrier || signals;
  if (signals) signal(warp);

  const int shift = std::countr_zero(static_cast<unsigned>(at_.plan.shared_granule_bytes));
  const bool may_settle =
      loads && !now.atomic && !request.ranks && access.unused_bytes == 0 && !settled_.empty();
  era_ += !loads || now.atomic;
  const uint64_t stamp = era_ << 16 | now.skips << 8 | access.bytes;
  const LaneMask settled =
      may_settle ? lanes_stamped(request.addresses, settled_, shift, stamp) : 0;
  bool settles = false;
  const auto visit = [&](Cell& cell, int lane, uint64_t address) {
    if (stores) {
      return write(cell, now, address,
                   (has_value >> lane & 1) != 0 ? std::optional(stored.lanes[lane]) : std::nullopt);
    }
    cell.set |= access.overwrites;
    if (cell.write.time == 0 && !cell.set && loads) read_unwritten(now, address);
    read(cell, now, address);
    settles = settles && is_settled(cell, now);
  };
  const bool whole_chunks = access.alignment >= kChunkBytes && access.unused_bytes == 0;
  const LaneMask repeating =
      loads && !request.ranks ? lanes_repeating(request.addresses, certain) : 0;
  for_each_lane(certain & ~settled & ~repeating, [&](int lane) {
    const uint64_t address = request.addresses[lane];

    const int64_t offset = offset_of(address);
    if (offset < 0 || offset + access.bytes > int64_t{window_chunks_} * kChunkBytes) {
      // Past an array of known size, it is out of bounds instead.
      if (access.object == kNone || !program_.objects[access.object].bytes) blind |= 1U << lane;
      return;
    }
    now.thread = static_cast<uint16_t>(warp.index * kWarpSize + lane);
    now.maybe = (request.unsure_lanes.split >> lane & 1) != 0;
    const int rank = request.rank_at(lane);
    if (rank != warp.rank && now.channel == Channel::Plain) visitors_[{rank, warp.id}] = now;
    const size_t base = static_cast<size_t>(rank) * chunks_a_block_;
    settles = may_settle;
    for (int byte = 0; byte < access.bytes; byte += whole_chunks ? kChunkBytes : 1 << shift) {
      const size_t chunk = base + (offset + byte) / kChunkBytes;
      if (whole_chunks) {
        for (Cell& cell : shadow_.whole(chunk)) visit(cell, lane, address);
      } else if ((access.unused_bytes >> byte & 1) == 0) {
        visit(shadow_.parts(chunk)[(offset + byte) % kChunkBytes >> shift], lane, address);
      }
    }
    if (settles) settled_[offset >> shift] = stamp;
  });

  if (blind != 0 && (access.kind == AccessKind::Store || access.overwrites))
    missed_objects_[access.object == kNone ? program_.objects.size() : access.object] = true;
  // It may outlast the interval that it was issued in.
  if (blind != 0 && access.channel != Channel::Plain)
    at_.faults.gap(GapKind::RaceCheck, access.site, kBlindUse);
  blind_uses_[warp.rank].note(request.index, warp.index, active, blind != 0);
  if (const LaneMask sure = blind & ~request.unsure_lanes.split; sure != 0 && certain == 0) {
    now.thread = static_cast<uint16_t>(warp.index * kWarpSize + std::countr_zero(sure));
    now.maybe = false;
    judge_whole_array(request, now);
  }
}

// As in a histogram that is not cleared yet, or a table that is not filled yet.
void SharedRaceListener::judge_whole_array(const RequestEvent& request, const Touch& now) {
  const MemoryAccess& access = request.access;
  const int rank = request.warp.rank;
  if (!at_.plan.placed_by_data[request.index] || access.object == kNone || request.ranks ||
      access.channel != Channel::Plain || !program_.objects[access.object].bytes ||
      !blind_uses_[rank].may_race(access.object, static_cast<size_t>(access.kind)) ||
      !judged_whole_.emplace(request.index, request.warp.id).second) {
    return;
  }
  const auto races_with = [&](const Touch& other) {
    return other.time != 0 && other.warp() != now.warp() && !other.maybe &&
           other.channel == Channel::Plain && !(other.loads && now.loads) &&
           !(other.atomic && now.atomic) && !at_.ordering.is_before(other, now);
  };
  const MemoryObject& array = program_.objects[access.object];
  const int64_t first = offset_of(array.address) / kChunkBytes;
  const int64_t chunks = *array.bytes / kChunkBytes;
  int64_t racing = 0;
  std::pair<Touch, int64_t> example;
  for (int64_t chunk = first + chunks; chunk-- > first;) {
    const Cell& cell = shadow_.whole(int64_t{rank} * chunks_a_block_ + chunk).front();
    const std::array touches{cell.write, cell.others[0], cell.others[1]};
    const auto* other = std::ranges::find_if(touches, races_with);
    if (other == touches.end()) continue;
    ++racing;
    example = {*other, chunk};
  }
  if (racing > 0 && 2 * racing >= chunks)
    suspect(example.first, now, region_start(kSharedRegion) + example.second * kChunkBytes,
            Cause::ChosenByData);
}

void SharedRaceListener::on_transfer(const TransferEvent& transfer) {
  const MemoryAccess& access = transfer.access;
  if (access.space != MemorySpace::Shared || at_.ordering.is_lost()) return;
  const bool loads = access.kind == AccessKind::Load;
  if (transfer.bytes != std::ssize(transfer.chunks) * kChunkBytes || transfer.chunks.empty()) {
    const bool boxed =
        access.footprint == Footprint::Box && transfer.address && transfer.bytes == 0;
    at_.faults.gap(GapKind::RaceCheck, access.site,
                   boxed ? "its tensor map was not found in the host code, so only the first bytes "
                           "of its box were checked"
                         : kBlindUse);
    if (!loads) missed_objects_.back() = true;
  }
  blind_uses_[transfer.rank].note(transfer.index, 0, 0, false);

  Touch now = transfer.touch;
  now.observed = signals_[transfer.warp.id].since_barrier;
  const bool in_window = access.footprint != Footprint::Columns;
  bool written = !loads || transfer.chunks.empty() || now.maybe || is_missed(kNone);
  const size_t base = static_cast<size_t>(transfer.rank) * chunks_a_block_;
  Touch last_write;
  for (const int chunk : transfer.chunks) {
    const uint64_t address = region_start(kSharedRegion) + uint64_t{kChunkBytes} * chunk;
    for (Cell& cell : shadow_.whole(base + chunk)) {
      if (access.kind == AccessKind::Store) {
        write(cell, now, address, std::nullopt);
        continue;
      }
      written |= cell.write.time != 0 || cell.set;
      if (in_window && cell.write.channel == Channel::Plain &&
          cell.write.time > proxy_fence_time_) {
        at_.faults.add({.kind = FaultKind::NoProxyFence,
                        .site = access.site,
                        .other_site = program_.accesses[cell.write.access].site,
                        .access = transfer.index,
                        .other_access = cell.write.access});
        proxy_fence_time_ = cell.write.time;
      }
      // Most of a tile comes from one copy.
      const bool checked =
          shares_queue(last_write, cell.write) && last_write.time == cell.write.time;
      last_write = cell.write;
      read(cell, now, address, checked);
    }
    if (access.kind == AccessKind::Store && now.channel != Channel::Plain)
      shadow_.unite(base + chunk);
  }
  if (written) return;
  at_.faults.add(
      {.kind = FaultKind::Unwritten,
       .site = access.site,
       .other_site = access.site,
       .access = transfer.index,
       .thread = at_.faults.thread(now.thread, now.rank),
       .address = region_start(kSharedRegion) + uint64_t{kChunkBytes} * transfer.chunks[0],
       .cause = Cause::Stored,
       .turn = now.turn});
}

}  // namespace warpsight
