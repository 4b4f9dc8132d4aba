// Layouts and overlap, against the addresses themselves.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "rules/overlap.hpp"
#include "support/format.hpp"

namespace sinter::rules {
namespace {

// Sorted, with repeats.
std::vector<int64_t> offsets_of(const Layout& layout) {
  std::vector<int64_t> offsets;
  for (int64_t i = 0; i < layout.numel; ++i) {
    int64_t offset = 0, rest = i;
    for (size_t dim = layout.rank(); dim-- > 0; rest /= layout.sizes[dim])
      offset += rest % layout.sizes[dim] * layout.strides[dim];
    offsets.push_back(offset);
  }
  std::ranges::sort(offsets);
  return offsets;
}

bool share_a_byte(const Region& a, const Region& b) {
  const std::vector<int64_t> others = offsets_of(*b.layout);
  for (const int64_t offset : offsets_of(*a.layout))
    for (const int64_t other : others) {
      const int64_t gap = b.first + other * b.element_size - (a.first + offset * a.element_size);
      if (gap < a.element_size && -gap < b.element_size) return true;
    }
  return false;
}

class Layouts : public ::testing::Test {
 protected:
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  LayoutRef any_layout() {
    IntList sizes, strides;
    for (int64_t dims = between(0, 3); dims > 0; --dims) {
      sizes.push_back(between(0, 20) == 0 ? 0 : between(1, 4));
      strides.push_back(between(-3, 14));
    }
    return make_layout("test", sizes, strides);
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Layouts, KnowTheirSpanAndWhetherTheyOverlapThemselves) {
  for (int trial = 0; trial < 5000; ++trial) {
    const LayoutRef layout = any_layout();
    const std::vector<int64_t> offsets = offsets_of(*layout);
    const bool repeats = std::ranges::adjacent_find(offsets) != offsets.end();
    SCOPED_TRACE(format("{} {}", layout->sizes, layout->strides));
    ASSERT_EQ(overlaps_itself(*layout), repeats);
    if (offsets.empty()) continue;
    ASSERT_EQ(layout->lowest, offsets.front());
    ASSERT_EQ(layout->highest, offsets.back());
    ASSERT_EQ(layout->dense,
              !repeats && offsets.front() == 0 && offsets.back() == layout->numel - 1);
  }
}

TEST_F(Layouts, OverlapExactlyWhenTheyShareAByte) {
  for (int trial = 0; trial < 20000; ++trial) {
    const LayoutRef first = any_layout(), second = any_layout();
    const Region a = {1000, 1 << between(0, 3), first.get()};
    const Region b = {1000 + between(-40, 40), 1 << between(0, 3), second.get()};
    ASSERT_EQ(may_overlap(a, b), share_a_byte(a, b)) << trial;
  }
}

TEST_F(Layouts, OfALargeArrayAreToldApart) {
  constexpr int64_t kSide = 1'000'001;
  const auto meet = [](const IntList& sizes, const IntList& strides, int64_t distance) {
    const LayoutRef layout = make_layout("test", sizes, strides);
    return may_overlap({0, 4, layout.get()}, {4 * distance, 4, layout.get()});
  };
  EXPECT_FALSE(meet(kSide, kSide, 1));
  EXPECT_FALSE(meet({kSide, 500}, {kSide, 1}, 500));
  EXPECT_TRUE(meet({kSide, 500}, {kSide, 1}, 499));
  EXPECT_FALSE(meet({kSide, kSide / 2}, {kSide, 2}, 1));
  EXPECT_FALSE(meet({kSide / 2, kSide}, {2 * kSide, 1}, kSide));
}

TEST_F(Layouts, OfASteadyLoopAreTheSameObjects) {
  std::vector<LayoutRef> first_round;
  for (int64_t n = 0; n < 100; ++n) first_round.push_back(make_layout("test", {n, 3}));
  for (int64_t n = 0; n < 100; ++n)
    EXPECT_EQ(make_layout("test", {n, 3}, {3, 1}).get(), first_round[n].get());
}

TEST_F(Layouts, AreForgottenInTime) {
  const LayoutRef old = make_layout("test", {7, 7, 7});
  for (int64_t n = 0; n < 20000; ++n) make_layout("test", n);
  EXPECT_EQ(old->references, 1);
}

}  // namespace
}  // namespace sinter::rules
