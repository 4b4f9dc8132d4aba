// Matrices as products of simpler ones.
#include "linalg/matrices.hpp"
#include "rules/promotion.hpp"

namespace sinter::linalg {
namespace {

using detail::compose;

Tensor real_vectors(const char* op, const Tensor& part) {
  return vectors(op, part, rules::real_dtype(part.dtype()));
}

std::array<Tensor, 3> hermitian_parts(const char* op, TensorArg a, Uplo triangle, uint8_t options) {
  const Tensor m = matrices(op, std::move(a), Form::Square);
  return run(op, Procedure::Eigh, options, triangle == Uplo::L ? m : m.mH());
}

}  // namespace

// The transpose of a Hermitian matrix is its conjugate, whose factor is that of the other triangle.
Tensor cholesky(TensorArg a, bool upper) {
  const char* op = "linalg::cholesky";
  const auto turned = [&](const Tensor& t) -> Tensor { return upper ? t.mT() : t; };
  return compose([&] {
    const Tensor m = matrices(op, std::move(a), Form::Square);
    return column_major(op, turned(run(op, Procedure::Cholesky, 0, turned(m))[0]));
  });
}

LuFactors lu_factor(TensorArg a) {
  const char* op = "linalg::lu_factor";
  return compose_all<LuFactors>([&] {
    const auto parts = run(op, Procedure::Lu, 0, matrices(op, std::move(a), Form::Any));
    return std::array{column_major(op, parts[0]), vectors(op, parts[1], DType::Int32)};
  });
}

QrFactors qr(TensorArg a, QrMode mode) {
  const char* op = "linalg::qr";
  const uint8_t options = mode == QrMode::R         ? 0
                          : mode == QrMode::Reduced ? option::kVectors
                                                    : option::kVectors | option::kSquareVectors;
  return compose_all<QrFactors>([&] {
    const auto [r, q, none] =
        run(op, Procedure::Qr, options, matrices(op, std::move(a), Form::Any));
    const Tensor rows = mode == QrMode::Complete ? r : r.slice(-2, 0, r.size(-1));
    return std::array{mode == QrMode::R ? empty(0, r.dtype()) : column_major(op, q),
                      column_major(op, triu(rows))};
  });
}

SvdFactors svd(TensorArg a, bool full_matrices) {
  const char* op = "linalg::svd";
  const uint8_t options = option::kVectors | (full_matrices ? option::kSquareVectors : 0);
  return compose_all<SvdFactors>([&] {
    const auto [s, u, vh] = run(op, Procedure::Svd, options, matrices(op, std::move(a), Form::Any));
    return std::array{column_major(op, u), real_vectors(op, s), column_major(op, vh)};
  });
}

Tensor svdvals(TensorArg a) {
  const char* op = "linalg::svdvals";
  return compose([&] {
    return real_vectors(op, run(op, Procedure::Svd, 0, matrices(op, std::move(a), Form::Any))[0]);
  });
}

Eigenpairs eigh(TensorArg a, Uplo triangle) {
  const char* op = "linalg::eigh";
  return compose_all<Eigenpairs>([&] {
    const auto parts = hermitian_parts(op, std::move(a), triangle, option::kVectors);
    return std::array{real_vectors(op, parts[0]), column_major(op, parts[1])};
  });
}

Tensor eigvalsh(TensorArg a, Uplo triangle) {
  const char* op = "linalg::eigvalsh";
  return compose(
      [&] { return real_vectors(op, hermitian_parts(op, std::move(a), triangle, 0)[0]); });
}

Eigenpairs eig(TensorArg a) {
  const char* op = "linalg::eig";
  return compose_all<Eigenpairs>([&] {
    const auto parts =
        run(op, Procedure::Eig, option::kVectors, matrices(op, std::move(a), Form::Square));
    return std::array{vectors(op, parts[0], parts[0].dtype()), column_major(op, parts[1])};
  });
}

Tensor eigvals(TensorArg a) {
  const char* op = "linalg::eigvals";
  return compose([&] {
    const Tensor values = run(op, Procedure::Eig, 0, matrices(op, std::move(a), Form::Square))[0];
    return vectors(op, values, values.dtype());
  });
}

}  // namespace sinter::linalg
