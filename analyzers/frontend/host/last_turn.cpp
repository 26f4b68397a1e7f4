// The last turn of a host loop that is too long to run, which is where sizes go wrong.
#include "analyzers/frontend/host/machine.h"

namespace warpsight {
namespace {

constexpr int64_t kMostTurns = int64_t{1} << 30;

// A variable to which each turn adds the same.
struct Counter {
  uint64_t address = 0;
  int bytes = 0;
  int bits = 0;
  uint64_t value = 0;
  uint64_t step = 0;
};

}  // namespace

// `turns` holds what each turn so far wrote, and the condition is yet to be tested. False, with
// nothing changed, if the counters alone do not tell when the loop ends.
bool Machine::run_last_turn(const LoopParts& loop, std::span<const Writes> turns) {
  if (turns.size() < 3 || !loop.condition) return false;
  turns = turns.last(3);
  const Join start = memory_.open();
  std::vector<Counter> counters;
  for (const auto& [address, slot] : turns[2]) {
    const auto before = [&](const Writes& turn) {
      return turn.contains(address) ? turn.at(address).term : 0;
    };
    if (before(turns[0]) == slot.term && before(turns[1]) == slot.term) continue;
    const auto first = terms_.value(before(turns[0]));
    const auto second = terms_.value(before(turns[1]));
    const auto third = terms_.value(slot.term);
    const int bits = terms_.bits(slot.term);
    if (first && second && third && ((*third - 2 * *second + *first) & low_bits(bits)) == 0 &&
        (!values_.object_of(slot.term) || region_of(*third) == region_of(*second))) {
      counters.push_back({address, slot.bytes, bits, *third, *third - *second});
    } else {
      memory_.forget(address, std::max(slot.bytes, 1));
    }
  }
  const auto advance = [&](int64_t count) {
    for (const auto& [address, bytes, bits, value, step] : counters)
      memory_.store(address, bytes, number(value + step * count, bits));
  };
  const auto goes_on = [&](int64_t count) {
    const Join trial = memory_.open();
    advance(count);
    const std::optional<bool> holds = memory_.decide(condition(loop.condition));
    memory_.rewind(trial);
    return holds;
  };
  int64_t last = 0;
  int64_t past = 1;
  while (past <= kMostTurns && goes_on(past) == true) last = std::exchange(past, 2 * past);
  if (past > kMostTurns || goes_on(past) != false || goes_on(last) != true) {
    memory_.rewind(start);
    return false;
  }
  while (past - last > 1) {
    const int64_t middle = last + (past - last) / 2;
    (goes_on(middle) == true ? last : past) = middle;
  }
  advance(last);
  condition(loop.condition);  // for its side effects, as in `n--`
  run_iteration(loop);
  return true;
}

}  // namespace warpsight
