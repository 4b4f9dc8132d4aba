// The complex functions whose errors are measured, with their bounds and their references.
#pragma once

#include <complex>
#include <sinter/sinter.hpp>
#include <span>

namespace sinter::ulp {

/// Wide enough in digits and in range to stand for the exact result of either complex dtype.
using WideComplex = std::complex<long double>;

/// A function of one argument ignores `w`.
struct ComplexSubject {
  const char* name;
  double bound;  ///< in ULP
  Tensor (*compute)(const Tensor& z, const Tensor& w);
  /// The C library's function, or a formula over those.
  WideComplex (*exact)(WideComplex z, WideComplex w);
  /// The size in whose ULP both parts are measured, for a function whose smaller part may cancel.
  /// Without it each part is measured in its own ULP, and a zero must have the right sign.
  long double (*unit)(WideComplex z, WideComplex w, WideComplex exact) = nullptr;
  /// For a function of two arguments: makes a `w` for `z` out of an unrelated value.
  WideComplex (*partner)(WideComplex z, WideComplex other) = nullptr;
};

std::span<const ComplexSubject> complex_subjects();

}  // namespace sinter::ulp
