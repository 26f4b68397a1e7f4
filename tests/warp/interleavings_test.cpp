// The machine runs one schedule. It must give the verdict of a model that tries them all.
#include "interleavings.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "ptx_kernel.h"

namespace warpsight {
namespace {

using interleavings::Do;
using interleavings::Program;
using interleavings::Step;

// A series of sound hand-overs of a cell from one warp to another, with a few steps then spoilt.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Program make() {
    program_.warps.resize(2 + below(2));
    program_.counts = {1, 1 + below(2)};
    for (int count = 1 + below(3); count > 0; --count) hand_over();
    for (int count = below(3); count > 0; --count) spoil();
    return program_;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  void hand_over() {
    const int warps = static_cast<int>(program_.warps.size());
    const int first = below(warps);
    std::vector<Step>& from = program_.warps[first];
    std::vector<Step>& to = program_.warps[(first + 1 + below(warps - 1)) % warps];
    const int cell = below(3);
    const int barrier = below(2);
    const int source = below(3);
    const int signal = source == 2 ? 0 : below(3);
    if (source == 0) from.push_back({Do::Store, cell});
    if (source == 1) from.insert(from.end(), {{Do::Copy, cell}, {Do::Commit}, {Do::WaitGroup}});
    if (source == 2) from.push_back({Do::Bulk, cell, barrier});
    if (signal == 0) {
      from.push_back({source == 2 ? Do::ArriveExpect : Do::Arrive, 0, barrier, 1});
      if (program_.counts[barrier] == 2) to.push_back({Do::Arrive, 0, barrier});
      to.push_back({Do::WaitParity, 0, barrier, phases_[barrier]++ % 2});
    } else if (signal == 1) {
      from.push_back({Do::NamedArrive, 0, barrier});
      to.push_back({Do::NamedSync, 0, barrier});
    } else {
      for (std::vector<Step>& warp : program_.warps) warp.push_back({Do::Sync});
    }
    to.push_back({Do::Load, cell});
    if (below(2) == 0) return;
    for (std::vector<Step>& warp : program_.warps) warp.push_back({Do::Sync});
  }

  void spoil() {
    std::vector<Step>& warp = program_.warps[below(static_cast<int>(program_.warps.size()))];
    const int size = static_cast<int>(warp.size());
    const int at = below(size + 1);
    const int how = at == size ? 0 : below(4);
    if (how == 0)
      warp.insert(warp.begin() + at, {static_cast<Do>(below(12)), below(3), below(2), below(2)});
    if (how == 1) warp.erase(warp.begin() + at);
    if (how == 2) warp[at].number ^= 1;
    if (how == 3) std::swap(warp[at], warp[(at + 1) % size]);
  }

  std::mt19937 random_;
  Program program_;
  std::array<int, 2> phases_{};
};

std::string ptx_of(const Step& step, int warp, int serial) {
  const int cell = 64 + 16 * step.cell;
  const int barrier = 8 * step.barrier;
  const auto alone = [&](const std::string& line) { return by_thread(warp * kWarpSize, line); };
  switch (step.what) {
    case Do::Load: return alone(fmt::format("ld.shared.u32 x, [{}];", cell));
    case Do::Store: return alone(fmt::format("st.shared.u32 [{}], {};", cell, serial));
    case Do::Copy:
      return alone(
          fmt::format("cp.async.cg.shared.global [{}], [%buffer+{}], 16;", cell, 16 * serial));
    case Do::Commit: return alone("cp.async.commit_group;");
    case Do::WaitGroup: return alone(fmt::format("cp.async.wait_group {};", step.number));
    case Do::Bulk:
      return alone(
          fmt::format("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [{}], "
                      "[%buffer], 16, [{}];",
                      cell, barrier));
    case Do::Arrive: return alone(fmt::format("mbarrier.arrive.shared.b64 _, [{}];", barrier));
    case Do::ArriveExpect:
      return alone(fmt::format("mbarrier.arrive.expect_tx.shared.b64 _, [{}], {};", barrier,
                               16 * step.number));
    case Do::WaitParity: return parity_wait(warp * kWarpSize, barrier, step.number);
    case Do::Sync: return by_warp(warp, "bar.sync 0;");
    case Do::NamedArrive: return by_warp(warp, fmt::format("bar.arrive {}, 64;", 1 + step.barrier));
    case Do::NamedSync: break;
  }
  return by_warp(warp, fmt::format("bar.sync {}, 64;", 1 + step.barrier));
}

std::vector<std::string> ptx_of(const Program& program) {
  std::vector<std::string> lines{
      by_thread(0, fmt::format("mbarrier.init.shared.b64 [0], {};", program.counts[0])),
      by_thread(0, fmt::format("mbarrier.init.shared.b64 [8], {};", program.counts[1])),
      "bar.sync 0;"};
  for (int warp = 0; warp < std::ssize(program.warps); ++warp) {
    for (const Step& step : program.warps[warp])
      lines.push_back(ptx_of(step, warp, static_cast<int>(lines.size())));
  }
  return lines;
}

TEST(Interleavings, OneScheduleGivesTheVerdictOfAll) {
  constexpr unsigned kPrograms = 3000;
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const Program program = Generator(seed).make();
    const std::vector<std::string> lines = ptx_of(program);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, fmt::join(lines, "\n")));
    const auto [race, stuck] = interleavings::Explorer(program).verdict();
    const LaunchFacts facts = run_ptx(lines, static_cast<int>(program.warps.size()) * kWarpSize);
    const bool we_race = has_fault(facts, FaultKind::Race);
    const bool we_stick =
        has_fault(facts, FaultKind::Deadlock) || has_fault(facts, FaultKind::ArrivedTwice);
    // Where timing picks the phase, the machine says so in place of a verdict on the other orders.
    const bool by_timing =
        has_fault(facts, FaultKind::UnsettledPhase) || has_fault(facts, FaultKind::Overtaken);

    ASSERT_TRUE(!we_race || race || stuck || has_fault(facts, FaultKind::UnsettledPhase));
    ASSERT_TRUE(!we_stick || stuck);
    ASSERT_TRUE(we_race || we_stick || by_timing || (!race && !stuck));
    if (!by_timing && !race) ASSERT_EQ(we_stick, stuck);
    if (!by_timing && !stuck) ASSERT_EQ(we_race, race);
    ++seen[by_timing ? (race || stuck ? "timing" : "timing, harmless")
           : stuck   ? "stuck"
           : race    ? "race"
                     : "clean"];
  }
  for (const char* kind : {"clean", "race", "stuck"}) EXPECT_GT(seen[kind], kPrograms / 10) << kind;
  EXPECT_LT(seen["timing, harmless"], kPrograms / 20);
  for (const auto& [kind, count] : seen) RecordProperty(kind, count);
}

}  // namespace
}  // namespace warpsight
