// The CUDA runtime's memory operations, and what can go wrong with them.
#pragma once

#include "analyzers/frontend/host/contents.h"
#include "analyzers/frontend/host/runtime_api.h"

namespace warpsight {

class MemoryCalls : CallModel {
 public:
  MemoryCalls(const CallModel& base, DeviceContents& contents)
      : CallModel(base), contents_(contents) {}

  void allocate(const clang::CallExpr* call, const RuntimeFunction& function);
  void copy(const clang::CallExpr* call, const RuntimeFunction& function);
  void set(const clang::CallExpr* call, const RuntimeFunction& function);
  // `function` is null for the language's own `free` and `delete`.
  void release(const Expr* call, const Expr* pointer, const RuntimeFunction* function = nullptr);

  std::optional<Buffer> buffer_of(Term pointer);
  void find_leaks(size_t first_object, const HostFrame& entry);

 private:
  void check_use(const Expr* call, const RuntimeFunction& function, Term pointer, Term bytes,
                 std::optional<bool> on_device);
  void note_operation(const Expr* call, const RuntimeFunction& function, MemoryOperation operation,
                      Term bytes);
  void fault(HostFault fault, const Expr* at, llvm::StringRef function);

  DeviceContents& contents_;
  std::map<uint64_t, SourceRange> frees_;
  llvm::DenseMap<const Expr*, size_t> operations_;  // their places in the results
};

}  // namespace warpsight
