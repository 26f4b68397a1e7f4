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

void note_in_loop(const Instruction& step, const KernelProgram& program, PlannedLoop& loop) {
  loop.has_barrier |= step.op == Op::Barrier;
  if (step.op == Op::Sync) {
    const Operation operation = decoded(step.imm);
    loop.counted |= info_of(operation).counted;
    loop.pipelined |= operation.action == Action::Commit || operation.action == Action::WaitGroups;
  }
  if (step.op != Op::Access) return;
  const MemoryAccess& access = program.accesses[step.imm];
  loop.counted |= access.channel == Channel::Barrier;
  if (access.kind == AccessKind::Load) return;
  loop.writes_shared |= may_be(MemorySpace::Shared, access);
  loop.writes_local |= may_be(MemorySpace::Local, access);
  loop.writes_global |= may_be(MemorySpace::Global, access);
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
}

}  // namespace warpsight
