// What is known of the contents of device memory: its tensor maps, and that a buffer is unwritten.
#pragma once

#include "analyzers/frontend/host/call_model.h"

namespace warpsight {

class DeviceContents : CallModel {
 public:
  explicit DeviceContents(const CallModel& base) : CallModel(base) {}

  void start_entry() { fresh_.clear(); }

  std::optional<Term> encode_tensor_map(const clang::CallExpr* call);
  void copy_tensor_maps(Term to, Term from, Term bytes);

  void note_fresh(Term allocation);
  void note_written(Term pointer);  // 0: anything may have been
  void note_handed_over(Term value);
  void note_launched(const LaunchSite& site);
  void describe_contents(uint64_t address, Buffer& buffer);

 private:
  void describe_tensor(Term map, std::span<const Term> arguments);

  std::vector<uint64_t> fresh_;  // allocations that were unwritten when they were made
};

}  // namespace warpsight
