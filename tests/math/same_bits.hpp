#pragma once

#include <cmath>

namespace sinter::ulp {

/// But for a NaN's sign and payload, which are free.
template <class T>
bool same_bits(T a, T b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  return a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace sinter::ulp
