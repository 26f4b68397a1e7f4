// Finds races on global memory, within the blocks that are run and between them.
//
// Blocks run one after another here, but nothing orders them on a GPU except a grid barrier, or a
// fence and an atomic in one that an atomic in the other sees. Whether it does see that depends on
// values that we do not compute, so such a pair leaves a gap.
//
// It works on a sample: the first few blocks that are run, and each access's first turns in them.
#pragma once

#include <map>
#include <set>
#include <unordered_set>

#include "analyzers/warp/events.h"

namespace warpsight {

class GlobalRaceListener final : public Listener {
 public:
  explicit GlobalRaceListener(const Observatory& at);

  void on_start() override;
  void on_request(const RequestEvent& request) override;
  void on_transfer(const TransferEvent& transfer) override;
  void on_operation(const Operation& operation, const Warp& warp) override;
  void on_end(bool whole) override;

  // Two threads wrote one place, and only a plan for all stored values can tell if that is a race.
  bool wants_values() const { return wants_values_; }
  bool would_watch(const Dim3& block) const;  // the first of a cluster

 private:
  struct Mark {
    Touch touch;
    uint16_t run = 0;
    uint16_t era = 0;      // how many grid barriers came before it
    bool guessed = false;  // where it lies rests on a stand-in
    bool loaded = false;   // or on loaded data
    bool fixed = false;    // it is the same place for every thread
  };

  struct Word {
    uint64_t address = 0;
    uint64_t value = 0;
    Mark write;
    std::array<Mark, 2> others;
    bool has_value = false;
    bool agreed = false;            // several threads wrote it, and not different values
    bool read_after_write = false;  // nothing read it before its first write
  };

  // One run of a cluster.
  struct Run {
    std::vector<Dim3> blocks;  // by rank
    // By whether other blocks see it: the latest fence, and the latest that a signal followed.
    std::array<uint32_t, 2> fenced{};
    std::array<uint32_t, 2> published{};
    bool observed = false;  // it has read a flag
  };

  struct Suspect {
    Mark earlier;
    Mark now;
    uint64_t address = 0;
  };

  Word& word_at(uint64_t address);
  bool is_ordered(const Mark& earlier, const Mark& now) const;
  bool is_atomic_pair(const Mark& a, const Mark& b) const;
  void suspect(const Mark& earlier, const Mark& now, uint64_t address);
  void judge(const Suspect& suspect);
  void visit(uint64_t address, const Mark& now, bool stores, std::optional<uint64_t> value);
  void note_signal(const MemoryAccess& access);
  void write_flag(uint64_t address, Mark now, uint64_t value);
  bool takes(int index, const Warp& warp, uint64_t address);
  Mark mark_of(const Touch& touch, const Warp& warp, uint8_t taint) const;

  const Observatory& at_;
  const KernelProgram& program_;
  std::unordered_set<uint64_t> written_regions_;
  std::vector<Word> words_;
  std::vector<uint32_t> slots_;  // a hash table of one more than indices into words_
  std::vector<Run> runs_;
  std::map<uint64_t, std::pair<Mark, uint64_t>>
      flags_;  // by address, a volatile store and its value
  std::set<Dim3> seen_;
  std::vector<uint8_t> turns_;  // by warp and access
  std::vector<uint16_t> eras_;  // by warp
  std::vector<Suspect> suspects_;
  int turns_taken_ = 0;
  bool watching_ = false;
  bool wants_values_ = false;
};

}  // namespace warpsight
