// A model of barriers, mbarriers and copies that shares nothing with the machine. It keeps no
// clocks: it tries every interleaving, and looks for a state in which two accesses collide or
// nothing can move. Each warp is one thread.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <set>
#include <vector>

namespace interleavings {

enum class Do : uint8_t {
  Load,
  Store,
  Copy,  // cp.async
  Commit,
  WaitGroup,
  Bulk,  // 16 bytes, credited to an mbarrier
  Arrive,
  ArriveExpect,
  WaitParity,
  Sync,  // all warps
  NamedArrive,
  NamedSync,
};

struct Step {
  Do what = Do::Load;
  int cell = 0;     // or, for a named barrier, nothing
  int barrier = 0;  // 0 or 1
  int number = 0;   // groups left pending, a parity, or copies expected
};

struct Program {
  std::vector<std::vector<Step>> warps;
  std::array<int, 2> counts{1, 1};  // of the mbarriers; a named barrier counts two warps
};

struct Verdict {
  bool race = false;
  bool stuck = false;  // a deadlock, or a barrier that is given more than it can count
};

class Explorer {
 public:
  explicit Explorer(const Program& program) : program_(program) {}

  Verdict verdict() && {
    const size_t warps = program_.warps.size();
    visit({.at = std::vector<int>(warps),
           .held = std::vector<int>(warps, kFree),
           .groups = std::vector<int>(warps)});
    return verdict_;
  }

 private:
  static constexpr int kFree = -1;
  static constexpr int kAll = 2;  // the index of the barrier for all warps

  struct Flight {
    int cell, warp, group, barrier;  // a group of -1 for a bulk copy
    auto operator<=>(const Flight&) const = default;
  };

  struct Mbarrier {
    int arrived = 0, copies = 0, parity = 0;
    auto operator<=>(const Mbarrier&) const = default;
  };

  struct State {
    std::vector<int> at, held, groups;  // by warp
    std::multiset<Flight> flights;
    std::array<Mbarrier, 2> mbarriers;
    std::array<unsigned, 3> came{};  // masks of warps
    auto operator<=>(const State&) const = default;
  };

  const Step* next(const State& state, size_t warp) const {
    const std::vector<Step>& steps = program_.warps[warp];
    return state.held[warp] != kFree || state.at[warp] == std::ssize(steps)
               ? nullptr
               : &steps[state.at[warp]];
  }

  static bool writes(const Step& step) {
    return step.what == Do::Store || step.what == Do::Copy || step.what == Do::Bulk;
  }
  static bool touches(const Step* step) {
    return step && (step->what == Do::Load || writes(*step));
  }

  bool collides(const State& state) const {
    for (size_t warp = 0; warp < state.at.size(); ++warp) {
      const Step* step = next(state, warp);
      if (!touches(step)) continue;
      for (const Flight& flight : state.flights) {
        if (flight.cell == step->cell) return true;
      }
      for (size_t other = 0; other < warp; ++other) {
        const Step* rival = next(state, other);
        if (touches(rival) && rival->cell == step->cell && (writes(*step) || writes(*rival)))
          return true;
      }
    }
    return false;
  }

  void settle(State& state) const {
    for (size_t i = 0; i < 2; ++i) {
      Mbarrier& barrier = state.mbarriers[i];
      if (barrier.arrived == program_.counts[i] && barrier.copies == 0)
        barrier = {0, 0, barrier.parity ^ 1};
    }
    for (int gate = 0; gate <= kAll; ++gate) {
      int alive = 0;
      for (size_t warp = 0; warp < state.at.size(); ++warp)
        alive += state.held[warp] != kFree || next(state, warp) != nullptr;
      if (std::popcount(state.came[gate]) < (gate == kAll ? std::max(alive, 1) : 2)) continue;
      state.came[gate] = 0;
      std::ranges::replace(state.held, gate, kFree);
    }
  }

  // False if the warp must wait.
  bool perform(State& state, int warp, const Step& step) {
    Mbarrier& barrier = state.mbarriers[step.barrier];
    const int gate = step.what == Do::Sync ? kAll : step.barrier;
    switch (step.what) {
      case Do::Load:
      case Do::Store: break;
      case Do::Copy: state.flights.insert({step.cell, warp, state.groups[warp], 0}); break;
      case Do::Bulk: state.flights.insert({step.cell, warp, -1, step.barrier}); break;
      case Do::Commit: ++state.groups[warp]; break;
      case Do::WaitGroup:
        return std::ranges::none_of(state.flights, [&](const Flight& flight) {
          return flight.warp == warp && flight.group >= 0 &&
                 flight.group < state.groups[warp] - step.number;
        });
      case Do::ArriveExpect: barrier.copies += step.number; [[fallthrough]];
      case Do::Arrive: verdict_.stuck |= ++barrier.arrived > program_.counts[step.barrier]; break;
      case Do::WaitParity: return barrier.parity != step.number;
      case Do::Sync:
      case Do::NamedSync: state.held[warp] = gate; [[fallthrough]];
      case Do::NamedArrive:
        verdict_.stuck |= (state.came[gate] >> warp & 1) != 0;
        state.came[gate] |= 1U << warp;
    }
    return true;
  }

  void visit(const State& state) {
    if (!seen_.insert(state).second) return;
    verdict_.race |= collides(state);
    bool moved = false;
    bool finished = true;
    for (int warp = 0; warp < std::ssize(state.at); ++warp) {
      const Step* step = next(state, warp);
      finished &= !step && state.held[warp] == kFree;
      State after = state;
      if (!step || !perform(after, warp, *step)) continue;
      ++after.at[warp];
      settle(after);
      moved = true;
      visit(after);
    }
    for (const Flight& flight : state.flights) {
      State after = state;
      after.flights.erase(after.flights.find(flight));
      if (flight.group < 0) --after.mbarriers[flight.barrier].copies;
      settle(after);
      moved = true;
      visit(after);
    }
    verdict_.stuck |= !moved && !finished;
  }

  const Program& program_;
  std::set<State> seen_;
  Verdict verdict_;
};

}  // namespace interleavings
