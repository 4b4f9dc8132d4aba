#include "problem/procedure.hpp"

#include <algorithm>

#include "rules/promotion.hpp"

namespace sinter::problem {

using enum Procedure;

bool Job::is_sound() const {
  if (rules::is_integral(dtype) || rules::is_half(dtype)) return false;
  if (is_transform(procedure))
    return is_complex(dtype) == (procedure != RealFourier) && result().rows > 0;
  if (row_of(procedure).needs_square && first.rows != first.columns) return false;
  if (procedure == SolveFactored && first.columns != first.rows + 1) return false;
  return std::max({first.rows, first.columns, second.columns}) <= INT32_MAX &&
         (row_of(procedure).operands == 1 || second.rows == first.rows);
}

DType Job::result_dtype() const {
  if (procedure == HermitianFourier) return rules::real_dtype(dtype);
  return procedure == RealFourier || procedure == Eig ? rules::complex_dtype(dtype) : dtype;
}

std::array<Sides, 3> Job::parts() const {
  const auto [m, n] = first;
  const int64_t k = std::min(m, n);
  const auto vectors = [&](int64_t side) {
    return !has(option::kVectors) ? 0 : has(option::kSquareVectors) ? side : k;
  };
  switch (procedure) {
    case RealFourier: return {{{m / 2 + 1, 1}}};
    case HermitianFourier: return {{{2 * (m - 1) + has(option::kOdd), 1}}};
    case Solve:
    case SolveTriangular:
    case SolveFactored: return {{second}};
    case Eliminate: return {{{n, 1}}};
    case Lu: return {{first, {k, 1}}};
    case Qr: return {{first, {m, vectors(m)}}};
    case Eigh:
    case Eig: return {{{n, 1}, {n, vectors(n)}}};
    case Svd: return {{{k, 1}, {m, vectors(m)}, {vectors(n), n}}};
    default: return {{first}};
  }
}

Sides Job::result() const {
  const auto [a, b, c] = parts();
  return procedure < Lu ? a : Sides{a.elements() + b.elements() + c.elements(), 1};
}

}  // namespace sinter::problem
