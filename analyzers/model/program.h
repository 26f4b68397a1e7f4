// A kernel as a flat program over numbered registers, free of LLVM's types.
//
// Invariants, which let a warp run the lowest block that has lanes waiting and so reconverge:
// - Blocks are in topological order but for back edges. A loop is a contiguous run of blocks
//   from its header to its one latch, which has the only back edge.
// - A register is written by one instruction, or by the moves on the edges into one block.
// - A value leaves a loop only through a move on an exit edge.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/arithmetic.h"
#include "analyzers/model/basics.h"
#include "analyzers/model/gap.h"
#include "analyzers/model/operation.h"
#include "analyzers/model/routine.h"

namespace warpsight {

using Reg = uint32_t;  // register 0 always holds 0
inline constexpr int kNone = -1;
inline constexpr int kGlobalMemory = -2;  // in place of the object of a Read

enum class SpecialRegister : uint8_t {
  ThreadIdx = 0,  // these four are followed by their y and z
  BlockIdx = 3,
  BlockDim = 6,
  GridDim = 9,
  LaneId = 12,
  WarpId,
  ActiveMask,
  DynamicSharedBytes,
  ClusterRank,
  ClusterDim = 18,  // and its y and z
};

enum class ShuffleMode : uint8_t { Index, Up, Down, Butterfly };
enum class ValueKind : uint8_t { Integer, Float, Pointer };

// What lanes meet for. Only the last two have a lane and a clamp, as a Shuffle does.
enum class Meeting : uint8_t {
  Sync,
  Exchange,
  Shuffle,      // by CUDA's functions, whose width must be a power of two
  UsedShuffle,  // the same, and every lane goes on to use what it gets
};

// Who may come to a block barrier from different places in the code.
enum class Gathering : uint8_t { OnePlace, WholeWarps, AnyLanes };

// Beyond the pure operations, dst = op(a, b):
//   Offset    dst = a + b * imm
//   Special   dst = the SpecialRegister imm
//   Region    dst = the region of address a
//   Opaque    dst = some function of a, b and c, the same for lanes that agree on them
//   Unknown   dst = anything
//   Access    the request accesses[imm] at address a, by lanes where c holds; b is what it stores,
//             or the bytes that a `sized` load reads. Its Footprint and Channel may use more
//   Read      dst = the value at a + imm, which costs nothing: its Access does
//   Write     the value at a + imm becomes b; this and the next two are by lanes where c holds,
//             if there is a c
//   Increase  the value at a grows by b
//   Clobber   imm bytes at address a become unknown, or with 0 the memory around it
//   Shuffle   dst = a of the lane that b and c choose, as in PTX, in ShuffleMode imm
//   Ballot    dst = the lanes of mask b where a holds
//   Match     dst = the lanes of mask b whose a equals this lane's
//   WarpSync  the lanes of mask a meet, for the Meeting imm % 4; a shuffle's mode is imm / 4
//   Barrier   the block's threads meet, in the Gathering imm
//   Sync      the Operation imm, by lanes where c holds, if there is a c
//   Exit      the lanes where a holds leave the kernel
//   Evaluate  dst = routines[imm] of the operands; this and the next only where values are computed
//   Perform   the same, but it has an effect, or its place among such instructions matters
struct Instruction {
  Op op = Op::Copy;
  uint8_t bits = 64;
  uint8_t from_bits = 64;
  ValueKind kind = ValueKind::Integer;  // of dst
  bool no_signed_wrap = false;
  bool bookkeeping = false;  // our own, and no work for a GPU
  Reg dst = 0;
  Reg a = 0;
  Reg b = 0;
  Reg c = 0;
  Reg d = 0;  // only Access, Sync and Perform have these two
  Reg e = 0;
  int site = 0;
  int object = kNone;  // what Read, Write and Clobber address, where that is certain
  int64_t imm = 0;
};

// A place in users' source, after inlining.
struct Site {
  SourceRange range;
  std::string text;
  std::vector<SourceRange> frames;  // innermost first; `range` lies on one of them
  bool in_library = false;          // the work itself is in a system header
};

// One use of an array as `name[...][row][column]`.
struct Subscript {
  SourceRange row;
  SourceRange column;
};

struct MemoryObject {
  std::string name;
  MemorySpace space = MemorySpace::Shared;
  uint64_t address = 0;
  std::optional<int64_t> bytes;   // none: dynamic shared memory, or an array of unknown size
  std::vector<uint8_t> contents;  // of a constant whose initialiser is final
  SourceRange declaration;
  std::vector<int64_t> extents;           // of an array, outermost first
  std::optional<SourceRange> row_length;  // the innermost extent, where its declaration spells it
  int64_t element_bytes = 1;
  // Every use, if none depends on how rows are laid out, as a pointer into one would.
  std::optional<std::vector<Subscript>> subscripts;
  ElementLayout layout;  // of a variable in global or constant memory
};

struct MemoryAccess {
  int site = 0;
  int block = 0;
  AccessKind kind = AccessKind::Load;
  std::optional<MemorySpace> space;  // none: the address decides
  int object = kNone;
  int bytes = 0;
  int alignment = 1;  // what the instruction needs
  ValueKind value = ValueKind::Integer;
  bool window_address = false;  // the address is a 32-bit offset into shared memory
  bool predicated = false;
  bool is_volatile = false;
  bool matrix_rows = false;    // ldmatrix or stmatrix
  bool opaque = false;         // its addresses are not modelled, as a texture's are not
  bool bounds_only = false;    // the compiler deletes it; it remains to be judged out of bounds
  bool dynamic_index = false;  // of a private array
  bool sized = false;          // each lane may read fewer than `bytes`
  uint32_t unused_bytes = 0;   // a mask of those that it only fetches along with their neighbours
  int64_t pointer_parameter = kNone;  // the address of the ParameterField that it starts from
  int limb_operations = 0;  // carries, high products and wide remainders behind its address
  Footprint footprint = Footprint::Lanes;
  Channel channel = Channel::Plain;
  Scope scope = Scope::Device;  // of an atomic or a strong access
  bool strong = false;          // a load or a store that is atomic
  bool ordered = false;         // it acquires or releases
  bool overwrites = false;      // an atomic whose result owes nothing to what was there
  bool pair = false;            // cta_group::2, which involves the neighbouring block too
  int sharers = 1;              // the warps that one reading of it serves
  int element_bytes = 0;        // of a matrix, whose rows have `bytes` bytes; of a Box, how many
};

struct Move {
  Reg dst = 0;
  Reg src = 0;
};

struct Edge {
  int target = kNone;
  std::vector<Move> moves;  // simultaneous
};

struct Work {
  int site = 0;
  InstructionClass kind = InstructionClass::Integer;
  int instructions = 0;
  int operations = 0;  // floating point, a lane
  // Further arithmetic that these expand to, as a division or a logarithm does. Of the integer
  // class, only these are not in the block's code too.
  int helpers = 0;
  int tensor_operations = 0;  // a warp's, as the dense FP16 operations that would take as long
};

struct Block {
  std::vector<Instruction> code;
  Reg condition = 0;
  Edge taken;      // no target: the kernel returns
  Edge not_taken;  // no target: the jump is unconditional
  int branch_site = 0;
  int join = kNone;        // the immediate post-dominator
  int loop = kNone;        // the innermost
  std::vector<Work> work;  // every instruction, whether or not `code` computes it
};

struct Loop {
  int header = 0;
  int latch = 0;
  int parent = kNone;
  int unrolled_turns = 0;    // if nvcc would unroll it fully, though we did not
  bool kept_rolled = false;  // by a pragma
};

// One scalar among the kernel's parameters.
struct ParameterField {
  std::string name;  // "n", or "params.batch"
  int parameter = 0;
  int64_t offset = 0;   // within the parameter
  int64_t address = 0;  // within the parameter region
  int bytes = 0;
  ValueKind kind = ValueKind::Integer;
  bool is_bool = false;
  NumberType type = NumberType::Unknown;
  ElementLayout pointee;
};

// An expression that float operands and double literals drag into double precision.
struct Promotion {
  SourceRange range;
  std::string text;
  std::vector<std::pair<SourceRange, std::string>> literals;
};

// The oldest architecture that has some instruction.
struct LeastTarget {
  int sm = 0;
  bool specific = false;  // it needs the `a` suffix
  std::string instruction;
};

struct KernelProgram {
  std::vector<Block> blocks;
  std::vector<Loop> loops;  // outer ones first
  Reg registers = 1;
  std::vector<std::pair<Reg, uint64_t>> constants;
  std::vector<Site> sites;
  std::vector<MemoryAccess> accesses;
  std::vector<MemoryObject> objects;
  std::vector<ParameterField> fields;
  std::vector<Promotion> promotions;
  std::vector<Routine> routines;
  bool computes = false;  // every value is real, and nothing is left out that a GPU would run

  int64_t static_shared_bytes = 0;
  int64_t dynamic_shared_offset = 0;
  int64_t local_bytes = 0;
  std::optional<int> max_threads;  // from __launch_bounds__
  std::optional<int> min_blocks;
  std::optional<int> max_registers;  // from __maxnreg__
  std::optional<Dim3> block_size;    // from __block_size__
  std::optional<Dim3> cluster;       // from that, or from __cluster_dims__
  bool grid_counts_clusters = false;
  int grid_barrier_site = kNone;  // of one that spans the grid
  LeastTarget least_target;

  bool left_rolled = false;  // a loop that nvcc would unroll was not, to bound our own work
  std::vector<SiteGap> gaps;
  std::string wanted_target;  // one that would enable a body which an #if leaves out
};

inline std::array<Reg, 5> operands(const Instruction& instruction) {
  return {instruction.a, instruction.b, instruction.c, instruction.d, instruction.e};
}

}  // namespace warpsight
