#include "analyzers/warp/unreached.h"

#include "analyzers/warp/ranges.h"

namespace warpsight {
namespace {

constexpr int kMostExtraBlocks = 12;
constexpr int64_t kMostRangeSteps = 1'000'000;
constexpr int kShareSamples = 256;

// A block of the program, or one of the two ways from it.
struct Place {
  size_t block = 0;
  std::optional<bool> way;
};

class Search {
 public:
  Search(const KernelPlan& plan, const BlockRunner& runner, const Sample& sample,
         LaunchFacts& facts)
      : plan_(plan), runner_(runner), visits_(runner.visits()), sample_(sample), facts_(facts) {
    for (const PlannedBlock& block : plan.blocks) size_ += std::ssize(block.code) + 1;
  }

  // Halves the grid until one block is left that may reach something new.
  void run(const RunBlock& run_block) {
    review();
    if (wanted_.empty()) return;
    std::vector<Box> boxes{{{}, {sample_.grid[0] - 1, sample_.grid[1] - 1, sample_.grid[2] - 1}}};
    for (int runs = 0; !boxes.empty() && !sample_.every_block;) {
      if (steps_ > kMostRangeSteps || runs == kMostExtraBlocks) break;
      Box box = boxes.back();
      boxes.pop_back();
      if (!is_promising(box)) continue;
      int axis = 0;
      for (const int other : {1, 2}) {
        if (box.last[other] - box.first[other] > box.last[axis] - box.first[axis]) axis = other;
      }
      if (box.first != box.last) {
        Box upper = box;
        box.last[axis] = box.first[axis] + (box.last[axis] - box.first[axis]) / 2;
        upper.first[axis] = box.last[axis] + 1;
        boxes.insert(boxes.end(), {upper, box});
        continue;
      }
      ++runs;
      tried_.push_back(box);
      if (!run_block(box.first, promising_share())) {
        boxes.push_back(box);
        break;
      }
      review();
    }
    // A block that was run has been seen whole, unless iterations or warps were skipped.
    if (sample_.every_block && !open_within_block_) return;
    if (open_within_block_) boxes.insert(boxes.end(), tried_.begin(), tried_.end());
    for (const Box& box : boxes) report(box);
  }

 private:
  const Instruction* first_effect(size_t index) const {
    const std::vector<Instruction>& code = plan_.blocks[index].code;
    const auto found = std::ranges::find_if(code, has_effect);
    return found == code.end() ? nullptr : &*found;
  }

  // Closes the ways that were never gone and that the sample speaks for.
  void review() {
    closed_.assign(plan_.blocks.size(), {});
    wanted_.clear();
    open_within_block_ = false;
    for (size_t index = 0; index < plan_.blocks.size(); ++index) {
      const Visits& visits = visits_[index];
      if (!visits.ran && first_effect(index)) wanted_.push_back({index});
      if (!visits.ran || plan_.blocks[index].not_taken.target == kNone) continue;
      const bool in_loop = plan_.program->blocks[index].loop != kNone;
      const bool by_block = (visits.taint & kBlockIdx) != 0 && !sample_.every_block;
      const bool by_turn = (visits.taint & kSkipped) != 0 && in_loop;
      const bool by_warp = (visits.taint & kThreadIdx) != 0 && !runner_.runs_every_warp();
      for (const bool holds : {false, true}) {
        if (visits.went[holds]) continue;
        const bool at_ends = plan_.blocks[index].shows_at_ends[holds] &&
                             (sample_.every_corner || in_loop) && !by_warp;
        closed_[index][holds] = at_ends || (!by_block && !by_turn && !by_warp);
        open_within_block_ |= !closed_[index][holds] && (by_turn || by_warp);
        if (!closed_[index][holds] && plan_.blocks[index].skips_barrier[holds])
          wanted_.push_back({index, holds});
      }
    }
  }

  std::vector<Place> reach_of(const Box& box) {
    steps_ += size_;
    const BoxReach reach = may_reach(plan_, facts_.launch, runner_.memory(), closed_, box);
    std::vector<Place> reached;
    std::ranges::copy_if(wanted_, std::back_inserter(reached), [&](const Place& place) {
      return place.way ? reach.ways[place.block][*place.way] : reach.blocks[place.block];
    });
    return reached;
  }

  bool is_promising(const Box& box) { return !reach_of(box).empty(); }

  double promising_share() {
    int count = 0;
    const int samples =
        static_cast<int>(std::clamp<int64_t>(kMostRangeSteps / 16 / size_, 1, kShareSamples));
    for (int i = 0; i < samples; ++i) {
      Dim3 block{};
      for (int axis = 0; axis < 3; ++axis)
        block[axis] = static_cast<int64_t>(scramble(3 * i + axis + 1) % sample_.grid[axis]);
      count += is_promising({block, block});
    }
    return static_cast<double>(count) / samples;
  }

  void report(const Box& box) {
    for (const Place& place : reach_of(box)) {
      if (place.way) {
        FaultLog(facts_).gap(
            GapKind::UnreachedCode, plan_.program->blocks[place.block].branch_site,
            "no block or iteration of the sample took the way that skips a barrier");
      } else {
        FaultLog(facts_).gap(GapKind::UnreachedCode, first_effect(place.block)->site,
                             "no block or iteration of the sample ran it");
      }
    }
  }

  const KernelPlan& plan_;
  const BlockRunner& runner_;
  const std::vector<Visits>& visits_;
  const Sample& sample_;
  LaunchFacts& facts_;
  Ways closed_;
  std::vector<Place> wanted_;  // that matter, and that the sample has not been to
  bool open_within_block_ = false;
  std::vector<Box> tried_;
  int64_t size_ = 0;
  int64_t steps_ = 0;
};

// What lies behind a way that was never gone, where its condition rests on a stand-in.
void note_unreached_by_guess(const KernelPlan& plan, const std::vector<Visits>& visits,
                             LaunchFacts& facts) {
  std::vector<bool> behind(plan.blocks.size());
  for (size_t index = 0; index < plan.blocks.size(); ++index) {
    const PlannedBlock& block = plan.blocks[index];
    if (visits[index].ran ? (visits[index].taint & (kStandIn | kUnseen)) == 0 : !behind[index])
      continue;
    for (const int target : {block.taken.target, block.not_taken.target}) {
      if (target != kNone) behind[target] = true;
    }
    for (const Instruction& step : block.code) {
      if (!visits[index].ran && has_effect(step)) facts.unreached_by_guess.push_back(step.site);
    }
  }
}

}  // namespace

void account_for_unreached(const KernelPlan& plan, const BlockRunner& runner, const Sample& sample,
                           const RunBlock& run, LaunchFacts& facts) {
  Search(plan, runner, sample, facts).run(run);
  note_unreached_by_guess(plan, runner.visits(), facts);
  // An access that only its predicate kept from running.
  for (size_t index = 0; index < facts.accesses.size(); ++index) {
    if (facts.accesses[index].ran) continue;
    const uint8_t taint = runner.idle_taints()[index];
    const int site = plan.program->accesses[index].site;
    if ((taint & (kStandIn | kUnseen)) != 0) {
      facts.unreached_by_guess.push_back(site);
    } else if ((taint & kSkipped) != 0 || ((taint & kBlockIdx) != 0 && !sample.every_block)) {
      FaultLog(facts).gap(GapKind::UnreachedCode, site,
                          "no block or iteration of the sample ran it");
    }
  }
}

}  // namespace warpsight
