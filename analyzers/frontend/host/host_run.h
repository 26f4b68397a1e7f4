// What the parts of the host interpreter share while they run one unit's host code.
//
// Scalars are terms. Everything else lives in HostMemory, at the offsets of its real layout, and
// a pointer to it is a constant. Nothing fails: what is not understood gives a fresh symbol.
#pragma once

#include <clang/AST/ExprCXX.h>

#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/host/call_graph.h"
#include "analyzers/frontend/host/host.h"
#include "analyzers/frontend/host/host_memory.h"

namespace warpsight {

struct HostFrame {
  const clang::FunctionDecl* function = nullptr;
  const clang::Expr* call = nullptr;
  std::map<const clang::ValueDecl*, Term> variables;  // addresses; a reference's referent
  Term self = 0;
  Term result = 0;  // an address
  HostMemory::Join* returns = nullptr;
  HostMemory::Join* breaks = nullptr;
  HostMemory::Join* continues = nullptr;
};

struct HostRun {
  Parse& parse;
  const Job& job;
  const Target& gpu;
  Terms& terms;
  HostPurpose purpose;
  CallGraph graph{parse, job.find_calls_of};
  HostMemory memory{terms};
  HostResults results;
  llvm::DenseSet<const clang::CallExpr*> reached;
  llvm::DenseSet<const clang::FunctionDecl*> entered;
  std::unordered_map<const clang::Expr*, std::string>
      spellings;            // loops ask for them again and again
  int64_t discoveries = 0;  // new launches and operations so far
  int64_t variations = 0;   // launches that took the place of another of their shape

  // The rest is about the entry, which is the function that is being run from its start.
  std::vector<HostFrame*> frames;
  std::vector<int> loops;  // the runs of loops now open
  int64_t steps_left = 0;
  bool from_main = false;    // so statics start with their initial values
  bool on_device = false;    // the entry is device code, of which only the launches matter
  bool lost_a_free = false;  // something unseen may have freed memory, so no leak is certain
  bool sets_device = false;  // a device guard, or a call that does its work, has been seen
  // Of loads and calls that we cannot see into.
  std::map<std::vector<uint64_t>, Term> pure_results;
};

// Gives a part short names for what all of them use.
class HostPart {
 protected:
  using Expr = clang::Expr;
  using Kind = HostObject::Kind;
  using QualType = clang::QualType;

  explicit HostPart(HostRun& run) : run_(run) {}

  Term number(uint64_t value, int bits = 64) { return terms_.constant(value, bits); }
  Term add(Term address, int64_t offset) {
    return terms_.make(Op::Add, 64, address, number(offset));
  }

  std::string spelling(const Expr* expression) {
    const auto [known, added] = run_.spellings.try_emplace(expression);
    if (added) known->second = parse_.text_of(expression->getSourceRange());
    return known->second;
  }

  HostRun& run_;
  Parse& parse_ = run_.parse;
  const clang::ASTContext& context_ = parse_.context();
  const Job& job_ = run_.job;
  Terms& terms_ = run_.terms;
  HostMemory& memory_ = run_.memory;
  HostPurpose purpose_ = run_.purpose;
};

}  // namespace warpsight
