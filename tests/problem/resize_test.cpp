#include "problem/resize.hpp"

#include "problem/posed.hpp"
#include "problem/text.hpp"
#include "support/format.hpp"

namespace sinter::test {
namespace {

using namespace problem;
using Formula = Tensor (*)(int64_t, int64_t);
using Sizes = std::pair<int64_t, int64_t>;

// Changes the first symbols that have the old sizes.
std::optional<Owned> resized(const Resizer& resizer, Sizes from, Sizes to) {
  std::vector<problem::Assignment> changes;
  for (const auto& [before, after] : {Sizes(from.first, to.first), Sizes(from.second, to.second)})
    for (const Symbol& symbol : resizer.symbols())
      if (symbol.size == before) changes.push_back({symbol.variable, after});
  return resizer.resized(changes);
}

// The stride of a size of 1 means nothing.
std::string measures_of(const Problem& problem) {
  std::string text;
  for (const Layout* layout : layouts_of(problem)) {
    IntList strides = layout->strides;
    for (size_t dim = 0; dim < strides.size(); ++dim) strides[dim] *= layout->sizes[dim] > 1;
    text += format("{} {}\n", layout->sizes, strides);
  }
  for (const Read& read : problem.reads) text += format("{} ", read.offset);
  return text;
}

void expect_as_posed(Formula formula, Sizes from, Sizes to) {
  const Owned original = posed(formula(from.first, from.second));
  const Owned wanted = posed(formula(to.first, to.second));
  const std::optional<Owned> got = resized(Resizer(original.problem), from, to);
  ASSERT_TRUE(got) << to_text(original.problem);
  EXPECT_EQ(measures_of(got->problem), measures_of(wanted.problem)) << to_text(wanted.problem);
}

TEST(Resizing, GivesWhatTheProgramPosesAtThoseSizes) {
  const Formula formulas[] = {
      [](int64_t m, int64_t n) { return Tensor(empty({m, n}) * empty({n}) + empty({m, 1})); },
      [](int64_t m, int64_t n) { return softmax(empty({m, n}), 1); },
      [](int64_t m, int64_t n) { return argmax(empty({m, n}), 1); },
      [](int64_t m, int64_t n) { return cumsum(empty({n, m}).t() * 2, 0); },
      [](int64_t m, int64_t n) { return cummax(empty({m, n}), 1).indices; },
      [](int64_t m, int64_t n) {
        return index_add(empty({5, n}), 0, empty({m}, DType::Int64), exp(empty({m, n})));
      },
      [](int64_t m, int64_t n) { return (empty({m, n, 3}) / 255).permute({2, 0, 1}).contiguous(); },
      [](int64_t m, int64_t n) { return sum(exp(empty({m, n})).flatten()); },
      [](int64_t m, int64_t n) { return diff(exp(empty({m, n}))); },
      [](int64_t m, int64_t n) { return flip(exp(empty({m, n})), {1}); },
      [](int64_t m, int64_t n) { return cat({empty({m, n}), empty({m, 3})}, 1); },
      [](int64_t m, int64_t n) { return Tensor(empty({m, 2 * n}).slice(1, 0, {}, 2) + 1); },
      [](int64_t m, int64_t n) { return gather(empty({m, n}), 1, empty({m, 2}, DType::Int64)); }};
  for (const Formula formula : formulas) expect_as_posed(formula, {10, 24}, {7, 33});
}

TEST(Resizing, GrowsABatchOfOne) {
  const Formula formulas[] = {[](int64_t m, int64_t n) { return softmax(empty({m, n}), 1); },
                              [](int64_t m, int64_t n) { return argmax(empty({m, n}), 1); }};
  for (const Formula formula : formulas) expect_as_posed(formula, {1, 24}, {5, 33});
}

TEST(Resizing, LeavesABiasOfOneRowAloneIfTold) {
  const auto formula = [](int64_t rows) { return posed(empty({rows, 24}) + empty({1, 24})); };
  const Owned original = formula(1);
  const int bias[] = {1};
  const std::optional<Owned> got = resized(Resizer(original.problem, bias), {1, 24}, {5, 24});
  ASSERT_TRUE(got);
  EXPECT_EQ(to_text(got->problem), to_text(formula(5).problem));
}

TEST(Resizing, CountsTheWindowsThatFitInAnOddRow) {
  const Formula pool = [](int64_t m, int64_t n) {
    return sum(exp(empty({m, n})).unfold(1, 2, 2), 2);
  };
  expect_as_posed(pool, {10, 24}, {7, 33});
}

TEST(Resizing, GivesNothingForSizesThatCannotBe) {
  const Owned original = posed(diff(exp(empty({10, 24}))));
  const Resizer resizer(original.problem);
  EXPECT_FALSE(resized(resizer, {10, 24}, {10, 1}));
  EXPECT_FALSE(resized(resizer, {10, 24}, {int64_t{1} << 40, int64_t{1} << 40}));
}

}  // namespace
}  // namespace sinter::test
