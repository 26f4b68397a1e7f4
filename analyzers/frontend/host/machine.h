// The interpreter behind run_host_code: C++'s expressions, statements and calls. What a library's
// call does is left to the models. Its members are grouped by the file that defines them.
#pragma once

#include <clang/AST/StmtCXX.h>

#include "analyzers/frontend/host/library.h"
#include "analyzers/frontend/host/loose_sizes.h"

namespace warpsight {

class Machine final : HostPart, HostExpressions {
 public:
  explicit Machine(HostRun& run) : HostPart(run) {}

  void run_entries();

 private:
  using Join = HostMemory::Join;

  struct LoopParts {
    const clang::Stmt* whole = nullptr;
    const Expr* condition = nullptr;
    const clang::Stmt* body = nullptr;
    const Expr* increment = nullptr;
    const clang::Stmt* variable = nullptr;  // declared anew each iteration
    bool tests_first = true;
  };

  // expressions.cpp
  Term rvalue(const Expr* expression) override;
  Term lvalue(const Expr* expression) override;
  Term read(const Expr* expression) override;
  void initialize(Term address, const Expr* expression) override;
  Term variable(const clang::ValueDecl* declaration) override;
  Term size_argument(const clang::CallExpr* call, unsigned index) override;
  void discard(const Expr* expression);
  void discard_broken(const Expr* expression);
  Term condition(const Expr* expression) {
    return values_.truth(rvalue(expression), expression->getType());
  }
  Term converted(const clang::CastExpr* conversion);
  Term to_base(const clang::CastExpr* conversion, Term address);
  Term unary(const clang::UnaryOperator* unary);
  Term binary(const clang::BinaryOperator* binary);
  Term arithmetic(clang::BinaryOperatorKind kind, Term a, QualType a_type, Term b, QualType b_type);
  Term assign(const clang::BinaryOperator* assignment);
  Term step(const clang::UnaryOperator* increment, Term* before = nullptr);
  Term choose(const clang::ConditionalOperator* choice,
              const std::function<Term(const Expr*)>& arm);
  void initialize_list(Term address, const clang::InitListExpr* list);
  void initialize_member(Term address, QualType type, const Expr* value);

  // statements.cpp
  void execute(const clang::Stmt* statement);
  void declare(const clang::VarDecl* variable);
  void bind(const clang::VarDecl* variable);
  void branch(Term test, const std::function<void()>& then, const std::function<void()>& otherwise);
  void run_switch(const clang::SwitchStmt* statement);
  void run_range_for(const clang::CXXForRangeStmt* statement);
  void run_loop(const LoopParts& loop);
  void run_iteration(const LoopParts& loop);
  void run_undecided(const LoopParts& loop, Term test);

  // last_turn.cpp
  using Writes = std::map<uint64_t, HostMemory::Slot>;
  bool run_last_turn(const LoopParts& loop, std::span<const Writes> turns);

  // calls.cpp
  void run_entry(const clang::FunctionDecl* function, const ExternalCall* caller);
  void note_cut_short(const clang::FunctionDecl* entry, const Gap& gap);
  Term call(const clang::CallExpr* call, Term result = 0);  // a scalar, or a reference's address
  void call_function(const clang::CallExpr* call, const clang::FunctionDecl* callee, Term result);
  void construct(Term address, const clang::CXXConstructExpr* construct);
  std::vector<Term> pass(const clang::FunctionDecl* callee, llvm::ArrayRef<const Expr*> arguments);
  void invoke(const clang::FunctionDecl* callee, const Expr* call, Term self,
              std::span<const Term> arguments, Term result);
  void run_body(const clang::FunctionDecl* definition, HostFrame& frame,
                std::span<const Term> arguments);
  void call_unseen(const clang::FunctionDecl* callee, const Expr* call, Term self,
                   std::span<const Term> arguments, Term result);
  void note_external(const clang::FunctionDecl* callee, const Expr* call,
                     std::span<const Term> arguments);

  HostFrame& frame() { return *run_.frames.back(); }

  HostValues values_{run_};
  const CallModel model_{run_, values_, *this};
  LooseSizes loose_sizes_{model_};
  CommandLineModel command_line_{model_};
  DeviceContents contents_{model_};
  TensorModel tensors_{model_, contents_};
  MemoryCalls memory_calls_{model_, contents_};
  LaunchFinder launches_{model_, contents_, memory_calls_, tensors_};
  LibraryCalls library_{model_, command_line_, memory_calls_, launches_};

  llvm::DenseMap<const clang::Decl*, Term> statics_;  // and functions
  int loop_runs_ = 0;
};

}  // namespace warpsight
