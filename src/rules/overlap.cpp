// Two elements meet where a sum of strides, each taken a bounded number of times, hits a target.
// That problem is hard in general, but strides that come from slicing leave few choices.
#include "rules/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace sinter::rules {
namespace {

/// Asks whether some sum of `stride * k`, each k from 0 to its term's `most`, lies in a range.
class BoundedSum {
 public:
  enum class Answer { No, Yes, GaveUp };

  void add(int64_t stride, int64_t most) {
    if (stride == 0 || most == 0) return;
    size_t at = 0;
    while (at < count_ && terms_[at].stride > stride) ++at;
    if (at < count_ && terms_[at].stride == stride) {
      terms_[at].most += most;
      return;
    }
    for (size_t i = count_; i > at; --i) terms_[i] = terms_[i - 1];
    terms_[at] = {stride, most, 0, 0};
    ++count_;
  }

  Answer reaches(__int128_t low, __int128_t high, int64_t budget) {
    __int128_t reach = 0;
    int64_t divisor = 0;
    for (size_t i = count_; i-- > 0;) {
      terms_[i].reach_after = reach;
      terms_[i].divisor = divisor = std::gcd(divisor, terms_[i].stride);
      reach += __int128_t{terms_[i].stride} * terms_[i].most;
    }
    budget_ = budget;
    return high < 0 || low > reach ? Answer::No : search(0, low, high);
  }

 private:
  struct Term {
    int64_t stride, most;
    int64_t divisor;  // of this stride and all smaller ones
    __int128_t reach_after;
  };

  // The range always meets the one from 0 to what the remaining terms reach.
  Answer search(size_t i, __int128_t low, __int128_t high) {
    if (low <= 0) return Answer::Yes;
    const Term& term = terms_[i];
    if (high - high % term.divisor < low) return Answer::No;
    const auto first =
        std::max<__int128_t>(low - term.reach_after + term.stride - 1, 0) / term.stride;
    for (auto k = std::min<__int128_t>(high / term.stride, term.most); k >= first; --k) {
      if (--budget_ < 0) return Answer::GaveUp;
      const Answer answer = search(i + 1, low - k * term.stride, high - k * term.stride);
      if (answer != Answer::No) return answer;
    }
    return Answer::No;
  }

  Term terms_[2 * kMaxRank];  // by falling stride
  size_t count_ = 0;
  int64_t budget_ = 0;
};

using Answer = BoundedSum::Answer;

__int128_t lowest_byte(const Region& region) {
  return region.first + __int128_t{region.layout->lowest} * region.element_size;
}
__int128_t highest_byte(const Region& region) {
  return region.first + (__int128_t{region.layout->highest} + 1) * region.element_size - 1;
}

// Whether two elements meet whose indices first differ at `dim`. The difference is from 1 up
// there, and of either sign in each later dimension.
Answer collides_from(const Layout& layout, size_t dim, int64_t budget) {
  BoundedSum sum;
  sum.add(std::abs(layout.strides[dim]), layout.sizes[dim] - 2);
  __int128_t target = -std::abs(layout.strides[dim]);
  for (size_t later = dim + 1; later < layout.rank(); ++later) {
    sum.add(std::abs(layout.strides[later]), 2 * (layout.sizes[later] - 1));
    target += __int128_t{std::abs(layout.strides[later])} * (layout.sizes[later] - 1);
  }
  return sum.reaches(target, target, budget);
}

// The usual case: each stride steps over all that the smaller ones reach.
bool nests(const Layout& layout) {
  for (size_t dim = 0; dim < layout.rank(); ++dim) {
    if (layout.sizes[dim] == 1) continue;
    int64_t reach = 0;
    for (size_t other = 0; other < layout.rank(); ++other)
      if (other != dim && std::abs(layout.strides[other]) <= std::abs(layout.strides[dim]))
        reach += std::abs(layout.strides[other]) * (layout.sizes[other] - 1);
    if (std::abs(layout.strides[dim]) <= reach) return false;
  }
  return true;
}

}  // namespace

// Counted up from a's lowest element and down from b's highest, all strides add with one sign.
bool may_overlap(const Region& a, const Region& b) {
  if (a.layout->numel == 0 || b.layout->numel == 0) return false;
  if (highest_byte(a) < lowest_byte(b) || highest_byte(b) < lowest_byte(a)) return false;
  if (a.layout->dense && b.layout->dense) return true;
  BoundedSum sum;
  for (const Region* region : {&a, &b}) {
    const Layout& layout = *region->layout;
    for (size_t dim = 0; dim < layout.rank(); ++dim)
      if (layout.sizes[dim] > 1)
        sum.add(std::abs(layout.strides[dim]) * region->element_size, layout.sizes[dim] - 1);
  }
  constexpr int64_t kBudget = 4096;
  const __int128_t distance = highest_byte(b) - lowest_byte(a);
  return sum.reaches(distance - a.element_size - b.element_size + 2, distance, kBudget) !=
         Answer::No;
}

// The search may take as many steps as the write that asks has elements.
bool overlaps_itself(const Layout& layout) {
  if (layout.dense || nests(layout)) return false;
  if (layout.numel > layout.highest - layout.lowest + 1) return true;
  const int64_t budget = std::max<int64_t>(layout.numel, 1 << 16);
  for (size_t dim = 0; dim < layout.rank(); ++dim)
    if (layout.sizes[dim] > 1 && collides_from(layout, dim, budget) != Answer::No) return true;
  return false;
}

}  // namespace sinter::rules
