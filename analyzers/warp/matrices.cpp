// The part of ValueUnit for tensor cores. PTX ISA, "Matrix Fragments for mma" and its kin.
//
// All fragments follow one scheme. A matrix is cut into tiles of 8 rows, which go down each column
// of tiles in turn. In a tile, four neighbouring lanes hold a row: of an operand, one register
// each, and of an accumulator, two elements each. B is held as its transpose.
#include <cstring>

#include "analyzers/gpu/vectorised.h"
#include "analyzers/warp/matrix_layout.h"
#include "analyzers/warp/numerics.h"
#include "analyzers/warp/value_unit.h"

namespace warpsight {
namespace {

constexpr int kTileRows = 8;
constexpr int kLanesARow = 4;
constexpr int kProductsAStep = 128;
constexpr int kRowBytes = 32;  // along K, in one wgmma

struct Fragment {
  int rows;
  int columns;
  NumberType type;
  bool accumulates;

  int registers() const { return fragment_registers(rows, columns, type); }
  bool is_valid() const {
    return type != NumberType::Unknown && rows >= kTileRows && rows <= 32 && columns > 0 &&
           columns <= 256 && rows % kTileRows == 0 && columns % (kLanesARow * run()) == 0;
  }
  int run() const { return accumulates ? 2 : std::max(32 / format_of(type).bits, 1); }

  // Calls `visit(register, shift, lane, row, column)` for each element.
  template <class Visit>
  void for_each(Visit visit) const {
    const int bits = format_of(type).bits;
    const int width = bits == 64 ? 64 : 32;
    const int length = run();
    for (int element = 0; element < rows * columns / kWarpSize; ++element) {
      const int tile = element / length;
      const int first_row = tile % (rows / kTileRows) * kTileRows;
      const int first_column = tile / (rows / kTileRows) * kLanesARow * length + element % length;
      const int place = element * bits / width;
      const int shift = element * bits % width;
      for (int lane = 0; lane < kWarpSize; ++lane)
        visit(place, shift, lane, first_row + lane / kLanesARow,
              first_column + lane % kLanesARow * length);
    }
  }
};

// Tensor cores cut a float to TF32, which is rounding too.
double operand_of(uint64_t bits, NumberType type, uint64_t jitter) {
  const double value = decode(bits, type);
  if (type != NumberType::TF32 || jitter == 0 || value == 0) return value;
  return value + static_cast<double>(static_cast<int>(scramble(bits ^ jitter) % 3) - 1) *
                     spacing(value, type);
}

void unpack(const Fragment& fragment, const Lanes* slots, uint64_t jitter,
            std::vector<double>& out) {
  out.resize(static_cast<size_t>(fragment.rows) * fragment.columns);
  fragment.for_each([&](int place, int shift, int lane, int row, int column) {
    out[row * fragment.columns + column] =
        operand_of(slots[place][lane] >> shift, fragment.type, jitter);
  });
}

}  // namespace

WARPSIGHT_VECTORISED void add_products(const double* a, const double* b, double* c, int m, int n,
                                       int k, double sign) {
  for (int row = 0; row < m; ++row) {
    for (int column = 0; column < n; ++column) {
      std::array<double, 4> sums{};
      for (int i = 0; i < k; i += 4) {
        for (int j = 0; j < 4; ++j) sums[j] += a[row * k + i + j] * b[column * k + i + j];
      }
      c[row * n + column] += sign * ((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
  }
}

// Leaves a_ times b_, plus c_, in the first slots. The sum is rounded once.
void ValueUnit::accumulate(const Routine& routine, bool negates) {
  const auto [m, n, k] = routine.shape;
  add_products(a_.data(), b_.data(), c_.data(), m, n, k, negates ? -1 : 1);
  at_.facts.steps += m * n * k / kProductsAStep;
  const Fragment result{m, n, routine.type, true};
  const bool wraps = !is_real(routine.type) && !routine.finite;
  std::fill_n(slots_.begin(), result.registers(), Lanes{});
  result.for_each([&](int place, int shift, int lane, int row, int column) {
    const double sum = c_[row * result.columns + column];
    slots_[place][lane] |= (wraps ? static_cast<int64_t>(sum) & low_bits(32)
                                  : encode(sum, routine, computation_.jitter))
                           << shift;
  });
}

void ValueUnit::multiply(const Routine& routine, const Warp&) {
  const auto [m, n, k] = routine.shape;
  const Fragment a{m, k, routine.from, false};
  const Fragment b{n, k, routine.second, false};
  const Fragment c{m, n, routine.addend, true};
  if (!a.is_valid() || !b.is_valid() || !c.is_valid() || n > 32 || k > 64 ||
      routine.type == NumberType::Unknown)
    throw Stop{.message = "a matrix multiply of this shape or type cannot be computed"};
  unpack(a, slots_.data(), computation_.jitter, a_);
  unpack(b, &slots_[a.registers()], computation_.jitter, b_);
  unpack(c, &slots_[a.registers() + b.registers()], 0, c_);
  accumulate(routine, false);
}

void ValueUnit::read_described(const Instruction& instruction, const Warp& warp, bool is_a,
                               std::vector<double>& out) {
  const Routine& routine = routines_[instruction.imm];
  const auto operand = [&](Reg reg) {
    return warp.registers[reg].lanes[std::countr_zero(warp.active)];
  };
  const NumberType type = is_a ? routine.from : routine.second;
  const int size = bytes_of(type);
  const int rows = routine.shape[is_a ? 0 : 1];
  const int k = routine.shape[2];
  const bool transposed =
      size == 2 && (operand(instruction.e) & (is_a ? kTransposeA : kTransposeB)) != 0;
  std::vector<int> chunks;
  add_matrix_chunks(
      {.bytes = kRowBytes, .footprint = Footprint::WarpgroupMatrix, .element_bytes = size},
      {operand(is_a ? instruction.a : instruction.b), is_a ? warp.index % 4 * rows : 0, rows,
       transposed},
      chunks);
  out.assign(static_cast<size_t>(rows) * k, 0);
  int next = 0;
  for (const int chunk : chunks) {
    const uint8_t* bytes = storage_.at(region_start(kSharedRegion) + int64_t{chunk} * kChunkBytes,
                                       kChunkBytes, warp, 0, Storage::Use::Read, instruction.site);
    for (int offset = 0; offset < kChunkBytes; offset += size, ++next) {
      uint64_t bits = 0;
      for (int byte = 0; bytes && byte < size; ++byte)
        bits |= uint64_t{bytes[offset + byte]} << 8 * byte;
      out[transposed ? next % rows * k + next / rows : next] =
          operand_of(bits, type, computation_.jitter);
    }
  }
}

void ValueUnit::multiply_in_warpgroup(const Instruction& instruction, const Warp& warp) {
  const Routine& routine = routines_[instruction.imm];
  const auto [m, n, k] = routine.shape;
  const int lane = std::countr_zero(warp.active);
  const Fragment sum{m, n, routine.type, true};
  if (!sum.is_valid() || format_of(routine.from).bits < 8) refuse(instruction);
  unpack(sum, slots_.data(), 0, c_);
  if (warp.registers[instruction.d].lanes[lane] == 0) std::ranges::fill(c_, 0);
  if (routine.number != 0) {
    read_described(instruction, warp, true, a_);
  } else {
    unpack({m, k, routine.from, false}, &slots_[sum.registers()], computation_.jitter, a_);
  }
  read_described(instruction, warp, false, b_);
  accumulate(routine, (warp.registers[instruction.e].lanes[lane] & kNegateProduct) != 0);
}

void ValueUnit::move_fragment(const Instruction& instruction, const Warp& warp) {
  const Routine& routine = routines_[instruction.imm];
  const Fragment fragment{routine.shape[0], routine.shape[1], routine.type,
                          (routine.number & kAccumulator) != 0};
  const int size = format_of(routine.type).bits / 8;
  if (!fragment.is_valid() || size == 0 || fragment.columns > 32) refuse(instruction);
  const bool loads = routine.task == Task::LoadFragment;
  if (loads) std::fill_n(slots_.begin(), fragment.registers(), Lanes{});
  fragment.for_each([&](int place, int shift, int lane, int row, int column) {
    if ((routine.number & kColumnMajor) != 0) std::swap(row, column);
    const uint64_t index = row * warp.registers[instruction.b].lanes[lane] + column;
    uint8_t* bytes =
        storage_.at(warp.registers[instruction.a].lanes[lane] + index * size, size, warp, lane,
                    loads ? Storage::Use::Read : Storage::Use::Write, instruction.site);
    uint64_t bits = loads ? 0 : slots_[place][lane] >> shift;
    if (bytes) loads ? std::memcpy(&bits, bytes, size) : std::memcpy(bytes, &bits, size);
    if (loads) slots_[place][lane] |= bits << shift;
  });
}

}  // namespace warpsight
