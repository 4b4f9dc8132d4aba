// The error of the ops that are formulas over the math functions, against long double.
#include <algorithm>
#include <limits>
#include <numbers>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using Exact = long double;

// From where exp underflows to where it overflows, and more densely toward zero.
template <class T>
std::vector<T> arguments() {
  const double top = sizeof(T) == 4 ? 110 : 760;
  std::vector<T> xs;
  for (int i = -3000; i <= 3000; ++i)
    for (const double scale : {top, 8.0, 1e-3}) xs.push_back(static_cast<T>(scale * i / 3001));
  return xs;
}

template <class T>
Exact ulp_of(Exact x) {
  using Limits = std::numeric_limits<T>;
  return std::ldexp(Exact{Limits::epsilon()}, std::max(std::ilogb(x), Limits::min_exponent - 1));
}

enum class Unit { OfResult, OfArgument };

template <class T, class Op, class Formula>
void expect_within_4_ulp(const char* name, Op op, Formula formula, Unit unit = Unit::OfResult) {
  const std::vector<T> xs = arguments<T>(), ys = op(tensor(xs)).template to_vector<T>();
  for (size_t i = 0; i < xs.size(); ++i) {
    const Exact exact = formula(Exact{xs[i]});
    ASSERT_LE(std::abs(ys[i] - exact), 4 * ulp_of<T>(unit == Unit::OfResult ? exact : xs[i]))
        << name << " of " << xs[i];
  }
}

#define EXPECT_ACCURATE(expression, formula, ...)                                   \
  do {                                                                              \
    const auto op = [](const Tensor& x) { return expression; };                     \
    const auto exact = [](Exact x) { return formula; };                             \
    expect_within_4_ulp<float>(#expression, op, exact __VA_OPT__(, ) __VA_ARGS__);  \
    expect_within_4_ulp<double>(#expression, op, exact __VA_OPT__(, ) __VA_ARGS__); \
  } while (false)

SINTER_BACKEND_SUITE(Accuracy);

TEST_P(Accuracy, HoldsDownToSubnormalResults) {
  EXPECT_ACCURATE(sigmoid(x), 1 / (1 + std::exp(-x)));
  EXPECT_ACCURATE(silu(x), x / (1 + std::exp(-x)));
  EXPECT_ACCURATE(softplus(x), x > 20 ? x : std::log1p(std::exp(x)));
  EXPECT_ACCURATE(logaddexp(x, 0), std::log1p(std::exp(x)));
  EXPECT_ACCURATE(rsqrt(maximum(abs(x), 0x1p-20)), 1 / std::sqrt(std::max(std::abs(x), 0x1p-20L)));
}

TEST_P(Accuracy, OfSoftplusHoldsWhateverTheThreshold) {
  EXPECT_ACCURATE(softplus(x, 1, 1e4), std::log1p(std::exp(x)));
}

TEST_P(Accuracy, OfLerpHoldsWhereTheDistanceOverflows) {
  for (const DType dtype : {DType::BFloat16, DType::Float32, DType::Float64}) {
    const double end = dtype == DType::Float64 ? 0x1.8p1023 : 0x1.8p127;
    const Tensor weights = floats({0, 0.25, 0.5, 0.75, 1, 2}, dtype);
    EXPECT_MATCH(lerp(full_like(weights, -end), full_like(weights, end), weights),
                 floats({-end, -end / 2, 0, end / 2, end, kInf}, dtype));
  }
}

TEST_P(Accuracy, OfGeluIsRelativeToItsArgument) {
  constexpr Exact kRoot2 = std::numbers::sqrt2_v<Exact>;
  constexpr Exact kScale = kRoot2 * std::numbers::inv_sqrtpi_v<Exact>;
  EXPECT_ACCURATE(gelu(x), x / 2 * std::erfc(-x / kRoot2), Unit::OfArgument);
  EXPECT_ACCURATE(gelu_tanh(x), x / 2 * (1 + std::tanh(kScale * (x + 0.044715L * x * x * x))),
                  Unit::OfArgument);
}

}  // namespace
}  // namespace sinter::test
