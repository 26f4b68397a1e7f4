// Launches, by <<<>>> or through the runtime: one for each choice that host code may make.
#pragma once

#include "analyzers/frontend/host/memory_calls.h"
#include "analyzers/frontend/host/streams.h"
#include "analyzers/frontend/host/tensors.h"

namespace warpsight {

class LaunchFinder : CallModel {
 public:
  LaunchFinder(const CallModel& base, DeviceContents& contents, MemoryCalls& memory_calls,
               TensorModel& tensors)
      : CallModel(base),
        contents_(contents),
        memory_calls_(memory_calls),
        tensors_(tensors),
        streams_(base) {}

  void chevron_launch(const clang::CUDAKernelCallExpr* call);
  void runtime_launch(const clang::CallExpr* call, RuntimeForm form);

  // Opting in is how a kernel gets more than 48 KiB of dynamic shared memory.
  void note_opt_in(const clang::CallExpr* call);
  void note_unreadable_opt_in() { lost_an_opt_in_ = true; }

  // Once all host code has run.
  void finish();

 private:
  void read_attributes(Term config, LaunchSite& site);
  std::array<Term, 3> read_size(Term address, const std::string& name);
  std::vector<const clang::FunctionDecl*> functions_in(Term pointer);
  void launch(const clang::CallExpr* call, Term kernel, LaunchSite& site,
              const std::function<Term(unsigned, QualType)>& argument);
  void expand(Term kernel, LaunchSite site, std::unordered_map<Term, Term> facts, int decisions);
  void record(const clang::FunctionDecl* kernel, LaunchSite site);
  std::vector<int> differing_arguments(const LaunchSite& a, const LaunchSite& b);

  DeviceContents& contents_;
  MemoryCalls& memory_calls_;
  TensorModel& tensors_;
  StreamWatch streams_;
  std::map<const clang::FunctionDecl*, std::vector<size_t>> launches_of_;
  int splits_left_ = 0;  // for the launch in hand
  std::multimap<const clang::FunctionDecl*, Term> opt_ins_;
  bool lost_an_opt_in_ = false;
};

}  // namespace warpsight
