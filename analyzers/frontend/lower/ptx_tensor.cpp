// The part of PtxTranslator for wgmma and tcgen05, whose operands lie in shared and tensor memory.
#include <llvm/ADT/StringExtras.h>

#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {
namespace {

constexpr int kDenseRowBytes = 32;  // along K, in one instruction, whatever the type
constexpr int kAllBands = 4;

MemoryAccess matrix(Footprint footprint, int row_bytes, int element_bytes, bool pair = false) {
  return {
      .space = MemorySpace::Shared,
      .bytes = row_bytes,
      .alignment = 16,
      .footprint = footprint,
      .channel = footprint == Footprint::WarpgroupMatrix ? Channel::Warpgroup : Channel::TensorCore,
      .pair = pair,
      .element_bytes = element_bytes};
}

// The lanes and the bits of a shape such as "32x32b".
std::pair<int, int> lanes_and_bits(const PtxStatement& statement) {
  for (llvm::StringRef word : statement.words) {
    std::pair<int, int> shape;
    if (!word.consumeInteger(10, shape.first) && word.consume_front("x") &&
        !word.consumeInteger(10, shape.second) && word.starts_with("b")) {
      return shape;
    }
  }
  return {};
}

}  // namespace

// d, a, b, and last for 16-bit types whether a, if it is in shared memory, and b are transposed.
void PtxTranslator::warpgroup_multiply(const PtxStatement& statement) {
  const auto [m, n, k] = statement.shape();
  if (k == 0 || statement.operands.size() < 4) return unknown(statement);
  const bool sparse = statement.has("sp");
  const int b_bytes = sparse ? 2 * kDenseRowBytes : kDenseRowBytes;
  const int element_bytes = std::max(b_bytes / k, 1);
  const auto transposed = [&](size_t from_end) {
    return element_bytes == 2 ? read(statement.operands[statement.operands.size() - from_end]) : 0;
  };
  if (!statement.operand(1).starts_with("{")) {
    // Each of the four warps reads its own quarter of A's rows.
    const Reg rows = out_.constant(m / kAllBands);
    const Reg quarter =
        out_.binary(Op::And, 32, out_.special("warpid"), out_.constant(kAllBands - 1));
    out_.access(matrix(Footprint::WarpgroupMatrix, kDenseRowBytes, element_bytes),
                {.a = read(statement.operand(1)),
                 .b = rows,
                 .c = predicate_,
                 .d = transposed(2),
                 .e = out_.binary(Op::Mul, 32, quarter, rows)});
  }
  MemoryAccess b = matrix(Footprint::WarpgroupMatrix, b_bytes, element_bytes);
  b.sharers = kAllBands;
  out_.access(b, {.a = read(statement.operand(2)),
                  .b = out_.constant(n),
                  .c = predicate_,
                  .d = transposed(1)});
  other(statement);
}

void PtxTranslator::columns(MemoryAccess access, Reg address, Reg count, int bands) {
  if (out_.computes()) out_.gap(GapKind::UnknownPtx, "tcgen05 cannot be computed");
  access.space = MemorySpace::Shared;
  access.bytes = access.alignment = 16;
  access.bounds_only = true;
  access.footprint = Footprint::Columns;
  out_.access(access, {.a = address, .b = count, .c = predicate_, .d = out_.constant(bands)});
}

void PtxTranslator::tensor_allocate(const PtxStatement& statement) {
  const Reg first = out_.fresh();
  out_.operate({.action = Action::Allocate},
               {.dst = first, .b = read(statement.operand(1)), .c = predicate_});
  const Reg to = address(statement.operand(0));
  out_.access({.kind = AccessKind::Store,
               .space = MemorySpace::Shared,
               .bytes = 4,
               .alignment = 4,
               .window_address = true},
              to, first, predicate_);
  out_.effect(
      {.op = Op::Write, .bits = 32, .a = out_.shared_address(to), .b = first, .c = predicate_});
  meet();
}

// These end before their registers can be used, so they are taken to end at once.
void PtxTranslator::tensor_move(const PtxStatement& statement) {
  const bool loads = statement.has("ld");
  const auto* at =
      llvm::find_if(statement.operands, [](StringRef text) { return text.starts_with("["); });
  const int bits = lanes_and_bits(statement).second;
  if (bits == 0 || at == statement.operands.end()) return unknown(statement);
  const int count =
      statement.number("x", 1) * bits / 32 * (statement.mnemonic.contains("pack::") ? 2 : 1);
  meet();
  columns({.kind = loads ? AccessKind::Load : AccessKind::Store}, address(*at),
          out_.constant(count), 1);
  meet();
  other(statement);
}

void PtxTranslator::tensor_copy(const PtxStatement& statement) {
  const auto [rows, bits] = lanes_and_bits(statement);
  if (bits == 0) return unknown(statement);
  const bool pair = statement.has("cta_group::2");
  out_.access(matrix(Footprint::TensorCoreMatrix, bits / 8, 1, pair),
              {.a = read(statement.operand(1)), .b = out_.constant(rows), .c = predicate_});
  columns({.kind = AccessKind::Store, .channel = Channel::TensorCore, .pair = pair},
          address(statement.operand(0)), out_.constant(bits / 32), kAllBands);
  out_.count(InstructionClass::Tensor);
}

// [d], a or [a], b, and the instruction descriptor (PTX ISA, "tcgen05 Instruction Descriptor").
void PtxTranslator::tensor_multiply(const PtxStatement& statement) {
  if (statement.has("ws")) return unknown(statement);
  const bool sparse = statement.has("sp");
  const bool pair = statement.has("cta_group::2");
  const Reg descriptor = read(statement.operand(sparse ? 4 : 3));
  const auto field = [&](int first, int bits, int scale = 1) {
    const Reg value =
        out_.binary(Op::And, 32, out_.binary(Op::LShr, 32, descriptor, out_.constant(first)),
                    out_.constant(low_bits(bits)));
    return out_.binary(Op::Mul, 32, value, out_.constant(scale));
  };
  // Each block of a pair holds half of A's rows and half of B's.
  const Reg a_rows = field(24, 5, pair ? 8 : 16);
  const Reg b_rows = field(17, 6, pair ? 4 : 8);
  const int element_bytes = statement.has("kind::f16") ? 2 : statement.has("kind::tf32") ? 4 : 1;

  if (statement.operand(1).starts_with("[")) {
    columns({.channel = Channel::TensorCore, .pair = pair}, address(statement.operand(1)),
            out_.constant(kDenseRowBytes / 4), kAllBands);
  } else {
    out_.access(matrix(Footprint::TensorCoreMatrix, kDenseRowBytes, element_bytes, pair),
                {.a = read(statement.operand(1)), .b = a_rows, .c = predicate_, .d = field(15, 1)});
  }
  out_.access(
      matrix(Footprint::TensorCoreMatrix, kDenseRowBytes * (sparse ? 2 : 1), element_bytes, pair),
      {.a = read(statement.operand(2)), .b = b_rows, .c = predicate_, .d = field(16, 1)});

  // With 64 rows a block, a pair folds the second half of its columns into the spare lanes.
  const Reg folded = pair ? out_.pure(Op::Eq, 1, 32, a_rows, out_.constant(64)) : 0;
  columns({.kind = AccessKind::Store, .channel = Channel::TensorCore, .pair = pair},
          address(statement.operand(0)), out_.binary(Op::LShr, 32, field(17, 6, 8), folded),
          kAllBands);
  // A descriptor that is made at run time most often describes the largest shape.
  const auto size = [&](Reg reg, int usual) {
    return static_cast<int>(out_.value_of(reg).value_or(usual));
  };
  out_.count_multiply({}, {size(a_rows, 128) * (pair ? 2 : 1), size(field(17, 6, 8), 256), 16}, 1);
}

}  // namespace warpsight
