// The functions whose errors are measured, with their bounds and their references.
#pragma once

#include <mpfr.h>

#include <span>

#include "kernel/program.hpp"

namespace sinter::ulp {

struct Subject {
  kernel::Function function;
  int arity;
  double bound;  ///< in ULP
  /// The C library's, which are quick and close enough to pick out the candidates for the worst.
  double (*in_double)(double, double);
  long double (*in_long_double)(long double, long double);
  int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr);
};

std::span<const Subject> subjects();

}  // namespace sinter::ulp
