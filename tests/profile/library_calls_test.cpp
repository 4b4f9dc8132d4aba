#include "profile/rows.hpp"
#include "support/backends.hpp"

namespace sinter::test {
namespace {

template <class Work>
void expect_one_call(const std::string& what, Work work) {
  SCOPED_TRACE(what);
  reset_stats();
  work();
  EXPECT_EQ(stats().library_calls, 1);
  const Profile profile;
  work();
  std::vector<Row> rows = rows_of(profile);
  std::erase_if(rows, [](const Row& row) { return row.kind != "library"; });
  EXPECT_THAT(rows, ::testing::ElementsAre(Ran(1, what)));
}

TEST(LibraryCalls, AProductIsOneWhateverItsBatchesAndThreads) {
  if (!blas_available()) GTEST_SKIP() << "needs OpenBLAS";
  const Tensor a = rand({2, 1024, 512}).eval(), b = rand({2, 512, 1024}).eval();
  EXPECT_THAT(explain(matmul(a, b)), ::testing::HasSubstr("BLAS    2 matrices of 1024 rows"));
  expect_one_call("product on Float32 [2, 1024, 1, 512]", [&] { matmul(a, b).eval(); });
}

TEST(LibraryCalls, EachPlainLoopIsOne) {
  const Tensor x = rand({4, 6}), row = arange(6.0), index = tensor({1, 3}), two = rand({2, 6});
  const Tensor z = x.to(DType::Complex64), even = arange(4) % 2 == 0;
  expect_one_call("sort on Float32 [4, 6]", [&] { sort(x); });
  expect_one_call("argsort on Float32 [4, 6]", [&] { argsort(x); });
  expect_one_call("topk on Float32 [4, 6]", [&] { topk(x, 2); });
  expect_one_call("searchsorted on Float32 [6] and [4, 6]", [&] { searchsorted(row, x); });
  expect_one_call("nonzero on Bool [4, 6]", [&] { nonzero(x > 0.5); });
  expect_one_call("masked_select on Float32 [4, 6] and [4, 6]", [&] { masked_select(x, x > 0.5); });
  expect_one_call("index on Float32 [4, 6] and [4]", [&] { x[even]; });
  expect_one_call("index_put_ on Float32 [4, 6] and [4] and [2, 6]",
                  [&] { x.index_put_({even}, two); });
  expect_one_call("masked_scatter on Float32 [4, 6] and [4, 6] and [4, 6]",
                  [&] { masked_scatter(x, x > 0.5, x); });
  expect_one_call("bincount on Int32 [2] and []", [&] { bincount(index); });
  expect_one_call("histc on Float32 [4, 6]", [&] { histc(x); });
  expect_one_call("prod on Complex64", [&] { prod(z, 1); });
  expect_one_call("cumprod on Complex64 [4, 6]", [&] { cumprod(z, 1); });
}

TEST(LibraryCalls, KernelsAndNewTensorsAreNone) {
  reset_stats();
  const Tensor x = tensor({{1, 2}, {3, 4}});
  matmul(x, x).eval();
  cumprod(x, 0).eval();
  x.index_put_({x > 2}, 0);
  x.index_add_(0, tensor({1, 1}), x);
  histc(x * 0.5, 4, 0, 2).eval();
  EXPECT_EQ(stats().library_calls, 0);
}

}  // namespace
}  // namespace sinter::test
