// TensorArg and TensorOrScalar: a copy borrows, and only a move lets a temporary be taken over.
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "support/cost.hpp"

namespace sinter::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

Tensor one_two() { return tensor({1.0F, 2.0F}); }
std::vector<float> elements(const TensorLike& t) { return t.to_vector<float>(); }

Tensor centered(TensorArg x) { return x - mean(x); }
Tensor squared(TensorOrScalar x) { return x * x; }

void write_both(const Tensor& first, const Tensor& second, const TensorOrScalar& value) {
  first.copy_(value);
  second.copy_(value);
}

SINTER_BACKEND_SUITE(Arguments);

TEST_P(Arguments, CanBeUsedTwice) {
  EXPECT_THAT(elements(centered(one_two())), ElementsAre(-0.5, 0.5));
  EXPECT_THAT(elements(centered(one_two() * 4)), ElementsAre(-2, 2));
  EXPECT_THAT(elements(squared(one_two())), ElementsAre(1, 4));
  EXPECT_THAT(elements(squared(one_two() + 1)), ElementsAre(4, 9));
}

// The second round finds the first one's kernel, and writes without a graph.
TEST_P(Arguments, KeepTheirValuesWhenTheFirstUseWritesOverThem) {
  for (int round = 0; round < 2; ++round) {
    const Tensor x = one_two(), y = one_two();
    write_both(x, y, x * 3);
    EXPECT_THAT(elements(x), ElementsAre(3, 6));
    EXPECT_THAT(elements(y), ElementsAre(3, 6));
  }
}

TEST_P(Arguments, OnlyLendToTheirCopies) {
  const auto thrice = [](TensorOrScalar x) -> Tensor {
    TensorOrScalar constructed = x, assigned = 0;
    assigned = x;
    const Tensor a(std::move(constructed)), b(std::move(assigned));
    return a + b + std::move(x);
  };
  EXPECT_THAT(elements(thrice(one_two())), ElementsAre(3, 6));
}

TEST_P(Arguments, LoseTheirRightWhenAnotherIsAssigned) {
  Tensor first = one_two(), second = one_two();
  const TensorArg named = second;
  TensorArg x = std::move(first);
  x = named;
  EXPECT_TRUE(Tensor(std::move(x)).is_alias_of(second));
}

TEST_P(Arguments, CanBeUsedTwiceInListsAndAsBounds) {
  const auto joined = [](std::initializer_list<TensorArg> parts) -> Tensor {
    return cat(parts) + stack(parts).flatten();
  };
  EXPECT_THAT(elements(joined({one_two(), one_two() * 2})), ElementsAre(2, 4, 4, 8));
  const auto doubled = [](TensorArg x) { return cat({x, x}); };
  EXPECT_THAT(elements(doubled(one_two())), ElementsAre(1, 2, 1, 2));
  const auto pinned = [](const std::optional<TensorOrScalar>& bound) -> Tensor {
    return clamp(zeros({2}).clamp_(bound) + 5, {}, bound);
  };
  EXPECT_THAT(elements(pinned(one_two())), ElementsAre(1, 2));
}

TEST_P(Arguments, TakeNoNewMemoryWhenTheyAreMovedOn) {
  const auto halved = [](TensorArg x) { return Tensor(std::move(x) / 2).eval(); };
  Tensor x = ones({4096}).eval();
  EXPECT_EQ(cost_of([&] { x = halved(std::move(x)); }), (Cost{1, 0}));
  EXPECT_THAT(elements(x), Each(0.5));
}

// Each call is given `std::move(x)`, which is a Float32 vector of two elements.
#define CALL(...) {#__VA_ARGS__, [](TensorOrScalar x) { static_cast<void>(__VA_ARGS__); }}
#define MOVED std::move(x)
const std::map<std::string, std::function<void(TensorOrScalar)>> kCalls = {
    CALL(Tensor{MOVED}),
    CALL(MOVED + 1),
    CALL(MOVED < 1),
    CALL(MOVED < scalar_tensor(1, DType::Float64)),
    CALL(MOVED + zeros({3, 2})),
    CALL(clamp(one_two(), MOVED)),
    CALL(clamp(one_two(), {}, MOVED)),
    CALL(one_two().clamp({}, MOVED)),
    CALL(equal(MOVED, one_two())),
    CALL(make_view(MOVED)),
    CALL(sum(MOVED)),
    CALL(mean(MOVED)),
    CALL(prod(MOVED)),
    CALL(count_nonzero(MOVED)),
    CALL(any(MOVED)),
    CALL(amax(MOVED)),
    CALL(argmin(MOVED)),
    CALL(max(MOVED, 0)),
    CALL(var(MOVED)),
    CALL(stddev(MOVED)),
    CALL(norm(MOVED)),
    CALL(logsumexp(MOVED)),
    CALL(softmax(MOVED, 0)),
    CALL(cumsum(MOVED, 0)),
    CALL(dot(MOVED, one_two())),
    CALL(one_two().dot(MOVED)),
    CALL(outer(one_two(), MOVED)),
    CALL(matmul(MOVED, one_two())),
    CALL(one_two().matmul(MOVED)),
    CALL(cat({one_two(), MOVED})),
    CALL(stack({MOVED})),
    CALL(flip(MOVED, 0)),
    CALL(roll(MOVED, 1)),
    CALL(pad(MOVED, {1, 1})),
    CALL(repeat(MOVED, 2)),
    CALL(diff(MOVED)),
    CALL(index_select(MOVED, 0, tensor({0}))),
    CALL(gather(MOVED, 0, tensor({0}))),
    CALL(take(MOVED, zeros({1}, DType::Int64))),
    CALL(masked_select(MOVED, one_two() > 1)),
    CALL(nonzero(MOVED)),
    CALL(sort(MOVED)),
    CALL(topk(MOVED, 1)),
    CALL(searchsorted(one_two(), MOVED)),
    CALL(zeros({3, 2}).copy_(MOVED)),
    CALL(one_two().add_(MOVED, 2)),
    CALL(one_two() *= MOVED),
    CALL(one_two() %= MOVED),
    CALL(one_two().clamp_(MOVED)),
    CALL(one_two()[All] += MOVED),
    CALL(zeros({3, 2})[All] = MOVED),
    CALL(one_two()[tensor({1, 0})] = MOVED),
    CALL(one_two().index_add_(0, tensor({1, 0}), MOVED)),
};
#undef MOVED
#undef CALL

TEST(MovedArguments, AreTakenOverByTheLibrarysFunctions) {
  for (const auto& [text, call] : kCalls) {
    Tensor x = one_two();
    const TensorLike& watched = x;
    TensorOrScalar argument = std::move(x);
    call(argument);
    ASSERT_TRUE(watched.defined()) << text;
    call(std::move(argument));
    EXPECT_FALSE(watched.defined()) << text;
  }
}

}  // namespace
}  // namespace sinter::test
