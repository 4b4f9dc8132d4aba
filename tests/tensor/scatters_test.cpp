// Writing through indices, and counting.
#include <complex>

#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;
using enum Reduction;
using ::testing::Each;
using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(Scatters);

std::vector<double> values(const TensorLike& t) { return t.to_vector<double>(); }
Tensor longs(std::initializer_list<int64_t> list) { return tensor(list); }
Tensor grid() { return tensor({{1.0F, 2.0F, 3.0F}, {4.0F, 5.0F, 6.0F}}); }

// Expects the method `name` to give these values in a new tensor, and `name_` to give them in
// place.
#define EXPECT_BOTH_WAYS(x, name, arguments, ...)                          \
  do {                                                                     \
    const Tensor base = x, before = base.clone();                          \
    EXPECT_THAT(values(base.name arguments), ElementsAre(__VA_ARGS__));    \
    EXPECT_MATCH(base, before);                                            \
    EXPECT_THAT(values(base.name##_ arguments), ElementsAre(__VA_ARGS__)); \
  } while (false)

TEST_P(Scatters, TakeAnIndexForEachElement) {
  const Tensor index = tensor({{1, 0}}), source = grid() * 10;
  EXPECT_BOTH_WAYS(grid(), scatter, (0, index, source), 1, 20, 3, 10, 5, 6);
  EXPECT_BOTH_WAYS(grid(), scatter, (-1, index, source), 20, 10, 3, 4, 5, 6);
  EXPECT_BOTH_WAYS(grid(), scatter, (0, index, 0.5), 1, 0.5, 3, 0.5, 5, 6);
  EXPECT_BOTH_WAYS(grid(), scatter_add, (1, tensor({{2, 2, 2}, {0, 1, 0}}), source), 1, 2, 63, 104,
                   55, 6);
  EXPECT_BOTH_WAYS(tensor({1, 2}), scatter, (0, tensor({0, 0, 0}), tensor({7, 8, 9})), 9, 2);
}

TEST_P(Scatters, TakeAnIndexForEachSlice) {
  const Tensor columns = longs({2, 0, 2}), source = grid() * 10;
  EXPECT_BOTH_WAYS(grid(), index_add, (1, columns, source), 21, 2, 43, 54, 5, 106);
  EXPECT_BOTH_WAYS(grid(), index_add, (0, tensor({1, 1}), source, -0.5), 1, 2, 3, -21, -30, -39);
  EXPECT_BOTH_WAYS(grid(), index_copy, (1, columns, source), 20, 2, 30, 50, 5, 60);
  EXPECT_BOTH_WAYS(grid(), index_fill, (1, longs({-1, 0}), 9), 9, 2, 9, 9, 5, 9);
  EXPECT_BOTH_WAYS(grid(), index_fill, (0, scalar_tensor(1, Int64), scalar_tensor(7, Int8)), 1, 2,
                   3, 7, 7, 7);
}

TEST_P(Scatters, TakeTheItemsOfIndexing) {
  const Tensor rows = tensor({-1, -1}), pair = tensor({10.0F, 20.0F});
  EXPECT_BOTH_WAYS(grid(), index_put, ({rows, tensor({0, 2})}, pair), 1, 2, 3, 10, 5, 20);
  EXPECT_BOTH_WAYS(grid(), index_put, ({rows}, 1, true), 1, 2, 3, 6, 7, 8);
  EXPECT_BOTH_WAYS(grid().t().contiguous().t(), index_put, ({rows, Slice(1)}, pair, true), 1, 2, 3,
                   4, 25, 46);
  EXPECT_BOTH_WAYS(grid(), index_put, ({All, 1}, pair), 1, 10, 3, 4, 20, 6);
  EXPECT_BOTH_WAYS(grid(), index_put, ({1, 2}, 0), 1, 2, 3, 4, 5, 0);
  EXPECT_BOTH_WAYS(grid(), index_put, ({grid() > 4}, pair), 1, 2, 3, 4, 10, 20);
  EXPECT_BOTH_WAYS(grid(), index_put, ({grid() > 4}, pair, true), 1, 2, 3, 4, 15, 26);
  EXPECT_BOTH_WAYS(grid(), index_put, ({pair > 10}, tensor({8})), 1, 2, 3, 8, 8, 8);
}

TEST_P(Scatters, ReduceWithOrWithoutTheOldValue) {
  const Tensor index = tensor({0, 0, 2});
  for (const DType dtype : {Float32, Float16, Int16}) {
    const Tensor x = tensor({3, 5, -7}, dtype), source = tensor({2, 4, -3}, dtype);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Sum), 9, 5, -10);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Prod), 24, 5, 21);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Mean), 3, 5, -5);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Amax), 4, 5, -3);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Amin), 2, 5, -7);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Sum, false), 6, 5, -3);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Prod, false), 8, 5, -3);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Mean, false), 3, 5, -3);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, source, Amin, false), 2, 5, -3);
    EXPECT_BOTH_WAYS(x.clone(), scatter_reduce, (0, index, 2, Prod), 12, 5, -14);
  }
}

TEST_P(Scatters, ReduceAsEachDtypeDoes) {
  const Tensor index = tensor({0, 1}), twice = tensor({0, 0});
  EXPECT_BOTH_WAYS(tensor({-7, 7}), scatter_reduce, (0, index, tensor({2, 2}), Mean), -3, 4);
  EXPECT_BOTH_WAYS(tensor({true, false}), scatter_add, (0, index, tensor({true, true})), 1, 1);
  EXPECT_BOTH_WAYS(tensor({true, true}), scatter_reduce, (0, index, tensor({false, true}), Prod), 0,
                   1);
  EXPECT_MATCH(scatter_reduce(tensor({1.0, kNaN}), 0, index, tensor({kNaN, 3.0}), Amax),
               tensor({kNaN, kNaN}));

  using Complex = std::complex<double>;
  const Tensor z = tensor({Complex(0, 1), Complex(2, 0)}),
               factors = tensor({Complex(0, 1), Complex(3, 1)});
  EXPECT_THAT(scatter_reduce(z, 0, twice, factors, Mean, false).to_vector<Complex>(),
              ElementsAre(Complex(1.5, 1), 2.0));
  EXPECT_THAT(z.scatter_reduce_(0, twice, factors, Prod).to_vector<Complex>(),
              ElementsAre(Complex(-3, -1), 2.0));
}

TEST_P(Scatters, TakeNoDimensionsAndNoElements) {
  const Tensor none = empty({0}, Int64);
  EXPECT_BOTH_WAYS(scalar_tensor(1), scatter_add, (0, tensor({0, 0}), tensor({5.0F, 6.0F})), 12);
  EXPECT_BOTH_WAYS(scalar_tensor(1), index_add, (0, tensor({0}), scalar_tensor(2)), 3);
  EXPECT_BOTH_WAYS(scalar_tensor(1), index_put, ({}, 2, true), 3);
  EXPECT_BOTH_WAYS(ones({2}), scatter, (0, empty({0, 4}), ones({7})), 1, 1);
  EXPECT_BOTH_WAYS(ones({2}), index_copy, (0, none, ones({0})), 1, 1);
  EXPECT_EQ(scatter(scalar_tensor(1), 0, tensor({0}), 2).dim(), 0);
  EXPECT_THAT(index_fill(ones({2, 0}), 0, longs({1}), 2).sizes(), ElementsAre(2, 0));
}

TEST_P(Scatters, GivePyTorchsStrides) {
  const Tensor x = zeros({3, 2}).t(), row = longs({1});
  EXPECT_THAT(scatter(x, 0, tensor({{1}}), 2).strides(), ElementsAre(3, 1));
  EXPECT_THAT(index_add(x, 0, row, ones({1, 3})).strides(), ElementsAre(3, 1));
  EXPECT_THAT(index_fill(x, 0, row, 2).strides(), ElementsAre(1, 2));
  EXPECT_THAT(index_put(x, {row}, 2).strides(), ElementsAre(1, 2));
}

TEST_P(Scatters, ReadSourcesAndIndicesAsBeforeTheWrite) {
  const Tensor x = longs({1, 2, 3, 0}), pending = x * 10;
  EXPECT_THAT(values(x.index_put_({x}, x)), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(values(x.index_add_(0, tensor({1, 2, 3}), x.slice(0, 0, 3))),
              ElementsAre(0, 1, 3, 5));
  EXPECT_THAT(values(x.index_put_({tensor({3, 2, 1, 0})}, x)), ElementsAre(5, 3, 1, 0));
  EXPECT_THAT(values(x.scatter_reduce_(0, x % 4, x, Sum, false)), ElementsAre(0, 6, 1, 3));
  EXPECT_THAT(values(pending), ElementsAre(10, 20, 30, 0));
}

TEST_P(Scatters, WriteNothingIfTheyThrow) {
  const Tensor index = longs({0, 1, 3}), good = longs({0, 1, 2});
  for (const DType dtype : {Float32, BFloat16}) {
    const Tensor x = zeros({3}, dtype), source = ones({3}, dtype);
    const Tensor faulty = (index % good).to(dtype);
    EXPECT_ERROR(x.index_put_({index}, 1), IndexError,
                 "index_put_: index 3 is out of range for dimension 0");
    EXPECT_ERROR(x.index_add_(0, index - 1, source), IndexError, "index_add_: index -1");
    EXPECT_ERROR(x.scatter_reduce_(0, index, source, Prod, false), IndexError,
                 "scatter_reduce_: index 3");
    EXPECT_ERROR(x.scatter_reduce_(0, good, faulty, Prod, false), ValueError, "division by zero");
    EXPECT_ERROR(x.scatter_add_(0, good, faulty), ValueError, "division by zero");
    EXPECT_THAT(values(x), Each(0));
  }
}

TEST_P(Scatters, KeepABadIndexWithTheirResult) {
  const Tensor result = scatter(zeros({2}), 0, tensor({2}), 1);
  EXPECT_ERROR(result.eval(), IndexError, "scatter: index 2 is out of range");
  EXPECT_ERROR(sum(result).eval(), IndexError, "scatter: index 2 is out of range");
  EXPECT_ERROR(index_put(grid(), {1, tensor({3})}, 0).eval(), IndexError,
               "index_put: index 3 is out of range for dimension 1");
}

TEST_P(Scatters, RefuseBadArguments) {
  const Tensor x = grid(), index = tensor({{0, 1}}), row = longs({0});
  EXPECT_ERROR(scatter(x, 2, index, 0), IndexError, "scatter: dimension 2 is out of range");
  EXPECT_ERROR(scatter(x, 0, x, 0), TypeError, "indices must be Int64 or Int32");
  EXPECT_ERROR(scatter(x, 0, row, 0), ShapeError, "it needs as many dimensions");
  EXPECT_ERROR(scatter(x, 0, index.repeat({1, 2}), 0), ShapeError, "larger only along dimension 0");
  EXPECT_ERROR(scatter_add(x, 0, index, ones({1, 1})), ShapeError, "none may be smaller");
  EXPECT_ERROR(scatter_add(x, 0, index, index), TypeError, "the values are Int32");
  EXPECT_ERROR(scatter(x.to(UInt8), 0, index, 300), ValueError, "300 does not fit in UInt8");
  EXPECT_ERROR(scatter(ones({0, 2}), 0, index, 0), IndexError, "whose size is 0");
  EXPECT_ERROR(scatter_reduce(x > 0, 0, index, x > 0, Mean), TypeError, "Bool values have no mean");
  EXPECT_ERROR(scatter_reduce(x.to(Complex64), 0, index, x.to(Complex64), Amax), TypeError,
               "no order");
  EXPECT_ERROR(scatter_reduce(x, 0, index, x, Reduction{9}), ValueError, "9 is no Reduction");
  EXPECT_ERROR(index_add(x, 0, index, x), ShapeError, "the index must be a vector");
  EXPECT_ERROR(x.index_add_(1, row, x), ShapeError, "the source needs sizes [2, 1]");
  EXPECT_ERROR(index_copy(x, 0, row.to(Int32), x), TypeError, "indices must be Int64");
  EXPECT_ERROR(index_fill(x, 0, row, x), ShapeError, "must have no dimensions");
  EXPECT_ERROR(x.index_put_({row}, ones({2})), ShapeError, "do not broadcast to the sizes [1, 3]");
  EXPECT_ERROR(x.index_put_({row}, row), TypeError, "the values are Int64");
  EXPECT_ERROR(x[0].expand({2, 3}).index_put_({row}, 1), ValueError, "share memory");
  EXPECT_ERROR(scatter(Tensor(), 0, index, 0), ValueError, "scatter: the tensor is undefined");
  EXPECT_ERROR(x.index_copy_(0, Tensor(), x), ValueError, "index_copy_: the tensor is undefined");

  const float constant[] = {1, 2};
  EXPECT_ERROR(from_blob(constant, {2}).index_put_({row}, 1), ValueError, "write to a clone()");
}

TEST_P(Scatters, FuseWithTheirIndicesAndValues) {
  const Tensor x = rand({5000}).eval();
  const Cost cost =
      cost_of([&] { scatter_add(zeros({10}), 0, (x * 10).to(Int64), exp(x)).eval(); });
  EXPECT_EQ(cost, (Cost{2, 1}));  // one kernel writes the zeros
}

TEST_P(Scatters, GiveTheSameBitsOnAnyNumberOfThreads) {
  for (const int64_t width : {1, 48}) {
    const int64_t count = 600'000 / width;
    const Tensor index = randint(1000, {count}).eval(), source = randn({count, width}).eval();
    const auto on = [&](int threads) {
      const ThreadLimit limit(threads);
      return cat({index_add(zeros({1000, width}), 0, index, exp(source)),
                  index_copy(zeros({1000, width}), 0, index, source)})
          .eval();
    };
    const int before = num_threads();
    set_num_threads(3);
    EXPECT_MATCH(on(3), on(1));
    set_num_threads(before);
  }
}

TEST_P(Scatters, GiveInPartsWhatTheyGiveInOrder) {
  const Tensor index = randint(9, {500'003}).eval(), base = randint(-5, 5, {10}).eval();
  const Tensor source = randint(-1'000'000, 1'000'000, {500'003}).eval();
  for (const Reduction reduce : {Sum, Amax, Amin})
    EXPECT_MATCH(scatter_reduce(base, 0, index, source, reduce),
                 base.clone().scatter_reduce_(0, index, source, reduce));
  EXPECT_MATCH(bincount(index), zeros({9}, Int64).index_put_({index}, 1, true));
  for (const int64_t place : {0, 500'002}) {
    const Tensor bad = index_fill(index, 0, longs({place}), 10).eval();
    EXPECT_ERROR(scatter_add(base, 0, bad, source).eval(), IndexError,
                 "scatter_add: index 10 is out of range for dimension 0 of size 10");
  }
}

TEST_P(Scatters, UpdateFewElementsOfALargeTensorAsTheyWouldAll) {
  const Tensor source = randn({6, 4}).to(BFloat16), rows = tensor({70'000, 5, 70'000, 0, 5, 5});
  const Tensor each = rows.view({6, 1}) + tensor({0, 0, 1, 2});
  for (const Reduction reduce : {Sum, Mean, Amin}) {
    const Tensor x = randn({4, 80'000}).to(BFloat16).t();
    const Tensor expected = scatter_reduce(x, 0, each, source, reduce, reduce == Sum).eval();
    EXPECT_TRUE(equal(x.scatter_reduce_(0, each, source, reduce, reduce == Sum), expected));
  }
  const Tensor x = randn({80'000, 4}).to(BFloat16);
  const Tensor expected = index_add(x.to(Float32), 0, rows, source.to(Float32)).to(BFloat16).eval();
  EXPECT_TRUE(equal(x.index_put_({rows - 80'000}, source, true), expected));
}

SINTER_BACKEND_SUITE(Counting);

TEST_P(Counting, BincountCountsOrWeighs) {
  const Tensor x = tensor({1, 3, 1}, UInt8);
  EXPECT_MATCH(bincount(x), longs({0, 2, 0, 1}));
  EXPECT_MATCH(x.bincount({}, 6), longs({0, 2, 0, 1, 0, 0}));
  EXPECT_MATCH(bincount(x, Tensor(), 2), longs({0, 2, 0, 1}));
  EXPECT_MATCH(bincount(x, x * 0.5), tensor({0.0F, 1.0F, 0.0F, 1.5F}));
  EXPECT_MATCH(bincount(x, x), tensor({0.0, 2.0, 0.0, 3.0}));
  EXPECT_MATCH(bincount(empty({0}, Int64), empty({0}), 2), longs({0, 0}));
  EXPECT_EQ(bincount(empty({0}, Int64)).numel(), 0);
}

TEST_P(Counting, HistcCountsWhatIsInItsRange) {
  const Tensor x = tensor({{1.0, 2.0, 7.0}, {kNaN, -1.0, kInf}});
  EXPECT_MATCH(histc(x, 4, 0, 7), tensor({1.0, 1.0, 0.0, 1.0}));
  EXPECT_MATCH(x[0].histc(4), tensor({2.0, 0.0, 0.0, 1.0}));
  EXPECT_MATCH(histc(tensor({0.1F, 0.7F}), 2, 0.1, 0.7), ones({2}));
  EXPECT_MATCH(histc(scalar_tensor(2), 3), tensor({0.0F, 1.0F, 0.0F}));
  EXPECT_MATCH(histc(empty({0}), 2), zeros({2}));
}

TEST_P(Counting, HistcNeitherStallsNorOverflows) {
  EXPECT_MATCH(histc(ones({1000}, BFloat16), 1), tensor({1000}, BFloat16));
  EXPECT_MATCH(histc(tensor({1e30F, 1e30F}), 3), tensor({0.0F, 2.0F, 0.0F}));
  EXPECT_MATCH(histc(tensor({-3e38F, 3e38F, 1e37F}), 2), tensor({1.0F, 2.0F}));
  EXPECT_MATCH(histc(tensor({-1e308, 1e308, -1e307}), 2), tensor({2.0, 1.0}));
}

TEST_P(Counting, RefusesBadArguments) {
  const Tensor x = tensor({1, 2});
  EXPECT_ERROR(bincount(x - 4), ValueError, "is negative");
  EXPECT_ERROR(bincount(x * 0.5), TypeError, "bincount: needs integers, not Float32");
  EXPECT_ERROR(bincount(x.view({1, 2})), ShapeError, "needs a vector");
  EXPECT_ERROR(bincount(x, ones({3})), ShapeError, "the weights have sizes [3]");
  EXPECT_ERROR(bincount(x, {}, -1), ValueError, "minlength is -1");
  EXPECT_ERROR(bincount(longs({INT64_MAX})), LimitError, "needs more bins");
  EXPECT_ERROR(histc(x), TypeError, "histc: needs a floating dtype");
  EXPECT_ERROR(histc(x * 0.5, 0), ValueError, "0 bins");
  EXPECT_ERROR(histc(x * 0.5, 4, 3, 2), ValueError, "above max");
  EXPECT_ERROR(histc(x * kInf), ValueError, "is not finite");
  EXPECT_ERROR(histc(x * 0.5, 4, 0, 1e300), ValueError, "does not fit in Float32");
}

}  // namespace
}  // namespace sinter::test
