#include "analyzers/timing/predict.h"

#include <map>
#include <numeric>

#include "analyzers/timing/latency.h"

namespace warpsight {
namespace {

// Lanes of a multiprocessor (CUDA C++ Programming Guide, "Arithmetic Instructions").
constexpr double kIntegerLanes = 64;
constexpr double kSpecialLanes = 16;
constexpr double kPortBytes = 64;  // a cycle, between a multiprocessor and L2

constexpr double kCopyThreads = 256;  // a block
constexpr double kCopyCycles = 80;    // to work out an index and test it

// Every launch reads its parameters and its code from DRAM. Nsight Compute counts about this much
// for a kernel that does nothing.
constexpr double kLaunchBytes = 2800;
constexpr double kInstructionBytes = 16;

constexpr double kSteadyWaves = 16;  // by which a launch of unknown size is scored

constexpr size_t kMostLines = 32;
constexpr size_t kLimits = static_cast<size_t>(Bottleneck::Launch) + 1;

// In nanoseconds, by what limits them.
struct Times {
  std::array<double, kLimits> ns{};

  double& operator[](Bottleneck limit) { return ns[static_cast<size_t>(limit)]; }
  double operator[](Bottleneck limit) const { return ns[static_cast<size_t>(limit)]; }
};

double norm(std::initializer_list<double> parts, double exponent) {
  const double longest = std::max(parts);
  double sum = 0;
  for (const double part : parts) sum += longest > 0 ? std::pow(part / longest, exponent) : 0;
  return longest * std::pow(sum, 1 / exponent);
}

int64_t whole(double count) { return std::llround(std::min(count, 9e18)); }

class Model {
 public:
  Model(const Situation& at, const Adjustments& adjustments)
      : at_(at),
        adjustments_(adjustments),
        program_(at.program()),
        product_(at.gpu.product),
        fitted_(at.calibration),
        cycle_ns_(1 / (cycles_per_ns(product_) * fitted_.core_share)),
        traffic_(find_traffic(at)),
        by_site_(program_.sites.size()) {
    add_arithmetic();
    add_accesses();
    add_spills();
    follow_machine_code();
    for (const Times& site : by_site_)
      std::ranges::transform(demand_.ns, site.ns, demand_.ns.begin(), std::plus());
    // Where a scheduler has an FP32 lane for each thread, one warp alone can use it twice as often.
    const bool wide_fp32 = fp32_lanes(product_.sm) >= kPartitionsPerSm * kWarpSize;
    const double own_instructions = (instructions_ - (wide_fp32 ? fp32_instructions_ / 2 : 0)) /
                                    (at.blocks() * at.warps_a_block());
    waiting_ns_ =
        (critical_path(at, traffic_) + fitted_.lone_warp_cycles * own_instructions) * cycle_ns_;
  }

  // Launch overhead apart, for a grid of `blocks` that each do what ours do.
  double running_ns(double blocks) const {
    const double each = std::ceil(blocks / product_.multiprocessors);  // on the busiest
    const double resident = std::min<double>(at_.resident_blocks, each);
    const double waves = std::floor(each / resident);
    const double in_full_waves = std::min(blocks, waves * resident * product_.multiprocessors);
    const double rest = each - waves * resident;
    return std::max(waves * wave_ns(resident, in_full_waves / waves) +
                        (rest > 0 ? wave_ns(rest, blocks - in_full_waves) : 0),
                    blocks / fitted_.blocks_per_ns);
  }

  double ns() const { return fitted_.launch_ns + running_ns(at_.blocks()); }

  double judged_blocks() const {
    if (at_.run.launch.grid_known) return at_.blocks();
    return kSteadyWaves * at_.resident_blocks * product_.multiprocessors;
  }

  // What is attainable of memory is what a plain copy attains, with a word for each thread.
  double plain_copy_ns(double input_bytes, double output_bytes) const {
    const double blocks = std::max({input_bytes, output_bytes, 1.0}) / (kCopyThreads * 4);
    const double waves = std::ceil(blocks * kCopyThreads / kWarpSize /
                                   at_.gpu.arch.max_warps_per_sm / product_.multiprocessors);
    const double latency = input_bytes == 0          ? 0
                           : product_.stacked_memory ? fitted_.hbm_latency_ns
                                                     : fitted_.gddr_latency_ns;
    const double moving =
        std::max((input_bytes + output_bytes * traffic_.written_back) / dram_bytes_per_ns(),
                 (input_bytes + output_bytes) / product_.multiprocessors /
                     fitted_.l2_bytes_a_cycle * cycle_ns_);
    const double waiting = waves * ((fitted_.block_cycles + kCopyCycles) * cycle_ns_ + latency);
    return std::max(norm({moving, waiting}, fitted_.latency_overlap),
                    blocks / fitted_.blocks_per_ns);
  }

  double efficiency() const {
    const double scale = judged_blocks() / at_.blocks();
    const double needed = std::max(
        plain_copy_ns(scale * traffic_.needed_input_bytes, scale * traffic_.needed_output_bytes),
        scale * std::ranges::max(necessary_.ns) / product_.multiprocessors);
    return std::min(1.0, needed / running_ns(judged_blocks()));
  }

  Prediction describe() const {
    Prediction made{.ns = ns(), .instructions = whole(instructions_), .gpu = product_.name};
    if (!at_.run.launch.grid_known)
      made.scaled_ns = running_ns(judged_blocks()) * at_.blocks() / judged_blocks();
    made.spill_bytes = int64_t{4} * at_.spilled_words;
    made.input_bytes = whole(traffic_.input_bytes);
    made.output_bytes = whole(traffic_.output_bytes);
    made.dram_bytes =
        whole(demand_[Bottleneck::Dram] * dram_bytes_per_ns() + kLaunchBytes + code_bytes());
    made.shared_load_wavefronts = whole(shared_load_wavefronts_);
    const Times alone = limits();
    for (size_t limit = 0; limit < kLimits; ++limit) {
      if (alone.ns[limit] >= made.ns / 100)
        made.limits.push_back({static_cast<Bottleneck>(limit), alone.ns[limit]});
    }
    std::ranges::stable_sort(made.limits, std::greater(), &TimeLimit::ns);
    made.bottleneck =
        static_cast<Bottleneck>(std::ranges::max_element(alone.ns) - alone.ns.begin());
    made.lines = lines(alone);
    return made;
  }

  // By how much a prediction with this bottleneck is commonly off.
  double spread() const {
    const double streaming = std::pow(std::min(1.0, demand_[Bottleneck::Dram] / ns()), 2);
    return 1 + std::lerp(fitted_.other_spread, fitted_.streaming_spread, streaming);
  }

 private:
  double dram_bytes_per_ns() const {
    return product_.bytes_per_ns *
           (product_.stacked_memory ? fitted_.hbm_share : fitted_.gddr_share);
  }

  double code_bytes() const {
    double instructions = 0;
    for (int block = 0; block < std::ssize(program_.blocks); ++block) {
      const int loop = program_.blocks[block].loop;
      for (const Issued& issued : at_.schedule.blocks[block])
        instructions += issued.total() * (loop == kNone ? 1 : at_.schedule.copies[loop]);
    }
    return kInstructionBytes * (instructions + static_cast<double>(program_.accesses.size()));
  }

  void issue(int site, double count) {
    instructions_ += count;
    by_site_[site][Bottleneck::Issue] += count / kPartitionsPerSm * cycle_ns_;
  }

  // Arithmetic in FP64 is necessary only where the data may be doubles.
  bool may_move_doubles() const {
    for (size_t index = 0; index < program_.accesses.size(); ++index) {
      const MemorySpace space = at_.run.accesses[index].space;
      if (program_.accesses[index].bytes >= 8 && space != MemorySpace::Shared &&
          space != MemorySpace::Local)
        return true;
    }
    return false;
  }

  void add_arithmetic() {
    using enum Bottleneck;
    const double fp32_ns = cycle_ns_ * kWarpSize / fp32_lanes(product_.sm);
    const double fp64_ns =
        adjustments_.without_fp64 ? fp32_ns : fp32_ns * product_.fp32_per_ns / product_.fp64_per_ns;
    const bool needs_fp64 = may_move_doubles();
    const double integer_ns = cycle_ns_ * kWarpSize / kIntegerLanes;
    const double special_ns = cycle_ns_ * kWarpSize / kSpecialLanes;
    const double tensor_ns =
        product_.multiprocessors / (product_.tensor_per_ns * fitted_.tensor_share);
    const Core& core = core_of(product_.sm);
    for (int block = 0; block < std::ssize(program_.blocks); ++block) {
      const double runs = at_.runs(block);
      const double full = at_.run.blocks[block].lanes / kWarpSize * at_.likelihood(block);
      for (const Issued& issued : at_.schedule.blocks[block]) {
        Times& times = by_site_[issued.site];
        issue(issued.site, runs * issued.total());
        operations_[issued.site] +=
            runs * (issued.fp32 + issued.fp64 + issued.special + issued.tensor);
        fp32_instructions_ += runs * issued.fp32;
        times[Integer] += runs * issued.integer * integer_ns;
        times[Fp32] += runs * issued.fp32 * fp32_ns;
        times[Fp64] += runs * issued.fp64 * fp64_ns;
        times[SpecialFunction] += runs * issued.special * special_ns;
        times[Tensor] += runs * issued.tensor_operations * tensor_ns;
        times[SharedMemory] += runs * issued.shuffles * core.request_cycles * cycle_ns_;
        necessary_[Integer] += full * issued.valued * integer_ns;
        necessary_[Fp32] += full * issued.fp32 * fp32_ns;
        necessary_[needs_fp64 ? Fp64 : Fp32] +=
            full * issued.fp64 * (needs_fp64 ? fp64_ns : fp32_ns);
        necessary_[SpecialFunction] += full * issued.special * special_ns;
        necessary_[Tensor] += runs * issued.tensor_operations * tensor_ns;
        necessary_[Issue] +=
            full * (issued.valued + issued.fp32 + issued.special) / kPartitionsPerSm * cycle_ns_;
      }
    }
  }

  void add_accesses() {
    using enum Bottleneck;
    for (size_t index = 0; index < program_.accesses.size(); ++index) {
      const MemoryAccess& access = program_.accesses[index];
      const AccessTraffic& own = traffic_.accesses[index];
      const bool shared = at_.run.accesses[index].space == MemorySpace::Shared;
      Times& times = by_site_[access.site];
      issue(access.site, own.requests);
      operations_[access.site] += own.requests;
      times[shared ? SharedMemory : L1] += own.pipe_cycles * cycle_ns_;
      times[L2] += own.l2_bytes / fitted_.l2_bytes_a_cycle * cycle_ns_;
      times[Dram] += own.dram_bytes / dram_bytes_per_ns();
      times[Atomics] += own.atomic_ns;
      // Shared memory has no adder for doubles, so each try of the loop uses the FP64 pipe.
      if (shared && access.kind == AccessKind::Atomic && access.value == ValueKind::Float &&
          access.bytes == 8)
        times[Fp64] += own.wavefronts * cycle_ns_ * kWarpSize / fp32_lanes(product_.sm) *
                       product_.fp32_per_ns / product_.fp64_per_ns / 3;
      if (access.kind != AccessKind::Store) stalls_[access.site] += own.requests * own.latency;
      if (shared && access.kind == AccessKind::Load) shared_load_wavefronts_ += own.wavefronts;
      pipelined_ |= access.channel == Channel::Barrier;
    }
    for (const Block& block : program_.blocks) {
      for (const Instruction& step : block.code) {
        has_barrier_ |= step.op == Op::Barrier;
        // Copies that are all awaited at once overlap nothing.
        pipelined_ |=
            step.op == Op::Sync && decoded(step.imm).action == Action::WaitGroups && step.b != 0;
      }
    }
  }

  // A spilled word is stored and loaded once each time through the busiest long block.
  void add_spills() {
    double runs = 0;
    double most = 0;
    for (int block = 0; block < std::ssize(program_.blocks); ++block) {
      double own = at_.runs(block);
      const double work = own * static_cast<double>(program_.blocks[block].code.size());
      for (int loop = program_.blocks[block].loop; loop != kNone;
           loop = program_.loops[loop].parent)
        own /= std::max(program_.loops[loop].unrolled_turns, 1);
      if (work > most) std::tie(most, runs) = std::pair(work, own);
    }
    const double requests = runs * at_.spilled_words;
    issue(0, 2 * requests);
    by_site_[0][Bottleneck::L1] += 2 * requests * core_of(product_.sm).request_cycles * cycle_ns_;
    by_site_[0][Bottleneck::L2] +=
        2 * requests * kWarpSize * 4 / fitted_.l2_bytes_a_cycle * cycle_ns_;
  }

  void follow_machine_code() {
    double matched = 0;
    double issued = 0;
    double all = 0;
    for (const auto& [site, count] : operations_) {
      const auto& ratios = adjustments_.instructions_an_operation;
      const auto ratio = std::ranges::find(ratios, program_.sites[site].range.line,
                                           &std::pair<int, double>::first);
      all += count;
      if (ratio == ratios.end()) continue;
      matched += count;
      issued += count * ratio->second;
    }
    if (matched <= all / 2) return;
    const double scale = all * issued / matched / instructions_;
    instructions_ *= scale;
    fp32_instructions_ *= scale;
    for (Times& times : by_site_) times[Bottleneck::Issue] *= scale;
  }

  // Of one block on its multiprocessor.
  double core_ns() const {
    using enum Bottleneck;
    // One instruction issues a cycle, whichever pipe it is for, so those do not get in each other's
    // way.
    const double arithmetic = std::max(
        {demand_[Issue], demand_[Integer], demand_[Fp32], demand_[Fp64], demand_[SpecialFunction]});
    const double pipes =
        norm({arithmetic, demand_[L1] + demand_[SharedMemory]}, fitted_.pipe_overlap);
    return norm({pipes, demand_[Tensor]}, fitted_.async_overlap) / at_.blocks();
  }

  // While `resident` blocks run on the busiest multiprocessor, and `together` on the GPU.
  double memory_ns(double resident, double together) const {
    using enum Bottleneck;
    const double port = resident * fitted_.l2_bytes_a_cycle / kPortBytes;
    // More streams at once find fewer of DRAM's rows open.
    const double crowded =
        1 + fitted_.crowding * resident * at_.warps_a_block() / at_.gpu.arch.max_warps_per_sm;
    return std::max({together * demand_[Dram] * crowded, together * demand_[Atomics],
                     std::max(together / product_.multiprocessors, port) * demand_[L2]}) /
           at_.blocks();
  }

  double wave_ns(double resident, double together) const {
    const double busy = norm({resident * core_ns(), memory_ns(resident, together)},
                             pipelined_ ? fitted_.async_overlap : fitted_.memory_overlap);
    // A block's warps keep in step, so its own loads and its own arithmetic partly take turns.
    const double own = core_ns() + memory_ns(1, together / resident);
    const double in_turn =
        has_barrier_ && !pipelined_ ? fitted_.phased_share : fitted_.unphased_share;
    const double alone = fitted_.block_cycles * cycle_ns_ + waiting_ns_ + in_turn * own;
    return norm({busy, alone}, fitted_.latency_overlap);
  }

  Times limits() const {
    using enum Bottleneck;
    const double each = std::ceil(at_.blocks() / product_.multiprocessors);
    const double waves = std::ceil(each / at_.resident_blocks);
    Times alone = demand_;
    for (const Bottleneck limit :
         {L1, SharedMemory, Issue, Integer, Fp32, Fp64, SpecialFunction, Tensor})
      alone[limit] *= each / at_.blocks();
    alone[L2] /= product_.multiprocessors;
    alone[Latency] = waves * waiting_ns_;
    alone[Launch] = fitted_.launch_ns + std::max(waves * fitted_.block_cycles * cycle_ns_,
                                                 at_.blocks() / fitted_.blocks_per_ns);
    return alone;
  }

  // Each limit counts as it does in the norms, and is shared among the lines that cause it.
  std::vector<LineTime> lines(const Times& alone) const {
    std::vector<Times> causes = by_site_;
    Times totals = demand_;
    for (const auto& [site, cycles] : stalls_) {
      causes[site][Bottleneck::Latency] = cycles;
      totals[Bottleneck::Latency] += cycles;
    }
    const double longest = std::ranges::max(alone.ns);
    std::map<std::pair<std::string_view, int>, double> shares;
    double sum = 0;
    for (size_t limit = 0; limit < kLimits; ++limit) {
      const double weight = std::pow(alone.ns[limit] / longest, fitted_.pipe_overlap);
      sum += weight;
      for (size_t site = 0; site < causes.size(); ++site) {
        const SourceRange& range = program_.sites[site].range;
        if (causes[site].ns[limit] > 0)
          shares[{range.file, range.line}] += weight * causes[site].ns[limit] / totals.ns[limit];
      }
    }
    std::vector<LineTime> list;
    for (const auto& [place, share] : shares) {
      if (share >= sum / 200)
        list.push_back(
            {std::string(place.first), place.second, std::round(1000 * share / sum) / 1000});
    }
    std::ranges::stable_sort(list, std::greater(), &LineTime::share);
    list.resize(std::min(list.size(), kMostLines));
    return list;
  }

  const Situation& at_;
  const Adjustments& adjustments_;
  const KernelProgram& program_;
  const Product& product_;
  const Calibration& fitted_;
  double cycle_ns_;
  Traffic traffic_;
  // Over the launch: the whole GPU's time for DRAM and atomics, and else one multiprocessor's.
  std::vector<Times> by_site_;
  Times demand_;
  Times necessary_;
  std::map<int, double> operations_;  // these two by site
  std::map<int, double> stalls_;
  double instructions_ = 0;
  double fp32_instructions_ = 0;
  double shared_load_wavefronts_ = 0;
  double waiting_ns_ = 0;
  bool has_barrier_ = false;
  bool pipelined_ = false;
};

}  // namespace

double predict_ns(const Situation& at, const Adjustments& adjustments) {
  return Model(at, adjustments).ns();
}

Forecast predict(const Situation& at, const Adjustments& adjustments) {
  const Model model(at, adjustments);
  Forecast forecast{model.describe(), model.efficiency(), model.efficiency()};
  Prediction& made = forecast.prediction;
  made.low_ns = made.high_ns = made.ns;
  const auto is_open = [](const AccessFacts& access) {
    return access.counts.costed < access.counts.requests;
  };
  if (std::ranges::any_of(at.run.accesses, is_open) || !at.open_loops.empty() ||
      std::ranges::count(at.schedule.rare, true) > 0 || std::ranges::max(at.data_tests) > 1) {
    for (const double luck : {0, 1}) {
      Situation other = at;
      other.luck = luck;
      const Model extreme(other, adjustments);
      made.low_ns = std::min(made.low_ns, extreme.ns());
      made.high_ns = std::max(made.high_ns, extreme.ns());
      forecast.least_efficiency = std::min(forecast.least_efficiency, extreme.efficiency());
      forecast.most_efficiency = std::max(forecast.most_efficiency, extreme.efficiency());
    }
  }
  made.low_ns /= model.spread();
  made.high_ns *= model.spread();
  return forecast;
}

}  // namespace warpsight
