#include <fmt/core.h>

#include "analyzers/rules/barrier_fixes.h"
#include "analyzers/rules/checks.h"
#include "analyzers/rules/witness.h"

namespace warpsight {
namespace {

// How an asynchronous access is spoken of, and what ends it.
struct ChannelWords {
  std::string_view noun;
  std::string_view wait;
  std::string_view wait_in_full;  // a statement, if there is one
};

ChannelWords words_for(Channel channel) {
  switch (channel) {
    case Channel::Copy:
      return {"asynchronous copy", "cp.async.wait_group",
              R"(asm volatile("cp.async.wait_all;" ::: "memory"))"};
    case Channel::BulkStore:
      return {
          "bulk store", "cp.async.bulk.wait_group",
          R"(asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory"))"};
    case Channel::TensorCore: return {"tcgen05 operation", "wait for its tcgen05.commit"};
    case Channel::Warpgroup: return {"wgmma", "wgmma.wait_group"};
    default: return {"copy", "wait for its mbarrier's phase"};
  }
}

// "thread 3 (warp 0) reads", or "the wgmma of thread 0 (warp 0) reads".
std::string doer(const KernelFacts& kernel, const MemoryAccess& access, const Thread& thread,
                 int turn, const Thread& seen_from) {
  std::string who = actor_name(kernel, thread, turn);
  if (thread.block != seen_from.block) who += " of " + block_name(kernel, thread);
  return access.channel == Channel::Plain
             ? who
             : fmt::format("the {} issued by {}", words_for(access.channel).noun, who);
}

// For an asynchronous access that races with an ordinary one which ran before it.
std::string remedy_for_copy(const MemoryAccess& copy, const Fault& race, std::string_view barrier) {
  if (copy.kind == AccessKind::Load) return "issue it only after a barrier that follows the writes";
  // Warps run one after another, so a copy may be met after a read that follows it in the source.
  if (race.access < race.other_access && race.turn == race.other_turn) {
    return fmt::format("other threads may use what it copies only after its {} and then a {}",
                       words_for(copy.channel).wait, barrier);
  }
  return "issue it only once the buffer is free, and wait for it before using that";
}

Words tell(const KernelFacts& kernel, const Fault& race) {
  const MemoryAccess& access = kernel.program.accesses[race.access];
  const MemoryAccess& other = kernel.program.accesses[race.other_access];
  const bool in_tensor_memory = access.footprint == Footprint::Columns;
  std::string place =
      in_tensor_memory ? "tensor memory" : element_name(kernel, access, race.address);
  if (race.cause == Cause::ChosenByData)
    place = "an element that loaded data chooses, such as " + place;
  const std::string start =
      fmt::format("in {}, {} {} {}, which {}", block_name(kernel, race.thread),
                  doer(kernel, access, race.thread, race.turn, race.thread), action_of(access.kind),
                  place, doer(kernel, other, race.other, race.other_turn, race.thread));
  const std::string line = line_name(kernel, race.other_site, race.site);
  const std::string_view barrier = race.same_warp ? "__syncwarp()" : "barrier";
  if (other.channel != Channel::Plain) {
    const std::string_view wait = words_for(other.channel).wait;
    const std::string problem =
        fmt::format("{} on {} may still be {}", start, line, verb_of(other.kind));
    if (race.cause == Cause::NotPassedOn) {
      return {
          fmt::format("{}: its own {} covers it, but no {} follows that", problem, wait, barrier),
          "a wait orders only the threads that make it, so put a barrier after it"};
    }
    return {fmt::format("{}: no {} covers it first", problem, wait),
            other.channel == Channel::Barrier
                ? "wait for the phase that it signals, with the right parity and byte count"
                : "wait until it has ended, and only then signal the other threads"};
  }
  const std::string problem = fmt::format("{} {} on {} with no {} between them", start,
                                          action_of(other.kind), line, barrier);
  if (access.channel != Channel::Plain) return {problem, remedy_for_copy(access, race, barrier)};
  return {problem, race.site == race.other_site ? "let one thread write it"
                   : race.same_warp             ? "lanes of a warp need not run in step, so add one"
                   : race.thread.block != race.other.block ? "synchronise the cluster"
                                                           : "add __syncthreads()"};
}

// Whether the two threads exist, and race, however large the sizes that we made up really are.
bool holds_for_any_block(const KernelFacts& kernel, const Fault& race) {
  if (kernel.assumed_instantiation || kernel.site.origin == LaunchOrigin::Assumed) return false;
  for (int axis = 0; axis < 3; ++axis) {
    const bool known = kernel.terms.value(kernel.site.block[axis]).has_value();
    if (!known && (race.thread.thread[axis] != 0 || race.other.thread[axis] != 0)) return false;
  }
  return true;
}

// Whether warps wait for each other in ways that a new block barrier could get in the way of.
bool has_roles(const KernelProgram& program) {
  return std::ranges::any_of(program.blocks, [](const Block& block) {
    return std::ranges::any_of(block.code, [](const Instruction& step) {
      return step.op == Op::Sync && info_of(decoded(step.imm)).counted;
    });
  });
}

void propose(const KernelFacts& kernel, std::span<const Fault> races, const Fault& race,
             Finding& finding) {
  const KernelProgram& program = kernel.program;
  if (race.site == race.other_site || race.thread.block != race.other.block) return;
  const bool roles = has_roles(program);
  const std::string_view call = race.same_warp ? "__syncwarp()" : "__syncthreads()";
  const BarrierText barrier{call, {call}, !roles};
  const Channel own = program.accesses[race.access].channel;
  const Channel other = program.accesses[race.other_access].channel;

  // One barrier before the first of several racing accesses may mend them all.
  const Fault* first = &race;
  for (const Fault& earlier : races) {
    if (earlier.access != kNone && earlier.access < first->access &&
        program.accesses[earlier.access].block == program.accesses[race.access].block) {
      first = &earlier;
    }
  }
  if (other == Channel::Plain || race.cause == Cause::NotPassedOn) {
    if (first->site != race.site) propose_barrier(kernel, first->site, barrier, finding);
    // Warps run one after another here, so either access may be the one that should wait.
    propose_barrier(kernel, race.site, barrier, finding);
    propose_barrier(kernel, race.other_site, barrier, finding);
  }
  const std::string_view wait = words_for(other == Channel::Plain ? own : other).wait_in_full;
  if (!wait.empty()) {
    propose_barrier(kernel, other == Channel::Plain ? race.other_site : race.site,
                    {"a wait and a barrier", {wait, "__syncthreads()"}}, finding);
  }
  // Each candidate costs a whole analysis, and in a kernel with roles few can work.
  if (roles && finding.fixes.size() > 1) finding.fixes.resize(1);
}

Finding early_use(const KernelFacts& kernel, const Fault& race) {
  Finding finding = story_at(
      kernel, race.site, Severity::Error,
      {fmt::format("in {}, {} uses the mbarrier at {}, which {} initialises on {} with no barrier "
                   "between them",
                   block_name(kernel, race.thread), actor_name(kernel, race.thread, 0),
                   shared_name(kernel, race.address), actor_name(kernel, race.other, 0),
                   line_name(kernel, race.other_site, race.site)),
       race.thread.block == race.other.block ? "add __syncthreads() after the initialisation"
                                             : "synchronise the cluster after the initialisation"});
  relate(kernel, race.other_site, "initialised here", finding);
  return finding;
}

}  // namespace

void check_shared_race(const KernelFacts& kernel, Findings& findings) {
  std::vector<Fault> races = faults_of(kernel, FaultKind::Race);
  std::ranges::sort(races, {}, [](const Fault& race) {
    return std::tuple(race.same_warp, race.access, race.other_access);
  });
  std::vector<std::pair<SourceRange, SourceRange>> reported;
  std::map<SourceRange, size_t> by_copy;
  for (const Fault& race : races) {
    const std::pair<SourceRange, SourceRange> pair =
        std::minmax(home_of(kernel, race.site), home_of(kernel, race.other_site));
    if (is_librarys_own(kernel, race) || std::ranges::count(reported, pair) > 0) continue;
    reported.push_back(pair);
    if (race.cause == Cause::NotInitialized) {
      findings.push_back(early_use(kernel, race));
      continue;
    }
    // One missing wait makes everything that touches the buffer race.
    const bool in_flight = race.cause == Cause::NotAwaited || race.cause == Cause::NotPassedOn;
    const auto [first, is_new] =
        in_flight ? by_copy.try_emplace(home_of(kernel, race.other_site), findings.size())
                  : std::pair(by_copy.end(), true);
    if (!is_new) {
      findings[first->second].related.push_back(
          {home_of(kernel, race.site), "this races with it too"});
      continue;
    }
    const bool is_sure = !race.same_warp && race.cause != Cause::ChosenByData;
    Finding finding = story_at(kernel, race.site, is_sure ? Severity::Error : Severity::Warning,
                               tell(kernel, race));
    if (finding.severity == Severity::Hint && holds_for_any_block(kernel, race))
      finding.severity = Severity::Warning;
    relate(kernel, race.other_site, "the other access", finding);
    propose(kernel, races, race, finding);
    findings.push_back(std::move(finding));
  }

  for (const Fault& fault : faults_of(kernel, FaultKind::BlockGone)) {
    findings.push_back(
        story_at(kernel, fault.site, Severity::Error,
                 {fmt::format("in {}, {} {} the shared memory of {}, which may have ended by then",
                              block_name(kernel, fault.thread), actor_name(kernel, fault.thread, 0),
                              action_of(kernel.program.accesses[fault.access].kind),
                              block_name(kernel, fault.other)),
                  "synchronise the cluster before any of its blocks ends"}));
  }
  for (const Fault& fault : faults_of(kernel, FaultKind::NoProxyFence)) {
    if (!races.empty()) break;
    Finding finding = story_at(
        kernel, fault.site, Severity::Hint,
        {fmt::format("this {} reads what ordinary stores wrote on {}, with no fence.proxy.async "
                     "between them",
                     words_for(kernel.program.accesses[fault.access].channel).noun,
                     line_name(kernel, fault.other_site, fault.site)),
         "add that fence after the stores, before the barrier"});
    relate(kernel, fault.other_site, "written here", finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace warpsight
