// What from_eigen makes of each kind of expression, with Eigen 3.4 and with Eigen 5.
#include <complex>
#include <sinter/eigen.hpp>

#include "support/backends.hpp"

namespace sinter {
namespace {

using Eigen::Dynamic;
using Eigen::fix;
using Eigen::MatrixXf;
using Eigen::seq;
using testing::ElementsAre;

using ByRows = Eigen::Matrix<float, Dynamic, Dynamic, Eigen::RowMajor>;
using AnyStrides = Eigen::Stride<Dynamic, Dynamic>;
using ConstRef = Eigen::Ref<const MatrixXf>;

constexpr bool kIsEigen5 = EIGEN_VERSION_AT_LEAST(3, 4, 90);

// No two elements are equal.
template <class Matrix>
Matrix numbered(int rows, int columns) {
  Matrix m(rows, columns);
  for (int i = 0; i < m.size(); ++i) m.data()[i] = static_cast<float>(i + 1);
  return m;
}

template <class Dense>
std::vector<float> elements_of(const Dense& m) {
  std::vector<float> elements;
  for (Eigen::Index i = 0; i < m.rows(); ++i)
    for (Eigen::Index j = 0; j < m.cols(); ++j) elements.push_back(m(i, j));
  return elements;
}

template <class Dense>
void expect_like(const Tensor& t, const Dense& m) {
  if (Dense::IsVectorAtCompileTime)
    EXPECT_EQ(t.sizes(), IntList({m.size()}));
  else
    EXPECT_EQ(t.sizes(), IntList({m.rows(), m.cols()}));
  EXPECT_EQ(t.to_vector<float>(), elements_of(m));
}

// The expression is evaluated again for the comparison, when the first temporary is gone.
#define EXPECT_LIKE_EIGEN(...)                \
  do {                                        \
    SCOPED_TRACE(#__VA_ARGS__);               \
    const Tensor t = from_eigen(__VA_ARGS__); \
    expect_like(t, __VA_ARGS__);              \
  } while (false)

template <class Matrix>
class EigenViews : public testing::Test {
 protected:
  Matrix matrix = numbered<Matrix>(6, 8);
};
using StorageOrders = testing::Types<MatrixXf, ByRows>;
TYPED_TEST_SUITE(EigenViews, StorageOrders, );

TYPED_TEST(EigenViews, BlocksAndWrappersHaveEigensElements) {
  auto& m = this->matrix;
  EXPECT_LIKE_EIGEN(m.row(2));
  EXPECT_LIKE_EIGEN(m.col(3).tail(4));
  EXPECT_LIKE_EIGEN(m.block(1, 2, 1, 5));
  EXPECT_LIKE_EIGEN(m.block(1, 2, 0, 5));
  EXPECT_LIKE_EIGEN(m.transpose().block(1, 2, 4, 3).row(1));
  EXPECT_LIKE_EIGEN(m.array().row(1).transpose().matrix());
  EXPECT_LIKE_EIGEN(m.reshaped(4, 12).eval());
  EXPECT_LIKE_EIGEN(m.template reshaped<Eigen::AutoOrder>(4, 12));
  EXPECT_LIKE_EIGEN(m.template reshaped<Eigen::AutoOrder>(fix<1>, 48));
  EXPECT_LIKE_EIGEN(m.col(1).reshaped(6, 1));
}

TYPED_TEST(EigenViews, DiagonalsCountBothStrides) {
  auto& m = this->matrix;
  Eigen::Map<TypeParam, 0, AnyStrides> sparse(m.data(), 3, 3, AnyStrides(16, 2));
  EXPECT_LIKE_EIGEN(m.diagonal());
  EXPECT_LIKE_EIGEN(m.diagonal(-2).segment(1, 2));
  EXPECT_LIKE_EIGEN(m.diagonal(8));
  EXPECT_LIKE_EIGEN(sparse);
  EXPECT_LIKE_EIGEN(sparse.diagonal());
  EXPECT_LIKE_EIGEN(sparse.diagonal(1).transpose());
  EXPECT_LIKE_EIGEN(std::as_const(sparse).transpose().diagonal(-1).array());
}

TYPED_TEST(EigenViews, IndexedViewsStepAlongTheRightDimension) {
  auto& m = this->matrix;
  EXPECT_LIKE_EIGEN(m(1, seq(0, 5, 2)));
  EXPECT_LIKE_EIGEN(m(seq(1, 5, 2), 3));
  EXPECT_LIKE_EIGEN(m(1, seq(0, 5, fix<2>)));
  EXPECT_LIKE_EIGEN(m(seq(1, 5, 3), seq(2, 7, 2)));
  EXPECT_LIKE_EIGEN(m(seq(4, 4, -1), seq(2, 7, 2)));
  EXPECT_LIKE_EIGEN(m(seq(1, 0, 1), seq(2, 7, 2)));
  EXPECT_LIKE_EIGEN(m(1, seq(0, 5, 2)).transpose().array());
  EXPECT_LIKE_EIGEN(m(seq(1, 5, 2), seq(0, 7, 3)).diagonal());
  EXPECT_LIKE_EIGEN(m.row(2)(seq(1, 7, 3)));
  EXPECT_LIKE_EIGEN(m(seq(5, 0, -1), seq(0, 7, 2))(seq(4, 0, -2), 1));
}

TYPED_TEST(EigenViews, AWriteThroughAnIndexedViewReachesItsElementsOnly) {
  auto& m = this->matrix;
  TypeParam wanted = m;
  wanted(1, 0) = wanted(1, 2) = wanted(1, 4) = 0;
  from_eigen(m(1, seq(0, 5, 2))).zero_();
  EXPECT_EQ(m, wanted);
  EXPECT_ERROR(from_eigen(std::as_const(m)(1, seq(0, 5, 2))).zero_(), Error, "read-only");
}

TYPED_TEST(EigenViews, WhatStridesCannotExpressIsRefused) {
  auto& m = this->matrix;
  EXPECT_ERROR(from_eigen(m(seq(5, 0, -2), 1)), ShapeError, "from_eigen: the stride -");
  Eigen::Map<TypeParam, 0, AnyStrides> sparse(m.data(), 3, 3, AnyStrides(16, 2));
  EXPECT_ERROR(from_eigen(sparse.diagonal().tail(2)), ShapeError, "pass the view itself");
}

TEST(Eigen, AReshapeOfAStridedVectorIsRightOrRefused) {
  MatrixXf m = numbered<MatrixXf>(2, 4);
  const auto square = m.row(1).reshaped<Eigen::RowMajor>(2, 2);
  if (kIsEigen5)
    EXPECT_THAT(from_eigen(square).to_vector<float>(), ElementsAre(2, 4, 6, 8));
  else
    EXPECT_ERROR(from_eigen(square), ShapeError, "pass the view itself");
}

TEST(Eigen, PartsOfComplexNumbersAreShared) {
  Eigen::MatrixXcf z = numbered<Eigen::MatrixXcf>(4, 6) * std::complex<float>(1, -2);
  EXPECT_LIKE_EIGEN(z.real());
  EXPECT_LIKE_EIGEN(z.imag().diagonal());
  EXPECT_LIKE_EIGEN(z(1, seq(0, 5, 2)).imag());
  from_eigen(z.imag()).zero_();
  EXPECT_EQ(z, numbered<Eigen::MatrixXcf>(4, 6));
#if EIGEN_VERSION_AT_LEAST(5, 0, 0)
  EXPECT_LIKE_EIGEN(z.realView());
  EXPECT_ERROR(from_eigen(z.row(1).realView()), ShapeError, "pass its .eval()");
#endif
}

TEST(Eigen, ATemporaryMatrixMovesIntoTheTensor) {
  Eigen::VectorXd v{{1.0, 2.0}};
  const double* first = v.data();
  const Tensor t = from_eigen(std::move(v));
  EXPECT_EQ(t.data<double>(), first);
  const Tensor fixed_size = from_eigen(Eigen::Vector2i(3, 4));
  EXPECT_THAT((t + fixed_size).to_vector<double>(), ElementsAre(4, 6));
}

TEST(Eigen, SoDoesATemporaryOfAClassDerivedFromAMatrix) {
  struct Samples : Eigen::VectorXf {
    Samples() : Eigen::VectorXf(LinSpaced(50, 1, 50)) {}
  };
  const Tensor t = from_eigen(Samples());
  const Eigen::VectorXf in_its_place = Eigen::VectorXf::Zero(50);
  expect_like(t, Samples());
}

TEST(Eigen, ValuesThatATemporaryOwnsOutliveIt) {
  const MatrixXf m = numbered<MatrixXf>(3, 3);
  const std::vector<Tensor> doubles = {
      from_eigen(ConstRef(m * 2)),
      from_eigen(Eigen::Ref<const Eigen::Matrix3f>(m * 2)),
      from_eigen(ConstRef(ByRows(m * 2))),
      from_eigen(ConstRef(m * 2).array()),
      from_eigen(ConstRef(m.transpose() * 2).transpose()),
      from_eigen(ConstRef(m.replicate(2, 2) * 2).bottomRightCorner(3, 3)),
      from_eigen(MatrixXf(m * 2).nestByValue())};
  for (const Tensor& t : doubles) expect_like(t, m * 2);
  EXPECT_LIKE_EIGEN(ConstRef(m * 2).diagonal().tail(2));
  EXPECT_LIKE_EIGEN(Eigen::Ref<const Eigen::VectorXf>(m.row(1)));
  EXPECT_ERROR(from_eigen(ConstRef(m * 2)).zero_(), Error, "read-only");
}

TEST(Eigen, ARefThatOnlyPointsGoesOnSharing) {
  MatrixXf m = numbered<MatrixXf>(3, 3);
  const auto address = [](const Tensor& t) { return t.data<float>(); };
  EXPECT_EQ(address(from_eigen(ConstRef(m))), m.data());
  EXPECT_EQ(address(from_eigen(ConstRef(m.rightCols(2)).row(1))), &m(1, 1));
  EXPECT_EQ(address(from_eigen(Eigen::Ref<MatrixXf>(m))), m.data());
  const ConstRef named(m * 2);
  EXPECT_EQ(address(from_eigen(named)), named.data());
}

}  // namespace
}  // namespace sinter
