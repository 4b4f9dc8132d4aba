// Numbers and tensors of zero dimensions that lie outside the other operand's dtype.
#include <cfloat>
#include <functional>
#include <limits>

#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;
using ::testing::Each;
using ::testing::ElementsAre;

template <class T>
__int128_t exact(T n) {
  return n;
}

// Every comparison of `x` and `lone`, both ways round, against that of the exact values.
template <class T, class U>
void expect_exact_comparisons(const Tensor& x, const TensorOrScalar& lone, U value) {
  const auto check = [&](auto compare) {
    std::vector<bool> left, right;
    for (const T element : x.to_vector<T>()) {
      left.push_back(compare(exact(element), exact(value)));
      right.push_back(compare(exact(value), exact(element)));
    }
    EXPECT_EQ(Tensor(compare(x, lone)).to_vector<bool>(), left) << x.dtype() << " " << +value;
    EXPECT_EQ(Tensor(compare(lone, x)).to_vector<bool>(), right) << x.dtype() << " " << +value;
  };
  check(std::equal_to{});
  check(std::not_equal_to{});
  check(std::less{});
  check(std::less_equal{});
  check(std::greater{});
  check(std::greater_equal{});
}

template <class T>
void expect_exact_comparisons() {
  using Limits = std::numeric_limits<T>;
  const Tensor x = tiled_as<T>(dtype_of<T>, {Limits::min(), T(-1), 0, 44, Limits::max()});
  const auto against = [&](auto value) {
    expect_exact_comparisons<T>(x, value, value);
    const Tensor zero_dim = scalar_tensor(value, dtype_of<decltype(value)>);
    expect_exact_comparisons<T>(x, zero_dim, value);
  };
  for (const int64_t n :
       std::initializer_list<int64_t>{INT64_MIN, -129, -1, 44, 255, 256, 300, 1LL << 32, INT64_MAX})
    against(n);
  for (const uint64_t n : {uint64_t{44}, uint64_t{1} << 63, UINT64_MAX}) against(n);
  against(int8_t{-1});
  against(uint8_t{255});
}

SINTER_BACKEND_SUITE(OutOfRange);

TEST_P(OutOfRange, IntegersCompareByTheirValues) {
  expect_exact_comparisons<uint8_t>();
  expect_exact_comparisons<int8_t>();
  expect_exact_comparisons<int32_t>();
  expect_exact_comparisons<int64_t>();
  expect_exact_comparisons<uint64_t>();
}

TEST_P(OutOfRange, AFiniteNumberIsNotAnInfinity) {
  for (const auto& [dtype, huge] : {std::pair{Float16, 1e6}, {BFloat16, 1e39}, {Float32, 1e300}}) {
    const Tensor x = floats({-kInf, 1, kInf, kNaN}, dtype), lone = scalar_tensor(huge, Float64);
    EXPECT_MATCH(x == huge, ints({0, 0, 0, 0}, Bool));
    EXPECT_MATCH(x != -lone, ints({1, 1, 1, 1}, Bool));
    EXPECT_MATCH(x > huge, ints({0, 0, 1, 0}, Bool));
    EXPECT_MATCH(lone >= x, ints({1, 1, 0, 0}, Bool));
    EXPECT_MATCH(x >= -huge, ints({0, 1, 1, 0}, Bool));
    EXPECT_MATCH(x == kInf, ints({0, 0, 1, 0}, Bool));
  }
  EXPECT_MATCH(floats({kInf}, Complex64) == 1e300, ints({0}, Bool));
}

TEST_P(OutOfRange, ANumberThatRoundsIntoRangeIsRounded) {
  EXPECT_MATCH(floats({FLT_MAX}) == 3.4028235e38, ints({1}, Bool));
  EXPECT_MATCH(floats({65504}, Float16) == 65519, ints({1}, Bool));
  EXPECT_MATCH(floats({0.3}, BFloat16) == scalar_tensor(0.3, Float64), ints({1}, Bool));
}

TEST_P(OutOfRange, IsTrueInLogic) {
  const Tensor bytes = ints({0, 1}, UInt8);
  EXPECT_MATCH(logical_and(bytes, 256), ints({0, 1}, Bool));
  EXPECT_MATCH(logical_or(-256, bytes), ints({1, 1}, Bool));
  EXPECT_MATCH(logical_xor(bytes, scalar_tensor(512, Int64)), ints({1, 0}, Bool));
}

TEST_P(OutOfRange, ABoundThatIsNeverReachedHasNoEffect) {
  const Tensor bytes = ints({0, 100, 255}, UInt8);
  const Tensor low = scalar_tensor(-1, Int64), high = scalar_tensor(300, Int64);
  EXPECT_MATCH(minimum(bytes, 300), bytes);
  EXPECT_MATCH(fmin(high, bytes), bytes);
  EXPECT_MATCH(max(bytes, low), bytes);
  EXPECT_MATCH(fmax(-1, bytes), bytes);
  EXPECT_MATCH(clamp(bytes, low, high), bytes);
  EXPECT_MATCH(clamp(bytes, {}, high), bytes);
  EXPECT_MATCH(bytes.clone().clamp_(low, 200), ints({0, 100, 200}, UInt8));
  EXPECT_MATCH(minimum(ints({-1}, Int64), UINT64_MAX), ints({-1}, Int64));
}

TEST_P(OutOfRange, AValueThatWouldBePickedIsRefused) {
  const Tensor bytes = ints({1, 2}, UInt8);
  const Tensor low = scalar_tensor(-1, Int64), high = scalar_tensor(300, Int64);
  EXPECT_ERROR(maximum(bytes, 300), ValueError, "maximum: 300 does not fit in UInt8");
  EXPECT_ERROR(bytes.minimum(low), ValueError, "minimum: -1 does not fit in UInt8");
  EXPECT_ERROR(clamp(bytes, high, high), ValueError, "clamp: 300 does not fit");
  EXPECT_ERROR(clamp(bytes, {}, low), ValueError, "-1 does not fit");
  EXPECT_ERROR(clamp(bytes, -1, 100), ValueError, "clamp: -1 does not fit");
  EXPECT_ERROR(where(bytes > 1, bytes, high), ValueError, "where: 300 does not fit");
  EXPECT_ERROR(where(bytes > 1, -1, bytes), ValueError, "where: -1 does not fit");
  EXPECT_ERROR(full({2}, -256, UInt8), ValueError, "full: -256 does not fit");
  EXPECT_EQ(full({}, -1, UInt8).item<int>(), 255);
  EXPECT_ERROR(pad(bytes, {1, 1}, -1), ValueError, "pad: -1 does not fit");
  EXPECT_ERROR(linspace(-1, 5, 3, UInt8), ValueError, "linspace: -1 does not fit");
  EXPECT_ERROR(add(floats({1}, Float16), 0, 1e6), ValueError, "does not fit in Float16");
}

TEST_P(OutOfRange, AFillValueIsRefusedAndNothingIsWritten) {
  const Tensor bytes = ints({1, 2}, UInt8);
  for (const Tensor& value : {scalar_tensor(300, Int64), scalar_tensor(-1, Int8),
                              scalar_tensor(kNaN), Tensor(sum(bytes) * 2)}) {
    EXPECT_ERROR(bytes.masked_fill_(bytes > 1, value), ValueError, "does not fit in UInt8");
    EXPECT_ERROR(bytes[0] = value, ValueError, "does not fit in UInt8");
    EXPECT_ERROR(bytes.fill_(value), ValueError, "does not fit in UInt8");
    EXPECT_ERROR(bytes.index_put_({Slice()}, value), ValueError, "does not fit in UInt8");
  }
  EXPECT_ERROR(bytes[0] = 300, ValueError, "operator=: 300 does not fit");
  EXPECT_ERROR(bytes.fill_(-1), ValueError, "fill_: -1 does not fit");
  EXPECT_ERROR(bytes.masked_fill_(bytes > 1, -1), ValueError, "masked_fill_: -1 does not fit");
  EXPECT_ERROR(bytes.index_put_({bytes > 1}, -1), ValueError, "index_put_: -1 does not fit");
  EXPECT_MATCH(bytes, ints({1, 2}, UInt8));
  EXPECT_MATCH(bytes.masked_fill_(bytes > 1, scalar_tensor(255.5)), ints({1, 255}, UInt8));
  EXPECT_MATCH(bytes.fill_(scalar_tensor(7, Int64) + 1), ints({8, 8}, UInt8));
}

TEST_P(OutOfRange, ArithmeticStillWraps) {
  const Tensor bytes = tensor({5, 5}, UInt8), first = tensor({0}, Int64);
  EXPECT_THAT(add(bytes, 2, -1).to_vector<int>(), Each(3));
  EXPECT_THAT((bytes + 300).to_vector<int>(), Each(49));
  bytes.index_put_({first}, -1, true).index_add_(0, first, tensor({2}, UInt8), -1);
  EXPECT_THAT(bytes.to_vector<int>(), ElementsAre(2, 5));
  EXPECT_ERROR(add(bytes, 2, -256), ValueError, "add: -256 does not fit");
}

TEST_P(OutOfRange, IsSearchedForAtTheRightEnd) {
  const auto expect_place = [](const Tensor& sorted, const TensorOrScalar& value, int place) {
    for (const Side side : {Side::Left, Side::Right})
      EXPECT_EQ(searchsorted(sorted, value, side).item<int>(), place) << sorted;
  };
  const Tensor bytes = tensor({0, 44, 255}, UInt8),
               halves = tensor({-kInf, 65504.0, kInf}, Float16);
  expect_place(bytes, 300, 3);
  expect_place(bytes, scalar_tensor(-1, Int64), 0);
  expect_place(bytes.to(UInt64), -1, 0);
  expect_place(tensor({INT64_MIN, INT64_MAX}), UINT64_MAX, 2);
  expect_place(tensor({INT64_MIN, INT64_MAX}), scalar_tensor(UINT64_MAX, UInt64), 2);
  expect_place(halves, 1e6, 2);
  expect_place(halves, scalar_tensor(-1e6), 1);
}

TEST_P(OutOfRange, KeepsTheStridesOfTheOp) {
  const Tensor x = zeros({4, 1, 6}, UInt8).permute({2, 1, 0}).slice(0, 0, 6, 2);
  EXPECT_EQ((x == 300).strides(), (x == 3).strides());
  EXPECT_EQ(minimum(x, 300).strides(), minimum(x, 3).strides());
}

TEST_P(OutOfRange, ATensorIsReadOnlyIfItsDTypeIsWider) {
  const Tensor bytes = ints({1, 2}, UInt8);
  EXPECT_EQ(cost_of([&] { Tensor(bytes == amax(bytes)); }).kernels, 0);
  EXPECT_EQ(cost_of([&] { Tensor(bytes == sum(bytes) - 200).eval(); }).kernels, 2);
}

}  // namespace
}  // namespace sinter::test
