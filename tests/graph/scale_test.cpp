// Graphs, memory and indices stay within their bounds however large the program.
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>

#include "graph/helpers.hpp"

namespace sinter::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

SINTER_BACKEND_SUITE(Scale);

// Runs `work` on a stack that any recursion by the length of a chain would overflow.
template <class Work>
void on_small_stack(Work work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  pthread_t thread;
  const auto call = [](void* context) -> void* {
    return (*static_cast<Work*>(context))(), nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, call, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_P(Scale, ALongChainRunsOnAHandfulOfKernels) {
  on_small_stack([] {
    Tensor x = zeros({3}), unread = zeros({3});
    for (int i = 0; i < 200'000; ++i) x = x + 1;
    for (int i = 0; i < 1000; ++i) unread = unread + 1;
    EXPECT_THAT(floats(x), Each(200'000));
  });
  EXPECT_LE(stats().kernels_compiled, 4);
  EXPECT_LE(launches(), 200'000 / 50);
}

TEST_P(Scale, HeavilySharedNodesAreComputedOnce) {
  Tensor x = ones({5}).eval();
  for (int i = 0; i < 2000; ++i) {
    const Tensor a = x * 0.25, b = x * 0.75;
    x = a + b;
  }
  EXPECT_THAT(floats(x), Each(1));
  // The interpreter runs the first of the 6,000 nodes one by one, until planning pays.
  EXPECT_LE(launches(), GetParam() == Backend::Jit ? 100 : 2000);
  EXPECT_LE(stats().kernels_compiled, 4);
}

TEST_P(Scale, ARowByRowRecurrenceCopiesNothing) {
  const Tensor rows = zeros({5000, 20}).eval();
  const Cost cost = cost_of([&] {
    for (int i = 1; i < 5000; ++i) rows[i] = rows[i - 1] + 1;
  });
  EXPECT_EQ(cost, (Cost{4999, 0}));
  EXPECT_THAT(floats(rows[-1]), Each(4999));
}

TEST_P(Scale, ManyPendingReadersShareOneSnapshot) {
  const Tensor x = ones({1000}).eval();
  std::vector<Tensor> readers;
  readers.reserve(100'000);
  for (int i = 0; i < 100'000; ++i) readers.emplace_back(x + i);
  EXPECT_EQ(cost_of([&] { x.zero_(); }), (Cost{1, 1}));
  EXPECT_THAT(floats(readers[99'999]), Each(100'000));
}

TEST_P(Scale, ReadersOfEveryRowSurviveWritesToEveryRow) {
  const Tensor x = ones({20'000, 4}).eval();
  std::vector<Tensor> readers;
  readers.reserve(20'000);
  for (int i = 0; i < 20'000; ++i) readers.emplace_back(x[i] + i);
  for (int i = 0; i < 20'000; ++i) x[i] = 0;
  EXPECT_THAT(floats(readers[12'345]), Each(12'346));
}

TEST_P(Scale, ARunningTotalLetsGoOfItsInputs) {
  Tensor total = scalar_tensor(0);
  for (int i = 0; i < 24; ++i) total = total + amax(full({4 << 20}, 1).eval());
  // Of the 16 MiB inputs, the graph may keep four alive, and the one that passes the limit.
  EXPECT_THAT(explain(total), Not(HasSubstr("t11 ")));
  EXPECT_EQ(total.item<int>(), 24);
}

TEST_P(Scale, UnreadSummariesLetGoOfTheirInputs) {
  std::vector<Tensor> largest;
  largest.reserve(40);
  for (int i = 0; i < 40; ++i) largest.push_back(amax(full({4 << 20}, i).eval()));
  EXPECT_LE(std::ranges::count(largest, false, &Tensor::is_evaluated), 17);
  EXPECT_EQ(largest[7].item<int>(), 7);
}

TEST_P(Scale, ThousandsOfTensorsConcatenate) {
  const Tensor one = ones({2}).eval();
  std::vector<Tensor> parts;
  parts.reserve(10'000);
  for (int i = 0; i < 10'000; ++i) parts.emplace_back(one * i);
  EXPECT_TRUE(equal(cat(parts), floor_divide(arange(20'000), 2).to(DType::Float32)));
  EXPECT_LE(stats().kernels_compiled, 6);
}

TEST_P(Scale, StridesPassTwoToTheThirtyOne) {
  constexpr int64_t kStride = (int64_t{1} << 31) + 5, kBytes = 40 * kStride;
  void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "the system does not overcommit";
  const Tensor far =
      from_blob(memory, {40}, {kStride}, DType::UInt8, [](void* p) { munmap(p, kBytes); });
  far.copy_(arange(40));
  EXPECT_EQ(static_cast<uint8_t*>(memory)[39 * kStride], 39);
  EXPECT_EQ(sum(far * 2).item<int>(), 1560);
  EXPECT_EQ(index_select(far, 0, tensor({38})).item<int>(), 38);
}

TEST_P(Scale, CountsPassTwoToTheThirtyTwo) {
  constexpr int64_t kCount = (int64_t{1} << 32) + 5;
  EXPECT_EQ(tensor({int64_t{1}}).expand({kCount}).sum().item<int64_t>(), kCount);
  EXPECT_EQ(amax(arange(kCount).slice(0, -100)).item<int64_t>(), kCount - 1);
}

TEST_P(Scale, SixtyFourDimensionsWork) {
  IntList sizes = IntList::filled(64, 1), order;
  for (int d = 64; d-- > 0;) order.push_back(d);
  for (int d = 0; d < 64; d += 6) sizes[d] = 2;
  const Tensor x = sample(sizes);
  EXPECT_EQ(sum(x.permute(order).contiguous() + 1).item<int>(), sum(x).item<int>() + 2048);
}

TEST(Pool, IsBoundedAndCanBeEmptied) {
  set_pool_limit(8 << 20);
  for (int megabytes = 1; megabytes < 12; ++megabytes) empty({megabytes << 20}, DType::UInt8);
  EXPECT_GT(pooled_bytes(), 0);
  EXPECT_LE(pooled_bytes(), 12 << 20);
  empty_pool();
  EXPECT_EQ(pooled_bytes(), 0);
  set_pool_limit(512 << 20);
}

TEST(Pool, HandsAFreedBufferOutAgain) {
  for (const int64_t size : {100, 3'000'000}) {
    const void* first = empty({size}).data<void>();
    EXPECT_EQ(empty({size}).data<void>(), first);
  }
}

}  // namespace
}  // namespace sinter::test
