// Calls whose spelling matters, and functions that no recorded case can hold.
#include <cfloat>
#include <sinter/nn.hpp>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using ::testing::ElementsAre;

TEST(Eval, ReturnsExpressionsAsTensorsFromOneKernel) {
  const Tensor x = tensor({1.0f, 2.0f});
  reset_stats();
  const auto [twice, next, same] = eval(x * 2, x + 1, x);
  EXPECT_EQ(launches(), 1);
  EXPECT_TRUE(twice.is_evaluated() && next.is_evaluated() && same.is_alias_of(x));
  EXPECT_THAT(twice.to_vector<float>(), ElementsAre(2, 4));
  EXPECT_THAT(next.to_vector<float>(), ElementsAre(2, 3));
  static_assert(std::is_void_v<decltype(eval(x, x))>);
}

TEST(EmptyBraces, AreNoDType) {
  const Tensor x = ones({1, 1}, DType::Float64);
  EXPECT_EQ(sum(x, {}).dtype(), DType::Float64);
  EXPECT_EQ(x.mean({}, {}).dtype(), DType::Float64);
  EXPECT_EQ(prod(x, {}).dtype(), DType::Float64);
  EXPECT_EQ(x.view({}).dim(), 0);
  EXPECT_EQ(x.squeeze({0, 1}).dim(), 0);
}

TEST(Correction, IsStillABoolWhereOneIsGiven) {
  const Tensor x = tensor({{1.0, 2.0}, {3.0, 6.0}});
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  EXPECT_MATCH(stddev(x, 0, true), stddev(x, 0, 1));
  EXPECT_MATCH(x.var(0, false), var(x, 0, 0));
#pragma GCC diagnostic pop
}

TEST(Take, AcceptsInt32) {
  EXPECT_THAT(take(arange(5) * 2, tensor({4, -2})).to_vector<int>(), ElementsAre(8, 6));
}

TEST(MemoryFormats, CanBeAskedOfAnExpression) {
  const Tensor x = rand({2, 3, 4, 5});
  EXPECT_TRUE((x * 2).to(MemoryFormat::ChannelsLast).is_contiguous(MemoryFormat::ChannelsLast));
  EXPECT_EQ((x * 2).to(DType::Float64, MemoryFormat::Contiguous).dtype(), DType::Float64);
}

TEST(Limits, AreThoseOfEachDType) {
  EXPECT_EQ(finfo().eps, FLT_EPSILON);
  EXPECT_EQ(finfo(DType::Complex128).max, DBL_MAX);
  EXPECT_EQ(finfo(DType::Float16).min, -65504);
  EXPECT_EQ(finfo(DType::BFloat16).bits, 16);
  EXPECT_EQ(iinfo(DType::Int8).min, -128);
  EXPECT_EQ(iinfo(DType::UInt16).max, 65535);
  EXPECT_EQ(iinfo(DType::UInt64).unsigned_max, UINT64_MAX);
  EXPECT_TRUE(isdtype(DType::UInt32, DTypeKind::Integral));
  EXPECT_FALSE(isdtype(DType::UInt32, DTypeKind::SignedInteger) ||
               isdtype(DType::Bool, DTypeKind::Numeric));
  EXPECT_ERROR(finfo(DType::Int32), TypeError, "use iinfo()");
  EXPECT_ERROR(iinfo(DType::Bool), TypeError, "not an integer dtype");
}

SINTER_BACKEND_SUITE(Bytes);

TEST_P(Bytes, WrittenAsOneDTypeLeaveEarlierResultsOfAnotherAlone) {
  const Tensor x = full({100}, 1.5) * 2, bits = x.view(DType::Int32), bytes = x.view(DType::UInt8);
  const Tensor before = x + 1, signs = bytes(Slice(3, 400, 4)) >> 7, copy = x.clone();
  bits |= INT32_MIN;
  EXPECT_MATCH(x, full({100}, -3));
  EXPECT_MATCH(before, full({100}, 4));
  EXPECT_MATCH(copy, full({100}, 3));
  EXPECT_FALSE(any(signs).item<bool>());
  x.copy_(bits.to(DType::Float32) * 0 + bytes(Slice(3, 400, 4)));
  EXPECT_MATCH(x, full({100}, 0xc0));
}

TEST_P(Bytes, OfPairsAreComplexNumbers) {
  const Tensor pairs = arange(6, DType::Float32).view({3, 2}), z = view_as_complex(pairs);
  z *= std::complex(0.0f, 1.0f);
  EXPECT_THAT(pairs.to_vector<float>(), ElementsAre(-1, 0, -3, 2, -5, 4));
  const Tensor parts = view_as_real(z * 2);
  EXPECT_FALSE(parts.is_evaluated());
  EXPECT_THAT(sum(parts, -1).to_vector<float>(), ElementsAre(-2, -2, -2));
  EXPECT_ERROR(view_as_complex(pairs.flatten()(Slice(1, 3))), ShapeError, "must be multiples");
}

TEST(Bernoulli, DrawsEachElementWithItsProbability) {
  manual_seed(3);
  const Tensor p = tensor({0.0f, 0.25f, 1.0f}), shares = mean(bernoulli(p.expand({20'000, 3})), 0);
  EXPECT_TRUE(allclose(shares, p, 0.05, 0));
  EXPECT_NEAR(mean(empty({20'000}, DType::UInt8).bernoulli(0.7), DType::Float32).item<double>(),
              0.7, 0.02);
  Generator a(5), b(5);
  EXPECT_TRUE(equal(bernoulli(full({99}, 0.5), a), bernoulli(full({99}, 0.5), b)));
  EXPECT_ERROR(bernoulli(p, 1.5), ValueError, "bernoulli: p is 1.5");
}

TEST(Dropout, ZeroesAShareAndScalesTheRest) {
  manual_seed(4);
  const Tensor x = ones({20'000}), y = nn::dropout(x, 0.75);
  EXPECT_THAT(unique(y).to_vector<float>(), ElementsAre(0, 4));
  EXPECT_NEAR(mean(y).item<double>(), 1, 0.05);
  EXPECT_TRUE(nn::dropout(x, 0.75, false).is_alias_of(x));
  EXPECT_FALSE(any(nn::dropout(x, 1)).item<bool>());
}

TEST(Classes, OutOfRangeAreNamed) {
  EXPECT_ERROR(nn::one_hot(tensor({1, 7}), 3).eval(), IndexError,
               "one_hot: index 7 is out of range");
  EXPECT_ERROR(nn::cross_entropy(zeros({2, 3}), tensor({0, 3})).eval(), IndexError,
               "cross_entropy: index 3");
}

}  // namespace
}  // namespace sinter::test
