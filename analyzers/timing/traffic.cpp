#include "analyzers/timing/traffic.h"

#include <map>

#include "analyzers/gpu/memory_cost.h"

namespace warpsight {
namespace {

constexpr double kLineBytes = 128;
constexpr double kMostHaloSharers = 4;  // blocks that overlap no more than this are neighbours
constexpr double kL2Slices = 64;
constexpr double kSliceBytes = 512;   // that lie together in one of them
constexpr double kTextureCycles = 8;  // four texels a cycle

// The accesses that read, or that write, one buffer.
struct Stream {
  std::vector<int> members;
  uint64_t lowest = ~uint64_t{0};
  uint64_t highest = 0;
  double fresh_bytes = 0;
  double asked_bytes = 0;
  uint8_t block_axes = 0;

  double distinct_bytes() const {
    return highest == 0 ? fresh_bytes
                        : std::min(fresh_bytes, static_cast<double>(highest - lowest));
  }
};

class Finder {
 public:
  explicit Finder(const Situation& at)
      : at_(at), program_(at.program()), core_(core_of(at.gpu.arch.sm)) {}

  Traffic find() && {
    traffic_.accesses.resize(program_.accesses.size());
    fresh_.resize(program_.accesses.size());
    double fresh = 0;
    for (const AccessFacts& access : at_.run.accesses) fresh += access.counts.fresh_bytes;
    const double resident = std::min<double>(
        at_.resident_blocks, std::ceil(at_.blocks() / at_.gpu.product.multiprocessors));
    const double room = core_.l1_bytes - resident * static_cast<double>(at_.shared_bytes);
    far_misses_ = std::clamp(1 - room / std::max(fresh / at_.blocks() * resident, 1.0), 0.0, 1.0);
    for (int index = 0; index < std::ssize(program_.accesses); ++index) count(index);

    for (const auto& [key, stream] : streams_) {
      (key.second ? traffic_.input_bytes : traffic_.output_bytes) += stream.distinct_bytes();
      (key.second ? traffic_.needed_input_bytes : traffic_.needed_output_bytes) +=
          std::min(stream.distinct_bytes(), stream.asked_bytes);
    }
    // The kernel ends with its last stores still in L2.
    traffic_.written_back =
        1 -
        std::min(1.0, at_.calibration.dirty_share * static_cast<double>(at_.gpu.product.l2_bytes) /
                          std::max(traffic_.output_bytes + traffic_.input_bytes, 1.0));

    for (const auto& [key, stream] : streams_) {
      const double share = dram_bytes(stream) * (key.second ? 1 : traffic_.written_back) /
                           std::max(stream.fresh_bytes, 1.0);
      for (const int member : stream.members) settle(member, share);
    }
    evict_private_arrays(resident);
    return std::move(traffic_);
  }

 private:
  // A cost for each request whose addresses are unknown, between `best` and one for each lane.
  double guess(const AccessCounts& counts, double best, double worst) const {
    return (counts.requests - counts.costed) * best *
           std::pow(std::max(worst / best, 1.0), at_.luck);
  }

  void count(int index) {
    const MemoryAccess& access = program_.accesses[index];
    const IssuedAccess& issued = at_.schedule.accesses[index];
    const AccessFacts& facts = at_.run.accesses[index];
    const AccessCounts& counts = facts.counts;
    if (counts.requests == 0 || issued.share == 0) return;
    AccessTraffic& own = traffic_.accesses[index];
    const double likelihood = at_.likelihood(access.block);
    const double kept = issued.share * likelihood;
    const double lanes = counts.lanes / counts.requests;
    const double lines = std::ceil(lanes * access.bytes / kLineBytes);
    own.requests = counts.requests * kept;
    own.latency = facts.space == MemorySpace::Shared ? core_.shared_latency : core_.l1_latency;
    switch (facts.space) {
      case MemorySpace::Constant:
        own.requests = (counts.cost + guess(counts, 1, lanes)) * kept;
        return;
      case MemorySpace::Shared:
        // Random banks collide about three and a half deep.
        own.wavefronts = (counts.cost + guess(counts, lines, std::min(lanes, 12.0))) * kept;
        if (issued.bytes > access.bytes)
          own.wavefronts = std::max(own.wavefronts, own.requests * issued.bytes / 8);
        // All but integer atomics are loops of a load and a compare-and-swap.
        if (access.kind == AccessKind::Atomic) {
          own.wavefronts = (own.wavefronts + counts.colliding * kept) *
                           (access.value == ValueKind::Integer && access.bytes == 4 ? 1 : 3);
        }
        break;
      case MemorySpace::Local:
        own.wavefronts = (counts.cost / 4 + guess(counts, lines, lanes)) * kept;
        if (access.kind != AccessKind::Load) own.l2_bytes = own.wavefronts * kLineBytes;
        break;
      case MemorySpace::Texture:
      case MemorySpace::Global:
        own.wavefronts = (counts.passes + guess(counts, lines, lanes / 4)) * kept;
        count_global(index, likelihood);
    }
    const bool by_lanes = access.footprint == Footprint::Lanes;
    const double least =
        facts.space == MemorySpace::Texture ? kTextureCycles : core_.request_cycles;
    own.pipe_cycles =
        std::max(own.wavefronts * core_.wavefront_cycles, by_lanes ? own.requests * least : 0);
    // An asynchronous copy passes through the pipe once, and is counted at its shared end.
    if (facts.space == MemorySpace::Global && access.channel != Channel::Plain) own.pipe_cycles = 0;
    if (facts.space == MemorySpace::Shared && access.channel != Channel::Plain) own.requests = 0;
    own.latency += own.wavefronts / std::max(counts.requests * kept, 1e-9) * core_.wavefront_cycles;
  }

  void count_global(int index, double likelihood) {
    const MemoryAccess& access = program_.accesses[index];
    const AccessFacts& facts = at_.run.accesses[index];
    const AccessCounts& counts = facts.counts;
    AccessTraffic& own = traffic_.accesses[index];
    const double lanes = counts.lanes / counts.requests;
    const double best = std::ceil(lanes * access.bytes / kSectorBytes);
    const double unknown = guess(counts, best, facts.space == MemorySpace::Texture ? best : lanes);
    const bool loads = access.kind == AccessKind::Load;
    fresh_[index] = (counts.fresh_bytes + unknown * kSectorBytes) * likelihood;
    // L1 writes through, and asynchronous copies pass it by.
    own.l2_bytes = loads && access.channel == Channel::Plain
                       ? fresh_[index] + counts.far_bytes * far_misses_ * likelihood
                       : (counts.cost + unknown) * kSectorBytes * likelihood;
    if (access.kind == AccessKind::Atomic) {
      // The compiler sums a warp's integers before it sends them.
      // A slice updates a sector of words at once, but wider values one by one.
      const double queued = access.value == ValueKind::Integer ? 0 : counts.colliding;
      const double updates =
          queued + (access.bytes > 4 ? counts.lanes - counts.colliding : counts.cost + unknown);
      const double places = facts.highest == 0
                                ? kL2Slices
                                : static_cast<double>(facts.highest - facts.lowest) / kSliceBytes;
      own.atomic_ns =
          updates * likelihood * at_.calibration.atomic_ns / std::clamp(places, 1.0, kL2Slices);
    }
    // What a gather or a tensor map reads is told apart by its pointer, or else by its place.
    const bool placed = facts.highest != 0 && (facts.taint & kData) == 0;
    const auto buffer = facts.highest != 0 ? static_cast<int64_t>(region_of(facts.highest))
                        : access.pointer_parameter != kNone ? -2 - access.pointer_parameter
                                                            : INT32_MIN + int64_t{access.site};
    for (const bool reads : {true, false}) {
      if (access.kind != AccessKind::Atomic && reads != loads) continue;
      Stream& stream = streams_[{buffer, reads}];
      stream.members.push_back(index);
      stream.fresh_bytes += fresh_[index];
      stream.asked_bytes +=
          (counts.ideal + (counts.requests - counts.costed) * best) * kSectorBytes * likelihood;
      stream.block_axes |= at_.schedule.registers[at_.schedule.accesses[index].address].block_axes;
      if (placed) {
        stream.lowest = std::min(stream.lowest, facts.lowest);
        stream.highest = std::max(stream.highest, facts.highest);
      } else if (facts.highest == 0) {
        stream.lowest = 1;
        stream.highest = 1 + unplaced_extent(access, stream.fresh_bytes, stream.asked_bytes);
      }
    }
  }

  // Each thread's private arrays are written to DRAM once, in so far as those of the threads that
  // run together do not fit in L2.
  void evict_private_arrays(double resident) {
    std::map<int, std::vector<int>> stores;  // by array
    for (int index = 0; index < std::ssize(program_.accesses); ++index) {
      const MemoryAccess& access = program_.accesses[index];
      if (at_.run.accesses[index].space == MemorySpace::Local && access.object != kNone &&
          traffic_.accesses[index].l2_bytes > 0)
        stores[access.object].push_back(index);
    }
    const double threads = at_.blocks() * at_.warps_a_block() * kWarpSize;
    double written = 0;
    for (const auto& [array, members] : stores) {
      double stored = 0;
      for (const int member : members) stored += traffic_.accesses[member].l2_bytes;
      const double own = std::min(
          stored, threads * static_cast<double>(program_.objects[array].bytes.value_or(0)));
      for (const int member : members)
        traffic_.accesses[member].dram_bytes = traffic_.accesses[member].l2_bytes * own / stored;
      written += own;
    }
    const double at_once =
        written * std::min(1.0, resident * at_.gpu.product.multiprocessors / at_.blocks());
    const double evicted = 1 - std::min(1.0, l2_room() / std::max(at_once, 1.0));
    for (const auto& [array, members] : stores) {
      for (const int member : members) traffic_.accesses[member].dram_bytes *= evicted;
    }
  }

  double l2_room() const {
    return at_.calibration.l2_share * static_cast<double>(at_.gpu.product.l2_bytes);
  }

  // The size of a buffer that is read at addresses that we do not know.
  uint64_t unplaced_extent(const MemoryAccess& access, double fresh_bytes,
                           double asked_bytes) const {
    const ConcreteLaunch& launch = at_.run.launch;
    const auto field =
        std::ranges::find(program_.fields, access.pointer_parameter, &ParameterField::address);
    if (field != program_.fields.end()) {
      const auto known = launch.buffer_bytes.find(
          region_of(launch.arguments[field - program_.fields.begin()].value));
      if (known != launch.buffer_bytes.end()) return known->second;
    }
    if (access.object != kNone && program_.objects[access.object].bytes)
      return *program_.objects[access.object].bytes;
    // Tiles that feed tensor cores are shared along the rows and the columns of a square of blocks.
    const bool tiles =
        access.footprint == Footprint::Box && access.kind == AccessKind::Load && multiplies();
    return static_cast<uint64_t>(
        std::min(tiles ? asked_bytes / std::sqrt(at_.blocks()) : fresh_bytes, 1e18));
  }

  bool multiplies() const {
    return std::ranges::any_of(program_.accesses, [](const MemoryAccess& access) {
      return access.channel == Channel::Warpgroup || access.channel == Channel::TensorCore;
    });
  }

  // Blocks start in the order of their indices, and those that run together share L2.
  double dram_bytes(const Stream& stream) const {
    const double distinct = stream.distinct_bytes();
    const double users = stream.fresh_bytes / std::max(distinct, 1.0);  // blocks, for each byte
    const double room = l2_room();
    if (users <= kMostHaloSharers || distinct <= room) return distinct;
    const double together =
        std::min<double>(at_.blocks(), at_.resident_blocks * at_.gpu.product.multiprocessors);
    const Dim3& grid = at_.run.launch.grid;
    const auto row = static_cast<double>(grid[0]);
    const double sharers = (stream.block_axes & 1) == 0                  ? row
                           : grid[1] > 1 && (stream.block_axes & 2) == 0 ? together / row
                                                                         : std::sqrt(together);
    const double again = stream.fresh_bytes / std::clamp(sharers, 1.0, users) - distinct;
    return distinct + again * (1 - room / distinct);
  }

  void settle(int index, double dram_share) {
    const AccessCounts& counts = at_.run.accesses[index].counts;
    AccessTraffic& own = traffic_.accesses[index];
    own.dram_bytes += fresh_[index] * dram_share;
    if (program_.accesses[index].kind == AccessKind::Store) return;
    const Product& product = at_.gpu.product;
    const double dram_latency =
        cycles_per_ns(product) *
        (product.stacked_memory ? at_.calibration.hbm_latency_ns : at_.calibration.gddr_latency_ns);
    // A request waits for its slowest sector, and a block for its slowest warp.
    const double missing = std::min(1.0, own.l2_bytes / kSectorBytes / counts.requests);
    own.latency = std::max(own.latency, missing * std::lerp(core_.l2_latency, dram_latency,
                                                            std::min(1.0, dram_share)));
  }

  const Situation& at_;
  const KernelProgram& program_;
  const Core& core_;
  Traffic traffic_;
  std::vector<double> fresh_;  // by access, with the guesses
  std::map<std::pair<int64_t, bool>, Stream> streams_;
  double far_misses_ = 0;
};

}  // namespace

Traffic find_traffic(const Situation& at) { return Finder(at).find(); }

}  // namespace warpsight
