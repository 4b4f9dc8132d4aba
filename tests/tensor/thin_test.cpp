// Many short rows, which the interpreter folds into long ones and the runtime takes in strips, and
// long rows with a short border. Each is compared with plain loops.
#include <limits>

#include "support/backends.hpp"
#include "tensor/pattern.hpp"

namespace sinter::test {
namespace {

SINTER_BACKEND_SUITE(Thin);

using Values = std::vector<double>;

Values values(const TensorLike& x) { return x.to_vector<double>(); }

// The last has a gap after each row.
std::vector<Tensor> thin_matrices() {
  return {pattern({1501, 3}), pattern({700, 7}, DType::Int64), pattern({300, 33}, DType::Float64),
          pattern({1100, 12}).slice(1, 1, 11)};
}

TEST_P(Thin, MatricesAreReducedAndScannedBothWays) {
  for (const Tensor& x : thin_matrices()) {
    const int64_t rows = x.size(0), columns = x.size(1);
    const Values all = values(x);
    Values of_rows(rows), of_columns(columns), largest(rows, -9), along, down;
    for (int64_t i = 0; i < x.numel(); ++i) {
      along.push_back(of_rows[i / columns] += all[i]);
      down.push_back(of_columns[i % columns] += all[i]);
      largest[i / columns] = std::max(largest[i / columns], all[i]);
    }
    SCOPED_TRACE(::testing::Message() << x.sizes());
    EXPECT_EQ(values(sum(x, 0)), of_columns);
    EXPECT_EQ(values(sum(x, 1)), of_rows);
    EXPECT_EQ(values(amax(x, 1)), largest);
    EXPECT_EQ(values(cumsum(x, 0)), down);
    EXPECT_EQ(values(cumsum(x, 1)), along);
  }
}

TEST_P(Thin, RowsAreLookedUp) {
  for (const Tensor& x : thin_matrices()) {
    const int64_t rows = x.size(0), columns = x.size(1);
    const Tensor places = (arange(2000) * 37 % rows).eval();
    const Values all = values(x);
    Values wanted;
    for (int64_t i = 0; i < 2000 * columns; ++i)
      wanted.push_back(all[i / columns * 37 % rows * columns + i % columns]);
    EXPECT_EQ(values(index_select(x, 0, places)), wanted);
    places[1234].fill_(rows);
    EXPECT_THROW(index_select(x, 0, places).eval(), IndexError);
  }
}

TEST_P(Thin, MiddleDimensionsWithGapsAreSummed) {
  const Tensor x = pattern({4, 768, 30, 3}).slice(2, 0, 28);
  const Values all = values(x);
  Values wanted(12);
  for (int64_t i = 0; i < x.numel(); ++i) wanted[i / x[0].numel() * 3 + i % 3] += all[i];
  EXPECT_EQ(values(sum(x, {1, 2})), wanted);
}

TEST_P(Thin, SmallBlocksWithGapsOnEverySideAreMapped) {
  const Tensor whole = pattern({500, 4, 3, 5}), x = whole.slice(1, 0, 3).slice(2, 0, 2).slice(3, 1);
  const Values all = values(whole);
  Values wanted;
  for (int64_t i = 0; i < whole.numel(); ++i)
    if (i / 15 % 4 < 3 && i / 5 % 3 < 2 && i % 5 > 0) wanted.push_back(2 * all[i] + 1);
  EXPECT_EQ(values(x * 2 + 1), wanted);
}

TEST_P(Thin, BordersGoAroundLongAndTransposedRows) {
  for (const Tensor& x : {pattern({200, 1100}), Tensor(pattern({500, 460}).t())}) {
    const int64_t rows = x.size(0), columns = x.size(1);
    const Values all = values(x);
    Values wanted;
    for (int64_t i = -1; i < rows + 2; ++i)
      for (int64_t j = -3; j < columns + 1; ++j)
        wanted.push_back(i >= 0 && i < rows && j >= 0 && j < columns ? all[i * columns + j] : 0);
    EXPECT_EQ(values(pad(x, {3, 1, 1, 2})), wanted);
  }
}

TEST_P(Thin, OneNanInAnyPlaceIsTheExtreme) {
  const Tensor x = pattern({300, 300});
  x.diagonal().fill_(std::numeric_limits<float>::quiet_NaN());
  for (const int64_t dim : {0, 1}) {
    EXPECT_TRUE(all(isnan(amin(x, dim)) & isnan(amax(x, dim))).item<bool>());
    EXPECT_EQ(sum(isnan(amax(x.narrow(dim, 0, 299), dim))).item<int64_t>(), 299);
  }
}

}  // namespace
}  // namespace sinter::test
