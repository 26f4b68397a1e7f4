// Decides, from how a kernel uses each parameter, whether an unknown one must be large.
#include <bitset>

#include "analyzers/warp/plan.h"

namespace warpsight {
namespace {

constexpr size_t kTrackedFields = 256;

struct Origin {
  std::bitset<kTrackedFields> fields;
  bool scaled = false;     // a numeric field is in it, other than as a divisor
  bool varies = false;     // with the thread, the block or a loop
  bool iterates = false;   // with a loop
  bool shifted = false;    // a constant has been added to it
  bool placed = false;     // with the thread, the block or loaded data
  bool by_block = false;   // with the block or loaded data
  bool by_thread = false;  // with the thread's index, other than through what it loads
  bool loaded = false;     // from global memory

  void add(const Origin& other) {
    fields |= other.fields;
    scaled |= other.scaled;
    varies |= other.varies;
    iterates |= other.iterates;
    placed |= other.placed;
    by_block |= other.by_block;
    by_thread |= other.by_thread;
    loaded |= other.loaded;
    shifted |= other.shifted;
  }
};

}  // namespace

void find_field_uses(KernelPlan& plan, const std::vector<bool>& needed) {
  const KernelProgram& program = *plan.program;
  plan.fields.resize(program.fields.size());
  plan.scaled.resize(program.accesses.size());
  plan.placed_by_data.resize(program.accesses.size());
  const size_t tracked = std::min(program.fields.size(), kTrackedFields);
  std::vector<Origin> origins(program.registers);
  std::vector<std::optional<uint64_t>> constants(program.registers);
  constants[0] = 0;
  for (const auto& [reg, value] : program.constants) constants[reg] = value;

  const auto read_parameter = [&](const Instruction& read, Origin& origin) {
    const MemoryObject& parameter = program.objects[read.object];
    const auto address = constants[read.a];
    const int64_t first = offset_of(address ? *address + read.imm : parameter.address);
    const int64_t end = first + (address ? (read.bits + 7) / 8 : parameter.bytes.value_or(0));
    for (size_t i = 0; i < program.fields.size(); ++i) {
      const ParameterField& field = program.fields[i];
      if (field.address >= end || field.address + field.bytes <= first) continue;
      plan.fields[i].needed = true;
      origin.scaled |= field.kind != ValueKind::Pointer;
      if (i < tracked) origin.fields.set(i);
    }
  };
  const auto for_each_field = [&](Reg reg, auto visit) {
    if (origins[reg].fields.none()) return;
    for (size_t i = 0; i < tracked; ++i) {
      if (origins[reg].fields[i]) visit(plan.fields[i]);
    }
  };
  const auto bounds = [&](Reg limit, Reg index) {
    const bool steadier = origins[limit].varies
                              ? origins[index].iterates && !origins[limit].iterates
                              : origins[index].varies;
    if (steadier) for_each_field(limit, [](FieldUse& use) { use.extent = true; });
  };
  const auto judge = [&](const Instruction& instruction) {
    const Op op = instruction.op;
    const bool equality = op == Op::Eq || op == Op::Ne;
    const bool fixed_a = !origins[instruction.a].varies;
    plan.tests_block |= op >= Op::Eq && op <= Op::UMax && origins[instruction.dst].by_block;
    if (op >= Op::UDiv && op <= Op::SRem) {
      bounds(instruction.b, instruction.a);
      for_each_field(instruction.b, [&](FieldUse& use) { use.divides |= !fixed_a; });
    }
    if (op == Op::Sub && fixed_a) bounds(instruction.a, instruction.b);
    if ((is_comparison(op) && !equality) || op == Op::SMin || op == Op::UMin) {
      bounds(instruction.a, instruction.b);
      bounds(instruction.b, instruction.a);
    }
    const bool shifts = op == Op::LShr || op == Op::AShr;
    if (fixed_a && constants[instruction.b] && origins[instruction.a].fields.count() == 1) {
      const uint64_t by = *constants[instruction.b];
      for_each_field(instruction.a, [&](FieldUse& use) {
        const bool divides = shifts || op == Op::UDiv || op == Op::SDiv;
        use.has_tail |= op == Op::URem || op == Op::SRem || op == Op::And ||
                        (divides && origins[instruction.a].shifted);
        if (divides && by < (shifts ? 16 : 1 << 16))
          use.divisor = std::max(use.divisor, shifts ? uint64_t{1} << by : by);
      });
    }
    // A loop that counts down from it.
    const Reg counter = constants[instruction.a] ? instruction.b : instruction.a;
    if (is_comparison(op) && (constants[instruction.a] || constants[instruction.b]) &&
        origins[counter].iterates && !origins[counter].placed &&
        origins[counter].fields.count() == 1) {
      for_each_field(counter, [](FieldUse& use) { use.extent = true; });
    }
    if (equality && fixed_a && constants[instruction.b] &&
        origins[instruction.a].fields.count() == 1) {
      for_each_field(instruction.a, [&](FieldUse& use) {
        if (use.tested_against.value_or(1) == 1) use.tested_against = constants[instruction.b];
      });
    }
  };

  MemorySpace last_space = MemorySpace::Global;  // a Read follows its Access
  // The second pass sees what loops carry.
  for (const bool last : {false, true}) {
    for (size_t index = 0; index < program.blocks.size(); ++index) {
      const Block& block = program.blocks[index];
      for (const Instruction& instruction : block.code) {
        if (instruction.op == Op::Access) {
          const Origin& address = origins[instruction.a];
          plan.scaled[instruction.imm] = address.scaled;
          plan.placed_by_data[instruction.imm] = address.loaded && !address.by_thread;
          last_space = program.accesses[instruction.imm].space.value_or(MemorySpace::Global);
        }
        if (instruction.dst == 0 || !needed[instruction.dst]) continue;
        Origin& origin = origins[instruction.dst];
        if (instruction.op == Op::Special) {
          const auto special = static_cast<SpecialRegister>(instruction.imm);
          origin.varies = special < SpecialRegister::BlockDim || special >= SpecialRegister::LaneId;
          origin.placed = origin.varies;
          origin.by_block =
              special >= SpecialRegister::BlockIdx && special < SpecialRegister::BlockDim;
          origin.by_thread = origin.varies && !origin.by_block;
          if (special < SpecialRegister::BlockDim) {
            (instruction.imm < 3 ? plan.uses_thread_idx
                                 : plan.uses_block_idx)[instruction.imm % 3] = true;
          }
        } else if (instruction.op != Op::Read) {
          for (const Reg operand : operands(instruction)) origin.add(origins[operand]);
          if (instruction.op >= Op::UDiv && instruction.op <= Op::SRem)
            origin.scaled = origins[instruction.a].scaled;
          origin.shifted |=
              (instruction.op == Op::Add || instruction.op == Op::Sub) && constants[instruction.b];
          if (last) judge(instruction);
        } else if (instruction.object >= 0 &&
                   region_of(program.objects[instruction.object].address) == kParameterRegion) {
          read_parameter(instruction, origin);
        } else {
          origin.varies = origins[instruction.a].varies;
          origin.scaled = origin.placed = origin.by_block = true;
          // Other memory may hold what a thread has worked out from its own index.
          origin.loaded = last_space == MemorySpace::Global;
          origin.by_thread = !origin.loaded;
        }
      }
      for (const Edge* edge : {&block.taken, &block.not_taken}) {
        for (const Move& move : edge->moves) {
          origins[move.dst].add(origins[move.src]);
          if (edge->target <= static_cast<int>(index))
            origins[move.dst].add({.varies = true, .iterates = true});
        }
      }
    }
  }
}

}  // namespace warpsight
