// Promotion, refusals, in-place ops, and handles of any dtype.
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;

constexpr DType kAll[] = {Bool,      UInt8,      Int8,     Int16,   Int32,
                          Int64,     Float16,    BFloat16, Float32, Float64,
                          Complex64, Complex128, UInt16,   UInt32,  UInt64};

Tensor vector(DType dtype) { return ones({3}, dtype); }
Tensor zero_dim(DType dtype) { return scalar_tensor(1, dtype); }

TEST(Promotion, TakesTheSmallestDTypeThatHoldsBoth) {
  EXPECT_EQ(promote_types(UInt8, Int8), Int16);
  EXPECT_EQ(promote_types(Float16, BFloat16), Float32);
  EXPECT_EQ(promote_types(Int64, Float16), Float16);
  EXPECT_EQ(promote_types(Float64, Complex64), Complex128);
  EXPECT_EQ(promote_types(UInt32, Float32), Float32);
  EXPECT_ERROR(promote_types(UInt16, Int32), TypeError, "UInt16 and Int32 have no common dtype");
}

TEST(Promotion, LetsALowerTierBringOnlyAHigherCategory) {
  EXPECT_EQ((vector(UInt8) + zero_dim(Int64)).dtype(), UInt8);
  EXPECT_EQ((vector(UInt8) + zero_dim(Float64)).dtype(), Float64);
  EXPECT_EQ((vector(Float16) * 2.0).dtype(), Float16);
  EXPECT_EQ((zero_dim(Int8) * int64_t{2}).dtype(), Int8);
  EXPECT_EQ((vector(Bool) + uint8_t{2}).dtype(), Int64);
  EXPECT_EQ((vector(Float64) * std::complex<float>(0, 1)).dtype(), Complex128);
  EXPECT_EQ(where(vector(Bool), 1, 2.5).dtype(), Float32);
  EXPECT_EQ(result_type(vector(Int32), 2.5), Float32);
  EXPECT_EQ(result_type(zero_dim(Int16), zero_dim(Int32)), Int32);
}

TEST(Promotion, MakesTrueDivisionFloating) {
  EXPECT_EQ((vector(Int64) / vector(Int64)).dtype(), Float32);
  EXPECT_EQ((vector(Bool) / 2).dtype(), Float32);
  EXPECT_EQ(div(vector(Int16), 2, Rounding::Floor).dtype(), Int16);
}

TEST(Promotion, RefusesWhatPyTorchRefuses) {
  EXPECT_ERROR(vector(Float32) - true, TypeError, "sub: cannot subtract with a Bool");
  EXPECT_ERROR(-vector(Bool), TypeError, "neg: is not defined for Bool");
  EXPECT_ERROR(vector(Float32) & 1, TypeError, "only for Bool and integer dtypes");
  EXPECT_ERROR(lt(vector(Complex64), 1), TypeError, "lt: is not defined for Complex64");
  EXPECT_ERROR(gelu(vector(Int32)), TypeError, "only for floating dtypes");
  EXPECT_ERROR(add(vector(Int32), 1, 0.5), TypeError, "alpha 0.5");
  EXPECT_ERROR(add(vector(Float32), 1, true), TypeError, "alpha");
  EXPECT_ERROR(where(vector(Float32), 1, 2), TypeError, "the condition is Float32");
  EXPECT_ERROR(lerp(vector(Float32), vector(Float64), 1), TypeError, "one dtype");
  EXPECT_ERROR(complex(vector(Int32), vector(Int32)), TypeError, "Float32 or Float64");
  EXPECT_ERROR(leaky_relu(vector(Float32), vector(Float32)), TypeError, "a real number");
  EXPECT_ERROR(clamp(vector(Float32), {}, {}), ValueError, "neither bound");
  EXPECT_ERROR(imag(vector(Float32)), TypeError, "no imaginary part");
}

TEST(Promotion, RefusesANumberThatMustBeStoredButDoesNotFit) {
  EXPECT_ERROR(clamp(vector(UInt8), 0, 256), ValueError, "256 does not fit in UInt8");
  EXPECT_ERROR(where(vector(Bool), vector(Int8), -129), ValueError, "does not fit in Int8");
  EXPECT_ERROR(full({2}, 1e9, Float16), ValueError, "does not fit in Float16");
  EXPECT_ERROR(vector(Int64).fill_(0x1p63), ValueError, "does not fit in Int64");
  EXPECT_ERROR(vector(Int32).fill_(kNaN), ValueError, "does not fit in Int32");
  EXPECT_ERROR(vector(Float32).fill_(std::complex<double>(1, 1)), ValueError, "does not fit");
}

SINTER_BACKEND_SUITE(Mixing);

TEST_P(Mixing, ConvertsEachOperandToTheCommonDType) {
  const Tensor one = ints({1}, UInt8);
  EXPECT_MATCH(one + scalar_tensor(300, Int64), ints({45}, UInt8));
  EXPECT_MATCH(one + ints({300}, Int64), ints({301}, Int64));
  EXPECT_MATCH(ints({3}) * 0.5, floats({1.5}));
}

TEST_P(Mixing, NeverReturnsAnOperand) {
  const Tensor x = floats({3, 4}), n = ints({3, 4});
  for (const Tensor& y :
       std::vector<Tensor>{x * 1, x + 0, pow(x, 1), conj(x), x.clone(), floor(n), nan_to_num(n)}) {
    y.add_(1);
    EXPECT_MATCH(y.to(Float32), floats({4, 5}));
  }
  EXPECT_MATCH(x, floats({3, 4}));
  EXPECT_MATCH(n, ints({3, 4}));
}

SINTER_BACKEND_SUITE(InPlace);

TEST_P(InPlace, ComputesInTheCommonDTypeAndStoresInItsOwn) {
  const Tensor x = floats({0x1p24});
  x.add_(floats({1 + 0x1p-25}, Float64));
  EXPECT_MATCH(x, floats({0x1p24 + 2}));
}

TEST_P(InPlace, RefusesALowerCategoryAndWritesNothing) {
  const Tensor n = ints({6});
  EXPECT_ERROR(n += 0.5, TypeError, "add_: the result is Float32");
  EXPECT_ERROR(n /= 2, TypeError, "cannot be written to a tensor of Int32");
  EXPECT_ERROR(n.clamp_(0.5), TypeError, "clamp_");
  EXPECT_ERROR(n %= 0, Error, "zero");
  EXPECT_ERROR(n += ones({2, 1}, Int32), ShapeError, "add_");
  EXPECT_ERROR(n.fill_(ones({1})), ShapeError, "must have no dimensions");
  EXPECT_ERROR(n.masked_fill_(n, 1), TypeError, "must be Bool, but is Int32");
  EXPECT_MATCH(n, ints({6}));
}

TEST_P(InPlace, HasEveryCompoundOperator) {
  const Tensor n = ints({-7, 12});
  EXPECT_MATCH(n %= 5, ints({3, 2}));
  EXPECT_MATCH(n <<= 2, ints({12, 8}));
  EXPECT_MATCH(n |= 3, ints({15, 11}));
  EXPECT_MATCH(n &= 14, ints({14, 10}));
  EXPECT_MATCH(n ^= 4, ints({10, 14}));
  EXPECT_MATCH(n >>= 1, ints({5, 7}));
  EXPECT_MATCH(n.sub_(n * 2, 3), ints({-25, -35}));
  EXPECT_MATCH(n.div_(2, Rounding::Floor), ints({-13, -18}));
  EXPECT_MATCH(n.clamp_({}, -15), ints({-15, -18}));
}

TEST_P(InPlace, FillsUnderAMaskWithoutTouchingTheRest) {
  const Tensor n = ints({INT64_MAX - 1, 1}, Int64);
  EXPECT_MATCH(n.masked_fill_(n == 1, -2.5), ints({INT64_MAX - 1, -2}, Int64));
  EXPECT_MATCH(n.masked_fill_(n < 0, scalar_tensor(7.5)), ints({INT64_MAX - 1, 7}, Int64));
}

TEST_P(InPlace, IsOneKernelWithNoBuffer) {
  const Tensor x = floats({1, 2}), y = floats({3, 4});
  reset_stats();
  x += y * x - 1;
  EXPECT_EQ(launches(), 1);
  EXPECT_EQ(stats().buffers_allocated, 0);
  EXPECT_MATCH(x, floats({3, 9}));
}

struct Image : Tensor {
  explicit Image(const Tensor& pixels) : Tensor(pixels) {}
  int64_t height() const { return size(0); }
};

SINTER_BACKEND_SUITE(Handles);

TEST_P(Handles, KeepAnyDTypeWhenCopied) {
  for (const DType dtype : kAll) {
    const Tensor x = empty({2}, dtype);
    EXPECT_EQ(Tensor(x).dtype(), dtype);
    EXPECT_EQ(Image(x).dtype(), dtype);
    EXPECT_TRUE(Image(x).is_alias_of(x));
  }
}

TEST_P(Handles, OfADerivedClassWorkInEveryKindOfOp) {
  Image image(tensor({{1, 2}, {3, 4}}, UInt8));
  EXPECT_EQ(image.height(), 2);
  EXPECT_MATCH(where(image > 2, image, 2 * image.t()), tensor({{2, 6}, {3, 4}}, UInt8));
  EXPECT_MATCH(clamp(Image(image), 2, image), image);
  EXPECT_MATCH(zeros_like(image), zeros({2, 2}, UInt8));
  image += image;
  EXPECT_EQ(sum(image).item<int>(), 20);
  EXPECT_MATCH(cat({image[0], image.square()[1]}), tensor({2, 4, 36, 64}, UInt8));
}

TEST(UndefinedTensors, AreRefusedByName) {
  const Tensor none;
  EXPECT_ERROR(none.view({1}), Error, "view");
  EXPECT_ERROR(none.slice(), Error, "slice");
  EXPECT_ERROR(none.clone(), Error, "clone");
  EXPECT_ERROR(none.to(Float32), Error, "to");
  EXPECT_ERROR(empty_like(none), Error, "empty_like");
  EXPECT_ERROR(none.fill_(1), Error, "fill_");
  EXPECT_ERROR(none.add_(1), Error, "add");
  EXPECT_ERROR(equal(none, none), Error, "equal");
}

}  // namespace
}  // namespace sinter::test
