// Finds the loads that a compiler drops, because it has the value, or merges with their neighbours.
#include <map>
#include <numeric>
#include <set>

#include "analyzers/timing/schedule.h"

namespace warpsight {
namespace {

constexpr int kWidestLoad = 16;
constexpr size_t kMostOffsets = 1 << 16;
// ptxas interleaves up to this many sums so that each loaded value is used up soon after it comes.
// It leaves more in the order of the source.
constexpr int kMostReorderedSums = 12;

// The most values that have been loaded and are still to be used again.
int most_kept(const std::vector<int64_t>& offsets) {
  std::map<int64_t, int> uses_left;
  for (const int64_t offset : offsets) ++uses_left[offset];
  std::set<int64_t> kept;
  size_t most = 0;
  for (const int64_t offset : offsets) {
    if (--uses_left[offset] == 0) {
      kept.erase(offset);
    } else {
      kept.insert(offset);
    }
    most = std::max(most, kept.size());
  }
  return static_cast<int>(most);
}

class Merger {
 public:
  explicit Merger(Schedule& schedule) : schedule_(schedule), program_(*schedule.program) {}

  void merge(const Block& block) {
    sums_ = std::ranges::count_if(block.code, [&](const Instruction& step) {
      const auto continues = [&](Reg reg) {
        const Instruction* earlier = schedule_.registers[reg].definition;
        return earlier && earlier->op == Op::FAdd;
      };
      return step.op == Op::FAdd && !continues(step.a) && !continues(step.b);
    });
    for (const Instruction& step : block.code) {
      if (step.op == Op::Barrier || step.op == Op::Sync) flush(std::nullopt);
      if (step.op != Op::Access) continue;
      const MemoryAccess& access = program_.accesses[step.imm];
      IssuedAccess& issued = schedule_.accesses[step.imm];
      issued = {step.a, access.bounds_only ? 0.0 : 1.0, access.bytes};
      if (is_operand(access, step.a)) {
        issued.share = 0;
      } else if (access.kind != AccessKind::Load) {
        flush(access.space);
      } else if (access.footprint == Footprint::Lanes && access.channel == Channel::Plain &&
                 !access.is_volatile && !access.strong && !access.opaque && !access.matrix_rows &&
                 !access.bounds_only && step.c == 0) {
        groups_[{access.space, access.bytes, schedule_.registers[step.a].form.terms}].push_back(
            static_cast<int>(step.imm));
      }
    }
    flush(std::nullopt);
    schedule_.batched_loads = std::max(schedule_.batched_loads, std::exchange(batch_, 0));
  }

 private:
  using Key = std::tuple<std::optional<MemorySpace>, int, Linear::Terms>;

  // The loop that a register counts, if nvcc unrolls it fully.
  const Loop* unrolled_by(Reg reg) const {
    const RegisterFacts& facts = schedule_.registers[reg];
    if (facts.step == 0) return nullptr;
    const Loop& loop = program_.loops[program_.blocks[facts.block].loop];
    return loop.unrolled_turns > 0 ? &loop : nullptr;
  }

  // At a fixed address, a constant is part of the instruction, and a private word is a register.
  bool is_operand(const MemoryAccess& access, Reg address) const {
    if (access.space != MemorySpace::Constant &&
        (access.space != MemorySpace::Local || !program_.left_rolled)) {
      return false;
    }
    return std::ranges::all_of(schedule_.registers[address].form.terms,
                               [&](const auto& term) { return unrolled_by(term.first); });
  }

  bool keeps_values(const Loop& loop, std::optional<MemorySpace> space) const {
    for (int block = loop.header; block <= loop.latch; ++block) {
      for (const Instruction& step : program_.blocks[block].code) {
        const MemoryAccess* access = step.op == Op::Access ? &program_.accesses[step.imm] : nullptr;
        if (step.op == Op::Barrier ||
            (access && access->kind != AccessKind::Load && access->space == space))
          return false;
      }
    }
    return true;
  }

  void flush(std::optional<MemorySpace> space) {
    std::erase_if(groups_, [&](const auto& group) {
      if (space && std::get<0>(group.first).value_or(*space) != space) return false;
      settle(group.first, group.second);
      return true;
    });
  }

  struct Reads {
    std::vector<int64_t> offsets;
    int64_t alignment = kWidestLoad;  // of what they are added to
    int copies_left_out = 1;          // of a partly unrolled loop, whose turns cannot be compared
  };

  // What the group reads over all the turns that are unrolled around it.
  Reads reads_of(const Key& key, const std::vector<int>& members) const {
    Linear::Terms terms = std::get<2>(key);
    Reads reads;
    std::vector<int64_t>& offsets = reads.offsets;
    offsets.reserve(members.size());
    for (const int member : members)
      offsets.push_back(schedule_.registers[schedule_.accesses[member].address].form.constant);
    for (int index = program_.blocks[program_.accesses[members.front()].block].loop; index != kNone;
         index = program_.loops[index].parent) {
      const Loop& loop = program_.loops[index];
      const int copies = schedule_.copies[index];
      const bool partly = loop.unrolled_turns == 0;
      const auto is_counter = [&](const auto& term) {
        const RegisterFacts& facts = schedule_.registers[term.first];
        return facts.step != 0 && program_.blocks[facts.block].loop == index;
      };
      const auto is_other = [&](const auto& term) {
        return holds(loop, schedule_.registers[term.first].block) && !is_counter(term);
      };
      if (copies == 1 || offsets.size() * copies > kMostOffsets ||
          std::ranges::any_of(terms, is_other) || !keeps_values(loop, std::get<0>(key))) {
        if (partly) reads.copies_left_out = copies;
        break;
      }
      uint64_t stride = 0;
      for (const auto& term : terms) {
        if (!is_counter(term)) continue;
        const RegisterFacts& counter = schedule_.registers[term.first];
        stride += static_cast<uint64_t>(term.second) * counter.step;
        const auto is_constant = [&](Reg reg) { return schedule_.registers[reg].is_constant(); };
        if (std::ranges::none_of(counter.sources, is_constant))
          reads.alignment = std::gcd(reads.alignment, term.second % kWidestLoad);
      }
      terms.erase(std::ranges::remove_if(terms, is_counter).begin(), terms.end());
      const size_t count = offsets.size();
      for (size_t i = 0; i < count * (copies - 1); ++i)
        offsets.push_back(static_cast<int64_t>(offsets[i] + stride));
      if (!partly) continue;
      reads.alignment =
          std::gcd(reads.alignment, static_cast<int64_t>(stride * copies % kWidestLoad));
      break;
    }
    for (const auto& [reg, factor] : terms)
      reads.alignment = std::gcd(reads.alignment, factor % kWidestLoad);
    return reads;
  }

  void settle(const Key& key, const std::vector<int>& members) {
    auto [offsets, alignment, copies_left_out] = reads_of(key, members);
    const auto requests = static_cast<double>(offsets.size());
    const auto keep_distinct = [](std::vector<int64_t>& list) {
      std::ranges::sort(list);
      list.erase(std::ranges::unique(list).begin(), list.end());
    };
    const int bytes = std::get<1>(key);
    const int words = (bytes + 3) / 4;
    if (sums_ > kMostReorderedSums)
      schedule_.kept_loads = std::max(schedule_.kept_loads, words * most_kept(offsets));
    keep_distinct(offsets);
    batch_ += words * copies_left_out * static_cast<int>(offsets.size());
    // ptxas places shared arrays itself, so it knows their alignment.
    int width = bytes;
    if (std::get<0>(key) == MemorySpace::Shared && alignment > bytes) {
      std::vector<int64_t> chunks = offsets;
      for (int64_t& offset : chunks) offset &= -alignment;
      keep_distinct(chunks);
      if (3 * chunks.size() <= 2 * offsets.size()) {
        width = static_cast<int>(alignment);
        offsets = std::move(chunks);
      }
    }
    for (const int member : members) {
      schedule_.accesses[member].share = static_cast<double>(offsets.size()) / requests;
      schedule_.accesses[member].bytes = width;
    }
  }

  Schedule& schedule_;
  const KernelProgram& program_;
  std::map<Key, std::vector<int>> groups_;
  int batch_ = 0;
  int64_t sums_ = 0;  // chains of additions in the present block
};

}  // namespace

void merge_loads(Schedule& schedule) {
  schedule.accesses.resize(schedule.program->accesses.size());
  Merger merger(schedule);
  for (const Block& block : schedule.program->blocks) merger.merge(block);
}

}  // namespace warpsight
