#include "procedure/numbers.hpp"

#include <numbers>
#include <utility>

namespace sinter::procedure {
namespace {

// Taylor's series of cos(x) for `first` 2, and of sin(x) / x for 3. Up to pi / 4, the terms that it
// leaves out are below 2^-60. The C library's functions differ from machine to machine.
double series(double square, int first) {
  double sum = 1;
  for (int power = first + 16; power >= first; power -= 2)
    sum = 1 - sum * (square / (power * (power - 1)));
  return sum;
}

}  // namespace

// Symmetries bring the angle into the first eighth of the circle, with no rounding.
std::complex<double> root_of_unity(int64_t turn, int64_t whole) {
  const int64_t eighth = 8 * turn / whole, rest = 8 * turn % whole;
  const double angle = std::numbers::pi / 4 *
                       static_cast<double>(eighth % 2 ? whole - rest : rest) /
                       static_cast<double>(whole);
  double cosine = series(angle * angle, 2), sine = angle * series(angle * angle, 3);
  if ((eighth + 1) & 2) std::swap(cosine, sine);
  return {(eighth + 2) & 4 ? 0 - cosine : cosine, eighth & 4 ? sine : 0 - sine};
}

}  // namespace sinter::procedure
