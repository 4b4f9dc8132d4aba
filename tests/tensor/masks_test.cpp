// Reading and writing under a mask.
#include <complex>

#include "support/cost.hpp"
#include "tensor/elements.hpp"

namespace sinter::test {
namespace {

using enum DType;
using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(Masks);

std::vector<int> values(const TensorLike& t) { return t.to_vector<int>(); }

// The same items, with a list of indices for each dimension of the mask.
std::vector<TensorIndex> as_indices(int64_t skipped, const Tensor& mask) {
  std::vector<TensorIndex> items(skipped, All);
  for (const Tensor& column : nonzero(mask).unbind(1)) items.emplace_back(column);
  return items;
}

void expect_as_through_indices(const Tensor& x, int64_t skipped, const Tensor& mask) {
  std::vector<TensorIndex> items(skipped, All);
  items.emplace_back(mask);
  const std::vector<TensorIndex> indices = as_indices(skipped, mask);
  const Tensor picked = x.index(items), expected = x.index(indices).eval();
  EXPECT_TRUE(equal(picked, expected));
  EXPECT_EQ(picked.strides(), expected.strides());

  const Tensor doubled = index_put(x, indices, picked + picked).eval();
  x.index(items) += picked;
  EXPECT_TRUE(equal(x, doubled));
  const Tensor filled = index_put(x, indices, 3).eval();
  x.index(items) = 3;
  EXPECT_TRUE(equal(x, filled));
}

TEST(MaskedElements, AreThoseThatTheirIndicesName) {
  set_backend(Backend::Interpreter);
  for (const DType dtype : {UInt8, Float16, Float32, Float64, Complex128})
    for (const double share : {0.0, 0.02, 0.5, 0.98, 1.0})
      for (const auto& [skipped, rank] :
           {std::pair{0, 3}, {0, 2}, {0, 1}, {1, 1}, {1, 2}, {2, 1}}) {
        const Tensor whole = randint(100, {3, 5, 150}).to(dtype);
        for (const Tensor& x :
             {whole, Tensor(whole.slice(2, 3, 140)), Tensor(whole.permute({2, 0, 1})),
              Tensor(whole.slice(2, 0, 150, 2).transpose(0, 1))}) {
          SCOPED_TRACE(::testing::Message()
                       << dtype << x.strides() << share << ' ' << skipped << ' ' << rank);
          const std::vector<int64_t> sizes(x.sizes().begin() + skipped,
                                           x.sizes().begin() + skipped + rank);
          expect_as_through_indices(x, skipped, (rand(sizes) < share).eval());
        }
      }
  set_backend(Backend::Auto);
}

TEST_P(Masks, FindEachTrueElement) {
  const Tensor mask = rand({7, 45}) < 0.7;
  std::vector<int> expected;
  const std::vector<bool> flags = mask.to_vector<bool>();
  for (int place = 0; place < std::ssize(flags); ++place)
    if (flags[place]) expected.push_back(place);
  EXPECT_EQ(values(masked_select(arange(7 * 45).view({7, 45}), mask)), expected);
  EXPECT_EQ(values(nonzero(mask.flatten())), expected);
}

TEST_P(Masks, MoveElementsWithNoKernelAndNoList) {
  const Tensor x = rand({100, 100}).eval().t(), mask = (rand({100, 100}) < 0.5).eval();
  for (const Tensor& flags : {mask, mask[0].clone().eval()}) {
    const Tensor picked = x[flags];
    EXPECT_EQ(cost_of([&] { x.index_put_({flags}, picked); }), (Cost{0, 0}));
    EXPECT_EQ(cost_of([&] { x[flags] += picked; }), (Cost{1, 1}));
  }
}

TEST_P(Masks, LookLongRowsUpLazily) {
  const Tensor x = rand({400, 400}).eval(), rows = arange(400) % 3 == 0;
  EXPECT_FALSE(x[rows].is_evaluated());
  expect_as_through_indices(x, 0, rows);
}

TEST_P(Masks, ReadTheMaskAndTheValuesAsBeforeTheWrite) {
  const Tensor x = tensor({1, 2, 3, 4}), earlier = x * 10;
  x[x > 1] = x.slice(0, 0, 3);
  EXPECT_THAT(values(x), ElementsAre(1, 1, 2, 3));
  EXPECT_THAT(values(earlier), ElementsAre(10, 20, 30, 40));
  const Tensor flags = tensor({true, true, true, false});
  flags.slice(0, 1)[flags.slice(0, 0, 3)] = tensor({false, false, true});
  EXPECT_THAT(values(flags), ElementsAre(1, 0, 0, 1));
}

TEST_P(Masks, FillAndScatterIntoANewTensorOrInPlace) {
  const Tensor x = tensor({1, 2, 3}), mask = tensor({{true, false, true}, {false, true, false}});
  const Tensor source = tensor({{10, 30}, {20, 40}}).t();
  EXPECT_MATCH(masked_fill(x, mask, 7.9), tensor({{7, 2, 7}, {1, 7, 3}}));
  EXPECT_MATCH(x.masked_scatter(mask, source), tensor({{10, 2, 20}, {1, 30, 3}}));
  EXPECT_THAT(masked_fill(mask.t(), mask.t(), false).strides(), ElementsAre(2, 1));
  EXPECT_THAT(values(x), ElementsAre(1, 2, 3));
  EXPECT_THAT(values(x.masked_scatter_(mask[0], source)), ElementsAre(10, 2, 20));
  EXPECT_THAT(values(x.masked_scatter_(tensor({true}), flip(x, 0) + 1)), ElementsAre(21, 3, 11));
  EXPECT_EQ(
      scalar_tensor(1).masked_scatter(scalar_tensor(true, Bool), scalar_tensor(2)).item<int>(), 2);
  EXPECT_EQ(cost_of([&] { sum(masked_fill(x, x > 5, 0)).eval(); }).kernels, 1);
}

TEST_P(Masks, RefuseBadArgumentsAndWriteNothing) {
  const Tensor x = tensor({1, 2, 3}), mask = x > 1;
  EXPECT_ERROR(masked_fill(x, x, 0), TypeError, "masked_fill: the mask must be Bool");
  EXPECT_ERROR(masked_fill(x, mask, x), ShapeError, "must have no dimensions");
  EXPECT_ERROR(masked_fill(x, mask.slice(0, 1), 0), ShapeError, "masked_fill: ");
  EXPECT_ERROR(x.masked_scatter_(mask, tensor({1})), ShapeError, "selects 2 elements");
  EXPECT_ERROR(x.masked_scatter_(mask, ones({3})), TypeError, "the values are Float32");
  EXPECT_ERROR(x.masked_scatter_(mask.unsqueeze(0), x), ShapeError, "does not broadcast");
  EXPECT_ERROR(x.masked_scatter_(mask, x % (x - 1)), ValueError, "division by zero");
  EXPECT_ERROR(x.expand({2, 3}).masked_scatter_(mask, x.repeat(2)), ValueError, "share memory");
  EXPECT_THAT(values(x), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace sinter::test
