#include "server/workspace/check/compiled_resources.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "analyzers/compile/machine_code.h"
#include "analyzers/profiles/profile.h"
#include "server/workspace/workers/job_runner.h"

namespace warpsight {
namespace {

Result<Compiled> ask_nvcc(const Toolkit& toolkit, const NvccRequest& request) {
  const Result<NvccAnswer> answer = run_nvcc(toolkit, request);
  if (!answer) return answer.error();
  const Result<Profile> profile = parse_profile(answer->log, "nvcc's log");
  // Such as a file of templates that only our assumed launches instantiate.
  if (!profile) return Error{"nvcc compiled no kernel from it"};
  auto listed = instructions_an_operation(answer->log);
  std::vector<StatedResources> resources;
  for (const ProfiledKernel& kernel : profile->kernels) {
    for (const CompiledResources& compiled : kernel.compiled) {
      resources.push_back({.kernel = kernel.best_name(),
                           .evidence = Evidence::Compiled,
                           .registers = compiled.registers,
                           .static_shared_bytes = compiled.static_shared_bytes,
                           .stack_bytes = compiled.stack_bytes,
                           .spill_store_bytes = compiled.spill_store_bytes,
                           .spill_load_bytes = compiled.spill_load_bytes,
                           .instructions_an_operation = listed[kernel.best_name()]});
    }
  }
  return Compiled{std::move(resources), answer->listing_failure};
}

}  // namespace

std::vector<Result<Compiled>> compiled_resources(
    const Toolkit& toolkit, std::span<const NvccRequest> requests, int concurrency,
    const std::function<void(size_t done)>& on_progress) {
  std::vector<Result<Compiled>> results(requests.size());
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
  std::vector<std::future<void>> threads(std::min<size_t>(concurrency, requests.size()));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < requests.size(); i = next++, ++done) {
        results[i] = ask_nvcc(toolkit, requests[i]);
      }
    });
  }
  for (std::future<void>& thread : threads) {
    while (thread.wait_for(kProgressInterval) != std::future_status::ready) on_progress(done);
    thread.get();
  }
  return results;
}

}  // namespace warpsight
