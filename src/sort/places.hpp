#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace sinter::sorting {

/// The places of a sorted row that someone will look at. Only those need be put right.
class Places {
 public:
  Places(size_t start, size_t count) : start_(start), size_(count) {}
  /// In any order, and also repeated.
  explicit Places(const std::vector<size_t>& list)
      : size_(list.size()), list_(list), ascending_(list) {
    std::ranges::sort(ascending_);
  }

  size_t size() const { return size_; }
  size_t operator[](size_t i) const { return list_.empty() ? start_ + i : list_[i]; }
  bool are_first() const { return list_.empty() && start_ == 0; }

  /// Whether one is among the `count` places from `start` on.
  bool any_among(size_t start, size_t count) const {
    if (list_.empty()) return start < start_ + size_ && start_ < start + count;
    const auto next = std::ranges::lower_bound(ascending_, start);
    return next != ascending_.end() && *next - start < count;
  }

 private:
  size_t start_ = 0, size_;
  std::vector<size_t> list_, ascending_;
};

}  // namespace sinter::sorting
