// Results that are in range although the obvious way to them is not, and sums of half types.
#include <cfloat>

#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;
using ::testing::Each;
using ::testing::ElementsAre;
using Z = std::complex<double>;

Tensor reals(DType dtype, const std::vector<double>& values) {
  return tensor(values, dtype).eval();
}
Tensor complexes(DType dtype, const std::vector<Z>& values) { return tensor(values, dtype).eval(); }

// A few roundings of `dtype`.
double tolerance(DType dtype) {
  if (dtype == Float64 || dtype == Complex128) return 1e-14;
  return element_size(dtype) == 2 ? 2e-2 : 1e-6;
}

::testing::AssertionResult is_near(const Tensor& got, double want, double relative = 0) {
  for (const double value : got.to_vector<double>())
    if (!same(value, want, relative > 0 ? relative : tolerance(got.dtype())))
      return ::testing::AssertionFailure() << got.dtype() << " " << value << " is not " << want;
  return ::testing::AssertionSuccess();
}

// `reduce` of the vector `x`: alone, as each of many rows, and as each of many columns.
template <class Reduce>
Tensor in_each_order(const Tensor& x, Reduce reduce) {
  const Tensor rows = x.repeat({kRepeats, 1}).eval(), columns = rows.t().contiguous().eval();
  return cat({reduce(x, 0).view(1), reduce(rows, 1), reduce(columns, 0)});
}

Tensor variances(const Tensor& x) {
  return in_each_order(x, [](const Tensor& t, int dim) { return var(t, dim); });
}
Tensor deviations(const Tensor& x) {
  return in_each_order(x, [](const Tensor& t, int dim) { return stddev(t, dim); });
}
Tensor norms(const Tensor& x, double p) {
  return in_each_order(x, [&](const Tensor& t, int dim) { return norm(t, p, dim); });
}
Tensor products(const Tensor& x) {
  return in_each_order(x, [](const Tensor& t, int dim) { return prod(t, dim); });
}

struct Extreme {
  DType dtype;
  double size;
};
constexpr Extreme kExtremes[] = {{Float32, 1e20},  {Float32, 8e37},   {Float32, 1e-25},
                                 {Float32, 1e-37}, {BFloat16, 1e30},  {BFloat16, 1e-30},
                                 {Float16, 1e4},   {Float16, 1e-4},   {Float64, 1e130},
                                 {Float64, 4e307}, {Float64, 1e-130}, {Float64, 1e-306}};

SINTER_BACKEND_SUITE(Extremes);

TEST_P(Extremes, DeviationsOfHugeAndTinyFloats) {
  for (const auto& [dtype, size] : kExtremes) {
    EXPECT_TRUE(is_near(deviations(reals(dtype, {size, 3 * size})), std::sqrt(2.0) * size));
    EXPECT_TRUE(
        is_near(deviations(reals(dtype, {size, 2 * size, 4 * size})), std::sqrt(7 / 3.0) * size));
  }
  EXPECT_TRUE(is_near(stddev(reals(Float64, {DBL_MAX, -DBL_MAX, 0})), DBL_MAX));
  EXPECT_EQ(stddev(reals(Float64, {0, 0x1p-1070}), {}, 0).item<double>(), 0x1p-1071);
  EXPECT_TRUE(is_near(stddev(complexes(Complex64, {Z(3e30, 4e30), Z(-3e30, -4e30)}), {}, 0), 5e30));
  EXPECT_TRUE(
      is_near(stddev(complexes(Complex128, {Z(1e300, 1e-200), Z(1e300, 3e-200)}), {}, 0), 1e-200));
}

TEST_P(Extremes, VariancesWhoseSumsOverflow) {
  EXPECT_TRUE(is_near(variances(reals(Float32, {1e18, -1e18}).repeat(500)), 1e39 / 999));
  EXPECT_TRUE(is_near(variances(reals(Float64, {1e153, -1e153}).repeat(500)), 1e306 / 0.999));
  EXPECT_TRUE(is_near(variances(full({100}, 3e38)), 0));
  EXPECT_TRUE(is_near(variances(full({100}, 1.7e308, Float64)), 0));
  for (const DType dtype : {Float32, Float64}) {
    EXPECT_TRUE(is_near(var(reals(dtype, {1, kInf})), kNaN));
    EXPECT_TRUE(is_near(var(reals(dtype, {1, kNaN})), kNaN));
    EXPECT_TRUE(is_near(var(empty({0}, dtype)), kNaN));
  }
}

TEST_P(Extremes, NormsOfEveryOrder) {
  for (const auto& [dtype, size] : kExtremes) {
    const Tensor x = reals(dtype, {size, -2 * size});
    EXPECT_TRUE(is_near(norms(x, 2), std::sqrt(5.0) * size));
    for (const double p : {1.0, 1.5, 3.0, 200.0, -1.0, -2.0, -200.0})
      EXPECT_TRUE(is_near(norm(x, p), std::pow(1 + std::pow(2, p), 1 / p) * size)) << p;
  }
  EXPECT_TRUE(is_near(norm(reals(Float32, {1e-30, 1e30}), 0.0625),
                      std::pow(std::pow(1e-30, 0.0625) + std::pow(1e30, 0.0625), 16), 1e-5));
  for (const auto& [dtype, size] :
       {Extreme{Complex64, 1e30}, {Complex64, 1e-30}, {Complex128, 1e300}, {Complex128, 1e-300}})
    for (const double p : {2, 3})
      EXPECT_TRUE(is_near(norm(complexes(dtype, {Z(3 * size, -4 * size), Z(0)}), p), 5 * size))
          << p;
}

TEST_P(Extremes, NormsPassSpecialValuesOn) {
  for (const DType dtype : {Float32, Float64}) {
    for (const double p : {2, 3}) {
      EXPECT_TRUE(is_near(norm(reals(dtype, {0, 0}), p), 0));
      EXPECT_TRUE(is_near(norm(empty({0}, dtype), p), 0));
      EXPECT_TRUE(is_near(norm(reals(dtype, {1, -kInf}), p), kInf));
      EXPECT_TRUE(is_near(norm(reals(dtype, {kInf, kNaN}), p), kNaN));
    }
    EXPECT_TRUE(is_near(norm(reals(dtype, {0, 5}), -3), 0));
    EXPECT_TRUE(is_near(norm(reals(dtype, {kInf, 5}), -3), 5));
  }
}

TEST_P(Extremes, AProductDoesNotDependOnHowItsFactorsAreGrouped) {
  for (const auto& [dtype, large] :
       {Extreme{Float16, 0x1p14}, {BFloat16, 0x1p100}, {Float32, 0x1p100}, {Float64, 0x1p1000}}) {
    for (const int pairs : {2, 11, 3000}) {
      const Tensor seesaw = reals(dtype, {large, 1 / large}).repeat(pairs);
      EXPECT_TRUE(is_near(products(cat({seesaw, reals(dtype, {-3})})), -3, 1e-9)) << pairs;
    }
    EXPECT_TRUE(is_near(products(reals(dtype, {0, 1, large, large})), 0));
    EXPECT_TRUE(is_near(products(reals(dtype, {large, large, 1 / large, 1 / large})), 1));
    EXPECT_TRUE(is_near(products(arange(3000, dtype)), 0));
    EXPECT_TRUE(is_near(products(arange(3000, dtype).flip(0)), 0));
  }
}

TEST_P(Extremes, ProductsStayExactAndPassSpecialValuesOn) {
  for (const DType dtype : {Float32, Float64}) {
    const auto after_ten = [&](double a, double b) {
      return prod(cat({arange(1, 11, dtype), reals(dtype, {a, b})})).item<double>();
    };
    EXPECT_EQ(after_ten(-3, 1), -10886400);
    EXPECT_TRUE(same(after_ten(-1, 0), -0.0, 0));
    EXPECT_EQ(after_ten(-1, kInf), -kInf);
    EXPECT_TRUE(std::isnan(after_ten(0, kInf)));
    EXPECT_TRUE(std::isnan(after_ten(0, kNaN)));
    EXPECT_EQ(prod(full({101}, -1e10, dtype)).item<double>(), -kInf);
  }
  EXPECT_EQ(prod(reals(Float64, {1, DBL_MAX, 1})).item<double>(), DBL_MAX);
  EXPECT_TRUE(is_near(cumprod(reals(BFloat16, {1e30, 1e30, 1e-30, 1e-30}), 0)[-1], 1));
}

TEST_P(Extremes, AComplexProductThatStartsWithZero) {
  for (const DType dtype : {Complex64, Complex128}) {
    EXPECT_EQ(prod(reals(dtype, {0, 1, 1e30, 1e30})).item<Z>(), Z(0));
    EXPECT_THAT(cumprod(arange(300).to(dtype), 0).to_vector<Z>(), Each(Z(0)));
    EXPECT_EQ(prod(arange(300).flip(0).to(dtype)).item<Z>(), Z(0));
  }
}

TEST_P(Extremes, AComplexProductComesBackIntoRange) {
  const Z large(0, 0x1p1000), small(0x1p-1000, 0);
  EXPECT_THAT(cumprod(complexes(Complex128, {large, large, small, small}), 0).to_vector<Z>(),
              ElementsAre(large, Z(-kInf, 0), Z(-0x1p1000, 0), Z(-1, 0)));
  EXPECT_THAT(products(complexes(Complex128, {small, small, large, large})).to_vector<Z>(),
              Each(Z(-1, 0)));
}

TEST_P(Extremes, ComplexProductsRunAlongAnyDimension) {
  const Tensor turns = randint(4, {5, 70, 3}).eval();
  const Tensor units = complexes(Complex64, {Z(1, 0), Z(0, 1), Z(-1, 0), Z(0, -1)});
  for (const int dim : {0, 1, 2}) {
    EXPECT_TRUE(equal(cumprod(take(units, turns), dim), take(units, cumsum(turns, dim) % 4)));
    EXPECT_TRUE(equal(prod(take(units, turns), dim), take(units, sum(turns, dim) % 4)));
  }
  EXPECT_THAT(prod(empty({3, 0}, Complex64), 0).sizes(), ElementsAre(0));
}

TEST_P(Extremes, EachIsStillOneKernel) {
  for (const DType dtype : {Float32, Float64}) {
    const Tensor x = randn({67, 131}, dtype).eval(), rows = randint(67, {40}).eval();
    EXPECT_EQ(cost_of([&] { stddev(index_select(x, 0, rows), 1).eval(); }), (Cost{1, 1}));
    EXPECT_EQ(cost_of([&] { norm(x + 1, 2, 0).eval(); }), (Cost{1, 1}));
    EXPECT_EQ(cost_of([&] { norm(x + 1, 3, 1).eval(); }), (Cost{1, 1}));
    EXPECT_EQ(cost_of([&] { prod(x + 1, 1).eval(); }), (Cost{1, 1}));
    EXPECT_EQ(cost_of([&] { x /= stddev(x, 1, 1, true); }), (Cost{1, 0}));
  }
}

TEST_P(Extremes, RangesSpanTheWholeDType) {
  for (const auto& [dtype, end] : {Extreme{Float16, 0x1.8p15},
                                   {BFloat16, 0x1.8p127},
                                   {Float32, 0x1.8p127},
                                   {Float64, 0x1.8p1023}}) {
    EXPECT_MATCH(linspace(-end, end, 5, dtype), reals(dtype, {-end, -end / 2, 0, end / 2, end}));
    EXPECT_MATCH(linspace(-end, end, 2, dtype), reals(dtype, {-end, end}));
    EXPECT_MATCH(arange(-end, end, end / 2, dtype), reals(dtype, {-end, -end / 2, 0, end / 2}));
  }
  EXPECT_EQ(linspace(Z(0, -3e38), Z(2, 3e38), 3)[1].item<Z>(), Z(1, 0));
  EXPECT_TRUE(is_near(linspace(0, 1e-37, 1'000'001)[400'000], 4e-38));
}

SINTER_BACKEND_SUITE(HalfSums);

TEST_P(HalfSums, IndexedAddsDoNotStall) {
  for (const auto& [dtype, n] : {std::pair{BFloat16, 1000}, {Float16, 3000}}) {
    const Tensor first = zeros({n}, Int64), total = scalar_tensor(n, dtype);
    EXPECT_MATCH(zeros({1, 2}, dtype).index_add_(0, first, ones({n, 2}, dtype)),
                 total.expand({1, 2}));
    EXPECT_MATCH(zeros({2, 1}, dtype).index_add_(1, first, ones({2, n}, dtype)),
                 total.expand({2, 1}));
    EXPECT_MATCH(zeros({1}, dtype).index_add_(0, first, full({n}, 2, dtype), 0.5), total.view(1));
    EXPECT_MATCH(zeros({1}, dtype).index_put_({first}, 1, true), total.view(1));
    EXPECT_MATCH(zeros({1, 1}, dtype).index_put_({first, first - 1}, ones({n}, dtype), true),
                 total.view({1, 1}));
  }
}

TEST_P(HalfSums, IndexedAddsAreThoseOfFloat32RoundedOnce) {
  Generator random(4);
  for (const DType dtype : {Float16, BFloat16})
    for (const int64_t rows : {7, 5000})
      for (const int dim : {0, 1}) {
        const Tensor table = randn({rows, 6}, random).to(dtype).slice(1, 0, 6, 2).transpose(0, dim);
        const Tensor index = randint(0, rows, {100}, random).repeat(3);
        const Tensor terms = randn({300, 3}, random).to(dtype).transpose(0, dim);
        const Tensor wide = table.to(Float32).index_add_(dim, index, terms.to(Float32));
        EXPECT_MATCH(table.index_add_(dim, index, terms), wide.to(dtype));
      }
}

TEST_P(HalfSums, ReductionsDoNotStall) {
  for (const DType dtype : {Float16, BFloat16}) {
    const Tensor x = ones({4096}, dtype).eval(), square = ones({2, 4096}, dtype).eval();
    for (const Tensor& total :
         std::vector<Tensor>{sum(x), sum(square.t(), 0), cumsum(x, 0)[-1], dot(x, x), norm(x, 1),
                             matmul(square, x), arange(4097, dtype)[-1], mean(x * 4096)})
      EXPECT_THAT(total.to_vector<double>(), Each(4096));
  }
}

}  // namespace
}  // namespace sinter::test
