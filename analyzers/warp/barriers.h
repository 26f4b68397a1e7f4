// The barriers that threads count on: mbarriers, named barriers and the cluster's.
//
// Copies and deferred arrivals take effect as they are issued. What they order travels in clocks,
// so the schedule does not decide what is a race. For the same reason a wait on a parity is for the
// first phase that it could be, given what its thread knows, and learns of no later one.
#pragma once

#include <map>

#include "analyzers/warp/events.h"

namespace warpsight {

class Barriers {
 public:
  explicit Barriers(const Observatory& at) : at_(at), ordering_(at.ordering) {}

  void start();

  // Runs a counted operation. False, with nothing done, if the warp must wait.
  bool operate(const Instruction& instruction, Warp& warp, LaneMask lanes);

  // Credits a copy to the mbarrier at `address` in block `rank`, and ties `touch` to its phase.
  void credit(const Warp& warp, int lane, int site, uint64_t address, int rank,
              std::optional<int64_t> bytes, Touch& touch);

  void note_exit();  // some lanes have left the kernel
  void note_unmodelled() { unmodelled_ = true; }
  void note_guess() { guessed_ = true; }  // a stand-in for loaded data chose the way
  void give_up(int site, std::string_view why);

  // Ends the phases that only wait for copies of unknown size. False if there are none.
  bool settle_unknown_copies();
  // Nothing can run, and these wait: reports why, and lets every later wait pass.
  void report_deadlock(std::span<const Warp* const> waiting);

  int64_t changes() const { return changes_; }  // rises whenever a barrier does

 private:
  struct Waiter {
    Touch touch;
    int site = 0;
  };

  // Who came to a barrier in one phase.
  struct Phase {
    std::vector<Waiter> came;
    bool deferred = false;  // some arrival was made only once asynchronous work had ended
  };

  struct Arrivals {
    Phase now;
    std::vector<Phase> ended;
    size_t first = 0;  // of those since the barrier was last initialised

    void end_phase() { ended.push_back(std::exchange(now, {})); }
  };

  struct Mbarrier {
    uint64_t address = 0;
    uint16_t agent = 0;  // whose time is the number of phases that have ended
    std::optional<Waiter> init;
    std::optional<Waiter> early_use;  // the first, if it came before any init
    int64_t expected = 0;
    int64_t arrived = 0;
    int64_t dropped = 0;
    int64_t bytes = 0;  // expected and not yet copied
    bool has_unknown_copy = false;
    int last_site = kNone;
    Clock clock;
    std::vector<Clock> phases;    // as each ended
    std::vector<Waiter> waiters;  // who has waited for the last of them
    Arrivals arrivals;
    std::map<int, size_t> polled;  // by warp: how many phases its last failed poll wanted
  };

  struct Gate {
    uint16_t agent = 0;
    int64_t expected = 0;           // threads; 0: all
    std::vector<LaneMask> arrived;  // by warp of the cluster
    std::vector<size_t> awaited;    // by warp: the opening that its last arrival belongs to
    std::vector<int> sites;         // by warp: of that arrival
    Clock clock;
    std::vector<Clock> openings;
    Arrivals arrivals;
  };

  using Place = std::pair<int, uint64_t>;  // a rank, and an address or a gate's number
  static constexpr Place kClusterGate{kNone, 0};

  bool is_sure(const Instruction& instruction, const Warp& warp, LaneMask lanes);
  size_t phases_known(const Arrivals& arrivals, uint16_t agent, const Warp& warp,
                      LaneMask lanes) const;
  void note_arrival(Arrivals& arrivals, const Waiter& arrival, const Warp& warp, LaneMask lanes,
                    std::optional<Fault> if_unsettled);
  std::optional<Place> place_of(uint64_t address, int own_rank, int site);
  Mbarrier& mbarrier(const Place& place);
  Mbarrier& use(const Place& place, const Warp& warp, int lane, int site);
  void report_unordered_init(const Mbarrier& barrier, const Waiter& init, const Waiter& user);
  void initialize(const Instruction& instruction, const Warp& warp, LaneMask lanes);
  void arrive(const Instruction& instruction, Warp& warp, LaneMask lanes);
  void end_phase_if_due(Mbarrier& barrier);
  void overtaken(const Mbarrier& barrier, const Waiter& waiter);
  size_t phases_wanted(const Instruction& wait, const Warp& warp, LaneMask lanes,
                       const Mbarrier& barrier) const;
  bool wait(const Instruction& instruction, Warp& warp, LaneMask lanes);

  static Place gate_place(const Instruction& instruction, const Warp& warp, LaneMask lanes);
  Gate& gate(const Place& place);
  int64_t threads_at(const Place& place, const Gate& gate, bool live_ones) const;
  void arrive_at_gate(const Instruction& instruction, const Warp& warp, LaneMask lanes);
  void open_if_due(const Place& place, Gate& gate);
  bool wait_at_gate(const Instruction& instruction, const Warp& warp, LaneMask lanes);

  std::optional<Fault> describe_wait(const Warp& warp);

  const Observatory& at_;
  Ordering& ordering_;
  std::map<Place, Mbarrier> mbarriers_;
  std::map<Place, Gate> gates_;
  bool unmodelled_ = false;
  bool guessed_ = false;
  int64_t changes_ = 0;
};

}  // namespace warpsight
