// Lists of integers: sizes, strides and dimensions.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <utility>
#include <vector>

#include "export.hpp"

namespace sinter {
namespace detail {

struct Layout;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

template <class List>
concept IntegerList = Integer<typename List::value_type> && requires(const List& list) {
  list.begin();
  list.end();
};

template <class A, class B>
bool same_integers(const A& a, const B& b) {
  auto other = b.begin();
  for (const auto n : a)
    if (other == b.end() || !std::cmp_equal(n, *other++)) return false;
  return other == b.end();
}

}  // namespace detail

/// A list of integers as an argument: `{2, 3}`, one integer, a vector or a tensor's `sizes()`.
/// It owns its items, and allocates only for more than eight.
class SINTER_API IntList {
 public:
  using value_type = int64_t;
  using iterator = int64_t*;
  using const_iterator = const int64_t*;

  IntList() noexcept {}
  template <detail::Integer... T>
  IntList(T... items) {
    (push_back(static_cast<int64_t>(items)), ...);
  }
  template <detail::IntegerList List>
  IntList(const List& items) {
    for (const auto n : items) push_back(static_cast<int64_t>(n));
  }
  IntList(const IntList& other) {
    if (other.size_ > kInline) {
      *this = other;
      return;
    }
    size_ = other.size_;
    __builtin_memcpy(inline_, other.items_, sizeof inline_);
  }
  IntList& operator=(const IntList& other);
  ~IntList() {
    if (items_ != inline_) delete[] items_;
  }

  static IntList filled(size_t count, int64_t value);

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* begin() { return items_; }
  int64_t* end() { return items_ + size_; }
  const int64_t* begin() const { return items_; }
  const int64_t* end() const { return items_ + size_; }
  const int64_t* data() const { return items_; }
  int64_t& operator[](size_t i) { return items_[i]; }
  int64_t operator[](size_t i) const { return items_[i]; }
  int64_t& back() { return items_[size_ - 1]; }
  int64_t back() const { return items_[size_ - 1]; }

  void push_back(int64_t n) {
    if (size_ == capacity_) grow();
    items_[size_++] = n;
  }
  void insert(size_t position, int64_t n);
  void erase(size_t position) {
    int64_t later = items_[--size_];
    for (size_t i = size_; i-- > position;) std::swap(later, items_[i]);
  }

  friend bool operator==(const IntList& a, const IntList& b) { return detail::same_integers(a, b); }

 private:
  static constexpr size_t kInline = 8;
  void grow();

  int64_t* items_ = inline_;
  size_t size_ = 0, capacity_ = kInline;
  int64_t inline_[kInline];
};

/// What `sizes()` and `strides()` return. It shares its items with the tensor and keeps them alive.
class SINTER_API SharedInts {
 public:
  using value_type = int64_t;
  using iterator = const int64_t*;
  using const_iterator = const int64_t*;

  SharedInts(const detail::Layout& owner, const IntList& items) noexcept;
  SharedInts(const SharedInts& other) noexcept : SharedInts(*other.owner_, *other.items_) {}
  SharedInts& operator=(SharedInts other) noexcept {
    std::swap(owner_, other.owner_);
    std::swap(items_, other.items_);
    return *this;
  }
  ~SharedInts();

  size_t size() const { return items_->size(); }
  bool empty() const { return items_->empty(); }
  const int64_t* begin() const { return items_->begin(); }
  const int64_t* end() const { return items_->end(); }
  const int64_t* data() const { return items_->data(); }
  int64_t operator[](size_t i) const { return (*items_)[i]; }
  int64_t front() const { return (*items_)[0]; }
  int64_t back() const { return items_->back(); }

  std::vector<int64_t> vec() const { return {begin(), end()}; }
  operator std::vector<int64_t>() const { return vec(); }

  template <detail::IntegerList List>
  bool operator==(const List& other) const {
    return detail::same_integers(*this, other);
  }
  bool operator==(const SharedInts& other) const { return *items_ == *other.items_; }

 private:
  const detail::Layout* owner_;
  const IntList* items_;
};

SINTER_API std::ostream& operator<<(std::ostream& out, const IntList& list);
SINTER_API std::ostream& operator<<(std::ostream& out, const SharedInts& list);

}  // namespace sinter
