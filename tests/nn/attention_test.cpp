#include <sinter/nn.hpp>

#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using nn::scaled_dot_product_attention;

Tensor plainly(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& bias) {
  const Tensor scores = sum(q.unsqueeze(-2) * k.unsqueeze(-3), -1) / std::sqrt(q.size(-1)) + bias;
  return sum(softmax(scores, -1).unsqueeze(-1) * v.unsqueeze(-3), -2);
}

bool close(const Tensor& a, const Tensor& b) { return allclose(a, b, 1e-5, 1e-5); }

SINTER_BACKEND_SUITE(Attention);

TEST_P(Attention, WeighsTheValuesByASoftmaxOfTheScores) {
  const Tensor q = randn({2, 3, 19, 8}), k = randn({2, 3, 37, 8}), v = randn({1, 37, 5});
  const Tensor bias = randn({19, 37});
  EXPECT_TRUE(close(scaled_dot_product_attention(q, k, v), plainly(q, k, v, zeros(1))));
  EXPECT_TRUE(close(scaled_dot_product_attention(q, k, v, bias), plainly(q, k, v, bias)));
}

TEST_P(Attention, ACausalQuerySeesTheKeysUpToItsOwn) {
  const Tensor q = randn({5, 8}), k = randn({9, 8}), v = randn({9, 8});
  const Tensor seen = tril(ones({5, 9}, DType::Bool));
  const Tensor expected = plainly(q, k, v, where(seen, 0.0, -kInf));
  EXPECT_TRUE(close(scaled_dot_product_attention(q, k, v, {}, 0, true), expected));
  EXPECT_TRUE(close(scaled_dot_product_attention(q, k, v, seen), expected));
}

TEST_P(Attention, AQueryThatSeesNoKeyGivesZeros) {
  const Tensor x = ones({2, 4}), mask = tensor({{false, false}, {true, false}});
  const Tensor expected = tensor({0.0f, 1.0f}).unsqueeze(1).expand({2, 4});
  EXPECT_MATCH(scaled_dot_product_attention(x, x, x, mask), expected);
  EXPECT_MATCH(scaled_dot_product_attention(x, x, x, where(mask, 0.0, -kInf)), expected);
  EXPECT_MATCH(scaled_dot_product_attention(x, ones({0, 4}), ones({0, 4})), zeros({2, 4}));
}

TEST_P(Attention, ConsecutiveHeadsShareAKeyAndAValue) {
  const Tensor q = randn({2, 6, 7, 8}), k = randn({2, 2, 9, 8}), v = randn({2, 3, 9, 8});
  const Tensor bias = randn({6, 1, 9});
  const auto for_each_head = [](const Tensor& x) {
    return index_select(x, 1, floor_divide(arange(6), 6 / x.size(1)));
  };
  EXPECT_TRUE(close(scaled_dot_product_attention(q, k, v, bias, 0, false, {}, true),
                    plainly(q, for_each_head(k), for_each_head(v), bias)));
}

TEST(AttentionLayout, LetsHeadsThatWereSplitOffBeJoinedByAView) {
  const Tensor heads = randn({2, 7, 4, 8}).transpose(1, 2), shared = randn({2, 2, 9, 8});
  const Tensor y = scaled_dot_product_attention(heads, shared, shared, {}, 0, false, {}, true);
  EXPECT_TRUE(y.transpose(1, 2).is_contiguous());
}

TEST(AttentionDropout, KeepsTheMeanOfTheWeights) {
  const Tensor weights =
      scaled_dot_product_attention(zeros({500, 1}), zeros({8, 1}), eye(8), {}, 0.5);
  EXPECT_TRUE(all((weights == 0) | (weights == 0.25)).item<bool>());
  EXPECT_NEAR(mean(weights).item<double>(), 0.125, 0.01);
  EXPECT_MATCH(scaled_dot_product_attention(eye(2), eye(2), eye(2), {}, 1), zeros({2, 2}));
}

TEST(AttentionErrors, NameTheValues) {
  const Tensor x = ones({4, 5, 8}), three = ones({3, 5, 8});
  EXPECT_ERROR(scaled_dot_product_attention(x, ones({4, 5, 7}), x), ShapeError, "[4, 5, 7]");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, ones(8)), ShapeError, "[..., S, F]");
  EXPECT_ERROR(scaled_dot_product_attention(x, three, three), ShapeError, "attention");
  EXPECT_ERROR(scaled_dot_product_attention(x, three, three, {}, 0, false, {}, true), ShapeError,
               "a multiple of those in [3, 5, 8]");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, x.to(DType::Float16)), TypeError, "Float16");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, x, ones({5, 4})), ShapeError, "[4, 5, 5]");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, x, arange(5)), TypeError, "the mask is Int64");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, x, ones(5), 0, true), ValueError, "not both");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, x, {}, 1.5), ValueError, "dropout_p is 1.5");
  EXPECT_ERROR(scaled_dot_product_attention(x, x, Tensor()), ValueError, "undefined");
}

}  // namespace
}  // namespace sinter::test
