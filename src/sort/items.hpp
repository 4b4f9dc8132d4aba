// The items that are sorted, and every loop of the Sorter that touches them.
#pragma once

#include <optional>
#include <span>

#include "sort/buckets.hpp"
#include "sort/network.hpp"

namespace sinter::sorting {

/// A key, and nothing of where it came from.
template <class K>
struct Bare {
  using Key = K;
  Key key;
};

template <class K>
struct Indexed {
  using Key = K;
  Key key, index;
};

/// Two arrays of items, which go back and forth between them and end up in the second.
/// Threads may work on different segments at once.
class Items {
 public:
  /// The tight bounds of its keys, or nothing if they are in order.
  virtual std::optional<Bounds> bounds_unless_sorted(const Segment& segment) const = 0;
  /// Moves it to the second array, unless it is there.
  virtual void settle(const Segment& segment) const = 0;

  virtual void count(const Segment& segment, Digit digit, Buckets& buckets) const = 0;
  /// Moves its items to their buckets in the other array.
  virtual void deal(const Segment& segment, Digit digit, Buckets& buckets) const = 0;

  /// Fills a lane for each segment. A word has an item's place in its lowest `place_bits`, and a
  /// digit of its key in the others.
  virtual void pack(std::span<const Segment> segments, int place_bits, Words* words) const = 0;
  /// Puts the segments in the order of those words, and settles them.
  virtual void unpack(std::span<const Segment> segments, int place_bits,
                      const Words* words) const = 0;
  /// For a settled segment that is in the order of `digit`. Sorts the short runs in which that
  /// ties, and appends the long ones to `unsorted`.
  virtual void break_ties(const Segment& segment, Digit digit, Segments& unsorted) const = 0;

 protected:
  ~Items() = default;
};

/// An Item is Bare or Indexed, with a key of 32 or 64 bits.
template <class Item>
class ItemsOf final : public Items {
 public:
  explicit ItemsOf(size_t count);
  ~ItemsOf();

  /// To be filled before the sort.
  Item* unsorted() const { return reinterpret_cast<Item*>(memory_.data()); }
  Item* sorted() const { return unsorted() + count_; }

  std::optional<Bounds> bounds_unless_sorted(const Segment& segment) const override;
  void settle(const Segment& segment) const override;
  void count(const Segment& segment, Digit digit, Buckets& buckets) const override;
  void deal(const Segment& segment, Digit digit, Buckets& buckets) const override;
  void pack(std::span<const Segment> segments, int place_bits, Words* words) const override;
  void unpack(std::span<const Segment> segments, int place_bits, const Words* words) const override;
  void break_ties(const Segment& segment, Digit digit, Segments& unsorted) const override;

 private:
  std::span<Item> in(bool second, const Segment& segment) const {
    return {(second ? sorted() : unsorted()) + segment.first, segment.count};
  }
  std::span<Item> source(const Segment& segment) const { return in(segment.is_across, segment); }
  std::span<Item> target(const Segment& segment) const { return in(!segment.is_across, segment); }

  size_t count_;
  runtime::Buffer memory_;
};

}  // namespace sinter::sorting
