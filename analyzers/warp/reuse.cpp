#include "analyzers/warp/reuse.h"

namespace warpsight {
namespace {

constexpr size_t kEntries = 1 << 14;
// A sector that is forgotten by accident counts as fetched again, in every turn that was skipped.
constexpr size_t kPlaces = 3;
constexpr uint64_t kLineBytes = 128;
constexpr int kTagsACycle = 4;  // Nsight Compute's guide, "L1/TEX Cache"
// About a warp's share of an L1 cache.
constexpr double kNearSectors = 128;

// Lines have their tags looked up a few at a time, and their words lie in banks, as shared memory's
// do.
int passes_of(const RequestEvent& request, int sectors, int lines) {
  if (lines <= 2) return (sectors * kSectorBytes + kLineBytes - 1) / kLineBytes;
  return std::max((lines + kTagsACycle - 1) / kTagsACycle,
                  bank_cost(request.addresses, request.active, request.access.bytes, true).cost);
}

}  // namespace

void ReuseTracker::start_block() {
  ++block_;
  clocks_.clear();
}

double ReuseTracker::Clock::advance(int sectors, double turns) {
  const auto innermost = [&] { return windows_.empty() ? 1 : windows_.back().turns; };
  while (innermost() > turns && !windows_.empty()) {
    const Window ended = windows_.back();
    windows_.pop_back();
    now_ += (now_ - ended.start) * (ended.turns / innermost() - 1);
  }
  if (turns > innermost()) windows_.push_back({turns, now_});
  return now_ += sectors;
}

ReuseTracker::Entry& ReuseTracker::entry_for(uint64_t key) {
  // Neighbouring sectors lie together.
  const uint64_t hash = scramble(key >> 4);
  Entry* oldest = nullptr;
  for (size_t place = 0; place < kPlaces; ++place) {
    Entry& entry = entries_[((hash >> 16 * place) + (key & 15)) % kEntries];
    if (entry.block != block_) return entry = {key, 0, block_};
    if (entry.key == key) return entry;
    if (!oldest || entry.time < oldest->time) oldest = &entry;
  }
  return *oldest = {key, 0, block_};
}

void ReuseTracker::count(const RequestEvent& request, int sectors, AccessCounts& counts) {
  const MemoryAccess& access = request.access;
  const Warp& warp = request.warp;
  entries_.resize(kEntries);
  if (std::ssize(walks_) <= request.index) walks_.resize(request.index + 1);
  if (std::ssize(clocks_) <= warp.id) clocks_.resize(warp.id + 1);
  const double now = clocks_[warp.id].advance(sectors, warp.weight / warp.base_weight);

  // A few turns stand for many, so one that walks through a sector pays only for its own part.
  Walk& walk = walks_[request.index];
  const uint64_t first = request.addresses[std::countr_zero(request.active)];
  if (walk.warp == warp.id && first != walk.address)
    walk.step = std::min({walk.step, first - walk.address, walk.address - first});
  walk = {warp.id, first, walk.step};
  const bool partial = walk.step < kSectorBytes && warp.weight > warp.base_weight;
  const uint64_t width =
      low_bits(std::clamp(access.bytes, static_cast<int>(walk.step), kSectorBytes));

  const uint64_t salt = scramble(access.kind == AccessKind::Load);
  int lines = 0;
  int fresh = 0;
  int far = 0;
  uint64_t last = 0;
  for_each_lane(request.active, [&](int lane) {
    const uint64_t address = request.addresses[lane];
    if (address == last || (!partial && address / kSectorBytes == last / kSectorBytes)) return;
    lines += address / kLineBytes != std::exchange(last, address) / kLineBytes;
    Entry& entry = entry_for(address / kSectorBytes ^ salt);
    const auto bytes = static_cast<uint32_t>(partial ? width << address % kSectorBytes : ~0U);
    fresh += std::popcount(bytes & ~entry.bytes);
    if (std::fabs(now - entry.time) > kNearSectors) far += std::popcount(bytes & entry.bytes);
    entry.bytes |= bytes;
    entry.time = now;
  });
  counts.passes += warp.weight * passes_of(request, sectors, std::min(lines, sectors));
  counts.fresh_bytes += warp.weight * fresh;
  counts.far_bytes += warp.weight * far;
}

}  // namespace warpsight
