#include "analyzers/warp/plan.h"

#include <algorithm>
#include <tuple>

namespace warpsight {
namespace {

bool changes_memory(Op op) { return op == Op::Write || op == Op::Increase || op == Op::Clobber; }

bool always_runs(const Instruction& step) {
  return has_effect(step) || step.op == Op::Sync || step.op == Op::Exit || step.op == Op::Perform;
}

class Planner {
 public:
  Planner(const KernelProgram& program, bool all_stored_values)
      : program_(program),
        definition_(program.registers),
        sources_(program.registers),
        needed_(program.registers),
        carried_(program.objects.size()) {
    plan_.program = &program;
    plan_.all_stored_values = all_stored_values || program.computes;
    plan_.knows_stored.resize(program.accesses.size());
    for (const Block& block : program.blocks) {
      for (const Instruction& instruction : block.code) {
        if (instruction.dst != 0) definition_[instruction.dst] = &instruction;
      }
      for (const Edge* edge : {&block.taken, &block.not_taken}) {
        for (const Move& move : edge->moves) sources_[move.dst].push_back(move.src);
      }
    }
  }

  KernelPlan plan() && {
    slice();
    find_field_uses(plan_, needed_);
    copy_blocks();
    find_monotone_tests(plan_);
    describe_blocks();
    for (const Loop& loop : program_.loops) plan_.loops.push_back(describe_loop(loop));
    find_traits(plan_);
    for (const PlannedLoop& loop : plan_.loops) {
      if (!loop.has_barrier && polls_shared_memory(loop))
        plan_.polling_site = loop.exit_tests.front().site;
    }
    renumber();
    return std::move(plan_);
  }

 private:
  bool may_be(MemorySpace space, int object) const {
    return object == kNone || program_.objects[object].space == space;
  }

  bool may_be_shared(const MemoryAccess& access) const {
    return access.space.value_or(MemorySpace::Shared) == MemorySpace::Shared;
  }

  bool is_carried(const Instruction& write) const {
    if (program_.computes) return write.op == Op::Write;
    if (write.object == kNone) return plan_.carries_shared || plan_.carries_local;
    return carries_anything_ || carried_[write.object];
  }

  void note_read(const Instruction& read) {
    if (read.object == kGlobalMemory || program_.computes) return;
    if (read.object == kNone) {
      carries_anything_ = true;
    } else {
      const MemoryObject& object = program_.objects[read.object];
      // Every extern __shared__ array is the same memory.
      for (size_t i = 0; i < carried_.size(); ++i) {
        if (program_.objects[i].address == object.address) carried_[i] = true;
      }
    }
    plan_.carries_shared |= may_be(MemorySpace::Shared, read.object);
    plan_.carries_local |= may_be(MemorySpace::Local, read.object);
  }

  bool need(Reg root) {
    if (needed_[root]) return false;
    std::vector<Reg> stack{root};
    while (!stack.empty()) {
      const Reg reg = stack.back();
      stack.pop_back();
      if (needed_[reg]) continue;
      needed_[reg] = true;
      stack.insert(stack.end(), sources_[reg].begin(), sources_[reg].end());
      if (const Instruction* instruction = definition_[reg]) {
        if (instruction->op == Op::Read) note_read(*instruction);
        for (const Reg operand : operands(*instruction)) stack.push_back(operand);
      }
    }
    return true;
  }

  template <class Visit>
  void for_each_instruction(Visit visit) const {
    for (const Block& block : program_.blocks) std::ranges::for_each(block.code, visit);
  }

  void slice() {
    for (const Block& block : program_.blocks) need(block.condition);
    for_each_instruction([&](const Instruction& instruction) {
      if (!always_runs(instruction)) return;
      for (const Reg operand : {instruction.a, instruction.c, instruction.d, instruction.e})
        need(operand);
      const MemoryAccess* access =
          instruction.op == Op::Access ? &program_.accesses[instruction.imm] : nullptr;
      if (!access || access->sized || access->footprint != Footprint::Lanes ||
          (plan_.all_stored_values && access->space != MemorySpace::Local)) {
        need(instruction.b);
      }
    });
    for (bool grew = true; grew;) {
      grew = false;
      for_each_instruction([&](const Instruction& instruction) {
        if (!changes_memory(instruction.op) || !is_carried(instruction)) return;
        for (const Reg operand : operands(instruction)) grew |= need(operand);
      });
    }
    for (const auto& [reg, value] : program_.constants) needed_[reg] = true;
  }

  bool is_computed(Reg reg) const { return reg == 0 || needed_[reg]; }

  void copy_blocks() {
    const auto copy_edge = [&](Edge edge) {
      std::erase_if(edge.moves, [&](const Move& move) { return !needed_[move.dst]; });
      return edge;
    };
    for (const Block& block : program_.blocks) {
      PlannedBlock planned{{}, block.condition, copy_edge(block.taken), copy_edge(block.not_taken)};
      for (Instruction instruction : block.code) {
        const bool kept =
            changes_memory(instruction.op)
                ? is_carried(instruction)
                : always_runs(instruction) || (instruction.dst != 0 && needed_[instruction.dst]);
        if (!kept) continue;
        if (instruction.op == Op::Access)
          plan_.knows_stored[instruction.imm] = is_computed(instruction.b);
        if (!is_computed(instruction.b)) instruction.b = 0;
        planned.code.push_back(instruction);
      }
      plan_.blocks.push_back(std::move(planned));
    }
  }

  // The comparisons that a condition combines; null for anything else in it.
  void find_tests(Reg reg, std::vector<const Instruction*>& tests, int depth = 0) const {
    const Instruction* instruction = definition_[reg];
    if (!instruction && sources_[reg].empty()) return;
    if (depth > 6 || (instruction && instruction->bits != 1)) {
      tests.push_back(nullptr);
    } else if (!instruction) {
      for (const Reg source : sources_[reg]) find_tests(source, tests, depth + 1);
    } else if (instruction->op == Op::And || instruction->op == Op::Or ||
               instruction->op == Op::Xor || instruction->op == Op::Select) {
      for (const Reg operand : operands(*instruction)) find_tests(operand, tests, depth + 1);
    } else {
      tests.push_back(is_comparison(instruction->op) ? instruction : nullptr);
    }
  }

  bool leaves(const Loop& loop, const Block& block) const {
    const auto outside = [&](const Edge& edge) {
      return edge.target != kNone && (edge.target < loop.header || edge.target > loop.latch);
    };
    return block.not_taken.target != kNone && (outside(block.taken) || outside(block.not_taken));
  }

  void describe_blocks() {
    for (size_t i = 0; i < plan_.blocks.size(); ++i) {
      PlannedBlock& block = plan_.blocks[i];
      const Block& source = program_.blocks[i];
      block.only_exits = true;
      for (const Instruction& instruction : block.code) {
        block.only_exits &= !has_effect(instruction);
        block.reaches_barrier |= instruction.op == Op::Barrier;
        block.reaches_warp_sync |= instruction.op == Op::WarpSync;
      }
      plan_.has_barrier |= block.reaches_barrier;
      if (source.loop != kNone) {
        const Loop& loop = program_.loops[source.loop];
        if (loop.header == static_cast<int>(i)) block.heads_loop = source.loop;
        block.leaves_loop = leaves(loop, source);
      }
      std::vector<const Instruction*> tests;
      find_tests(block.condition, tests);
      block.ordered_test = std::ranges::all_of(tests, [](const Instruction* test) {
        return test && test->op != Op::Eq && test->op != Op::Ne;
      });
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (auto block = plan_.blocks.rbegin(); block != plan_.blocks.rend(); ++block) {
        const auto state = [&] {
          return std::tuple(block->only_exits, block->reaches_barrier, block->reaches_warp_sync);
        };
        const auto before = state();
        for (const int target : {block->taken.target, block->not_taken.target}) {
          if (target == kNone) continue;
          block->only_exits &= plan_.blocks[target].only_exits;
          block->reaches_barrier |= plan_.blocks[target].reaches_barrier;
          block->reaches_warp_sync |= plan_.blocks[target].reaches_warp_sync;
        }
        changed |= state() != before;
      }
    }
  }

  bool adds_to(Reg reg, Reg carried, int depth = 0) const {
    if (reg == carried) return true;
    if (depth > 256) return false;
    if (sources_[reg].size() == 1) return adds_to(sources_[reg][0], carried, depth + 1);
    const Instruction* step = definition_[reg];
    if (!step) return false;
    switch (step->op) {
      case Op::Add: return adds_to(step->a, carried, depth + 1) || step->b == carried;
      case Op::Sub:
      case Op::Offset:
      case Op::Copy:
      case Op::SExt: return adds_to(step->a, carried, depth + 1);
      default: return false;
    }
  }

  PlannedLoop describe_loop(const Loop& loop) {
    PlannedLoop planned;
    const PlannedBlock& latch = plan_.blocks[loop.latch];
    for (const Move& move :
         (latch.taken.target == loop.header ? latch.taken : latch.not_taken).moves) {
      const Instruction* step = definition_[move.src];
      planned.carried.push_back(
          {move.dst, step ? step->bits : uint8_t{64}, step && adds_to(move.src, move.dst)});
    }
    for (int index = loop.header; index <= loop.latch; ++index) {
      const Block& block = program_.blocks[index];
      const int64_t size = static_cast<int64_t>(plan_.blocks[index].code.size()) + 1;
      planned.weight += program_.loops[block.loop].header == loop.header ? size : size * 16;
      std::vector<const Instruction*> tests;
      if (leaves(loop, block)) find_tests(block.condition, tests);
      for (const Instruction* test : tests) {
        if (test) planned.exit_tests.push_back(*test);
      }
    }
    return planned;
  }

  bool polls_shared_memory(const PlannedLoop& loop) const {
    const auto is_poll = [&](Reg reg) {
      const Instruction* value = definition_[reg];
      if (!value || (value->op != Op::Opaque && value->op != Op::Unknown)) return false;
      return std::ranges::any_of(program_.accesses, [&](const MemoryAccess& access) {
        return may_be_shared(access) &&
               (access.is_volatile || access.strong || access.kind == AccessKind::Atomic) &&
               program_.sites[access.site].frames == program_.sites[value->site].frames;
      });
    };
    return std::ranges::any_of(loop.exit_tests, [&](const Instruction& test) {
      return is_poll(test.a) || is_poll(test.b);
    });
  }

  // Numbers the computed registers densely. One that lives within a block shares its place with
  // others, which keeps a warp's state in the cache.
  void renumber() {
    constexpr int kLongLived = -2;
    std::vector<int> home(program_.registers, kNone);
    std::vector<const Instruction*> last_use(program_.registers);
    const auto for_each_long_lived = [&](auto visit) {
      for (PlannedBlock& block : plan_.blocks) {
        visit(block.condition);
        for (Edge* edge : {&block.taken, &block.not_taken}) {
          for (Move& move : edge->moves) {
            visit(move.dst);
            visit(move.src);
          }
        }
      }
      for (PlannedLoop& loop : plan_.loops) {
        for (Carried& carried : loop.carried) visit(carried.reg);
        for (Instruction& test : loop.exit_tests) {
          visit(test.a);
          visit(test.b);
        }
      }
    };
    for (size_t index = 0; index < plan_.blocks.size(); ++index) {
      for (const Instruction& instruction : plan_.blocks[index].code) {
        for (const Reg reg : operands(instruction)) {
          if (home[reg] != static_cast<int>(index)) home[reg] = kLongLived;
          last_use[reg] = &instruction;
        }
        if (home[instruction.dst] == kNone) home[instruction.dst] = static_cast<int>(index);
      }
    }
    for_each_long_lived([&](Reg reg) { home[reg] = kLongLived; });

    std::vector<Reg> number(program_.registers);
    for (Reg reg = 1; reg < program_.registers; ++reg) {
      if (home[reg] == kLongLived) number[reg] = plan_.registers++;
    }
    for_each_long_lived([&](Reg& reg) { reg = number[reg]; });
    for (const auto& [reg, value] : program_.constants) {
      if (number[reg] != 0) plan_.constants.emplace_back(number[reg], value);
    }
    std::vector<Reg> spare;
    for (PlannedBlock& block : plan_.blocks) {
      for (Instruction& instruction : block.code) {
        const Instruction old = instruction;
        if (old.dst != 0 && home[old.dst] != kLongLived) {
          if (spare.empty()) spare.push_back(plan_.registers++);
          number[old.dst] = spare.back();
          if (last_use[old.dst]) spare.pop_back();
        }
        for (Reg* reg : {&instruction.dst, &instruction.a, &instruction.b, &instruction.c,
                         &instruction.d, &instruction.e}) {
          *reg = number[*reg];
        }
        for (const Reg reg : operands(old)) {
          if (reg == 0 || home[reg] == kLongLived || last_use[reg] != &instruction) continue;
          spare.push_back(number[reg]);
          last_use[reg] = nullptr;
        }
      }
    }
  }

  const KernelProgram& program_;
  KernelPlan plan_;
  std::vector<const Instruction*> definition_;
  std::vector<std::vector<Reg>> sources_;  // of a register that moves write
  std::vector<bool> needed_;
  std::vector<bool> carried_;  // by object
  bool carries_anything_ = false;
};

}  // namespace

KernelPlan make_plan(const KernelProgram& program, bool all_stored_values) {
  return Planner(program, all_stored_values).plan();
}

}  // namespace warpsight
