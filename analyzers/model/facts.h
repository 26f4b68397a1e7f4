// What running one launch showed. Facts say what happened; rules say whether it matters.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/launch.h"
#include "analyzers/model/program.h"

namespace warpsight {

// Totals over the launch, scaled up where it was sampled.
struct AccessCounts {
  double requests = 0;
  double costed = 0;  // the requests whose addresses were all known; the rest count only these
  double cost = 0;
  double ideal = 0;
  double lanes = 0;
  double maybe = 0;      // requests that depend on a branch on unknown data
  double scattered = 0;  // those of them where unknown data picks lanes one by one
  double colliding = 0;  // an atomic's lanes that share their address with an earlier lane
  // The rest are for global memory.
  double passes = 0;       // through L1's tags and banks
  double fresh_bytes = 0;  // that no earlier request of the block brought into L1
  double far_bytes = 0;    // that one did, but so long ago that only a large L1 still has them

  void add(const AccessCounts& other, double weight) {
    for (const auto count :
         {&AccessCounts::requests, &AccessCounts::costed, &AccessCounts::cost, &AccessCounts::ideal,
          &AccessCounts::lanes, &AccessCounts::maybe, &AccessCounts::scattered,
          &AccessCounts::colliding, &AccessCounts::passes, &AccessCounts::fresh_bytes,
          &AccessCounts::far_bytes}) {
      this->*count += weight * other.*count;
    }
  }
};

struct BlockCounts {
  double runs = 0;
  double lanes = 0;
  double divergent = 0;    // runs after which lanes, for certain, went both ways
  double interleaved = 0;  // those of them where the two sets were not one run of lanes each
  double guessed = 0;      // runs after which a loop was left only because its end is unknown
  double both_ways = 0;    // runs after which, within a loop's turn, unknown data chose the way
};

struct Request {
  std::array<uint64_t, 32> addresses{};
  uint32_t active = 0;
  int cost = 0;
  int ideal = 0;
};

struct AccessFacts {
  AccessCounts counts;
  MemorySpace space = MemorySpace::Global;
  uint8_t taint = 0;  // of its addresses
  bool ran = false;
  Request worst;
  uint64_t lowest = ~uint64_t{0};  // address, in the region of its first request
  uint64_t highest = 0;
  // Of the sectors that its wasteful requests touched, how many bytes there were and how many
  // the same warp used. Measured on a few warps.
  int64_t fetched_bytes = 0;
  int64_t used_bytes = 0;
};

struct Thread {
  Dim3 block{};
  Dim3 thread{};
};

enum class FaultKind : uint8_t {
  Race,               // `access` by `thread` against `other_access` by `other`
  SkippedBarrier,     // `thread` waits at `site`; `other` goes past it, or waits at `other_site`
  ExitBeforeBarrier,  // `other` left before `site`; `thread` then reads `access`, never written
  OutOfBounds,        // `access` at byte `value` of something `limit` bytes long
  Misaligned,         // `access` at byte `value`
  Overflow,           // `site` should give `value`, which `access` then uses
  LaneNotInMask,      // `thread` runs `site` with the mask `value`
  LaneAbsent,         // the mask `value` at `site` names `other`, which goes another way
  MasksDiffer,        // the mask `value` of `thread` names `other`, whose mask is `limit`
  SourceNotInMask,    // `thread` shuffles from `other`, which the mask `value` leaves out
  ShuffleWidth,       // `thread` shuffles with the width `value`
  GlobalRace,         // as Race
  BlockGone,          // `thread` makes `access` to the block of `other`, which may have ended
  NoProxyFence,       // `access` reads what `other_access` wrote, through the other proxy
  Unwritten,          // `access` by `thread` reads nothing written, and `other_site` uses that
  // `thread` waits at `site` for the barrier `address`, which has `value` of `limit` arrivals and
  // lacks `bytes`. `other_site` last changed it.
  Deadlock,
  ArrivedTwice,  // `thread` comes to the named barrier `address` again, after `other_site`
  Overtaken,     // the mbarrier `address` can get two phases ahead of the wait at `site`
  // Which phase of the barrier `address` the arrival at `site` counts for depends on timing, since
  // nothing puts it after the one at `other_site`.
  UnsettledPhase,
  Trapped,  // `thread` fails the assertion at `site`, or traps there
};

enum class Cause : uint8_t {
  None,
  // Of a race whose other access is asynchronous.
  NotAwaited,  // its own thread had not waited for it
  NotPassedOn,
  // Of other races.
  NotInitialized,  // `other_site` sets up the mbarrier that `site` uses; of a deadlock, nothing
                   // does
  NarrowScope,     // atomics, of which one is not atomic with the other's block
  ChosenByData,    // `address` is one of many that would race, and loaded data chooses among them
  // Of an overrun of a buffer whose size is only implied: `value` items are run, for `limit`.
  UnguardedTail,
  // Of a deadlock.
  Mbarrier,
  NamedBarrier,
  ClusterBarrier,
  Exited,  // a named barrier, whose missing threads have left the kernel
  // How a value that was never written is used.
  Stored,
  Address,
  Branch,
};

struct Fault {
  FaultKind kind = FaultKind::Race;
  int site = kNone;
  int other_site = kNone;
  int access = kNone;
  int other_access = kNone;
  Thread thread;
  Thread other;
  int64_t value = 0;
  int64_t limit = 0;
  uint64_t address = 0;
  bool same_warp = false;
  Cause cause = Cause::None;
  bool guessed = false;  // which threads meet may be an accident of the stand-ins
  int turn = 0;          // of the innermost loop, from 1; 0 outside loops
  int other_turn = 0;
  int64_t bytes = 0;
  int64_t phase = 0;       // of an mbarrier, from 0
  std::vector<int> waits;  // the sites at which the rest of a deadlock's threads wait
};

struct LaunchFacts {
  ConcreteLaunch launch;
  bool finished = true;  // false: the budget ran out, and only the faults mean anything
  bool sampled = false;
  bool used_data = false;  // a stand-in for loaded data fed an address or a branch
  int64_t steps = 0;
  std::vector<AccessFacts> accesses;  // parallel to the program's
  std::vector<BlockCounts> blocks;
  std::vector<Fault> faults;  // the first of each kind at each place
  std::vector<SiteGap> gaps;
  // Accesses and barriers that never ran, but might under other stand-ins; by site.
  std::vector<int> unreached_by_guess;
  std::vector<int> uneven_loops;  // those whose end may differ from thread to thread
};

}  // namespace warpsight
