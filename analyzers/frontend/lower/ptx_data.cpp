// The part of PtxTranslator that moves real values: loads, stores, atomics, copies and matrices.
#include "analyzers/frontend/lower/ptx_table.h"
#include "analyzers/frontend/lower/ptx_translator.h"

namespace warpsight {
namespace {

using llvm::StringRef;

constexpr int kTileRows = 8;   // of the matrices that ldmatrix moves
constexpr int kLanesARow = 4;  // each with two of its 16-bit elements

std::vector<NumberType> types_of(const PtxStatement& statement) {
  std::vector<NumberType> types;
  for (const StringRef word : statement.words) {
    if (type_named(word) != NumberType::Unknown) types.push_back(type_named(word));
  }
  return types;
}

// What an atomic or a reducing copy does; empty for anything else.
std::string update_of(const PtxStatement& statement) {
  for (const StringRef name :
       {"add", "and", "cas", "dec", "exch", "inc", "max", "min", "or", "xor"}) {
    if (llvm::is_contained(statement.words, name)) return name.str();
  }
  return {};
}

}  // namespace

void PtxTranslator::move_values(const PtxStatement& statement, Reg address,
                                std::span<const Reg> values) {
  const StringRef name = statement.name();
  const int bits = statement.type_bits();
  const NumberType type = type_named(statement.words.back());
  if (bits > 64 || bits < 8) return refuse(statement);
  const auto at = [&](size_t index) { return static_cast<int64_t>(index) * bits / 8; };
  if (name.starts_with("ld")) {
    return write_each(statement.operand(0), [&](int width, ValueKind, int index) {
      const Reg value = out_.emit({.op = Op::Read,
                                   .bits = static_cast<uint8_t>(bits),
                                   .a = address,
                                   .c = predicate_,
                                   .imm = at(index)});
      const bool widens = !is_real(type) && format_of(type).is_signed && width > bits;
      return widens ? out_.pure(Op::SExt, width, bits, value) : value;
    });
  }
  std::vector<Reg> old(values.size());
  for (const auto [index, value] : llvm::enumerate(values)) {
    if (name == "st") {
      out_.effect({.op = Op::Write,
                   .bits = static_cast<uint8_t>(bits),
                   .a = address,
                   .b = value,
                   .c = predicate_,
                   .imm = at(index)});
      continue;
    }
    const int width = format_of(type).bits;
    for (int first = 0; first < bits; first += width) {
      const Reg part =
          out_.result_of({.task = Task::Update, .name = update_of(statement), .type = type},
                         {.a = out_.offset(address, at(index) + first / 8),
                          .b = out_.field(value, first, width),
                          .c = predicate_,
                          .d = statement.has("cas") ? read(statement.operand(3)) : 0});
      old[index] =
          out_.binary(Op::Or, 64, out_.binary(Op::Shl, 64, part, out_.constant(first)), old[index]);
    }
  }
  if (name != "atom") return;
  for (const auto [target, value] : llvm::zip(elements(statement.operand(0)), old))
    write(target, value);
}

// Lane 8j + r names row r of matrix j. Register j of lane l holds two neighbours in row l / 4, or
// if it is transposed, in that column.
void PtxTranslator::move_matrix_values(const PtxStatement& statement, Reg row) {
  if (statement.shape()[0] != 0 || statement.has("m16") || statement.has("m8n16"))
    return refuse(statement);
  const bool loads = statement.name() == "ldmatrix";
  const bool transposed = statement.has("trans");
  const auto number = [&](Op op, Reg a, int64_t b) {
    return out_.binary(op, 32, a, out_.constant(b));
  };
  const Reg lane = out_.special("laneid");
  const Reg group = number(Op::LShr, lane, 2);
  const Reg member = number(Op::And, lane, kLanesARow - 1);
  const Reg first_row = transposed ? number(Op::Shl, member, 1) : group;
  const Reg offset = transposed ? number(Op::Shl, group, 1) : number(Op::Shl, member, 2);
  const uint8_t bits = transposed ? 16 : 32;
  for (const auto [index, name] : llvm::enumerate(elements(statement.operand(loads ? 0 : 1)))) {
    Reg loaded = 0;
    for (int part = 0; part < 32 / bits; ++part) {
      const Reg source = number(Op::Add, first_row, static_cast<int64_t>(index) * kTileRows + part);
      const Reg at = out_.binary(Op::Add, 64, out_.from_lane(row, source), offset);
      if (loads) {
        const Reg value = out_.emit({.op = Op::Read, .bits = bits, .a = at, .c = predicate_});
        loaded = out_.binary(Op::Or, 32, number(Op::Shl, value, int64_t{part} * bits), loaded);
      } else {
        out_.effect({.op = Op::Write,
                     .bits = bits,
                     .a = at,
                     .b = out_.field(read(name), part * bits, bits),
                     .c = predicate_});
      }
    }
    if (loads) write(name, loaded);
  }
}

void PtxTranslator::transpose_values(const PtxStatement& statement) {
  const auto number = [&](Op op, Reg a, int b) { return out_.binary(op, 32, a, out_.constant(b)); };
  const Reg lane = out_.special("laneid");
  const Reg column = number(Op::LShr, lane, 2);
  const Reg first =
      out_.binary(Op::Add, 32, number(Op::Mul, number(Op::And, lane, 3), 2 * kLanesARow),
                  number(Op::LShr, column, 1));
  const auto element = [&](int row) {
    const Reg pair =
        out_.from_lane(read(statement.operand(1)), number(Op::Add, first, row * kLanesARow));
    return out_.pure(Op::LShr, 16, 32, pair, number(Op::Mul, number(Op::And, column, 1), 16));
  };
  write(statement.operand(0), out_.binary(Op::Or, 32, element(0), number(Op::Shl, element(1), 16)));
}

// `ends` are whole addresses: where it writes, and where it reads.
void PtxTranslator::copy_bulk_values(const PtxStatement& statement, std::array<Reg, 2> ends,
                                     Reg mask) {
  Routine routine{.task = Task::Copy,
                  .name = update_of(statement),
                  .type = type_named(statement.words.back()),
                  .number = 1};
  if (!statement.has("tensor")) {
    out_.put(0, std::array{mask});
    const Reg bytes = read(statement.operand(2));
    return out_.perform(routine,
                        {.a = ends[0], .b = bytes, .c = predicate_, .d = ends[1], .e = bytes});
  }
  if (statement.has("im2col") || statement.has("tile::")) return refuse(statement);
  const bool loads = statement.has("mbarrier");
  const std::vector<Reg> coordinates =
      read_each(statement.operand(loads ? 1 : 0).split(',').second.trim("] "));
  out_.put(0, coordinates);
  routine.task = loads ? Task::LoadBox : Task::StoreBox;
  routine.number = static_cast<int>(coordinates.size());
  out_.perform(routine,
               {.a = ends[loads ? 0 : 1], .b = ends[loads ? 1 : 0], .c = predicate_, .e = mask});
}

// mma.sync: d, a, b, c, whose types the mnemonic gives in that order.
void PtxTranslator::multiply_values(const PtxStatement& statement) {
  const auto [m, n, k] = statement.shape();
  const std::vector<NumberType> types = types_of(statement);
  if (statement.name() != "mma" || types.size() != 4 || statement.operands.size() != 4 ||
      !statement.mnemonic.contains(".row.col") || m % kTileRows != 0 || n != kTileRows || k > 256) {
    return refuse(statement);
  }
  const std::array counts{fragment_registers(m, n, types[0]), fragment_registers(m, k, types[1]),
                          fragment_registers(n, k, types[2]), fragment_registers(m, n, types[3])};
  std::vector<Reg> inputs;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (std::ssize(elements(statement.operand(i))) != counts[i] || counts[i] == 0)
      return refuse(statement);
    if (i > 0) llvm::append_range(inputs, read_each(statement.operand(i)));
  }
  out_.put(0, inputs);
  out_.perform({.task = Task::Multiply,
                .type = types[0],
                .from = types[1],
                .second = types[2],
                .addend = types[3],
                .finite = statement.has("satfinite"),
                .shape = {m, n, k}});
  write_each(statement.operand(0), [&](int, ValueKind, int index) { return out_.get(index); });
}

// d, a, b, whether to add to d, the signs of a and b, and whether those in memory are transposed.
void PtxTranslator::warpgroup_multiply_values(const PtxStatement& statement) {
  constexpr int kRowsAWarp = 16;
  const auto [m, n, k] = statement.shape();
  const std::vector<NumberType> types = types_of(statement);
  const bool described = !statement.operand(1).starts_with("{");
  std::vector<Reg> inputs = read_each(statement.operand(0));
  const auto results = std::ssize(inputs);
  if (!described) llvm::append_range(inputs, read_each(statement.operand(1)));
  if (types.size() != 3 || statement.has("sp") || m != 64 || n > 256 || n % kTileRows != 0 ||
      k * format_of(types[1]).bits != 256 || format_of(types[1]).bits != format_of(types[2]).bits ||
      results != fragment_registers(kRowsAWarp, n, types[0]) ||
      (!described && std::ssize(inputs) - results != fragment_registers(kRowsAWarp, k, types[1]))) {
    return refuse(statement);
  }
  const auto is_set = [&](size_t operand, int flag) {
    return out_.value_of(read(statement.operand(operand))).value_or(0) != 0 ? flag : 0;
  };
  const auto is_negative = [&](size_t operand) {
    return (out_.value_of(read(statement.operand(operand))).value_or(0) & 2) != 0;
  };
  const int flags = (is_negative(4) != is_negative(5) ? kNegateProduct : 0) |
                    (described ? is_set(6, kTransposeA) : 0) |
                    is_set(described ? 7 : 6, kTransposeB);
  out_.put(0, inputs);
  out_.perform({.task = Task::WarpgroupMultiply,
                .type = types[0],
                .from = types[1],
                .second = types[2],
                .addend = types[0],
                .finite = statement.has("satfinite"),
                .shape = {kRowsAWarp, n, k},
                .number = described},
               {.a = described ? read(statement.operand(1)) : 0,
                .b = read(statement.operand(2)),
                .d = read(statement.operand(3)),
                .e = out_.constant(flags)});
  write_each(statement.operand(0), [&](int, ValueKind, int index) { return out_.get(index); });
}

}  // namespace warpsight
