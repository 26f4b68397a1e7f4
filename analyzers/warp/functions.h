// What the routines that give each lane a value compute: arithmetic, the math library, conversions,
// comparisons and the updates of atomics.
//
// A function that a GPU only approximates, such as __expf, is computed in full.
#pragma once

#include "analyzers/gpu/memory_cost.h"
#include "analyzers/model/routine.h"

namespace warpsight {

class LaneFunction {
 public:
  using Real = double (*)(double, double, double);
  using Integer = uint64_t (*)(uint64_t, uint64_t, uint64_t, const Routine&);
  enum class Vector : uint8_t { None, Add, Sub, Mul, Fma };

  LaneFunction(Routine routine, uint64_t jitter);  // as encode() takes it

  bool exists() const { return real_ || integer_; }
  uint64_t operator()(uint64_t a, uint64_t b, uint64_t c) const;
  void apply(const Lanes& a, const Lanes& b, const Lanes& c, Lanes& out) const;

 private:
  Routine routine_;
  uint64_t jitter_;
  Real real_ = nullptr;
  Integer integer_ = nullptr;
  Vector vector_ = Vector::None;
};

// Each is null for a name that is not in its table.
LaneFunction::Real real_function(std::string_view name);
LaneFunction::Integer integer_function(std::string_view name);

}  // namespace warpsight
