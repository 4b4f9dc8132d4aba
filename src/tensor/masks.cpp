// Selection by mask. The result's size depends on the data, so the inputs are evaluated.
#include <algorithm>
#include <cstring>
#include <sinter/structure.hpp>
#include <span>

#include "rules/broadcast.hpp"
#include "support/check.hpp"
#include "tensor/compose.hpp"
#include "tensor/elements.hpp"
#include "tensor/library_call.hpp"

namespace sinter {
namespace {

// Finds the true elements of a row-major Bool tensor, some at a time.
class Hits {
 public:
  explicit Hits(const Tensor& mask)
      : flags_(static_cast<const uint8_t*>(mask.data<void>())), size_(mask.numel()) {}

  // Counts eight flags at once: each byte becomes 0 or 1, and a product adds them in the top one.
  int64_t count() const {
    constexpr uint64_t kOnes = 0x0101010101010101, kLow = 0x7f * kOnes;
    int64_t total = 0, i = 0;
    for (; i + kWord <= size_; i += kWord) {
      const uint64_t word = word_at(i);
      const uint64_t set = (((word & kLow) + kLow) | word) >> 7 & kOnes;
      total += static_cast<int64_t>(set * kOnes >> 56);
    }
    for (; i < size_; ++i) total += flags_[i] != 0;
    return total;
  }

  /// The places of the next ones; none once all have been found.
  std::span<const int64_t> next() {
    size_t found = 0;
    int64_t i = done_;
    while (i < size_ && found + kWord <= std::size(places_)) {
      const int64_t end = std::min(i + kWord, size_);
      if (end == i + kWord && word_at(i) == 0) i = end;
      // Without a branch on each flag, which could not be predicted.
      for (; i < end; ++i) {
        places_[found] = i;
        found += flags_[i] != 0;
      }
    }
    done_ = i;
    return {places_, found};
  }

 private:
  static constexpr int64_t kWord = sizeof(uint64_t);

  uint64_t word_at(int64_t i) const {
    uint64_t word = 0;
    std::memcpy(&word, flags_ + i, sizeof word);
    return word;
  }

  const uint8_t* flags_;
  int64_t size_, done_ = 0;
  int64_t places_[512];
};

template <class Element>
void copy_hits(Hits& hits, const Element* from, Element* to) {
  for (auto places = hits.next(); !places.empty(); places = hits.next())
    for (const int64_t place : places) *to++ = from[place];
}

// `columns` has one for each dimension, of `count` coordinates. Only a new row costs divisions.
void write_coordinates(Hits& hits, const IntList& sizes, int64_t count, int64_t* columns) {
  const size_t last = sizes.size() - 1;
  IntList row = sizes;
  int64_t row_start = -sizes[last];
  for (auto places = hits.next(); !places.empty(); places = hits.next()) {
    for (const int64_t place : places) {
      if (place >= row_start + sizes[last]) {
        int64_t rest = place / sizes[last];
        row_start = rest * sizes[last];
        for (size_t dim = last; dim-- > 0; rest /= sizes[dim]) row[dim] = rest % sizes[dim];
      }
      row[last] = place - row_start;
      for (size_t dim = 0; dim <= last; ++dim) columns[dim * count] = row[dim];
      ++columns;
    }
  }
}

}  // namespace

Tensor masked_select(TensorArg x, TensorArg mask) {
  const char* op = "masked_select";
  const IntList sizes =
      rules::broadcast_sizes(op, graph::layout_of(op, *x).sizes, graph::layout_of(op, *mask).sizes);
  SINTER_CHECK(mask->dtype() == DType::Bool, TypeError,
               "{}: the mask must be Bool, but is {}; compare it with 0", op, mask->dtype());
  const DType dtype = x->dtype();
  const Tensor values = detail::row_major(op, Tensor(std::move(x)).expand(sizes), dtype);
  const Tensor flags = detail::row_major(op, Tensor(std::move(mask)).expand(sizes), DType::Bool);
  eval(values, flags);

  const detail::LibraryCall call(op, {values});
  Hits hits(flags);
  const void* from = values.data<void>();
  return graph::allocate(op, make_layout(op, hits.count()), dtype).write<void>([&](void* to) {
    detail::with_bytes(dtype, [&]<class Element>(Element) {
      copy_hits(hits, static_cast<const Element*>(from), static_cast<Element*>(to));
    });
  });
}

Tensor nonzero(TensorArg x) {
  const Tensor flags = detail::row_major("nonzero", std::move(x), DType::Bool);
  const detail::LibraryCall call("nonzero", {flags});
  Hits hits(flags);
  const int64_t count = hits.count();
  const Tensor result = graph::allocate(
      "nonzero", make_layout("nonzero", {count, flags.dim()}, {1, count}), DType::Int64);
  if (result.numel() == 0) return result;
  return result.write<int64_t>(
      [&](int64_t* columns) { write_coordinates(hits, flags.sizes(), count, columns); });
}

}  // namespace sinter
