// What conformance cases do not show: large batches and matrices, laziness, and errors.
#include <sinter/linalg.hpp>

#include "support/backends.hpp"

namespace sinter::test {
namespace {

using ::testing::HasSubstr;

constexpr DType kDTypes[] = {DType::Float32, DType::Float64, DType::Complex64, DType::Complex128};

Tensor positive_definite(const IntList& sizes, DType dtype = DType::Float32) {
  const Tensor a = randn(sizes, dtype);
  return (matmul(a, a.mH()) / sizes.back() + eye(sizes.back(), dtype)).eval();
}

::testing::AssertionResult is_near(const Tensor& got, const Tensor& want) {
  const double error = max(abs(got - want)).item<double>();
  if (error < 4000 * finfo(got.dtype()).eps) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << got.dtype() << got.sizes() << " is off by " << error;
}

class Sides : public ::testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    if (GetParam() > 8 && !blas_available()) GTEST_SKIP() << "no LAPACK";
  }
};
INSTANTIATE_TEST_SUITE_P(, Sides, ::testing::Values(1, 2, 3, 4, 7, 8, 9, 70));

TEST_P(Sides, AreSolvedInvertedAndFactored) {
  const int64_t n = GetParam(), count = n < 20 ? 37 : 2;
  for (const DType dtype : kDTypes) {
    // With its rows reversed, a matrix needs pivoting.
    const Tensor p = positive_definite({count, n, n}, dtype), a = flip(p, 1).eval();
    for (const int64_t columns : {1, 8, 19}) {
      const Tensor b = randn({count, n, columns}, dtype).eval();
      EXPECT_TRUE(is_near(matmul(a, linalg::solve(a, b)), b));
      EXPECT_TRUE(is_near(matmul(a[0], linalg::solve(a[0], b)), b));
      EXPECT_TRUE(is_near(matmul(linalg::solve(a, b.mT(), false), a), b.mT()));
    }
    EXPECT_TRUE(is_near(matmul(linalg::inv(a), a), eye(n, dtype)));
    const Tensor l = linalg::cholesky(p);
    EXPECT_TRUE(is_near(matmul(l, l.mH()), p));
    const auto [sign, logarithm] = linalg::slogdet(a);
    EXPECT_TRUE(is_near(sign, full({}, n / 2 % 2 ? -1 : 1, dtype)));
    EXPECT_TRUE(is_near(logarithm, 2 * sum(log(linalg::diagonal(l).real()), -1)));
  }
}

TEST_P(Sides, NameTheFirstMatrixThatFails) {
  const int64_t n = GetParam();
  const Tensor a = positive_definite({3, n < 20 ? 50 : 5, n, n});
  a(2, 1, n - 1) = 0;
  a(1, 3, n - 1) = 0;
  const Tensor inverse = linalg::inv(a);
  EXPECT_ERROR(inverse.eval(), ValueError,
               "linalg::inv: the matrix at [1, 3] in the batch is singular");
  EXPECT_ERROR((inverse[0] + 1).eval(), ValueError, "is singular");
  EXPECT_ERROR(linalg::solve(a, ones({n})).eval(), ValueError,
               "linalg::solve: the matrix at [1, 3]");
  EXPECT_ERROR(linalg::cholesky(a).eval(), ValueError,
               "[1, 3] in the batch is not positive definite");
  EXPECT_ERROR(linalg::cholesky(a[0][0] * NAN).eval(), ValueError, "the matrix is not positive");
  EXPECT_EQ(linalg::det(a)(1, 3).item<double>(), 0);
}

TEST_P(Sides, LeaveADestinationAloneIfTheyFail) {
  const int64_t n = GetParam();
  const Tensor a = (eye(n) * 2).eval(), out = zeros({n, n}).eval();
  for (int i = 0; i < 5; ++i) out.copy_(linalg::inv(a));
  a.zero_();
  for (int i = 0; i < 5; ++i) EXPECT_ERROR(out.copy_(linalg::inv(a)), ValueError, "is singular");
  EXPECT_TRUE(equal(out, eye(n) / 2));
}

SINTER_BACKEND_SUITE(SmallMatrices);

TEST_P(SmallMatrices, AreOneKernelWithWhatFeedsAndFollowsThem) {
  const Tensor a = positive_definite({20'000, 4, 4}), b = randn({20'000, 4, 1}).eval();
  const Tensor expected = (linalg::solve((a * 2).eval(), b).eval() + b).eval();
  reset_stats();
  const Tensor x = linalg::solve(a * 2, b) + b;
  EXPECT_EQ(launches(), 0);
  EXPECT_THAT(explain(x), HasSubstr("lanes   solve of"));
  x.eval();
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 1);
  EXPECT_EQ(stats().library_calls, 0);
  EXPECT_TRUE(equal(x, expected));
}

TEST_P(SmallMatrices, NameTheirPlaceFromWithinABand) {
  const Tensor a = positive_definite({5, 20'000, 3, 3});
  a(4, 17) = 0;
  a(3, 19'998) = 0;
  for (const int threads : {1, 3}) {
    const ThreadLimit limit(threads);
    EXPECT_ERROR((linalg::inv(a * 2) + 1).eval(), ValueError,
                 "linalg::inv: the matrix at [3, 19998]");
    EXPECT_ERROR((linalg::inv(a.transpose(0, 1) * 2) + 1).eval(), ValueError, "at [17, 4]");
    EXPECT_ERROR((linalg::inv(a * 2)[0] + 1).eval(), ValueError, "at [3, 19998]");
    EXPECT_ERROR((linalg::inv(linalg::cholesky(a * 2)) + 1).eval(), ValueError, "linalg::cholesky");
  }
  const Tensor out = zeros_like(a).eval();
  EXPECT_ERROR(out.copy_(linalg::inv(a * 2) + 1), ValueError, "at [3, 19998]");
  EXPECT_FALSE(any(out).item<bool>());
}

TEST_P(SmallMatrices, MayBeViewsWithAnyStrides) {
  const Tensor whole = positive_definite({40, 6, 6}),
               part = whole(Slice(0, 40, 3), Slice(0, 6, 2), Slice(0, 6, 2));
  EXPECT_TRUE(equal(linalg::inv(part), linalg::inv(part.contiguous())));
  EXPECT_TRUE(equal(linalg::inv(flip(part, {0, 1})), linalg::inv(flip(part, {0, 1}).eval())));
  EXPECT_TRUE(equal(linalg::inv(part.permute({1, 2, 0}).contiguous().permute({2, 0, 1})),
                    linalg::inv(part)));
}

TEST_P(SmallMatrices, MayBeInvertedInAScan) {
  const Tensor steps = positive_definite({6, 10, 2, 2});
  const auto step = [](const Tensor& p, const Tensor& item) {
    return linalg::inv(p + item).contiguous();
  };
  Tensor expected = zeros({10, 2, 2});
  const auto scanned = [&, first = expected] {
    return scan({first}, {steps},
                [&](const auto& state, const auto& items) -> Scanned {
                  return {{step(state[0], items[0])}, {}};
                })
        .state[0];
  };
  for (int64_t t = 0; t < 6; ++t) expected = step(expected, steps[t]).eval();
  EXPECT_TRUE(equal(scanned(), expected));
  steps(0, 7) = 0;
  EXPECT_ERROR(scanned().eval(), ValueError, "the matrix at [7] in the batch is singular");
}

TEST(SmallMatricesAlone, WithEqualRowsAreSingular) {
  EXPECT_ERROR(linalg::inv(tensor({{49.0, 3.0}, {49.0, 3.0}})).eval(), ValueError, "is singular");
}

class Lapack : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!blas_available()) GTEST_SKIP() << "no LAPACK";
  }
};

TEST_F(Lapack, DecomposesLargeMatrices) {
  for (const DType dtype : kDTypes)
    for (const IntList& sizes : {IntList(2, 90, 40), IntList(2, 40, 90)}) {
      const Tensor a = (randn(sizes, dtype) / 8).eval(), p = matmul(a, a.mH()).eval();
      const auto [q, r] = linalg::qr(a);
      EXPECT_TRUE(is_near(matmul(q, r), a));
      const Tensor square = linalg::qr(a, linalg::QrMode::Complete).Q;
      EXPECT_TRUE(is_near(matmul(square.mH(), square), eye(sizes[1], dtype)));
      const auto [u, s, vh] = linalg::svd(a, false);
      EXPECT_TRUE(is_near(matmul(u * s.unsqueeze(-2), vh), a));
      const auto [values, vectors] = linalg::eigh(p);
      EXPECT_TRUE(is_near(matmul(p, vectors), vectors * values.unsqueeze(-2)));
      const Tensor part = a(All, Slice(0, 40), Slice(0, 40));
      const auto [w, v] = linalg::eig(part);
      EXPECT_TRUE(is_near(matmul(part.to(v.dtype()), v), v * w.unsqueeze(-2)));
      EXPECT_TRUE(is_near(matmul(matmul(a, linalg::pinv(a)), a), a));
    }
}

TEST_F(Lapack, IsCalledOnceForAllResultsAndOnlyWhenOneIsNeeded) {
  const Tensor a = randn({30, 20}).eval();
  reset_stats();
  const auto [u, s, vh] = linalg::svd(a);
  EXPECT_THAT(explain(s), HasSubstr("LAPACK  svd of 1 matrices of 30 x 20"));
  EXPECT_EQ(stats().library_calls, 0);
  for (const Tensor& part : {s, u, vh}) part.eval();
  EXPECT_EQ(stats().library_calls, 1);
  EXPECT_FALSE(u.is_alias_of(vh));
}

TEST_F(Lapack, FindsTheShortestSolutionOfADeficientSystem) {
  const Tensor a = tensor({{1.0, 1.0}, {2.0, 2.0}, {3.0, 3.0}});
  const auto [x, residuals, rank, values] = linalg::lstsq(a, tensor({2.0, 4.0, 6.0}));
  EXPECT_TRUE(is_near(x, ones({2}, DType::Float64)));
  EXPECT_EQ(rank.item<int>(), 1);
}

TEST_F(Lapack, IsNotGivenWhatItCannotTake) {
  const Tensor a = positive_definite({2, 12, 12});
  a(1, 5, 2) = INFINITY;
  EXPECT_ERROR(linalg::svdvals(a).eval(), ValueError,
               "at [1] in the batch has an element that is not finite");
  EXPECT_ERROR(linalg::eigvalsh(a).eval(), ValueError, "not finite");
  EXPECT_ERROR(linalg::eigvals(a).eval(), ValueError, "not finite");
  EXPECT_NO_THROW(linalg::eigvalsh(a, linalg::Uplo::U).eval());
  EXPECT_ERROR(linalg::lu_solve(eye(2), tensor({1, 3}), eye(2)).eval(), ValueError,
               "a pivot that is no row");
  EXPECT_ERROR(linalg::pinv(eye(2), 1e-5, true), TypeError,
               "`hermitian` follows both atol and rtol");
}

TEST(Arguments, AreCheckedAtTheCall) {
  EXPECT_ERROR(linalg::inv(ones({2, 3})), ShapeError,
               "linalg::inv: the last two of the sizes [2, 3]");
  EXPECT_ERROR(linalg::det(ones({2})), ShapeError, "hold no matrix");
  EXPECT_ERROR(linalg::inv(eye(2, DType::Int32)), TypeError, "convert with to(DType::Float32)");
  EXPECT_ERROR(linalg::solve(eye(2), ones({3})), ShapeError, "as many rows as a");
  EXPECT_ERROR(linalg::solve(eye(2), ones({2}, DType::Float64)), TypeError, "one dtype");
  EXPECT_ERROR(linalg::solve(eye(2), Tensor()), ValueError,
               "linalg::solve: the tensor is undefined");
  EXPECT_ERROR(linalg::matrix_norm(eye(2), 3), ValueError, "the order is 3");
}

TEST(Parts, FollowTheLastTwoDimensions) {
  const Tensor a = arange(8).view({2, 2, 2});
  EXPECT_EQ(linalg::trace(a).to_vector<int>(), (std::vector{3, 11}));
  EXPECT_EQ(linalg::trace(a, 1, DType::Float32).dtype(), DType::Float32);
  EXPECT_TRUE(equal(linalg::matrix_transpose(a), a.transpose(1, 2)));
  EXPECT_EQ(linalg::matrix_power(tensor({{1, 1}, {1, 0}}), 10)[0][1].item<int>(), 55);
}

}  // namespace
}  // namespace sinter::test
