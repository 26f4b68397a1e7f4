// Finds what a kernel and each of its loops do, which decides what must watch them.
#include "analyzers/warp/plan.h"

namespace warpsight {
namespace {

bool may_be(MemorySpace space, const MemoryAccess& access) {
  return access.space.value_or(space) == space;
}

void note_access(const Instruction& step, KernelPlan& plan) {
  const MemoryAccess& access = plan.program->accesses[step.imm];
  const int granule = std::min(access.alignment, access.bytes & -access.bytes);
  const bool multicasts =
      (access.footprint == Footprint::Span || access.footprint == Footprint::Box) && step.e != 0;
  plan.has_transfers |= access.footprint != Footprint::Lanes;
  plan.uses_tensor_memory |= access.footprint == Footprint::Columns;
  plan.uses_cluster |= access.pair || multicasts;
  plan.has_fence |= access.ordered;
  if (may_be(MemorySpace::Shared, access)) {
    plan.uses_shared = true;
    plan.shared_granule_bytes = std::min(plan.shared_granule_bytes, granule);
  }
  if (may_be(MemorySpace::Global, access) && access.kind != AccessKind::Load && !access.opaque &&
      access.footprint != Footprint::Box) {
    plan.global_granule_bytes =
        plan.global_granule_bytes == 0 ? granule : std::min(plan.global_granule_bytes, granule);
  }
}

void note_in_kernel(const Instruction& step, KernelPlan& plan) {
  if (step.op == Op::Access) return note_access(step, plan);
  plan.uses_cluster |=
      step.op == Op::Special && step.imm >= static_cast<int>(SpecialRegister::ClusterRank);
  if (step.op != Op::Sync) return;
  const Operation operation = decoded(step.imm);
  plan.has_counted |= info_of(operation).counted;
  plan.has_unmodelled |= operation.action == Action::Unmodelled;
  plan.has_fence |= operation.action == Action::GridBarrier ||
                    (operation.action == Action::Fence && operation.scope != Scope::Block);
  plan.uses_cluster |=
      step.e != 0 || (operation.action == Action::GateArrive && operation.scope == Scope::Cluster);
}

bool is_counted(const Instruction& step, const KernelProgram& program) {
  if (step.op == Op::Sync) return info_of(decoded(step.imm)).counted;
  return step.op == Op::Access && program.accesses[step.imm].channel == Channel::Barrier;
}

void note_in_loop(const Instruction& step, const KernelProgram& program, PlannedLoop& loop) {
  loop.counted |= is_counted(step, program);
  loop.has_barrier |= step.op == Op::Barrier;
  if (step.op == Op::Sync) {
    const Operation operation = decoded(step.imm);
    loop.pipelined |= operation.action == Action::Commit || operation.action == Action::WaitGroups;
  }
  if (step.op != Op::Access) return;
  const MemoryAccess& access = program.accesses[step.imm];
  if (access.kind == AccessKind::Load) return;
  loop.writes_shared |= may_be(MemorySpace::Shared, access);
  loop.writes_local |= may_be(MemorySpace::Local, access);
  loop.writes_global |= may_be(MemorySpace::Global, access);
}

void find_guards_of_barriers(KernelPlan& plan) {
  const KernelProgram& program = *plan.program;
  // By block: how many barriers precede it, and how many accesses to shared memory.
  std::vector<std::pair<int, int>> before(1);
  for (const PlannedBlock& block : plan.blocks) {
    auto [barriers, accesses] = before.back();
    for (const Instruction& step : block.code) {
      barriers += step.op == Op::Barrier;
      accesses += step.op == Op::Access && may_be(MemorySpace::Shared, program.accesses[step.imm]);
    }
    before.emplace_back(barriers, accesses);
  }
  for (int index = 0; index < std::ssize(plan.blocks); ++index) {
    PlannedBlock& block = plan.blocks[index];
    const int join = program.blocks[index].join;
    if (block.not_taken.target == kNone || block.leaves_loop || join <= index ||
        plan.blocks[join].only_exits || before[join].first == before[index + 1].first) {
      continue;
    }
    // A loop that does not run at all takes the accesses that its barriers order with it.
    const auto starts_within = [&](const Loop& loop) {
      return index < loop.header && loop.header < join;
    };
    if (std::ranges::any_of(program.loops, starts_within)) continue;
    for (const bool holds : {false, true}) {
      const int target = (holds ? block.taken : block.not_taken).target;
      block.skips_barrier[holds] =
          target > index && target <= join && before[target].first == before[join].first;
    }
    block.guards_bare_barrier = block.skips_barrier[0] != block.skips_barrier[1] &&
                                before[join].second == before[index + 1].second;
  }
}

void find_guards_of_counted(KernelPlan& plan) {
  const KernelProgram& program = *plan.program;
  std::vector<int> before{0};  // by block: how many counted steps precede it
  for (const PlannedBlock& block : plan.blocks) {
    const auto counted = std::ranges::count_if(
        block.code, [&](const Instruction& step) { return is_counted(step, program); });
    before.push_back(before.back() + static_cast<int>(counted));
  }
  for (size_t index = 0; index < plan.blocks.size(); ++index) {
    const Block& source = program.blocks[index];
    PlannedBlock& block = plan.blocks[index];
    block.guards_counted =
        (source.join == kNone ? before.back() : before[source.join]) > before[index + 1] ||
        (block.leaves_loop && plan.loops[source.loop].counted);
  }
}

}  // namespace

void find_traits(KernelPlan& plan) {
  const KernelProgram& program = *plan.program;
  plan.writes_unseen = std::ranges::any_of(
      program.gaps, [](const SiteGap& gap) { return gap.kind != GapKind::InactiveCode; });
  for (size_t index = 0; index < plan.blocks.size(); ++index) {
    for (const Instruction& step : plan.blocks[index].code) {
      note_in_kernel(step, plan);
      for (int loop = program.blocks[index].loop; loop != kNone; loop = program.loops[loop].parent)
        note_in_loop(step, program, plan.loops[loop]);
    }
  }
  if (plan.has_counted) find_guards_of_counted(plan);
  if (plan.has_barrier && plan.uses_shared) find_guards_of_barriers(plan);
}

}  // namespace warpsight
