// What is made of the singular values that count: rank, pseudoinverse and least squares.
#include "linalg/matrices.hpp"
#include "rules/broadcast.hpp"
#include "rules/promotion.hpp"

namespace sinter::linalg {
namespace {

using detail::compose;

// a = left diag(values) right. Eigenvalues may be negative.
struct Spectrum {
  Tensor left, values, right;
};

Spectrum spectrum_of(const char* op, const Tensor& a, bool hermitian, uint8_t options) {
  const auto [values, left, right] =
      run(op, hermitian ? Procedure::Eigh : Procedure::Svd, options, a);
  return {left, values.squeeze(-1).real(), hermitian && options ? left.mH() : right};
}

Tensor tolerance_of(const char* op, const Tolerance& given, const Tensor& otherwise) {
  if (!given) return otherwise;
  const Tensor value =
      given->is_number() ? scalar_tensor(given->number(), DType::Float64) : Tensor(*given);
  const DType dtype = given->is_number() ? rules::default_dtype(given->number()) : value.dtype();
  SINTER_CHECK(
      dtype != DType::Bool && !is_complex(dtype), TypeError,
      "{}: a tolerance is {}, but must be a real number; `hermitian` follows both atol and rtol",
      op, dtype);
  return value.to(DType::Float64).unsqueeze(-1);
}

// Whether each of the values of `a` counts.
Tensor counted(const char* op, const Tensor& a, const Tensor& values, const Tolerance& atol,
               const Tolerance& rtol) {
  const Tensor sizes = abs(values).to(DType::Float64), zero = zeros({}, DType::Float64);
  const Tensor least = tolerance_of(op, atol, zero);
  const double usual = finfo(a.dtype()).eps * static_cast<double>(std::max(a.size(-2), a.size(-1)));
  const Tensor share = tolerance_of(op, rtol, where(least > 0, zero, usual));
  return sizes > maximum(least, share * (sizes.size(-1) > 0 ? amax(sizes, -1, true) : zero));
}

// right^H diag(1 / values), with zeros for those that do not count.
Tensor inverse_right(const Spectrum& spectrum, const Tensor& counts) {
  return spectrum.right.mH() * where(counts, reciprocal(spectrum.values), 0).unsqueeze(-2);
}

}  // namespace

Tensor matrix_rank(TensorArg a, Tolerance atol, Tolerance rtol, bool hermitian) {
  const char* op = "linalg::matrix_rank";
  return compose([&] {
    const Tensor m = matrices(op, std::move(a), hermitian ? Form::Square : Form::Any);
    return sum(counted(op, m, spectrum_of(op, m, hermitian, 0).values, atol, rtol), -1);
  });
}

Tensor pinv(TensorArg a, Tolerance rtol) { return pinv(std::move(a), {}, std::move(rtol)); }

Tensor pinv(TensorArg a, Tolerance atol, Tolerance rtol, bool hermitian) {
  const char* op = "linalg::pinv";
  return compose([&] {
    const Tensor m = matrices(op, std::move(a), hermitian ? Form::Square : Form::Any);
    const Spectrum spectrum = spectrum_of(op, m, hermitian, option::kVectors);
    return matmul(inverse_right(spectrum, counted(op, m, spectrum.values, atol, rtol)),
                  spectrum.left.mH());
  });
}

LeastSquares lstsq(TensorArg a, TensorArg b, std::optional<double> rcond, Driver driver) {
  const char* op = "linalg::lstsq";
  return compose_all<LeastSquares>([&] {
    const Tensor m = matrices(op, std::move(a), Form::Any);
    graph::layout_of(op, *b);
    const bool is_vector = holds_vectors(m, *b);
    const Tensor sides = is_vector ? b->unsqueeze(-1) : Tensor(std::move(b));
    SINTER_CHECK(sides.dim() >= 2 && sides.size(-2) == m.size(-2), ShapeError,
                 "{}: a has sizes {} and b {}; b must have as many rows as a", op, m.sizes(),
                 sides.sizes());
    check_dtype_of_sides(op, m, sides);
    IntList batch = rules::broadcast_sizes(op, batch_and(m, {}), batch_and(sides, {}));

    // As in LAPACK, a negative `rcond` means the precision alone.
    if (rcond.value_or(0) < 0) rcond = finfo(m.dtype()).eps / 2;
    const Spectrum spectrum = spectrum_of(op, m, false, option::kVectors);
    const Tensor counts =
        counted(op, m, spectrum.values, {}, rcond ? Tolerance(*rcond) : Tolerance());
    const Tensor solution =
        matmul(inverse_right(spectrum, counts), matmul(spectrum.left.mH(), sides));
    // PyTorch's is the top of a matrix that is at least as tall as `b`.
    const int64_t spare = std::max<int64_t>(m.size(-2) - m.size(-1), 0);
    const Tensor x = column_major(op, pad(solution, {0, 0, 0, spare})).narrow(-2, 0, m.size(-1));

    const DType real = rules::real_dtype(m.dtype());
    const bool gives_all = driver == Driver::Gelsd || driver == Driver::Gelss;
    const bool has_residuals = m.size(-2) > m.size(-1) &&
                               (driver == Driver::Gels || (gives_all && all(counts).item<bool>()));
    const Tensor rank = graph::copy(sum(counts, -1), make_layout(op, batch), DType::Int64);
    batch.push_back(spectrum.values.size(-1));
    return std::array<Tensor, 4>{
        is_vector ? x.squeeze(-1) : x,
        has_residuals ? sum(square(abs(matmul(m, x) - sides)), -2) : empty(0, real),
        driver == Driver::Gels ? empty(0, DType::Int64) : rank,
        gives_all ? graph::copy(spectrum.values, make_layout(op, batch), real) : empty(0, real)};
  });
}

}  // namespace sinter::linalg
