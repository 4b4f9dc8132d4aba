// Square systems of equations, inverses and determinants.
#include "linalg/matrices.hpp"

namespace sinter::linalg {
namespace {

using detail::compose;

// `b` holds matrices by now.
void check_sides(const char* op, const Tensor& a, const Tensor& b, bool left) {
  check_sizes(op, b, Form::Any);
  check_dtype_of_sides(op, a, b);
  SINTER_CHECK(b.size(left ? -2 : -1) == a.size(-1), ShapeError,
               "{}: a has sizes {} and b {}; b must have as many {} as a", op, a.sizes(), b.sizes(),
               left ? "rows" : "columns");
}

// Vectors whose product is the determinant.
Tensor pivots_of(const char* op, TensorArg a) {
  return run(op, Procedure::Eliminate, 0, matrices(op, std::move(a), Form::Square))[0].squeeze(-1);
}

}  // namespace

// x a = b is a^T x^T = b^T.
Tensor solve(TensorArg a, TensorArg b, bool left) {
  const char* op = "linalg::solve";
  return compose([&]() -> Tensor {
    const Tensor m = matrices(op, std::move(a), Form::Square);
    graph::layout_of(op, *b);
    const bool is_vector = holds_vectors(m, *b);
    SINTER_CHECK(left || !is_vector, ShapeError,
                 "{}: b has sizes {}, which are vectors, and these cannot stand left of a; make "
                 "them rows with unsqueeze(-2)",
                 op, b->sizes());
    const Tensor sides = is_vector ? b->unsqueeze(-1) : Tensor(std::move(b));
    check_sides(op, m, sides, left);
    if (!left) return column_major(op, run(op, Procedure::Solve, 0, m.mT(), sides.mT())[0]).mT();
    const Tensor x = run(op, Procedure::Solve, 0, m, sides)[0];
    return column_major(op, is_vector ? x.squeeze(-1) : x);
  });
}

Tensor solve_triangular(TensorArg a, TensorArg b, bool upper, bool left, bool unitriangular) {
  const char* op = "linalg::solve_triangular";
  const uint8_t options =
      (upper == left ? option::kUpper : 0) | (unitriangular ? option::kUnitDiagonal : 0);
  return compose([&] {
    const Tensor m = matrices(op, std::move(a), Form::Square), sides(std::move(b));
    check_sides(op, m, sides, left);
    const auto turned = [&](const Tensor& t) -> Tensor { return left ? t : t.mT(); };
    return column_major(
        op, turned(run(op, Procedure::SolveTriangular, options, turned(m), turned(sides))[0]));
  });
}

// x a = b is a^H x^H = b^H.
Tensor lu_solve(TensorArg lu, TensorArg pivots, TensorArg b, bool left, bool adjoint) {
  const char* op = "linalg::lu_solve";
  return compose([&] {
    const Tensor m = matrices(op, std::move(lu), Form::Square), sides(std::move(b));
    check_sides(op, m, sides, left);
    SINTER_CHECK(
        graph::layout_of(op, *pivots).sizes == batch_and(m, m.size(-1)), ShapeError,
        "{}: the pivots have sizes {} and the factors {}; pass both as lu_factor() gave them", op,
        pivots->sizes(), m.sizes());
    detail::check_index_dtype(op, *pivots);
    const Tensor both = cat({m, pivots->unsqueeze(-1).to(m.dtype())}, -1);
    const auto turned = [&](const Tensor& t) { return left ? t : t.mH(); };
    const uint8_t options = adjoint == left ? option::kAdjoint : 0;
    return turned(
        column_major(op, run(op, Procedure::SolveFactored, options, both, turned(sides))[0]));
  });
}

Tensor inv(TensorArg a) {
  const char* op = "linalg::inv";
  return compose([&] {
    return column_major(op,
                        run(op, Procedure::Invert, 0, matrices(op, std::move(a), Form::Square))[0]);
  });
}

Tensor det(TensorArg a) {
  return compose([&] { return prod(pivots_of("linalg::det", std::move(a)), -1); });
}

SignAndLog slogdet(TensorArg a) {
  return compose_all<SignAndLog>([&] {
    const Tensor pivots = pivots_of("linalg::slogdet", std::move(a));
    return std::array{prod(sgn(pivots), -1), sum(log(abs(pivots)), -1)};
  });
}

Tensor matrix_power(TensorArg a, int64_t n) {
  const char* op = "linalg::matrix_power";
  check_sizes(op, *a, Form::Square);
  return compose([&] {
    Tensor square = n < 0 ? inv(matrices(op, std::move(a), Form::Square)) : Tensor(std::move(a));
    const LayoutRef layout = make_layout(op, square.sizes());
    if (n == 0) return graph::copy(eye(square.size(-1), square.dtype()), layout, square.dtype());
    if (n == 1) return graph::copy(square, layout, square.dtype());
    Tensor power;
    for (uint64_t left = n < 0 ? -static_cast<uint64_t>(n) : n; left > 0; left /= 2) {
      if (left % 2) power = power.defined() ? matmul(power, square) : square;
      if (left > 1) square = matmul(square, square);
    }
    return power;
  });
}

}  // namespace sinter::linalg
