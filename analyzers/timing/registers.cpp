#include "analyzers/timing/registers.h"

namespace warpsight {
namespace {

struct Pressure {
  int live = 0;  // 32-bit values at once, at most
  int size = 0;
};

// A value is live from its definition to its last use, and through any loop that uses it.
Pressure measure(const Schedule& schedule) {
  const KernelProgram& program = *schedule.program;
  struct Life {
    int first = kNone;
    int last = kNone;
    int words = 1;
    bool free = false;  // a constant, a parameter or a size: an operand that needs no register
  };
  std::vector<Life> lives(program.registers);
  lives[0].free = true;
  for (const auto& [reg, value] : program.constants) lives[reg].free = true;
  std::vector<int> starts{0};
  for (const Block& block : program.blocks)
    starts.push_back(starts.back() + static_cast<int>(block.code.size()) + 1);

  Pressure pressure{.size = starts.back()};
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    int now = starts[index];
    const auto use = [&](Reg reg) {
      Life& life = lives[reg];
      life.last = std::max(life.last, now);
      for (int loop = block.loop; loop != kNone; loop = program.loops[loop].parent) {
        if (life.first >= starts[program.loops[loop].header] - 1) break;
        life.last = std::max(life.last, starts[program.loops[loop].latch + 1] - 1);
      }
    };
    for (const Instruction& instruction : block.code) {
      if (instruction.dst != 0 && !schedule.live[instruction.dst]) {
        ++now;
        continue;
      }
      std::ranges::for_each(operands(instruction), use);
      if (instruction.dst != 0) {
        const uint64_t region =
            instruction.object >= 0 ? region_of(program.objects[instruction.object].address) : 0;
        const bool is_size = instruction.op == Op::Special &&
                             instruction.imm >= static_cast<int>(SpecialRegister::BlockDim);
        // An address is mostly a base that others share, and an offset in the instruction.
        const bool wide =
            instruction.bits > 32 && instruction.op != Op::SExt && instruction.op != Op::Copy;
        lives[instruction.dst] = {now, now,
                                  instruction.bits == 1 ? 0
                                  : wide                ? 2
                                                        : 1,
                                  region == kParameterRegion || is_size};
      }
      ++now;
    }

    use(block.condition);
    for (const Edge* edge : {&block.taken, &block.not_taken}) {
      for (const Move& move : edge->moves) {
        use(move.src);
        if (lives[move.dst].first == kNone) lives[move.dst].first = starts[edge->target] - 1;
        if (!lives[move.src].free) lives[move.dst].words = lives[move.src].words;
      }
    }
  }
  std::vector<int> changes(starts.back() + 1);
  for (const Life& life : lives) {
    if (life.free || life.first == kNone || life.last <= life.first) continue;
    changes[life.first] += life.words;
    changes[life.last] -= life.words;
  }
  int live = 0;
  for (const int change : changes) pressure.live = std::max(pressure.live, live += change);
  return pressure;
}

// ptxas gives up a few registers if that lets each of the four schedulers hold one more warp.
double squeezed(double registers) {
  constexpr double kMostGivenUp = 0.06;
  constexpr int kRegistersALane = kRegistersPerSm / kPartitionsPerSm / kWarpSize;
  const int warps = static_cast<int>(kRegistersALane / (std::ceil(registers / 8) * 8)) + 1;
  const int step = kRegistersALane / warps / 8 * 8;
  return step >= registers * (1 - kMostGivenUp) && step <= kMaxRegistersPerThread ? step
                                                                                  : registers;
}

int limit_of(const KernelProgram& program, int max_registers) {
  if (program.max_registers) return std::min(*program.max_registers, kMaxRegistersPerThread);
  if (!program.max_threads) return max_registers > 0 ? max_registers : kMaxRegistersPerThread;
  const int64_t threads = int64_t{(*program.max_threads + kWarpSize - 1) / kWarpSize} * kWarpSize *
                          program.min_blocks.value_or(1);
  return static_cast<int>(
      std::clamp<int64_t>(kRegistersPerSm / threads / 8 * 8, 16, kMaxRegistersPerThread));
}

}  // namespace

RegisterUse estimate_registers(const Schedule& schedule, const Architecture& arch,
                               int max_registers) {
  const KernelProgram& program = *schedule.program;
  const Pressure pressure = measure(schedule);
  const int limit = limit_of(program, max_registers);
  // Fitted to ptxas 13.0 for sm_80; docs/accuracy.md gives the error.
  const double needed = (program.loops.empty() ? 2 : 5) + 0.9 * pressure.live +
                        std::log2(pressure.size) + schedule.kept_loads;
  // ptxas starts loads early with whatever registers cost no occupancy.
  const int spare = kRegistersPerSm / (arch.max_warps_per_sm * kWarpSize) / 8 * 8;
  const double middle = std::max(needed > spare ? squeezed(needed) : needed,
                                 std::min<double>(spare, needed + 0.7 * schedule.batched_loads));
  const auto clamp = [&](double registers) {
    return std::min(std::max(static_cast<int>(std::lround(registers)), 8), limit);
  };
  return {{clamp(middle), Evidence::Estimated, clamp(middle * 0.6), clamp(middle * 1.9)},
          std::max(0, static_cast<int>(needed - 0.2 * pressure.live) - limit)};
}

}  // namespace warpsight
