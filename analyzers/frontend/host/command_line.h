// The program's command line, and the functions of the C library that take it apart.
#pragma once

#include "analyzers/frontend/host/call_model.h"

namespace warpsight {

class CommandLineModel : CallModel {
 public:
  explicit CommandLineModel(const CallModel& base) : CallModel(base) {}

  void pass_command_line(std::span<const Term> parameters);  // of main
  std::optional<Term> string_call(const clang::CallExpr* call, llvm::StringRef name);

 private:
  std::optional<std::string> string_at(Term pointer);
  std::optional<Term> scan_number(const clang::CallExpr* call);
  std::optional<Term> next_option(const clang::CallExpr* call);

  size_t next_argument_ = 0;  // for getopt
};

}  // namespace warpsight
