// Which of users' host functions lead to a launch or a memory operation, and so are worth running.
#pragma once

#include <unordered_map>

#include "analyzers/frontend/parse.h"

namespace warpsight {

class CallGraph {
 public:
  // `wanted` names other files' functions; if there are any, only calls of those matter.
  CallGraph(Parse& parse, const std::vector<std::string>& wanted);

  struct Summary {
    std::vector<const clang::FunctionDecl*> callees;  // definitions
    std::vector<const clang::CallExpr*> events;       // launches, and calls of the runtime
    std::vector<const clang::FunctionDecl*> kernels;  // that it names
    bool launches = false;
    bool jumps = false;       // it has a break, a return or a goto
    bool scalar_only = true;  // no call, subscript or dereference
  };

  // Host functions, and device code that launches, with bodies and templates as their
  // instantiations: callers before callees.
  const std::vector<const clang::FunctionDecl*>& functions() const { return functions_; }
  const Summary& summary(const clang::FunctionDecl* definition);
  const Summary& summary(const clang::Stmt* statement);

  // Whether no code calls it directly, though some may take its address, as a binding for Python
  // does.
  bool is_only_named(const clang::FunctionDecl* function) const;
  bool has_events(const Summary& summary);
  bool can_launch(const Summary& summary);
  std::vector<const clang::FunctionDecl*> kernels_reached(const Summary& summary);

  // Variables of static storage that something in this unit may assign.
  const llvm::DenseSet<const clang::VarDecl*>& assigned() const { return assigned_; }
  // A function that another file defines, and whose arguments may settle a launch there.
  bool is_external(const clang::FunctionDecl* function) const;

 private:
  void scan(const clang::Stmt* statement, Summary& summary, bool only_read);
  void add_callee(const clang::FunctionDecl* function, Summary& summary);
  bool reaches(const Summary& from, bool launches_only);

  Parse& parse_;
  const std::vector<std::string>& wanted_;
  std::vector<const clang::FunctionDecl*> functions_;
  std::unordered_map<const void*, Summary> summaries_;
  std::map<std::pair<const Summary*, bool>, bool> reaches_;
  llvm::DenseSet<const clang::VarDecl*> assigned_;
  llvm::DenseSet<const clang::FunctionDecl*> called_;
};

bool runs_on_host(const clang::FunctionDecl* function);
bool is_launch(const clang::CallExpr* call);

// Without any version suffix; empty for an operator or a constructor.
llvm::StringRef name_of(const clang::FunctionDecl* function);

}  // namespace warpsight
