// Prints how many warp instructions a second the lane evaluator runs, exhaustively, on one core.
#include <fmt/core.h>

#include <chrono>

#include "analyzers/frontend/frontend.h"
#include "analyzers/warp/evaluate.h"
#include "analyzers/warp/stand_ins.h"

namespace {

constexpr const char* kSource = R"cu(
__global__ void index_arithmetic(float* out, int rounds) {
  unsigned cell = blockIdx.x * 256 + threadIdx.x;
  for (int i = 0; i < rounds; ++i) cell = (cell * 33 + i) ^ (cell >> 7);
  out[cell % 65536] = 1;
}

__global__ void global_accesses(float* c, const float* a, const float* b, int n) {
  const int row = blockIdx.y * 32 + threadIdx.y, column = blockIdx.x * 32 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void shared_accesses_and_races(float* out, const float* in, int n) {
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void shared_tiles(float* c, const float* a, const float* b, int n) {
  __shared__ float rows[32][32], columns[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k += 32) {
    rows[y][x] = a[(blockIdx.y * 32 + y) * n + k + x];
    columns[y][x] = b[(k + y) * n + blockIdx.x * 32 + x];
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += rows[y][i] * columns[i][x];
    __syncthreads();
  }
  c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}

void run(float* a, float* b, float* c) {
  shared_tiles<<<dim3(16, 16), dim3(32, 32)>>>(c, a, b, 512);
  index_arithmetic<<<1024, 256>>>(a, 500);
  global_accesses<<<dim3(16, 16), dim3(32, 32)>>>(c, a, b, 512);
  shared_accesses_and_races<<<dim3(256, 256), dim3(32, 32)>>>(a, b, 8192);
}
)cu";

}  // namespace

int main() {
  using namespace warpsight;
  const Job job{.file = "/speed.cu", .unsaved = {{"/speed.cu", kSource}}};
  JobFiles files(job);
  Preambles preambles;
  const auto unit =
      ParsedUnit::parse({job, files, preambles}, find_gpu("sm_80").value(), {}).value();
  UnitContents& contents = unit->contents();
  for (size_t i = 0; i < contents.kernels.size(); ++i) {
    const KernelProgram program = unit->lower(i).value();
    const KernelPlan plan = make_plan(program);
    LaunchSite site = contents.kernels[i].launches.at(0);
    complete_site(plan, site, contents.terms);
    const ConcreteLaunch launch = choose_stand_ins(plan, site, contents.terms, 0);
    const auto start = std::chrono::steady_clock::now();
    const LaunchFacts facts = evaluate(plan, launch, {true, job.limits.exhaustive_steps});
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    fmt::print("evaluator, {}: {:.1f} million warp instructions a second\n",
               contents.kernels[i].name, static_cast<double>(facts.steps) / seconds.count() / 1e6);
  }
}
