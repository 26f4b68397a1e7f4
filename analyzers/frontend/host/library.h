// The standard library's functions that shape launches, and what the runtime says of the device.
#pragma once

#include "analyzers/frontend/host/command_line.h"
#include "analyzers/frontend/host/launches.h"

namespace warpsight {

class LibraryCalls : CallModel {
 public:
  LibraryCalls(const CallModel& base, CommandLineModel& command_line, MemoryCalls& memory_calls,
               LaunchFinder& launches)
      : CallModel(base),
        command_line_(command_line),
        memory_calls_(memory_calls),
        launches_(launches) {}

  // The call's result, if it is one that is modelled.
  std::optional<Term> library_call(const clang::CallExpr* call, const clang::FunctionDecl* callee);
  bool construct_vector(Term address, const clang::CXXConstructExpr* construction);

 private:
  bool runtime_call(const clang::CallExpr* call, const RuntimeFunction& function);
  std::optional<Term> math_call(const clang::CallExpr* call, llvm::StringRef name);
  std::optional<Term> vector_call(const clang::CallExpr* call, const clang::CXXMethodDecl* method);
  void describe_device(Term address, QualType properties);
  Term device_attribute(llvm::StringRef name);

  CommandLineModel& command_line_;
  MemoryCalls& memory_calls_;
  LaunchFinder& launches_;
};

}  // namespace warpsight
