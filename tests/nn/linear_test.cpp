#include <sinter/nn.hpp>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(Linear);

TEST_P(Linear, MultipliesByTheTransposedWeightAndAddsTheBias) {
  const Tensor x = arange(24).view({2, 3, 4}), weight = arange(20).view({5, 4}) - 7;
  EXPECT_MATCH(nn::linear(x, weight, arange(5)), sum(x.unsqueeze(2) * weight, -1) + arange(5));
  EXPECT_MATCH(nn::linear(x[0][1], weight), sum(x[0][1] * weight, -1));
  EXPECT_MATCH(nn::linear(x, weight[1]), sum(x * weight[1], -1));
}

TEST_P(Linear, RoundsAHalfTypeOnceAfterTheBias) {
  const auto halves = [](std::vector<float> values) { return tensor(values, DType::BFloat16); };
  // Neither 256 + 1 nor 1 + 256 can be held, so two roundings would give 256.
  EXPECT_MATCH(nn::linear(halves({256, 1}), halves({1, 1}).view({1, 2}), halves({1})),
               halves({258}));
}

TEST_P(Linear, WithNoInputsIsTheBias) {
  const Tensor bias = tensor({1.0f, 2.0f});
  EXPECT_MATCH(nn::linear(ones({3, 0}), ones({2, 0}), bias), bias.expand({3, 2}));
}

TEST(LinearErrors, NameTheSizesAndDtypes) {
  EXPECT_ERROR(nn::linear(ones({2, 3}), ones({3, 2})), ShapeError, "[2, 3] and the weight [3, 2]");
  EXPECT_ERROR(nn::linear(ones({2, 3}), ones({4, 3}), ones(3)), ShapeError, "linear: a bias");
  EXPECT_ERROR(nn::linear(ones(3), ones({4, 3}), arange(4)), TypeError, "the bias is Int64");
  EXPECT_ERROR(nn::linear(Tensor(), ones({4, 3})), ValueError, "linear: the tensor is undefined");
}

}  // namespace
}  // namespace sinter::test
