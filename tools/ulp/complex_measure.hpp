// A complex function's largest error, on the backend that is set.
#pragma once

#include <string>
#include <vector>

#include "ulp/complex_subjects.hpp"

namespace sinter::ulp {

struct ComplexWorst {
  double error = 0;           ///< infinite for a NaN, an infinity or a sign of zero that is wrong
  std::complex<double> z, w;  ///< where
};

/// The worse of `so_far` and what the function does on `values`, which also supply any second
/// arguments. T is float or double.
template <class T>
ComplexWorst measure(const ComplexSubject& subject, const std::vector<std::complex<T>>& values,
                     ComplexWorst so_far = {});

/// Such as "exp of (0x1.8p+1, -0x0p+0)".
std::string to_text(const ComplexSubject& subject, const ComplexWorst& worst);

}  // namespace sinter::ulp
