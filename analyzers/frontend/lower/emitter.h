// Appends instructions to a kernel program. Translation of IR and of inline PTX both go through it.
#pragma once

#include <map>
#include <span>

#include "analyzers/gpu/gpu.h"
#include "analyzers/model/program.h"

namespace warpsight {

class Emitter {
 public:
  explicit Emitter(KernelProgram& program) : program(program) {}

  Reg fresh() { return program.registers++; }
  Reg constant(uint64_t value);
  std::optional<uint64_t> value_of(Reg reg) const;

  Reg emit(Instruction instruction);  // gives it a result
  void effect(Instruction instruction);

  Reg pure(Op op, int bits, int from_bits, Reg a, Reg b = 0);  // folds constants
  Reg binary(Op op, int bits, Reg a, Reg b) { return pure(op, bits, bits, a, b); }
  Reg negate(Reg condition) { return binary(Op::Xor, 1, condition, constant(1)); }
  Reg offset(Reg address, int64_t bytes) { return binary(Op::Add, 64, address, constant(bytes)); }
  Reg opaque(std::span<const Reg> inputs, int bits, ValueKind kind);
  Reg unknown(int bits, ValueKind kind, Reg input = 0);

  Reg select(Reg condition, Reg a, Reg b) {
    return emit({.op = Op::Select, .a = condition, .b = a, .c = b});
  }
  Reg field(Reg value, int first_bit, int bits);

  // These are for a program that computes real values.
  bool computes() const { return program.computes; }
  Reg evaluate(const Routine& routine, Reg a, Reg b = 0, Reg c = 0);
  void perform(const Routine& routine, Instruction with = {});
  Reg result_of(const Routine& routine, Instruction with = {});
  void put(int first_slot, std::span<const Reg> values);
  Reg get(int slot) { return result_of({.task = Task::Get, .number = slot}); }
  Reg from_lane(Reg value, Reg lane);  // a shuffle that is no work for a GPU
  Reg source_is_valid(std::string_view mode, Reg lane, Reg clamp);  // of a shuffle
  // A block barrier that tells `how` many threads come with `vote`: "popc", "and" or "or".
  Reg voting_barrier(std::string_view how, Reg vote, Gathering gathering);

  // `name` is PTX's, such as "tid.x" or "lanemask_lt".
  Reg special(std::string_view name);
  Reg shuffle(std::string_view mode, Reg mask, Reg value, Reg lane, Reg clamp, ValueKind kind,
              Meeting meeting = Meeting::Exchange);
  // `mode` is "ballot", "any", "all" or "uni".
  Reg vote(std::string_view mode, Reg mask, Reg predicate);
  void warp_sync(Reg mask, bool exchanges);
  void barrier(Gathering gathering = Gathering::OnePlace);
  // `with` holds the operands, and the result if one is wanted.
  void operate(const Operation& operation, Instruction with = {}, bool counted = true);
  void exit(Reg condition);
  Reg shared_address(Reg window_offset);
  Reg with_rank(Reg address);  // as the hardware gives it within a cluster
  void access(MemoryAccess access, Instruction with);

  void access(MemoryAccess access, Reg address, Reg stored = 0, Reg predicate = 0);
  void count(InstructionClass kind, int instructions = 1, int operations = 0, int helpers = 0);
  // `words` are those of its PTX name. `warps` share the work.
  void count_multiply(std::span<const std::string_view> words, std::array<int, 3> shape, int warps);

  // A number that differs where any of `parts` does, to tell stored values apart.
  Reg identity_of(std::span<const Reg> parts);

  void gap(GapKind kind, std::string message);
  void unmodelled_sync(const std::string& construct);
  void may_synchronize();  // what was just made a gap may hold a barrier or a wait
  void needs_target(int sm, bool specific, std::string_view instruction);

  KernelProgram& program;
  int block = 0;
  int site = 0;
  bool bookkeeping = false;  // of what is emitted now
  bool clustered = false;    // the kernel's blocks know of each other
  // Operations on memory, synchronisations and gaps so far: whatever accounts for an instruction.
  int64_t accounted = 0;

 private:
  Reg read_special(SpecialRegister which, int axis = 0);
  std::optional<Reg> cluster_special(std::string_view name);

  int64_t index_of(const Routine& routine);

  std::map<Routine, int64_t> routines_;
  std::map<uint64_t, Reg> constants_;
  std::map<Reg, uint64_t> values_;
};

}  // namespace warpsight
