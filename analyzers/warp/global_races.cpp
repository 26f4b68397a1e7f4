#include "analyzers/warp/global_races.h"

namespace warpsight {
namespace {

constexpr size_t kLeastRuns = 4;
constexpr size_t kMostRuns = 1024;
constexpr size_t kEnoughWords = 16'384;   // no further block is begun
constexpr size_t kMostWords = 262'144;    // nor any further request taken
constexpr int kRequestsAWarp = 32;        // shared among the accesses, though each gets two
constexpr int64_t kSpanBytesTaken = 256;  // at each end of a bulk copy
constexpr size_t kMostSuspects = 64;
constexpr size_t kMostWordsComputed = 4'000'000;  // with real values, nothing else is left out

}  // namespace

GlobalRaceListener::GlobalRaceListener(const Observatory& at)
    : at_(at), program_(*at.plan.program) {
  int stores = 0;
  for (const MemoryAccess& access : program_.accesses) {
    if (access.kind == AccessKind::Load ||
        access.space.value_or(MemorySpace::Global) != MemorySpace::Global)
      continue;
    ++stores;
    // Known beforehand, so that loads which come before the first store are watched too.
    if (access.object != kNone)
      written_regions_.insert(region_of(program_.objects[access.object].address));
    const auto field =
        std::ranges::find(program_.fields, access.pointer_parameter, &ParameterField::address);
    if (field != program_.fields.end()) {
      written_regions_.insert(
          region_of(at.facts.launch.arguments[field - program_.fields.begin()].value));
    }
  }
  turns_taken_ =
      program_.computes ? INT32_MAX : std::max(2, kRequestsAWarp / 2 / std::max(stores, 1));
}

bool GlobalRaceListener::would_watch(const Dim3& block) const {
  if (program_.computes) return words_.size() < kMostWordsComputed && runs_.size() < UINT16_MAX;
  const Dim3& cluster = at_.facts.launch.cluster;
  const bool near_first =
      block[0] / cluster[0] + block[1] / cluster[1] + block[2] / cluster[2] <= 1;
  return words_.size() < (near_first || runs_.size() < kLeastRuns ? kMostWords : kEnoughWords) &&
         runs_.size() < kMostRuns && !seen_.contains(block);
}

void GlobalRaceListener::on_start() {
  suspects_.clear();
  watching_ = would_watch(at_.faults.block(0));
  if (!watching_ && program_.computes) {
    at_.faults.gap(GapKind::RaceCheck, 0,
                   "races on global memory were sought only among the first blocks");
  }
  if (!watching_) return;
  seen_.insert(at_.faults.block(0));
  Run& run = runs_.emplace_back();
  for (int rank = 0; rank < volume(at_.facts.launch.cluster); ++rank)
    run.blocks.push_back(at_.faults.block(rank));
  eras_.assign(run.blocks.size() * at_.ordering.warps_per_block(), 0);
  turns_.assign(eras_.size() * program_.accesses.size(), 0);
}

GlobalRaceListener::Word& GlobalRaceListener::word_at(uint64_t address) {
  const auto slot_of = [&](uint64_t key) -> uint32_t& {
    // Neighbouring words get neighbouring slots, as a warp's lanes mostly touch those.
    size_t at = scramble(key >> 8) + (key & 255) / at_.plan.global_granule_bytes;
    for (;; at += 67) {
      uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == 0 || words_[slot - 1].address == key) return slot;
    }
  };
  if (2 * words_.size() >= slots_.size()) {
    slots_.assign(std::max<size_t>(4 * slots_.size(), 4096), 0);
    for (uint32_t i = 0; i < words_.size(); ++i) slot_of(words_[i].address) = i + 1;
    words_.reserve(slots_.size() / 2);
  }
  uint32_t& slot = slot_of(address);
  if (slot == 0) {
    words_.push_back({address});
    slot = static_cast<uint32_t>(words_.size());
  }
  return words_[slot - 1];
}

bool GlobalRaceListener::is_ordered(const Mark& earlier, const Mark& now) const {
  if (earlier.touch.time == 0 || earlier.era != now.era) return true;
  return earlier.run == now.run && at_.ordering.is_before(earlier.touch, now.touch);
}

// A plain load beside atomics is let pass too: it is how a compare-and-swap loop starts.
bool GlobalRaceListener::is_atomic_pair(const Mark& a, const Mark& b) const {
  if (!a.touch.atomic || !b.touch.atomic || (a.touch.loads && b.touch.loads)) return true;
  const Scope scope =
      std::min(program_.accesses[a.touch.access].scope, program_.accesses[b.touch.access].scope);
  return scope == Scope::Device ||
         (a.run == b.run && (scope == Scope::Cluster || a.touch.rank == b.touch.rank));
}

void GlobalRaceListener::suspect(const Mark& earlier, const Mark& now, uint64_t address) {
  // Of places that data chooses, only a block's hand-over from one warp to another is sure enough.
  if (now.loaded) {
    if (earlier.run != now.run || earlier.touch.warp() == now.touch.warp() || earlier.touch.loads ||
        earlier.touch.atomic || earlier.touch.maybe || !now.touch.loads) {
      return;
    }
    // Only that plan gives different data different numbers.
    wants_values_ = true;
    if (!at_.plan.all_stored_values) return;
  }
  const auto key = [&](const Mark& a, const Mark& b) {
    return std::tuple(program_.accesses[a.touch.access].site,
                      program_.accesses[b.touch.access].site, a.run == b.run,
                      a.touch.warp() == b.touch.warp());
  };
  const auto is_same = [&](const Suspect& seen) {
    return key(seen.earlier, seen.now) == key(earlier, now);
  };
  if (suspects_.size() < kMostSuspects && std::ranges::none_of(suspects_, is_same))
    suspects_.push_back({earlier, now, address});
}

void GlobalRaceListener::judge(const Suspect& suspect) {
  const Mark& earlier = suspect.earlier;
  const Mark& now = suspect.now;
  const bool apart = earlier.run != now.run || earlier.touch.rank != now.touch.rank;
  const bool guessed = earlier.guessed || now.guessed;
  const int site = program_.accesses[now.touch.access].site;
  const auto may_hand_over = [&](const Mark& from, const Mark& to) {
    return to.touch.observed && runs_[from.run].published[apart] >= from.touch.time;
  };
  const auto leave_open = [&](std::string_view why) {
    if (!guessed) at_.faults.gap(GapKind::RaceCheck, site, why);
  };
  const bool narrow = earlier.touch.atomic && now.touch.atomic;
  if (!narrow && (may_hand_over(earlier, now) || may_hand_over(now, earlier)))
    return leave_open("a fence and a flag order it, and what the flag holds is not followed");
  const auto perhaps_writes = [](const Mark& mark) {
    return mark.touch.maybe && !mark.touch.loads;
  };
  // A flag that one block surely clears and any other may set is there to be set.
  const auto is_set = [&](const Mark& mark) {
    return mark.fixed && !mark.touch.loads && !mark.touch.observed;
  };
  const bool flag = apart && is_set(earlier) && is_set(now);
  if (((perhaps_writes(earlier) || perhaps_writes(now)) && !flag) ||
      (earlier.touch.maybe && now.touch.maybe))
    return leave_open("it races if loaded data sends two threads through these branches");

  const auto thread_of = [&](const Mark& mark) {
    return Thread{runs_[mark.run].blocks[mark.touch.rank],
                  at_.faults.thread(mark.touch.thread, 0).thread};
  };
  at_.faults.add({.kind = FaultKind::GlobalRace,
                  .site = site,
                  .other_site = program_.accesses[earlier.touch.access].site,
                  .access = now.touch.access,
                  .other_access = earlier.touch.access,
                  .thread = thread_of(now),
                  .other = thread_of(earlier),
                  .address = now.loaded ? 0 : suspect.address,
                  .same_warp = !apart && earlier.touch.warp() == now.touch.warp(),
                  .cause = narrow ? Cause::NarrowScope : Cause::None,
                  .guessed = guessed,
                  .turn = now.touch.turn,
                  .other_turn = earlier.touch.turn});
}

void GlobalRaceListener::on_end(bool whole) {
  // A signal that would have excused a pair may not have been reached.
  if (!whole && (at_.plan.has_fence || at_.plan.has_unmodelled)) suspects_.clear();
  for (const Suspect& suspect : suspects_) judge(suspect);
  suspects_.clear();
}

void GlobalRaceListener::on_operation(const Operation& operation, const Warp& warp) {
  if (!watching_) return;
  Run& run = runs_.back();
  if (operation.action == Action::GridBarrier) {
    // One thread may pass it for its block, between two block barriers.
    const int warps = at_.ordering.warps_per_block();
    const auto next = static_cast<uint16_t>(eras_[warp.id] + 1);
    if (warp.index == 0) std::fill_n(eras_.begin() + warp.id, warps, next);
  } else if (operation.action == Action::Fence) {
    run.fenced[0] = at_.ordering.tick();
    if (operation.scope != Scope::Block) run.fenced[1] = run.fenced[0];
  } else if (operation.action == Action::Unmodelled) {
    run.published.fill(at_.ordering.tick());
    run.observed = true;
  }
}

void GlobalRaceListener::note_signal(const MemoryAccess& access) {
  Run& run = runs_.back();
  if (program_.grid_barrier_site != kNone && program_.sites[access.site].in_library &&
      access.kind != AccessKind::Store && (access.ordered || access.is_volatile)) {
    return;  // the grid barrier's own
  }
  run.observed |= access.kind != AccessKind::Store;
  if (access.kind == AccessKind::Load) return;
  const uint32_t released = access.ordered ? at_.ordering.tick() : 0;
  run.published[0] = std::max({run.published[0], run.fenced[0], released});
  if (access.scope != Scope::Block)
    run.published[1] = std::max({run.published[1], run.fenced[1], released});
}

void GlobalRaceListener::visit(uint64_t address, const Mark& now, bool stores,
                               std::optional<uint64_t> value) {
  Word& word = word_at(address);
  if (!stores) {
    if (!(word.agreed && now.touch.loads) && !is_ordered(word.write, now))
      suspect(word.write, now, address);
    for (const Mark& other : word.others) {
      if (!is_atomic_pair(other, now) && !is_ordered(other, now)) suspect(other, now, address);
    }
    const Mark& first = word.others[0];
    word.others[first.touch.time == 0 || (first.run == now.run && is_ordered(first, now)) ? 0 : 1] =
        now;
    return;
  }
  word.agreed = false;
  if (!is_ordered(word.write, now)) {
    const bool comparable = value && word.has_value;
    word.agreed = !comparable || *value == word.value;
    wants_values_ |= !comparable && !now.loaded;
    if (!word.agreed) suspect(word.write, now, address);
  }
  for (const Mark& other : word.others) {
    // A thread that reads back what it stored is not disturbed by more of the same.
    const bool read_back = word.agreed && other.touch.loads && word.read_after_write;
    if (!read_back && !is_ordered(other, now)) suspect(other, now, address);
  }
  word.read_after_write |= word.others[0].touch.time == 0;
  // What is surely written stays, so that later blocks are held against it.
  if (now.touch.maybe && now.fixed && word.write.touch.time != 0 && !word.write.touch.maybe &&
      word.write.touch.access != now.touch.access) {
    return;
  }
  word.write = now;
  word.value = value.value_or(0);
  word.has_value = value.has_value();
}

// Volatile stores count as atomic, but those of two blocks that have not heard from each other
// still leave either value.
void GlobalRaceListener::write_flag(uint64_t address, Mark now, uint64_t value) {
  now.touch.atomic = false;
  auto& [earlier, held] = flags_.try_emplace(address, now, value).first->second;
  if (held != value && earlier.run != now.run && earlier.era == now.era)
    suspect(earlier, now, address);
  if (earlier.touch.maybe) std::tie(earlier, held) = std::pair(now, value);
}

bool GlobalRaceListener::takes(int index, const Warp& warp, uint64_t address) {
  if (program_.accesses[index].kind != AccessKind::Load) {
    written_regions_.insert(region_of(address));
  } else if (!written_regions_.contains(region_of(address))) {
    return false;
  }
  ++turns_[warp.id * program_.accesses.size() + index];
  return words_.size() < (program_.computes ? 2 * kMostWordsComputed : kMostWords);
}

GlobalRaceListener::Mark GlobalRaceListener::mark_of(const Touch& touch, const Warp& warp,
                                                     uint8_t taint) const {
  Mark mark{
      touch, static_cast<uint16_t>(runs_.size() - 1), eras_[warp.id],
      !at_.facts.launch.block_known || ((taint & kStandIn) != 0 && at_.plan.scaled[touch.access])};
  mark.touch.observed = runs_.back().observed;
  mark.loaded = (taint & kData) != 0;
  mark.guessed &= !mark.loaded;
  mark.fixed = (taint & (kData | kThreadIdx | kBlockIdx | kFree)) == 0;
  return mark;
}

void GlobalRaceListener::on_request(const RequestEvent& request) {
  const MemoryAccess& access = request.access;
  if (!watching_ || at_.ordering.is_lost()) return;
  if (request.space == MemorySpace::Shared && is_flag(at_.plan, request)) {
    runs_.back().published[0] = at_.ordering.tick();
    runs_.back().observed = true;
  }
  if (request.space != MemorySpace::Global) return;
  const bool atomic = request.touch.atomic || access.is_volatile;
  if (atomic) note_signal(access);
  const Warp& warp = request.warp;
  const uint8_t taint = request.address().taint;
  if (turns_[warp.id * program_.accesses.size() + request.index] >= turns_taken_ ||
      request.known == 0 || ((taint & kData) != 0 && (taint & kThreadIdx) != 0) ||
      !takes(request.index, warp, request.addresses[std::countr_zero(request.known)])) {
    return;
  }

  Mark now = mark_of(request.touch, warp, taint);
  now.touch.atomic = atomic;
  const Value& stored = request.stored();
  const LaneMask has_value = at_.plan.all_stored_values             ? kAllLanes
                             : at_.plan.knows_stored[request.index] ? ~stored.unsure()
                                                                    : 0;
  const int granule = at_.plan.global_granule_bytes;
  const bool stores = access.kind == AccessKind::Store && !atomic;
  if (const int lane = std::countr_zero(request.known);
      access.is_volatile && access.kind == AccessKind::Store && now.fixed && !now.touch.observed &&
      (stored.taint & (kData | kThreadIdx | kBlockIdx)) == 0 && (has_value >> lane & 1) != 0) {
    now.touch.thread = static_cast<uint16_t>(warp.index * kWarpSize + lane);
    now.touch.maybe = (request.unsure_lanes.maybe >> lane & 1) != 0;
    write_flag(request.addresses[lane], now, stored.lanes[lane]);
  }
  for_each_lane(request.known, [&](int lane) {
    now.touch.thread = static_cast<uint16_t>(warp.index * kWarpSize + lane);
    now.touch.maybe = (request.unsure_lanes.maybe >> lane & 1) != 0;
    // Stand-ins for data must meet neither real addresses nor those of another block.
    const uint64_t salt = now.loaded ? scramble(now.run + 1) << 8 : 0;
    const uint64_t first = (request.addresses[lane] ^ salt) & -static_cast<uint64_t>(granule);
    for (int byte = 0; byte < access.bytes; byte += granule) {
      if (granule <= access.bytes && (access.unused_bytes >> byte & 1) != 0) continue;
      visit(first + byte, now, stores,
            (has_value >> lane & 1) != 0 ? std::optional(stored.lanes[lane]) : std::nullopt);
    }
  });
}

void GlobalRaceListener::on_transfer(const TransferEvent& transfer) {
  const Warp& warp = transfer.warp;
  if (!watching_ || transfer.access.space != MemorySpace::Global || !transfer.address ||
      at_.ordering.is_lost() ||
      turns_[warp.id * program_.accesses.size() + transfer.index] >= turns_taken_ ||
      !takes(transfer.index, warp, *transfer.address)) {
    return;
  }
  Mark now = mark_of(transfer.touch, warp, transfer.taint);
  now.touch.maybe = transfer.unsure_lanes.maybe != 0;
  for (int64_t byte = 0; byte < transfer.bytes; byte += at_.plan.global_granule_bytes) {
    if (byte == kSpanBytesTaken) byte = std::max(byte, transfer.bytes - kSpanBytesTaken);
    // Lanes that issue one copy store the same; other blocks, as far as is known, do not.
    visit(*transfer.address + byte, now, transfer.access.kind == AccessKind::Store, now.run);
  }
}

}  // namespace warpsight
