// The state of one asm statement's translation. Its members are grouped by the file that defines
// them, and ptx.cpp has the table that leads from a mnemonic to one of them.
#pragma once

#include <set>

#include "analyzers/frontend/lower/ptx.h"
#include "analyzers/frontend/lower/ptx_statement.h"

namespace warpsight {

class PtxTranslator {
 public:
  PtxTranslator(std::span<PtxOperand> operands, Emitter& out) : operands_(operands), out_(out) {}

  void run(std::span<const PtxStatement> statements);

 private:
  using StringRef = llvm::StringRef;

  // ptx.cpp
  void translate(const PtxStatement& statement);
  void jump(const PtxStatement& statement);
  void exit(const PtxStatement& statement);
  void unknown(const PtxStatement& statement);
  Reg both(Reg a, Reg b);
  Reg nonzero(Reg predicate);
  PtxOperand* numbered(StringRef name);
  Reg read(StringRef name);
  Reg address(StringRef operand);
  void write(StringRef name, Reg value);
  // Gives each element of `operand` a value from `make(bits, kind, index)`.
  void write_each(StringRef operand, llvm::function_ref<Reg(int, ValueKind, int)> make);

  // ptx_arithmetic.cpp
  void compute(const PtxStatement& statement);
  bool pack(const PtxStatement& statement);
  std::optional<Reg> address_arithmetic(const PtxStatement& statement);
  std::optional<Reg> arithmetic(const PtxStatement& statement);
  void other(const PtxStatement& statement);

  // ptx_values.cpp, for a program that computes real values
  void compute_values(const PtxStatement& statement);
  bool repack(const PtxStatement& statement);
  bool test(const PtxStatement& statement);
  std::optional<Reg> convert(const PtxStatement& statement);
  std::optional<Reg> real_arithmetic(const PtxStatement& statement);
  std::optional<Reg> carry_arithmetic(const PtxStatement& statement);
  std::optional<Reg> integer_function(const PtxStatement& statement);
  void refuse(const PtxStatement& statement);
  std::vector<Reg> read_each(StringRef operand);

  // ptx_data.cpp, for the same
  void move_values(const PtxStatement& statement, Reg address, std::span<const Reg> values);
  void move_matrix_values(const PtxStatement& statement, Reg row);
  void transpose_values(const PtxStatement& statement);
  void copy_bulk_values(const PtxStatement& statement, std::array<Reg, 2> ends, Reg mask);
  void multiply_values(const PtxStatement& statement);
  void warpgroup_multiply_values(const PtxStatement& statement);

  // ptx_memory.cpp
  void move_data(const PtxStatement& statement);
  void move_matrix(const PtxStatement& statement);
  void move_fragment(const PtxStatement& statement);
  void texture(const PtxStatement& statement);
  void copy_async(const PtxStatement& statement);
  void copy_bulk(const PtxStatement& statement);

  // ptx_sync.cpp
  void operate(Operation operation, Reg a = 0, Reg b = 0);
  void meet();
  void fence(const PtxStatement& statement);
  void barrier(const PtxStatement& statement);
  void cluster_barrier(const PtxStatement& statement);
  void groups(const PtxStatement& statement);
  void mbarrier_init(const PtxStatement& statement);
  void mbarrier_arrive(const PtxStatement& statement);
  void mbarrier_wait(const PtxStatement& statement);
  void shuffle(const PtxStatement& statement);
  void collective(const PtxStatement& statement);

  // ptx_tensor.cpp
  void warpgroup_multiply(const PtxStatement& statement);
  void tensor_allocate(const PtxStatement& statement);
  void tensor_move(const PtxStatement& statement);
  void tensor_copy(const PtxStatement& statement);
  void tensor_multiply(const PtxStatement& statement);
  void columns(MemoryAccess access, Reg address, Reg count, int bands);

  std::span<PtxOperand> operands_;
  Emitter& out_;
  std::map<StringRef, Reg> locals_;
  std::set<StringRef> predicates_;  // those of them that hold one
  std::set<StringRef> passed_labels_;
  std::map<StringRef, Reg> jumps_;  // to each label ahead, the lanes that have jumped
  bool defines_predicate_ = false;  // the present statement does
  bool has_loop_ = false;
  bool waits_ = false;  // an earlier statement waits for an mbarrier
  Reg predicate_ = 0;
};

}  // namespace warpsight
