// Kernels written as lines of PTX, for tests that need no C++ parser.
#pragma once

#include <string>
#include <vector>

#include "analyzers/frontend/lower/ptx.h"
#include "analyzers/warp/evaluate.h"

namespace warpsight {

// One basic block, with a site for each line, 4 KiB of shared memory at 0 and a buffer in
// `%buffer`.
inline KernelProgram kernel_of(const std::vector<std::string>& lines) {
  KernelProgram program{
      .blocks = {Block{}},
      .sites = {Site{}},
      .objects = {{.name = "memory", .address = region_start(kSharedRegion), .bytes = 4096}},
      .static_shared_bytes = 4096,
      .dynamic_shared_offset = 4096};
  Emitter out(program);
  for (const std::string& line : lines) {
    out.site = static_cast<int>(program.sites.size());
    program.sites.push_back({.range = {"k.cu", out.site, 1, out.site, 2}, .text = line});
    std::array operands{PtxOperand{out.constant(region_start(kFirstArgumentRegion)), 64}};
    translate_ptx("mov.u64 %buffer, $0;" + line, operands, out);
  }
  return program;
}

inline LaunchFacts run_kernel(const KernelProgram& program, const ConcreteLaunch& launch) {
  return evaluate(make_plan(program), launch, {.exhaustive = true, .steps = 1'000'000});
}

inline LaunchFacts run_ptx(const std::vector<std::string>& lines, int threads, int blocks = 1) {
  return run_kernel(kernel_of(lines), {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}});
}

// `line`, for one thread or for one warp.
inline std::string by_thread(int thread, const std::string& line) {
  return "setp.eq.u32 p, %tid.x, " + std::to_string(thread) + "; @p " + line;
}
inline std::string by_warp(int warp, const std::string& line) {
  return "setp.eq.u32 p, %warpid, " + std::to_string(warp) + "; @p " + line;
}

inline std::string parity_wait(int thread, int barrier, int parity) {
  return "setp.ne.u32 other, %tid.x, " + std::to_string(thread) +
         "; @other bra DONE; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [" +
         std::to_string(barrier) + "], " + std::to_string(parity) + "; @!p bra AGAIN; DONE:";
}

inline bool has_fault(const LaunchFacts& facts, FaultKind kind) {
  return std::ranges::count(facts.faults, kind, &Fault::kind) > 0;
}

}  // namespace warpsight
