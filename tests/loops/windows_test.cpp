// Windows over padded tensors: their loops, and that those keep the bits of plain ones.
#include "differential/elements.hpp"
#include "support/backends.hpp"
#include "support/plain_sum.hpp"
#include "support/planned.hpp"

namespace sinter::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

Tensor padded(const Tensor& x, int64_t width) { return pad(x, IntList::filled(4, width), 0.5); }

Tensor windows_of(const Tensor& x, int64_t side, int64_t stride = 1) {
  return x.unfold(2, side, stride).unfold(3, side, stride);
}

Tensor blurred(const Tensor& x, int64_t side) {
  return sum(windows_of(padded(x, side / 2), side), {4, 5});
}

int count_of(const std::string& word, const std::string& text) {
  int count = 0;
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) ++count;
  return count;
}

TEST(WindowLoops, AreUnrolledAndPeeledOfTheirBorders) {
  const Planned planned({blurred(empty({1, 16, 60, 50}), 5)});
  EXPECT_THAT(planned.partition.groups, SizeIs(1));
  ASSERT_THAT(planned.trees, SizeIs(5));
  EXPECT_EQ(planned.outlines.back(), "16 { 56 { 46 in vectors } }");
  EXPECT_THAT(planned.texts.back(), Not(HasSubstr(" if ")));
}

TEST(WindowLoops, KeepTheirGuardsWhereThereIsLittleWork) {
  const Planned planned({blurred(empty({1, 4, 20, 30}), 3)});
  ASSERT_THAT(planned.outlines, ElementsAre("4 { 30 in vectors { 20 } }"));
  EXPECT_EQ(count_of("select", planned.texts[0]), 8);
}

TEST(WindowLoops, LeaveTheLanesToTheResultsOfAShortFilter) {
  EXPECT_THAT(Planned({sum(empty({5000}).unfold(0, 21, 1), 1)}).outlines,
              ElementsAre("4980 in vectors"));
  EXPECT_THAT(Planned({sum(empty({5000}).unfold(0, 500, 1), 1)}).outlines,
              ElementsAre("4501 { 500 in vectors, reducing }"));
}

TEST(WindowLoops, TransposeTheirOneResultAndNotTheirManyTerms) {
  const Tensor pixels = empty({1, 64, 30, 30}).contiguous(MemoryFormat::ChannelsLast).eval();
  EXPECT_THAT(Planned({amax(windows_of(pixels, 3), {4, 5})}).outlines,
              ElementsAre("28 { 28 { 64 in vectors } }, in transposed tiles"));
}

TEST(Strips, CheckAnIndexOnceForManyRows) {
  const Tensor x = empty({1000, 300}), index = empty({200}, DType::Int64);
  EXPECT_THAT(Planned({index_select(x, 1, index)}).outlines, Contains("200 in vectors { 1000 }"));
  EXPECT_THAT(Planned({x + empty({300})}).outlines, ElementsAre("1000 { 300 in vectors }"));
}

TEST(Strips, StartAShortLoopOfManyLoadsOnceForManyRows) {
  EXPECT_THAT(Planned({amax(windows_of(empty({1, 4, 20, 30}), 3), {4, 5})}).outlines,
              ElementsAre("4 { 28 in vectors { 18 } }"));
}

SINTER_BACKEND_SUITE(Windows);

TEST_P(Windows, AreSummedInTheOrderOfPlainLoops) {
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast})
    for (const IntList& sizes : {IntList{1, 3, 150, 101}, IntList{2, 17, 11, 38}})
      for (const auto& [side, stride] : {std::pair{3, 1}, {3, 2}, {5, 1}, {4, 3}, {11, 1}}) {
        const Tensor x = randn(sizes).contiguous(format).eval();
        const Tensor stored = windows_of(padded(x, side / 2).eval(), side, stride);
        const Tensor fused = sum(windows_of(padded(x, side / 2), side, stride), {4, 5}, true);
        ASSERT_EQ(elements_of(fused), elements_of(plain_sum(stored, {4, 5})))
            << sizes << " " << side << " " << stride;
      }
}

TEST_P(Windows, OfEveryShortLengthAreSummedInTheOrderOfLanes) {
  const Tensor x = randn({300}).eval();
  for (const int64_t length : {9, 16, 17, 31, 32, 33, 65, 100}) {
    const Tensor windows = x.unfold(0, length, 1);
    ASSERT_EQ(elements_of(sum(windows, 1, true)), elements_of(plain_sum(windows, 1))) << length;
  }
}

TEST_P(Windows, KeepTheirBordersWhenAPlanServesOtherSizes) {
  for (int64_t side = 60; side < 72; ++side) {
    const Tensor x = randn({1, 16, side, side + 7}).eval();
    const Tensor fused = blurred(x, 3).eval();
    ASSERT_EQ(elements_of(fused.view({1, 16, side, -1, 1, 1})),
              elements_of(plain_sum(windows_of(padded(x, 1).eval(), 3), {4, 5})));
  }
}

TEST_P(Windows, FindTheInteriorOfAnyPadding) {
  const Tensor x = randn({1, 8, 120, 130}).eval();
  for (const PadMode mode : {PadMode::Constant, PadMode::Reflect, PadMode::Circular}) {
    const auto largest = [](const Tensor& image) {
      return amax(windows_of(flip(image, 3), 3, 2), {4, 5});
    };
    const Tensor fused = largest(pad(x, {5, 0, 1, 3}, mode));
    ASSERT_EQ(elements_of(fused), elements_of(largest(pad(x, {5, 0, 1, 3}, mode).eval())));
  }
}

}  // namespace
}  // namespace sinter::test
