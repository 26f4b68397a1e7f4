// Finds launches on PyTorch's tensors that leave the caller's stream or device.
#pragma once

#include "analyzers/frontend/host/call_model.h"

namespace warpsight {

class StreamWatch : CallModel {
 public:
  explicit StreamWatch(const CallModel& base) : CallModel(base) {}

  void note_stream(const clang::CUDAKernelCallExpr* call, unsigned first_size,
                   const LaunchSite& site);
  void settle_stream_faults();

 private:
  std::map<const clang::FunctionDecl*, std::pair<SourceRange, StreamFault>> stream_faults_;
};

}  // namespace warpsight
