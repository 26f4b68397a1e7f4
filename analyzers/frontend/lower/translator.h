// The state of one translation, whose parts are in translate.cpp (control flow and arithmetic),
// translate_memory.cpp, translate_calls.cpp and translate_values.cpp.
//
// Vectors and aggregates become one register for each scalar in them.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <unordered_map>

#include "analyzers/frontend/lower/fragments.h"
#include "analyzers/frontend/lower/limbs.h"
#include "analyzers/frontend/lower/source_facts.h"

namespace warpsight {

using Regs = llvm::SmallVector<Reg, 4>;

// One scalar of a type.
struct Piece {
  int64_t offset = 0;
  int bits = 0;
  ValueKind kind = ValueKind::Integer;
  bool computable = true;  // not a half, nor wider than 64 bits
};

class Translator {
 public:
  Translator(llvm::Function& kernel, const SourceFacts& source, KernelProgram& program);

  void run();

 private:
  // Where a pointer leads, as far as the IR shows.
  struct Pointee {
    std::optional<MemorySpace> space;
    int object = kNone;
    bool free = false;  // parameters, and private data that only our inlining budget left in memory

    int holder() const {
      return space == MemorySpace::Global && object == kNone ? kGlobalMemory : object;
    }
  };

  llvm::SmallVector<Piece> pieces(llvm::Type* type) const;
  const Regs& regs(const llvm::Value* value);
  Reg reg(const llvm::Value* value) { return regs(value).front(); }
  Regs constant_regs(const llvm::Constant* constant);
  const std::vector<Point>& chain_of(const llvm::DILocation& location);
  void locate(const llvm::Instruction& instruction, SiteRole role);

  void order_blocks();
  Edge edge(const llvm::BasicBlock& from, const llvm::BasicBlock* to);
  void translate_step(const llvm::Instruction& step);
  void note_library(const llvm::Instruction& step, size_t accesses_before);
  Regs instruction(const llvm::Instruction& instruction);
  Regs elementwise(const llvm::Instruction& instruction);
  Reg scalar(const llvm::Instruction& instruction, const Piece& result, const Piece& input, Reg a,
             Reg b);
  Reg compare(const llvm::CmpInst& comparison, int bits, Reg a, Reg b);
  Regs reinterpret(const llvm::Value* value, llvm::Type* type);
  Regs rearrange(const llvm::Instruction& instruction);
  Regs opaque(const llvm::User& user);
  void count(const llvm::Instruction& instruction);

  int object_of(const llvm::Value* storage);
  int add_object(MemoryObject object, const std::string& name);
  void place_objects();
  Pointee pointee_of(const llvm::Value* pointer);
  Reg address_of(const llvm::GEPOperator& element);
  void request(MemoryAccess access, const llvm::Value* pointer, Reg address, Reg stored = 0);
  Regs load(const llvm::Instruction& at, const llvm::Value* pointer, llvm::Type* type,
            int alignment, bool is_volatile, uint32_t unused_bytes = 0);
  void store(const llvm::Instruction& at, const llvm::Value* pointer, const llvm::Value* value,
             int alignment, bool is_volatile, uint32_t unused_bytes = 0);
  std::optional<Regs> masked_access(const llvm::CallBase& call);
  Regs atomic(const llvm::Instruction& at, const llvm::Value* pointer, llvm::Type* type);
  void fill_or_copy(const llvm::CallBase& call);
  void clobber(const llvm::Value* pointer, int bytes = 0);
  void tile_access(const llvm::CallBase& call, bool loads, const Tile& tile, Reg stride);

  Regs call(const llvm::CallBase& call);
  Regs as_ptx(const llvm::CallBase& call, std::string_view text);
  std::optional<Regs> arithmetic_call(const llvm::CallBase& call, llvm::StringRef name);
  std::optional<Regs> nvvm_call(const llvm::CallBase& call, llvm::StringRef name);
  Regs unseen_call(const llvm::CallBase& call);
  void library_pointers(const llvm::CallBase& call, llvm::StringRef name);
  Regs marker_call(const llvm::CallBase& call, llvm::StringRef name);
  Regs unknown(const llvm::CallBase& call);

  // Only where real values are computed. Each gives nothing for what needs no other translation.
  std::optional<Reg> real_scalar(const llvm::Instruction& step, size_t piece);
  std::optional<Regs> real_call(const llvm::CallBase& call, llvm::StringRef name);
  std::optional<Regs> real_nvvm_call(const llvm::CallBase& call, llvm::StringRef name);
  std::optional<Regs> real_marker_call(const llvm::CallBase& call, llvm::StringRef name);
  Regs function_call(const llvm::CallBase& call, llvm::StringRef name);
  Regs real_atomic(const llvm::Instruction& at, const llvm::Value* pointer);

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  const SourceFacts& source_;
  KernelProgram& program_;
  Emitter out_;
  LimbCounter limbs_;
  std::vector<const llvm::BasicBlock*> order_;
  llvm::DenseMap<const llvm::BasicBlock*, int> blocks_;
  std::unordered_map<const llvm::Value*, Regs> values_;  // references to its values stay valid
  llvm::DenseMap<const llvm::Value*, int> objects_;
  llvm::DenseSet<const llvm::Value*> passed_to_calls_;
  std::map<std::pair<const llvm::DILocation*, SiteRole>, int> sites_;
  std::map<const llvm::DILocation*, std::vector<Point>> chains_;
  uint64_t next_variable_region_ = kFirstVariableRegion;
};

}  // namespace warpsight
