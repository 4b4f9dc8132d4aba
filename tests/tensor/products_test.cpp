// einsum and its relatives. tests/conformance holds them to PyTorch on many drawn cases.
#include <string>

#include "support/cost.hpp"
#include "tensor/elements.hpp"
#include "tensor/pattern.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(Products);

TEST_P(Products, EinsumMultipliesBatchesOfMatrices) {
  const Tensor a = pattern({3, 19, 37}), b = pattern({3, 37, 21});
  const Tensor expected = sum(a.unsqueeze(3) * b.unsqueeze(1), 2);
  EXPECT_TRUE(equal(einsum("bij,bjk->bik", {a, b}), expected));
  EXPECT_TRUE(equal(einsum("...ij,...jk", {a * 2, b}), expected * 2));
  EXPECT_TRUE(equal(einsum("bij, bjk -> kb", std::vector{a, b}), sum(expected, 1).t()));
  EXPECT_TRUE(equal(a.matmul(b, MatmulMode::Reproducible), expected));
}

TEST_P(Products, EinsumTakesDiagonalsAndBroadcasts) {
  const Tensor a = pattern({4, 4}), v = pattern(4);
  EXPECT_TRUE(einsum("ii->i", {a}).is_alias_of(a));
  EXPECT_TRUE(equal(einsum("ii", {a}), sum(a.diagonal())));
  EXPECT_TRUE(equal(einsum("ii,i,ij->j", {a, v, ones({1, 3})}), dot(a.diagonal(), v).expand(3)));
}

TEST(Einsum, TakesAChainInAnOrderThatKeepsItSmall) {
  // From the left, the first product would have 2^36 elements.
  const int64_t n = 1 << 18;
  const Tensor tall = ones({n, 2}), wide = ones({2, n});
  EXPECT_MATCH(einsum("ia,aj,jb->ib", {tall, wide, tall}), full({n, 2}, 2 * n));
}

TEST(Einsum, TakesAnyNumberOfOperands) {
  const Tensor shear = tensor({{1, 1}, {0, 1}});
  std::string equation = "ab";
  for (char letter = 'b'; letter < 'z'; ++letter) equation += {',', letter, char(letter + 1)};
  EXPECT_MATCH(einsum(equation, std::vector(25, shear)), tensor({{1, 25}, {0, 1}}));
}

TEST(Einsum, NamesWhatIsWrongWithAnEquation) {
  const Tensor a = ones({2, 3});
  EXPECT_ERROR(einsum("ij,jk", {a}), ValueError, "subscripts for 2 operands, but the list holds 1");
  EXPECT_ERROR(einsum("ijk", {a}), ShapeError, "operand 0 has 2 dimensions");
  EXPECT_ERROR(einsum("i1", {a}), ValueError, "only the letters");
  EXPECT_ERROR(einsum("......", {a}), ValueError, "more than one ellipsis");
  EXPECT_ERROR(einsum("ij->k", {a}), ValueError, "subscript k, which no operand has");
  EXPECT_ERROR(einsum("ij->ii", {a}), ValueError, "repeats the subscript i");
  EXPECT_ERROR(einsum("ii", {a}), ShapeError, "repeats subscript i for sizes of 2 and 3");
  EXPECT_ERROR(einsum("ij,jk", {a, a}), ShapeError, "subscript j has size 2 in operand 1 and 3");
  EXPECT_ERROR(einsum("...,...", {a, a.t()}), ShapeError, "dimension -2 of the ellipsis");
  EXPECT_ERROR(einsum("ij,ij", {a, a.to(DType::Float64)}), TypeError, "Float32 and Float64");
  EXPECT_ERROR(einsum("ij", {Tensor()}), ValueError, "einsum: the tensor is undefined");
  EXPECT_ERROR(einsum("", std::vector<Tensor>()), ValueError, "at least one operand");
  EXPECT_ERROR(einsum("...,ij", {ones(IntList::filled(63, 1)), a}), LimitError, "65 dimensions");
}

TEST_P(Products, TensordotAndInnerPairDimensions) {
  const Tensor a = pattern({3, 4, 5}), b = pattern({4, 5, 2});
  EXPECT_TRUE(equal(tensordot(a, b), sum(a.unsqueeze(3) * b, {1, 2})));
  EXPECT_TRUE(equal(a.tensordot(b, {-1, 1}, {1, 0}), tensordot(a, b)));
  EXPECT_EQ(tensordot(a, b, 0).sizes(), IntList(3, 4, 5, 4, 5, 2));
  EXPECT_TRUE(equal(a.inner(a[0] + 1), sum(a.unsqueeze(2) * (a[0] + 1), 3)));
}

TEST_P(Products, AddmmIgnoresWhatAZeroFactorScales) {
  const Tensor a = pattern({3, 4}), b = pattern({4, 2}), nans = full(2, kNaN);
  const Tensor product = sum(a.unsqueeze(2) * b, 1);
  EXPECT_TRUE(equal(addmm(b[0], a, b, 2, 0.5), 2 * b[0] + 0.5 * product));
  EXPECT_TRUE(equal(nans.addmm(a, b, 0), product));
  EXPECT_TRUE(equal(addmm(product, a, b * nans, 1, 0), product));
}

TEST_P(Products, KronPutsABlockAtEachElement) {
  EXPECT_MATCH(kron(tensor({{1, 2}, {3, 4}}).t(), tensor({1, 10})),
               tensor({{1, 10, 3, 30}, {2, 20, 4, 40}}));
}

TEST_P(Products, CdistKeepsTheDigitsOfClosePointsFarFromTheOrigin) {
  const Tensor points = 4096 + arange(40, DType::Float32).unsqueeze(1) * tensor({3, 4}) / 64;
  const Tensor steps = abs(arange(40).unsqueeze(1) - arange(40));
  EXPECT_MATCH(cdist(points, points), steps * 5 / 64);
  EXPECT_MATCH(points.cdist(points, 1), steps * 7 / 64);
  EXPECT_MATCH(points.cdist(points, kInf), steps * 4 / 64);
}

TEST_P(Products, RunNothingUntilTheyAreRead) {
  const Tensor a = pattern({8, 8});
  Tensor x;
  EXPECT_EQ(cost_of([&] {
              x = cdist(kron(addmm(a, a, a), a[0]), einsum("ij,jk,l", {a, a, a[0]}).flatten(1));
            }),
            (Cost{0, 0}));
}

TEST(ProductFaults, SurviveAnOperandThatIsNotRead) {
  const auto faulty = [](const IntList& sizes) -> Tensor {
    return floor_divide(ones(sizes, DType::Int64), zeros(1, DType::Int64)).to(DType::Float32);
  };
  const Tensor a = ones({2, 2});
  EXPECT_THROW(addmm(faulty(2), a, a, 0).eval(), ValueError);
  EXPECT_THROW(addmm(a, faulty({2, 2}), a, 1, 0).eval(), ValueError);
  EXPECT_THROW(einsum("ij,jk", {faulty({2, 2}), ones({2, 0})}).eval(), ValueError);
  EXPECT_THROW(tensordot(ones({0, 2}), faulty({2, 2}), 1).eval(), ValueError);
  EXPECT_THROW(kron(faulty(2), ones(0)).eval(), ValueError);
  EXPECT_THROW(cdist(ones({0, 2}), faulty({2, 2})).eval(), ValueError);
}

TEST(ProductErrors, NameTheOpAndTheValues) {
  const Tensor a = ones({2, 3}), huge = ones(1).expand(int64_t{1} << 40);
  EXPECT_ERROR(tensordot(a, a, 1), ShapeError, "tensordot: dimension -1 of [2, 3] is paired");
  EXPECT_ERROR(tensordot(a, a, 3), ValueError, "cannot sum over 3 dimensions");
  EXPECT_ERROR(tensordot(a, a, {0, 1}, 0), ValueError, "name as many");
  EXPECT_ERROR(tensordot(a, a, {0, 0}, {0, 0}), ValueError, "twice");
  EXPECT_ERROR(tensordot(a, a, 2, 0), IndexError, "tensordot: dimension 2");
  EXPECT_ERROR(tensordot(huge, huge, 0), LimitError, "tensordot");
  EXPECT_ERROR(a.inner(a.t()), ShapeError, "inner: sizes [2, 3] and [3, 2]");
  EXPECT_ERROR(addmm(a, a, a), ShapeError, "addmm: the factors have sizes");
  EXPECT_ERROR(addmm(a, a, a.t()), ShapeError, "do not broadcast to the product's [2, 2]");
  EXPECT_ERROR(addmm(arange(2), a, a.t()), TypeError, "the addend is Int64");
  EXPECT_ERROR(kron(huge, huge), LimitError, "kron");
  EXPECT_ERROR(cdist(a, a.t()), ShapeError, "cdist: the sizes are [2, 3] and [3, 2]");
  EXPECT_ERROR(cdist(a, a, kNaN), ValueError, "cdist: the order");
  EXPECT_ERROR(cdist(a, Tensor()), ValueError, "cdist: the tensor is undefined");
}

}  // namespace
}  // namespace sinter::test
