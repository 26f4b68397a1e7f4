#include "analyzers/frontend/lower/fragments.h"

#include <llvm/ADT/STLExtras.h>

namespace warpsight {

std::optional<Tile> tile_of(const PtxStatement& statement) {
  const auto [m, n, k] = statement.shape();
  if (m == 0 || std::max({m, n, k}) > 256) return std::nullopt;
  const auto is = [&](llvm::StringRef word) { return llvm::is_contained(statement.words, word); };
  Tile tile{is("b") ? k : m, is("a") ? k : n, statement.type_bits()};
  if (is("col")) std::swap(tile.rows, tile.columns);
  return tile;
}

void move_tile(Emitter& out, MemoryAccess access, const Tile& tile, Reg address, Reg stride,
               Reg predicate) {
  constexpr int kRowsAtOnce = 8;
  const int row_bytes = tile.columns * tile.element_bits / 8;
  access.matrix_rows = tile.element_bits < 32;
  access.bytes = access.alignment =
      std::clamp(access.matrix_rows ? 16 : 8, 1, std::max(row_bytes, 1));
  const int pieces_a_row = std::max(row_bytes / access.bytes, 1);
  const int side_by_side = access.matrix_rows ? 1 : std::min(4, pieces_a_row);

  const auto number = [&](Op op, Reg a, int b) { return out.binary(op, 32, a, out.constant(b)); };
  const auto add = [&](Reg a, Reg b) { return out.binary(Op::Add, 32, a, b); };
  const Reg pitch = number(Op::LShr, number(Op::Mul, stride, tile.element_bits), 3);
  const Reg lane = out.special("laneid");
  const Reg stored = access.kind == AccessKind::Load ? 0
                     : out.computes()                ? out.get(0)
                                                     : out.unknown(32, ValueKind::Integer);
  const int bands = (tile.rows + kRowsAtOnce - 1) / kRowsAtOnce;
  const int pieces = bands * kRowsAtOnce * pieces_a_row;
  out.effect({.op = Op::WarpSync, .a = out.special("activemask")});
  for (int first = 0; first < pieces; first += kWarpSize) {
    const Reg piece = add(lane, out.constant(first));
    const Reg group = number(Op::UDiv, piece, kRowsAtOnce * side_by_side);
    const int groups_a_band = pieces_a_row / side_by_side;
    const Reg row = add(number(Op::URem, number(Op::UDiv, piece, side_by_side), kRowsAtOnce),
                        number(Op::Mul, number(Op::UDiv, group, groups_a_band), kRowsAtOnce));
    const Reg column = add(number(Op::URem, piece, side_by_side),
                           number(Op::Mul, number(Op::URem, group, groups_a_band), side_by_side));
    const Reg offset =
        add(out.binary(Op::Mul, 32, row, pitch), number(Op::Mul, column, access.bytes));
    const Reg at = out.binary(Op::Add, 64, address, offset);
    Reg lanes = predicate;
    if (pieces % kWarpSize != 0 || tile.rows % kRowsAtOnce != 0) {
      const Reg inside = out.pure(Op::Ult, 1, 32, row, out.constant(tile.rows));
      lanes = predicate == 0 ? inside : out.binary(Op::And, 1, inside, predicate);
    }
    out.access(access, at, stored, lanes);
    if (access.kind != AccessKind::Load && access.space != MemorySpace::Global)
      out.effect(
          {.op = Op::Clobber, .a = at, .c = lanes, .object = access.object, .imm = access.bytes});
  }
  out.effect({.op = Op::WarpSync, .a = out.special("activemask")});
}

}  // namespace warpsight
