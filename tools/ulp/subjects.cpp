#include "ulp/subjects.hpp"

#include <cmath>

namespace sinter::ulp {
namespace {

int log_of_gamma_size(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(out, &sign, x, rounding);
}

#define SINTER_SUBJECT(name, arity, bound, mpfr_function, ...)                                \
  Subject {                                                                                   \
    kernel::Function::name, arity, bound,                                                     \
        [](double a, [[maybe_unused]] double b) { return std::name(__VA_ARGS__); },           \
        [](long double a, [[maybe_unused]] long double b) { return std::name(__VA_ARGS__); }, \
        [](mpfr_ptr out, mpfr_srcptr a, [[maybe_unused]] mpfr_srcptr b) {                     \
          return mpfr_function(out, __VA_ARGS__, MPFR_RNDN);                                  \
        }                                                                                     \
  }
#define SINTER_UNARY(name, bound) SINTER_SUBJECT(name, 1, bound, mpfr_##name, a)
#define SINTER_BINARY(name, bound) SINTER_SUBJECT(name, 2, bound, mpfr_##name, a, b)

constexpr Subject kSubjects[] = {
    SINTER_UNARY(exp, 1.5),   SINTER_UNARY(exp2, 1.5),
    SINTER_UNARY(expm1, 2.5), SINTER_UNARY(log, 1.5),
    SINTER_UNARY(log2, 2.5),  SINTER_UNARY(log10, 2.5),
    SINTER_UNARY(log1p, 2.5), SINTER_UNARY(sin, 2.5),
    SINTER_UNARY(cos, 2.5),   SINTER_UNARY(tan, 4),
    SINTER_UNARY(asin, 4),    SINTER_UNARY(acos, 4),
    SINTER_UNARY(atan, 4),    SINTER_UNARY(sinh, 4),
    SINTER_UNARY(cosh, 4),    SINTER_UNARY(tanh, 3),
    SINTER_UNARY(asinh, 4),   SINTER_UNARY(acosh, 4),
    SINTER_UNARY(atanh, 4),   SINTER_UNARY(erf, 2.5),
    SINTER_UNARY(erfc, 4),    SINTER_SUBJECT(lgamma, 1, 4, log_of_gamma_size, a),
    SINTER_BINARY(atan2, 4),  SINTER_BINARY(pow, 4),
    SINTER_BINARY(hypot, 4),  SINTER_BINARY(fmod, 0),
};

}  // namespace

std::span<const Subject> subjects() { return kSubjects; }

}  // namespace sinter::ulp
