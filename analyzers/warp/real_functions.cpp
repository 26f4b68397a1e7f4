// The math library, by the names that libdevice, LLVM and PTX have for its functions.
#include <boost/math/special_functions/erf.hpp>
#include <map>
#include <numbers>

#include "analyzers/warp/functions.h"

namespace warpsight {
namespace {

namespace policies = boost::math::policies;
constexpr policies::policy<policies::domain_error<policies::ignore_error>,
                           policies::overflow_error<policies::ignore_error>,
                           policies::promote_double<false>>
    kGivesNan;

using std::numbers::pi;
using std::numbers::sqrt2;

// Each is 0 exactly where it should be.
double sine_of_turns(double x) {
  return x == std::floor(x) ? 0 * x : std::sin(pi * std::fmod(x, 2));
}
double cosine_of_turns(double x) { return sine_of_turns(std::fmod(x, 2) + 0.5); }

}  // namespace

LaneFunction::Real real_function(std::string_view name) {
#define WARPSIGHT_REAL(name, value)                                                      \
  {                                                                                      \
    name, [](double x, [[maybe_unused]] double y, [[maybe_unused]] double z) -> double { \
      return value;                                                                      \
    }                                                                                    \
  }
#define WARPSIGHT_UNARY(name) WARPSIGHT_REAL(#name, std::name(x))
#define WARPSIGHT_BINARY(name) WARPSIGHT_REAL(#name, std::name(x, y))
  // clang-format off
  static const std::map<std::string_view, LaneFunction::Real> kFunctions{
      WARPSIGHT_UNARY(abs), WARPSIGHT_UNARY(acos), WARPSIGHT_UNARY(acosh), WARPSIGHT_UNARY(asin),
      WARPSIGHT_UNARY(asinh), WARPSIGHT_UNARY(atan), WARPSIGHT_UNARY(atanh), WARPSIGHT_UNARY(cbrt),
      WARPSIGHT_UNARY(ceil), WARPSIGHT_UNARY(cos), WARPSIGHT_UNARY(cosh), WARPSIGHT_UNARY(erf),
      WARPSIGHT_UNARY(erfc), WARPSIGHT_UNARY(exp), WARPSIGHT_UNARY(exp2), WARPSIGHT_UNARY(expm1),
      WARPSIGHT_UNARY(floor), WARPSIGHT_UNARY(ilogb), WARPSIGHT_UNARY(isinf),
      WARPSIGHT_UNARY(isnan), WARPSIGHT_UNARY(log), WARPSIGHT_UNARY(log10), WARPSIGHT_UNARY(log1p),
      WARPSIGHT_UNARY(log2), WARPSIGHT_UNARY(logb), WARPSIGHT_UNARY(rint), WARPSIGHT_UNARY(round),
      WARPSIGHT_UNARY(signbit), WARPSIGHT_UNARY(sin), WARPSIGHT_UNARY(sinh), WARPSIGHT_UNARY(sqrt),
      WARPSIGHT_UNARY(tan), WARPSIGHT_UNARY(tanh), WARPSIGHT_UNARY(tgamma), WARPSIGHT_UNARY(trunc),
      WARPSIGHT_BINARY(atan2), WARPSIGHT_BINARY(copysign), WARPSIGHT_BINARY(fdim),
      WARPSIGHT_BINARY(fmod), WARPSIGHT_BINARY(hypot), WARPSIGHT_BINARY(pow),
      WARPSIGHT_BINARY(remainder),
      WARPSIGHT_REAL("add", x + y),
      WARPSIGHT_REAL("sub", x - y),
      WARPSIGHT_REAL("mul", x * y),
      WARPSIGHT_REAL("div", x / y),
      WARPSIGHT_REAL("fma", std::fma(x, y, z)),
      WARPSIGHT_REAL("neg", -x),
      WARPSIGHT_REAL("min", std::fmin(x, y)),
      WARPSIGHT_REAL("max", std::fmax(x, y)),
      WARPSIGHT_REAL("minimum", std::isunordered(x, y) ? x + y : std::fmin(x, y)),
      WARPSIGHT_REAL("maximum", std::isunordered(x, y) ? x + y : std::fmax(x, y)),
      WARPSIGHT_REAL("saturate", x > 0 ? std::fmin(x, 1) : 0),
      WARPSIGHT_REAL("finite", std::isfinite(x)),
      WARPSIGHT_REAL("rcp", 1 / x),
      WARPSIGHT_REAL("rsqrt", 1 / std::sqrt(x)),
      WARPSIGHT_REAL("rcbrt", 1 / std::cbrt(x)),
      WARPSIGHT_REAL("rhypot", 1 / std::hypot(x, y)),
      WARPSIGHT_REAL("norm3d", std::hypot(x, y, z)),
      WARPSIGHT_REAL("rnorm3d", 1 / std::hypot(x, y, z)),
      WARPSIGHT_REAL("ex2", std::exp2(x)),
      WARPSIGHT_REAL("lg2", std::log2(x)),
      WARPSIGHT_REAL("exp10", std::pow(10, x)),
      WARPSIGHT_REAL("ldexp", std::ldexp(x, static_cast<int>(std::fmin(std::fmax(y, -9999), 9999)))),
      WARPSIGHT_REAL("sinpi", sine_of_turns(x)),
      WARPSIGHT_REAL("cospi", cosine_of_turns(x)),
      WARPSIGHT_REAL("erfcx", std::exp(x * x) * std::erfc(x)),
      WARPSIGHT_REAL("erfinv", boost::math::erf_inv(x, kGivesNan)),
      WARPSIGHT_REAL("erfcinv", boost::math::erfc_inv(x, kGivesNan)),
      WARPSIGHT_REAL("normcdf", std::erfc(-x / sqrt2) / 2),
      WARPSIGHT_REAL("normcdfinv", -sqrt2 * boost::math::erfc_inv(2 * x, kGivesNan)),
      WARPSIGHT_REAL("j0", j0(x)),
      WARPSIGHT_REAL("j1", j1(x)),
      WARPSIGHT_REAL("y0", y0(x)),
      WARPSIGHT_REAL("y1", y1(x)),
      {"lgamma", [](double x, double, double) { int sign = 0; return lgamma_r(x, &sign); }},
  };
  // clang-format on
#undef WARPSIGHT_BINARY
#undef WARPSIGHT_UNARY
#undef WARPSIGHT_REAL
  const auto function = kFunctions.find(name);
  return function == kFunctions.end() ? nullptr : function->second;
}

}  // namespace warpsight
