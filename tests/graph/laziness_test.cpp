// A program gets the answers that it would get if every op ran at once.
#include <type_traits>

#include "graph/helpers.hpp"

namespace sinter::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

SINTER_BACKEND_SUITE(Laziness);
SINTER_BACKEND_SUITE(Writes);
SINTER_BACKEND_SUITE(ExposedMemory);

auto squared_from_locals() {
  const Tensor x = tensor({1.0F, 2.0F, 4.0F});
  const double k = 2.5;
  const auto t = x * k + 1;
  return t * t;
}

TEST_P(Laziness, AnExpressionOwnsItsOperands) {
  EXPECT_THAT(floats(squared_from_locals()), ElementsAre(12.25, 36, 121));
}

TEST_P(Laziness, MetadataIsKnownWithoutComputing) {
  const Tensor x = sample({4, 3}, DType::UInt8), mean = sample({3});
  reset_stats();
  const auto e = x.t() / 255 - mean.unsqueeze(1);
  const Tensor y = e;
  EXPECT_EQ(e.dtype(), DType::Float32);
  EXPECT_THAT(y.sizes(), ElementsAre(3, 4));
  EXPECT_THAT(e.strides(), ElementsAre(1, 3));
  EXPECT_FALSE(y.is_evaluated());
  EXPECT_EQ(launches(), 0);
}

TEST_P(Laziness, SizesOutliveTheirExpression) {
  const auto sizes = (ones({2, 1}) + ones({3})).sizes();
  for (int i = 0; i < 5000; ++i) ones({i + 1});
  EXPECT_THAT(sizes, ElementsAre(2, 3));
}

TEST_P(Laziness, EachConversionGivesASeparateTensor) {
  const auto e = tensor({1.0F, 2.0F}) + 1;
  const Tensor a = e, b = e;
  a.add_(10);
  EXPECT_THAT(floats(b), ElementsAre(2, 3));
  EXPECT_EQ(e.data<float>()[1], 3);
}

TEST_P(Laziness, AnOpThatChangesNothingStillGivesNewStorage) {
  const Tensor x = tensor({3.0F, 4.0F}), y = x * 1;
  y.add_(1);
  EXPECT_THAT(floats(x), ElementsAre(3, 4));
  EXPECT_THAT(floats(y), ElementsAre(4, 5));
}

TEST_P(Laziness, ARandomTensorIsDrawnOnce) {
  const Tensor r = rand({67});
  EXPECT_THAT(floats(r - r), Each(0));
  const std::vector<float> first = floats(r + 0);
  EXPECT_EQ(floats(r), first);
}

TEST_P(Laziness, ReusedExpressionsDoNotBlowUp) {
  const auto a = tensor({1.0F}) + 0;
  const auto b = a + a + a + a;
  const auto c = b + b + b + b;
  const auto d = c + c + c + c;
  const auto e = d + d + d + d;
  static_assert(std::is_same_v<decltype(d), decltype(e)>);
  EXPECT_EQ(e.item<int>(), 256);
}

TEST_P(Laziness, SameOpsWiredDifferentlyAreDifferentKernels) {
  const Tensor a = tensor({4.0F}), b = tensor({3.0F}), out = empty({1});
  const Tensor u = (a + b).eval(), v = (a - b).eval();
  EXPECT_EQ(out.copy_(u * v - u).item<int>(), 0);
  EXPECT_EQ(out.copy_(u * v - v).item<int>(), 6);
  EXPECT_EQ((u * v - u).item<int>(), 0);
  EXPECT_EQ((u * v - v).item<int>(), 6);
}

TEST_P(Laziness, AnUndefinedTensorIsRefused) {
  const Tensor none;
  EXPECT_ERROR(Tensor(none + 1), ValueError, "add: the tensor is undefined");
  EXPECT_ERROR(none.sizes(), ValueError, "sizes: the tensor is undefined");
  EXPECT_ERROR(ones({2}).copy_(none), ValueError, "copy_: the tensor is undefined");
}

TEST_P(Writes, ReachNeitherAPendingTensorNorALiveExpression) {
  const Tensor a = tensor({1.0F, 2.0F, 3.0F}), pending = a * 10;
  const auto live = a * 100;
  a.slice(0, 1).add_(5);
  const auto later = a * 1000;
  a.zero_();
  EXPECT_THAT(floats(pending), ElementsAre(10, 20, 30));
  EXPECT_THAT(floats(live), ElementsAre(100, 200, 300));
  EXPECT_THAT(floats(later), ElementsAre(1000, 7000, 8000));
}

TEST_P(Writes, LeaveTheExpressionThatTheyWriteAsItWas) {
  const Tensor x = tensor({1.0F, 2.0F});
  const auto doubled = x * 2;
  for (int i = 0; i < 3; ++i) EXPECT_THAT(floats(x.copy_(doubled)), ElementsAre(2, 4));
}

TEST_P(Writes, ReadAnOverlappingSourceAsItWas) {
  const Tensor m = tensor({{1.0F, 2.0F, 3.0F}, {4.0F, 5.0F, 6.0F}, {7.0F, 8.0F, 9.0F}});
  EXPECT_THAT(floats(m.copy_(m.t() * 2)), ElementsAre(2, 8, 14, 4, 10, 16, 6, 12, 18));
  const Tensor x = arange(1, 68, 1, DType::Float32).eval(), y = x.clone();
  x.slice(0, 1) = x.slice(0, 0, -1) * 2;
  y.slice(0, 1).add_(y.slice(0, 0, -1));
  EXPECT_TRUE(equal(x.slice(0, 1), arange(2, 134, 2, DType::Float32)));
  EXPECT_TRUE(equal(y, arange(1, 135, 2, DType::Float32)));
}

TEST_P(Writes, RefuseADestinationThatOverlapsItself) {
  EXPECT_ERROR(zeros({1}).expand({3}).copy_(ones({3})), ValueError, "share memory");
}

TEST_P(Writes, NeverMoveTheMemory) {
  const Tensor x = sample({100});
  const float* before = x.data<float>();
  const Tensor reader = x + 1;
  x.fill_(3);
  EXPECT_EQ(x.data<float>(), before);
}

TEST_P(Writes, OfAnExpressionTakeOneKernelAndNoBuffer) {
  const Tensor a = sample({100}), b = sample({100}), out = empty({100}), rows = sample({8, 100});
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(cost_of([&] { out.copy_(a * b + i); }), (Cost{1, 0}));
    EXPECT_EQ(cost_of([&] { a.copy_(a * a.abs() + b); }), (Cost{1, 0}));
    EXPECT_EQ(cost_of([&] { rows[1] += rows[0] * 2; }), (Cost{1, 0}));
    EXPECT_EQ(cost_of([&] { rows.copy_(softmax(rows, 1)); }), (Cost{1, 0}));
    EXPECT_EQ(cost_of([&] { rows.copy_(rows / sum(rows * rows, 1, true)); }), (Cost{1, 0}));
  }
}

TEST_P(Writes, SkipAPendingValueThatTheyReplace) {
  const Tensor a = sample({100}), out = zeros({100});
  EXPECT_EQ(cost_of([&] { out.copy_(a + 1); }), (Cost{1, 1}));
  EXPECT_TRUE(equal(out, a + 1));
}

TEST_P(Writes, ElsewhereInTheStorageLeaveAReaderPending) {
  const Tensor x = sample({6, 40}), row = x[0] * 2, column = x.select(1, 0) * 2;
  EXPECT_EQ(cost_of([&] { x.slice(0, 1).slice(1, 1).fill_(-1); }), (Cost{1, 0}));
  EXPECT_EQ(amin(cat({row, column})).item<int>(), 0);
}

TEST_P(Writes, EvaluateASmallReaderInPlaceOfCopyingALargeInput) {
  const Tensor x = ones({100'000}).eval(), total = sum(x * 2);
  x.zero_();
  EXPECT_TRUE(total.is_evaluated());
  EXPECT_EQ(total.item<int>(), 200'000);
}

TEST_P(Writes, ShareOneSnapshotAmongReaders) {
  const Tensor x = sample({1000}), before = x.clone().eval();
  std::vector<Tensor> windows;
  windows.reserve(50);
  for (int i = 0; i < 50; ++i) windows.emplace_back(x.narrow(0, i, 900) + 1);
  EXPECT_EQ(cost_of([&] { x.zero_(); }), (Cost{1, 1}));
  EXPECT_TRUE(equal(windows[17], before.narrow(0, 17, 900) + 1));
}

TEST_P(Writes, TogetherShareAKernelAndDoNotStoreTheirLivingSources) {
  const Tensor p = sample({100}), m = sample({100}), g = ones({100}).eval();
  const Tensor want_m = (0.5 * m + g).eval(), want_p = (p - want_m).eval();
  const Tensor new_m = 0.5 * m + g, new_p = p - new_m;
  EXPECT_EQ(cost_of([&] { assign({{p, new_p}, {m, new_m}}); }), (Cost{1, 0}));
  EXPECT_TRUE(equal(p, want_p));
  EXPECT_TRUE(equal(m, want_m));
  m.zero_();
  EXPECT_TRUE(equal(new_m, want_m));
  EXPECT_TRUE(equal(new_p, want_p));
}

TEST_P(Writes, TogetherReadEverySourceAsItWas) {
  const Tensor a = tensor({1.0F, 2.0F}), b = tensor({3.0F, 4.0F}), total = scalar_tensor(0);
  assign({{a, b}, {b, a}, {total, sum(a)}});
  EXPECT_THAT(floats(cat({a, b, total.view({1})})), ElementsAre(3, 4, 1, 2, 3));
}

TEST_P(ExposedMemory, IsReadInOneKernelAsTheResultBecomesATensor) {
  std::vector<float> memory(100, 1);
  const Tensor x = from_blob(memory.data(), {100});
  Tensor doubled, total;
  EXPECT_EQ(cost_of([&] { doubled = x * 2 + 0; }), (Cost{1, 1}));
  EXPECT_EQ(cost_of([&] { total = mean(x * x); }), (Cost{1, 1}));
  const auto live = x * 2;
  memory.assign(100, 5);
  EXPECT_THAT(floats(doubled), Each(2));
  EXPECT_EQ(total.item<int>(), 1);
  EXPECT_THAT(floats(live), Each(10));
}

TEST_P(ExposedMemory, SettlesEarlierReadersAsItIsExposed) {
  const Tensor x = tensor({1.0F, 2.0F}), earlier = x + 1;
  float* first = x.mutable_data<float>();
  first[0] = 10;
  const Tensor later = x + 1;
  first[0] = 20;
  EXPECT_THAT(floats(earlier), ElementsAre(2, 3));
  EXPECT_THAT(floats(later), ElementsAre(11, 3));
}

TEST_P(ExposedMemory, IsLentOnlyForTheCall) {
  const Tensor x = tensor({1.0F}), earlier = x + 1;
  x.write<float>([](float* first) { *first = 7; });
  const Tensor later = x + 1;
  EXPECT_FALSE(later.is_evaluated());
  EXPECT_THAT(floats(cat({earlier, later})), ElementsAre(2, 8));
}

TEST_P(ExposedMemory, StaysLazyInAStableScope) {
  std::vector<float> memory(8, 1);
  const Tensor x = from_blob(memory.data(), {8});
  Tensor y;
  {
    const StableScope scope(x);
    y = x + 1;
    y = y * 2;
    EXPECT_EQ(launches(), 0);
  }
  memory.assign(8, 0);
  EXPECT_THAT(floats(y), Each(4));
}

TEST_P(ExposedMemory, OverlapsAcrossTensorsThatBorrowIt) {
  std::vector<float> memory(68);
  for (size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<float>(i);
  from_blob(memory.data() + 1, {67}).copy_(from_blob(memory.data(), {67}) * 2);
  EXPECT_EQ(memory[67], 132);
}

TEST_P(ExposedMemory, IsReleasedOnceAndItsDeleterMayUseTensors) {
  std::vector<float> memory(8, 1);
  int total = 0;
  const auto deleter = [&](void*) { total += sum(ones({3}) * 2).item<int>(); };
  const Tensor y = from_blob(memory.data(), {8}, {1}, DType::Float32, deleter) + 1;
  EXPECT_EQ(total, 6);
  EXPECT_THAT(floats(y), Each(2));
}

}  // namespace
}  // namespace sinter::test
