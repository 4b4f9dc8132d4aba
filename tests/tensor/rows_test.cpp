// One example for each row of the op table, against the same formula on C++ numbers.
#include <algorithm>
#include <numbers>
#include <sinter/nn.hpp>
#include <string>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using Complex = std::complex<double>;

// Two tensors go to `compute`, and each pair of their elements to `expected`.
template <class T>
struct Example {
  const char* row;
  Tensor (*compute)(const Tensor& a, const Tensor& b);
  T (*expected)(T a, T b);
};

#define ROW(name, expression, value)                                                              \
  {#name, [](const Tensor& a, [[maybe_unused]] const Tensor& b) -> Tensor { return expression; }, \
   []([[maybe_unused]] auto a, [[maybe_unused]] auto b) -> decltype(a) { return value; }}
#define UNARY(name) ROW(name, name(a), std::name(a))
#define BINARY(name) ROW(name, name(a, b), std::name(a, b))
#define INFIX(name, symbol) ROW(name, a symbol b, a symbol b)

// clang-format off
const Example<double> kFloating[] = {
    INFIX(add, +), INFIX(sub, -), INFIX(mul, *), INFIX(div, /),
    INFIX(eq, ==), INFIX(ne, !=), INFIX(lt, <), INFIX(le, <=), INFIX(gt, >), INFIX(ge, >=),
    UNARY(abs), UNARY(sqrt), UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(exp), UNARY(exp2),
    UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p), UNARY(sin), UNARY(cos),
    UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), UNARY(sinh), UNARY(cosh), UNARY(tanh),
    UNARY(asinh), UNARY(acosh), UNARY(atanh), UNARY(erf), UNARY(erfc), UNARY(lgamma),
    UNARY(isnan), UNARY(isinf), UNARY(isfinite), UNARY(signbit),
    BINARY(fmod), BINARY(pow), BINARY(fmin), BINARY(fmax), BINARY(copysign), BINARY(hypot),
    BINARY(atan2),
    ROW(convert, (a * 1).to(DType::Bool), a != 0),
    ROW(add_alpha, add(a, b, 3), a + 3 * b),
    ROW(sub_alpha, sub(a, b, 3), a - 3 * b),
    ROW(div_trunc, div(a, b, Rounding::Trunc), std::trunc(a / b)),
    ROW(floor_divide, floor_divide(a, b), std::floor(a / b)),
    ROW(remainder, a % b, a - std::floor(a / b) * b),
    ROW(square, square(a), a * a),
    ROW(cube, pow(a, 3), a * a * a),
    ROW(inverse_square, pow(a, -2), 1 / (a * a)),
    ROW(reciprocal, reciprocal(a), 1 / a),
    ROW(rsqrt, rsqrt(a), 1 / std::sqrt(a)),
    ROW(neg, -a, -a),
    ROW(sign, sign(a), (a > 0) - (a < 0)),
    ROW(round, round(a), std::nearbyint(a)),
    ROW(sgn, sgn(a), (a > 0) - (a < 0)),
    ROW(round_decimals, round(a, 1), std::nearbyint(a * 10) / 10),
    BINARY(nextafter),
    ROW(erfinv, erfinv(erf(a / 8)), a / 8),
    ROW(ndtr, ndtr(a), std::erfc(-a / std::numbers::sqrt2) / 2),
    ROW(digamma, digamma(a + 1.1) - digamma(a + 0.1), 1 / (a + 0.1)),
    ROW(i0, i0(a), std::isnan(a) ? a : std::cyl_bessel_i(0.0, std::abs(a))),
    ROW(sinc, sinc(a / 8), a == 0 ? 1 : std::sin(std::numbers::pi * a / 8) / (std::numbers::pi * a / 8)),
    ROW(logit, logit(a), std::log(a / (1 - a))),
    ROW(xlogy, xlogy(a, b), a == 0 ? 0 : a * std::log(b)),
    ROW(elu, nn::elu(a, 2), a > 0 ? a : 2 * std::expm1(a)),
    ROW(mish, nn::mish(a), a * std::tanh(std::log1p(std::exp(a)))),
    ROW(logsigmoid, nn::logsigmoid(a), -std::log1p(std::exp(-a))),
    ROW(hardsigmoid, nn::hardsigmoid(a), std::clamp(a + 3, 0.0, 6.0) / 6),
    ROW(hardswish, nn::hardswish(a), a * std::clamp(a + 3, 0.0, 6.0) / 6),
    ROW(hardshrink, nn::hardshrink(a), std::abs(a) <= 0.5 ? 0 : a),
    ROW(softshrink, nn::softshrink(a), a - std::clamp(a, -0.5, 0.5)),
    ROW(threshold, nn::threshold(a, 0.25, 9), a <= 0.25 ? 9 : a),
    ROW(frac, frac(a), a - std::trunc(a)),
    ROW(minimum, minimum(a, b), std::isnan(a) ? a : std::min(a, b)),
    ROW(maximum, maximum(a, b), std::isnan(a) ? a : std::max(a, b)),
    ROW(lerp, lerp(a, b, 0.75), a + 0.75 * (b - a)),
    ROW(fma, fma(a, b, 1), std::fma(a, b, 1)),
    ROW(logaddexp, logaddexp(a, b), std::log(std::exp(a) + std::exp(b))),
    ROW(sigmoid, sigmoid(a), 1 / (1 + std::exp(-a))),
    ROW(relu, relu(a), a < 0 ? 0 : a),
    ROW(leaky_relu, leaky_relu(a), a < 0 ? 0.01 * a : a),
    ROW(gelu, gelu(a), a / 2 * std::erfc(-a / std::numbers::sqrt2)),
    ROW(gelu_tanh, gelu_tanh(a),
        a / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (a + 0.044715 * a * a * a)))),
    ROW(silu, silu(a), a / (1 + std::exp(-a))),
    ROW(softplus, softplus(a, 2, 3), a > 1.5 ? a : std::log1p(std::exp(2 * a)) / 2),
    ROW(logical_and, logical_and(a, b), a != 0 && b != 0),
    ROW(logical_or, logical_or(a, b), a != 0 || b != 0),
    ROW(logical_xor, logical_xor(a, b), (a != 0) != (b != 0)),
    ROW(logical_not, !a, a == 0),
    ROW(where, a.where(b > 0, 4), b > 0 ? a : 4),
    ROW(clamp, clamp(a, -1, 1), std::clamp(a, -1.0, 1.0)),
    ROW(clamp_min, clamp(a, 1, std::nullopt), a < 1 ? 1 : a),
    ROW(clamp_max, a.clamp({}, 1), a > 1 ? 1 : a),
    ROW(nan_to_num, nan_to_num(a, 9), std::isnan(a) ? 9 : a),
    ROW(complex, imag(complex(a, b)), b),
    ROW(polar, real(polar(a, b)), a * std::cos(b)),
    ROW(angle, angle(a), std::isnan(a) ? a : a < 0 ? std::numbers::pi : 0),
    ROW(uniform32, floor(rand_like(a, DType::Float32)), 0),
    ROW(uniform64, floor(rand_like(a)), 0),
    ROW(normal32, abs(randn_like(a, DType::Float32)) < 7, 1),
    ROW(normal64, abs(randn_like(a)) < 9, 1),
    ROW(random_below, abs(randint(-1, 2, a.sizes())) <= 1, 1),
};

const Example<int64_t> kInteger[] = {
    INFIX(bitwise_and, &), INFIX(bitwise_or, |), INFIX(bitwise_xor, ^),
    INFIX(bitwise_left_shift, <<), INFIX(bitwise_right_shift, >>),
    ROW(bitwise_not, ~a, ~a),
};

const Example<Complex> kComplex[] = {
    INFIX(add, +), INFIX(sub, -), INFIX(mul, *), INFIX(div, /),
    UNARY(conj), UNARY(abs), UNARY(sqrt), UNARY(exp), UNARY(log), UNARY(log10), UNARY(sin),
    UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), UNARY(sinh), UNARY(cosh),
    UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh), BINARY(pow),
    ROW(exp2, exp2(a), std::pow(2.0, a)),
    ROW(expm1, expm1(a), std::exp(a) - 1.0),
    ROW(log2, log2(a), std::log(a) / std::numbers::ln2),
    ROW(log1p, log1p(a), std::log(1.0 + a)),
    ROW(sigmoid, sigmoid(a), 1.0 / (1.0 + std::exp(-a))),
    ROW(silu, silu(a), a / (1.0 + std::exp(-a))),
    ROW(lerp, lerp(a, b, 0.75), a + 0.75 * (b - a)),
    ROW(nan_to_num, nan_to_num(a), a),
    ROW(angle, angle(a), std::arg(a)),
};
// clang-format on

bool close(int64_t a, int64_t b) { return a == b; }
bool close(double a, double b) { return same(a, b, 1e-12); }
bool close(Complex a, Complex b) { return std::abs(a - b) <= 1e-13 * std::abs(b); }

template <class T>
using Values = std::initializer_list<std::type_identity_t<T>>;

template <class T, size_t N>
void check(const Example<T> (&examples)[N], Values<T> left, Values<T> right) {
  const Tensor a = tiled_as(dtype_of<T>, left), b = tiled_as(dtype_of<T>, right);
  for (const Example<T>& example : examples) {
    const std::vector<T> got = example.compute(a, b).template to_vector<T>();
    ASSERT_EQ(got.size(), kRepeats * left.size());
    for (size_t i = 0; i < got.size(); ++i) {
      const T x = left.begin()[i % left.size()], y = right.begin()[i % left.size()];
      if (close(got[i], example.expected(x, y))) continue;
      ADD_FAILURE() << example.row << " of " << x << " and " << y << " is " << got[i] << ", not "
                    << example.expected(x, y);
      break;
    }
  }
}

SINTER_BACKEND_SUITE(Rows);

TEST_P(Rows, AgreeWithTheirFormulasOnFloats) {
  check(kFloating, {-2.5, -0.75, 0, 0.25, 1.5, 7, kNaN}, {2, -0.75, 3, -1.5, 0.5, 2.25, 1});
}

TEST_P(Rows, AgreeWithTheirFormulasOnIntegers) { check(kInteger, {-77, 0, 1000}, {3, 1, 9}); }

TEST_P(Rows, AgreeWithTheirFormulasOnComplexNumbers) {
  check(kComplex, {{3, 4}, {-0.5, 0.25}, {0.3, -2}, {-25, -1}, {-3, 0}, {-3, -0.0}, {2, 0}},
        {{1, 2}, {2, 0}, {0, -1}, {0.5, 0.5}, {1, 1}, {-2, 1}, {3, -1}});
}

TEST(OpTable, HasAnExampleForEveryRow) {
  std::vector<std::string> tested;
  for (const auto& example : kFloating) tested.emplace_back(example.row);
  for (const auto& example : kInteger) tested.emplace_back(example.row);
  for (const auto& example : kComplex) tested.emplace_back(example.row);
  const std::vector<std::string> rows = {
#define SINTER_OP(name, ...) #name,
#include <sinter/ops.def>
  };
  for (const std::string& row : rows) EXPECT_NE(std::ranges::count(tested, row), 0) << row;
}

// A user's own op is a function over expressions.
template <class X>
auto hard_swish(const X& x) {
  return x * clamp(x + 3, 0, 6) / 6;
}

TEST_P(Rows, AreJoinedInOneKernelByAUsersFunction) {
  const Tensor x = floats({-2, 0.75, 2}), expected = floats({1, 2.125, 5});
  reset_stats();
  const Tensor y = (hard_swish(2 * x) + 1).eval();
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 1);
  EXPECT_MATCH(y, expected);
}

}  // namespace
}  // namespace sinter::test
