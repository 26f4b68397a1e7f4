// Values in host memory: loads, stores, copies and conversions.
#pragma once

#include "analyzers/frontend/host/host_run.h"

namespace warpsight {

class HostValues : HostPart {
 public:
  explicit HostValues(HostRun& run) : HostPart(run) {}

  int bits_of(QualType type) const;
  const std::vector<Scalar>& scalars(QualType type);

  // These three give the address of a new object.
  Term temporary(QualType type, std::string name = {});
  Term allocate(const Expr* at, Residence residence, Term bytes);
  Term make_string(llvm::StringRef text);

  // A value of which nothing is known.
  Term fresh(QualType type, Symbol symbol);
  Term fresh(const Expr* expression);
  void name_after(Term value, const std::string& name);

  Term load(Term address, QualType type, const std::function<std::string()>& name);
  void store(Term address, QualType type, Term value);
  void copy(Term to, Term from, QualType type);
  void zero(Term address, QualType type);
  void forget(Term address, int64_t bytes = 0);

  Term convert(Term value, QualType from, QualType to);
  Term truth(Term value, QualType type);
  HostObject* object_of(Term pointer);
  void for_each_object(Term pointer, const std::function<void(HostObject&)>& visit);

 private:
  std::map<const void*, std::vector<Scalar>> scalars_;
};

}  // namespace warpsight
