// The interpreter behind run_host_code. Its members are grouped by the file that defines them.
//
// Scalars are terms. Everything else lives in HostMemory, at the offsets of its real layout, and
// a pointer to it is a constant. Nothing fails: what is not understood gives a fresh symbol.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/host/call_graph.h"
#include "analyzers/frontend/host/host.h"
#include "analyzers/frontend/host/host_memory.h"

namespace warpsight {

class Machine {
 public:
  Machine(Parse& parse, const Job& job, const Target& gpu, Terms& terms, HostPurpose purpose);

  HostResults run() &&;

 private:
  using Expr = clang::Expr;
  using Join = HostMemory::Join;
  using Kind = HostObject::Kind;
  using QualType = clang::QualType;

  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    const Expr* call = nullptr;
    std::map<const clang::ValueDecl*, Term> variables;  // addresses; a reference's referent
    Term self = 0;
    Term result = 0;  // an address
    Join* returns = nullptr;
    Join* breaks = nullptr;
    Join* continues = nullptr;
  };

  struct LoopParts {
    const clang::Stmt* whole = nullptr;
    const Expr* condition = nullptr;
    const clang::Stmt* body = nullptr;
    const Expr* increment = nullptr;
    const clang::Stmt* variable = nullptr;  // declared anew each iteration
    bool tests_first = true;
  };

  // values.cpp
  int bits_of(QualType type) const;
  Term number(uint64_t value, int bits = 64) { return terms_.constant(value, bits); }
  Term add(Term address, int64_t offset) {
    return terms_.make(Op::Add, 64, address, number(offset));
  }
  Term temporary(QualType type, std::string name = {});
  Term fresh(QualType type, Symbol symbol);
  Term fresh(const Expr* expression);
  Term load(Term address, QualType type, const std::function<std::string()>& name);
  Term load(const Expr* lvalue_expression);
  void store(Term address, QualType type, Term value);
  void copy(Term to, Term from, QualType type);
  void zero(Term address, QualType type);
  void forget(Term address, int64_t bytes = 0);
  void name_after(Term value, const std::string& name);
  Term convert(Term value, QualType from, QualType to);
  Term truth(Term value, QualType type);
  HostObject* object_of(Term pointer);
  void for_each_object(Term pointer, const std::function<void(HostObject&)>& visit);
  const std::vector<Scalar>& scalars(QualType type);

  // expressions.cpp
  Term rvalue(const Expr* expression);
  Term lvalue(const Expr* expression);
  void initialize(Term address, const Expr* expression);
  void discard(const Expr* expression);
  void discard_broken(const Expr* expression);
  Term condition(const Expr* expression) {
    return truth(rvalue(expression), expression->getType());
  }
  Term variable(const clang::ValueDecl* declaration);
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
  void run_body(const clang::FunctionDecl* definition, Frame& frame,
                std::span<const Term> arguments);
  void call_unseen(const clang::FunctionDecl* callee, const Expr* call, Term self,
                   std::span<const Term> arguments, Term result);
  void note_external(const clang::FunctionDecl* callee, const Expr* call,
                     std::span<const Term> arguments);

  // library.cpp
  std::optional<Term> library_call(const clang::CallExpr* call, const clang::FunctionDecl* callee);
  std::optional<Term> math_call(const clang::CallExpr* call, llvm::StringRef name);
  std::optional<Term> vector_call(const clang::CallExpr* call, const clang::CXXMethodDecl* method);
  bool construct_vector(Term address, const clang::CXXConstructExpr* construct);
  Term allocate(const Expr* at, Residence residence, Term bytes);
  void describe_device(Term address, QualType properties);
  Term device_attribute(llvm::StringRef name);

  // strings.cpp
  void pass_command_line(std::span<const Term> parameters);
  Term make_string(llvm::StringRef text);
  std::optional<std::string> string_at(Term pointer);
  std::optional<Term> string_call(const clang::CallExpr* call, llvm::StringRef name);
  std::optional<Term> scan_number(const clang::CallExpr* call);
  std::optional<Term> next_option(const clang::CallExpr* call);

  // runtime.cpp
  bool runtime_call(const clang::CallExpr* call, llvm::StringRef name);
  void runtime_allocate(const clang::CallExpr* call, llvm::StringRef name);
  void release(const Expr* call, llvm::StringRef name, const Expr* pointer);
  void runtime_copy(const clang::CallExpr* call, llvm::StringRef name);
  void check_use(const Expr* call, llvm::StringRef name, Term pointer, Term bytes,
                 std::optional<bool> on_device);
  std::optional<Buffer> buffer_of(Term pointer);
  Term size_argument(const clang::CallExpr* call, unsigned index);
  void note_operation(const Expr* call, MemoryOperation operation, Term bytes);
  void fault(HostFault fault, const Expr* at, llvm::StringRef function);
  void find_leaks(size_t first_object, const Frame& entry);

  // tensors.cpp
  struct Tensor {
    std::string name;
    bool is_input = false;
    std::optional<int64_t> rank;
    std::map<int64_t, Term>
        sizes;  // by dimension, which is negative only while the rank is unknown
    std::map<int64_t, Term> strides;
    Term count = 0;  // these three as symbols, once host code has asked
    Term dimensions = 0;
    Term contiguous = 0;
    Term data = 0;
    int64_t element_bytes = 0;
  };
  std::optional<Term> tensor_call(const clang::CallExpr* call, Term result);
  std::optional<Term> tensor_method(const clang::CXXMemberCallExpr* call, Term result);
  std::optional<Term> size_list_call(const clang::CallExpr* call);
  bool make_tensor(const Expr* shape, Term result);
  void put_tensor(Tensor tensor, Term result);
  Tensor* tensor_at(Term address, const Expr* spelling);
  Tensor shape_of(Tensor& tensor);
  Term tensor_symbol(const Tensor& tensor, const std::string& part, int bits = 64);
  void settle_rank(Tensor& tensor);
  Term size_at(Tensor& tensor, int64_t dimension);
  Term stride_at(Tensor& tensor, int64_t dimension);
  Term count_of(Tensor& tensor);
  Term extent_of(Tensor& tensor);
  void settle_sizes(LaunchSite& site);

  // streams.cpp
  void note_stream(const clang::CUDAKernelCallExpr* call, unsigned first_size,
                   const LaunchSite& site);
  void settle_stream_faults();

  // sizes.cpp
  Term loosen(Term value, const clang::VarDecl* variable);
  std::optional<Term> loosened_macro(const Expr* expression);
  Term loose_size(Term value, const void* origin, Symbol symbol);

  // contents.cpp
  std::optional<Term> encode_tensor_map(const clang::CallExpr* call);
  void describe_tensor(Term map, std::span<const Term> arguments);
  void copy_tensor_maps(Term to, Term from, Term bytes);
  void note_fresh(Term allocation);
  void note_written(Term pointer);  // 0: anything may have been
  void note_handed_over(Term value);
  void note_launched(const LaunchSite& site);
  void describe_contents(uint64_t address, Buffer& buffer);

  // launches.cpp
  void chevron_launch(const clang::CUDAKernelCallExpr* call);
  void runtime_launch(const clang::CallExpr* call, llvm::StringRef name);
  void note_opt_in(const clang::CallExpr* call);
  void read_attributes(Term config, LaunchSite& site);
  std::array<Term, 3> read_size(Term address, const std::string& name);
  std::vector<const clang::FunctionDecl*> functions_in(Term pointer);
  void launch(const clang::CallExpr* call, Term kernel, LaunchSite& site,
              const std::function<Term(unsigned, QualType)>& argument);
  void expand(Term kernel, LaunchSite site, std::unordered_map<Term, Term> facts, int decisions);
  void record(const clang::FunctionDecl* kernel, LaunchSite site);
  std::vector<int> differing_arguments(const LaunchSite& a, const LaunchSite& b);
  void settle_opt_ins();

  Parse& parse_;
  const clang::ASTContext& context_;
  const Job& job_;
  const Target& gpu_;
  Terms& terms_;
  HostPurpose purpose_;
  std::map<std::pair<const void*, Term>, Term> loose_sizes_;  // by where they are written
  CallGraph graph_;
  HostMemory memory_;
  HostResults results_;

  std::vector<Frame*> frames_;
  Frame& frame() { return *frames_.back(); }
  bool from_main_ = false;  // so statics start with their initial values
  bool on_device_ = false;  // the entry is device code, of which only the launches matter
  int64_t steps_left_ = 0;
  std::vector<int> loops_;  // the runs of loops now open
  int loop_runs_ = 0;
  int64_t discoveries_ = 0;  // new launches and operations so far
  int64_t variations_ = 0;   // launches that took the place of another of their shape
  bool lost_a_free_ = false;
  size_t next_argument_ = 0;        // for getopt
  bool sets_device_ = false;        // a device guard, or a call that does its work, has been seen
  std::map<Term, Tensor> tensors_;  // by the pointer that a tensor's handles share
  std::map<const clang::FunctionDecl*, std::pair<SourceRange, StreamFault>> stream_faults_;

  llvm::DenseMap<const clang::Decl*, Term> statics_;  // and functions
  std::map<std::vector<uint64_t>, Term>
      pure_results_;  // of loads and calls that we cannot see into
  std::map<const void*, std::vector<Scalar>> scalars_;
  std::map<uint64_t, SourceRange> frees_;
  std::vector<uint64_t> fresh_;  // allocations that were unwritten when they were made
  llvm::DenseSet<const clang::CallExpr*> reached_;
  llvm::DenseMap<const Expr*, size_t> operations_;
  std::map<const clang::FunctionDecl*, std::vector<size_t>> launches_of_;
  std::multimap<const clang::FunctionDecl*, Term> opt_ins_;
  bool lost_an_opt_in_ = false;
};

}  // namespace warpsight
