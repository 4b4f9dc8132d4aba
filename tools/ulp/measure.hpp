// A function's largest error, in units in the last place of the exact result.
#pragma once

#include <string>

#include "ulp/evaluate.hpp"
#include "ulp/subjects.hpp"

namespace sinter::ulp {

struct Worst {
  /// Infinite for a NaN or a sign of zero that is wrong, or for a pole that is missed.
  double error = 0;
  double a = 0, b = 0;  ///< where
};

/// The worse of `so_far` and what the function does on these arguments.
template <class T>
Worst measure(const Subject& subject, const Arguments<T>& arguments, Worst so_far = {});

/// The call that went worst, such as "exp(0x1.8p+1)".
std::string to_text(const Subject& subject, const Worst& worst);

}  // namespace sinter::ulp
